"""What the benchmarks share: the real data, warming up, fresh processes and tables."""

import csv
import multiprocessing
import os
import resource
import sys
from pathlib import Path

import numpy as np

import kemeny
from kemeny import generate
from kemeny.support import jit


def data():
    if not os.environ.get("KEMENY_DATA"):
        sys.exit("This benchmark needs real data: set KEMENY_DATA to the folder that holds it.")
    return Path(os.environ["KEMENY_DATA"])


def answers(name):
    """The rows of a table of right answers."""
    with (data() / name).open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def table_hints(row):
    """The keywords of `kemeny.read` that a row of tables.csv describes."""
    reading, hints = row["reading"], {}
    if "Wk" in reading:
        hints["judge_weights"] = "Wk"
    if "higher is better" in reading or "the 0" in reading:
        hints["best"] = "high" if "higher" in reading else "low"
    if "qualtrics" in row["file"] or "items in rows" in reading:
        hints["columns"] = reading.split("columns ")[1].split(",")[0]
    if "items in rows" in reading:
        hints |= {"items_in_rows": True, "names": 1 if "helm" in row["file"] else "Model"}
    if "repeated name" in reading:
        hints |= {"duplicates": "number", "repeats": "first"}
    return hints


def warm_up(*methods):
    """Compile or load the kernels, so that wall-clock times are of the work alone."""
    jit.compile_from_now_on()
    for method in methods or ["auto"]:
        kemeny.solve(generate.uniform(11, 60), method=method, time_limit=2)
        kemeny.solve(generate.gaussian(200, np.zeros(30), decimals=0), method=method, time_limit=1)


def _child(pipe, function, arguments):
    def started():
        pipe.send(None)

    value = function(started, *arguments)
    # On Linux the peak that getrusage gives is inherited from the parent, and this one is not.
    status = Path("/proc/self/status")
    if status.exists():
        peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    pipe.send((value, peak))


def _leader(*arguments):
    os.setpgrp()
    _child(*arguments)


def in_own_process(function, *arguments, limit=None):
    """The value of function(started, *arguments) and the peak megabytes; None on a time-out.

    The limit runs from when the function calls `started`.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_leader, args=(theirs, function, arguments))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(limit) else (None, None)
    finally:
        if process.is_alive():
            os.killpg(process.pid, 9)
        process.join()


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
