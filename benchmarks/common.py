"""What the benchmarks share: choosing instances, warming up, fresh processes and tables."""

import multiprocessing
import os
import resource
from pathlib import Path

import numpy as np

import kemeny
from kemeny import generate
from kemeny.instances.manifest import named
from kemeny.utils import jit


def add_selection(parser, suites, **defaults):
    """The flags by which a script chooses instances of the registry."""
    parser.add_argument("--suites", default=suites, help="suites or instances, parted by commas")
    parser.add_argument("--min-items", type=int, default=0)
    parser.add_argument("--max-items", type=int, default=10**9)
    parser.add_argument("--sample", type=int, help="at most so many of a suite, spread by size")
    parser.set_defaults(**defaults)


def selected(arguments):
    """Each chosen entry with the suite that it was chosen from, once."""
    chosen = {}
    for suite in arguments.suites.split(","):
        sizes = range(arguments.min_items, arguments.max_items + 1)
        for entry in sample([e for e in members(suite) if e.items in sizes], arguments.sample):
            chosen.setdefault(entry.name, (suite, entry))
    return list(chosen.values())


def members(suite):
    """A suite of the registry, or PrefLib's complete orders (soc) or partial ones (top-k)."""
    if suite == "soc":
        return [entry for entry in named("preflib") if entry.name.endswith(".soc")]
    if suite == "top-k":
        return [entry for entry in named("preflib") if entry.name.endswith(".soi-last-strict")]
    return named(suite)


def sample(entries, most):
    """The middle one of each of so many equal parts by size, so that no result has a say in it."""
    entries = sorted(entries, key=lambda entry: entry.items)
    if most is None or len(entries) <= most:
        return entries
    return [entries[int((part + 0.5) * len(entries) / most)] for part in range(most)]


def check(entry, distance, lower_bound=0):
    """Hold an answer against what the registry knows."""
    slack = 0 if isinstance(entry.best_known, int) else 1e-9 * entry.best_known
    assert distance >= entry.lower_bound - slack, entry.name
    assert lower_bound <= entry.best_known + slack, entry.name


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
