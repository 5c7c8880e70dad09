import csv
import time

import psutil
import pytest


def rows(path="runs.csv"):
    with open(path, newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never came about")


def is_running(pid):
    """A zombie has ended, though nobody has asked for its exit code."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
