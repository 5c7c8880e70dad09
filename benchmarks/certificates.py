"""Write and check certificates of the registry's instances: their sizes and times.

If VIPRCHK names the format's own checker, it is asked too. With --estimate, search one hard
instance for a short while instead, and say how large its whole proof would be.
"""

import argparse
import copy
import gzip
import os
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import kemeny
from benchmarks.common import header, row, warm_up
from kemeny import SolverError, instances
from kemeny.certificate.certifying import COMPRESSION, certified
from kemeny.certificate.derivation import Derivation, Selection, ViprOutput
from kemeny.definition import define
from kemeny.problem.run import Run
from kemeny.solvers.auto import auto
from kemeny.utils import clock

SUITES = "papers,generated,io,sgb,preflib"


class Measured(NamedTuple):
    name: str
    optimal: bool
    size: int
    packed: int
    solving: float
    certifying: float
    checking: float


def timed(function, *arguments, **keywords):
    began = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - began


def measure(entry, path, time_limit, sizes_only):
    """The figures of one instance, or None if its weights allow no certificate."""
    profile = instances.load(entry)
    if define(profile, {}).costs().problem.rounded:
        return None
    result, certifying = timed(kemeny.solve, profile, time_limit=time_limit, certificate=path)
    solving = 0 if sizes_only else timed(kemeny.solve, profile, time_limit=time_limit)[1]
    checked, checking = timed(kemeny.verify, profile, path)
    assert checked, (entry.name, checked.reason)
    assert (checked.distance, checked.lower_bound) == (result.distance, result.lower_bound)
    assert checked.lower_bound <= entry.best_known, entry.name
    assert checked.distance >= entry.lower_bound, entry.name
    if viprchk := os.environ.get("VIPRCHK"):
        said = subprocess.run([viprchk, path], capture_output=True, text=True, check=True).stdout
        assert "Successfully verified" in said, entry.name
    sizes = path.stat().st_size, len(gzip.compress(path.read_bytes(), COMPRESSION))
    return Measured(entry.name, checked.status == "optimal", *sizes, solving, certifying, checking)


def size_text(size):
    power = min(4, max(1, (len(str(int(size))) - 1) // 3))
    return f"{size / 1000**power:,.1f} {' kMGT'[power]}B"


def print_sizes(suites):
    columns = ("proved optimal", "median size", "largest", "largest as .gz")
    header("suite", "instances", "inexact weights", *columns)
    for suite, (tried, done) in suites.items():
        largest = max(done, key=lambda one: one.size)
        sizes = median(one.size for one in done), largest.size, largest.packed
        optimal = sum(one.optimal for one in done)
        row(suite, tried, tried - len(done), optimal, *map(size_text, sizes))


def print_times(suites):
    columns = ("with a certificate", "added", "ratio", "checking", "slowest check")
    header("suite", "median seconds to solve", *columns)
    for suite, (_, done) in suites.items():
        figures = [
            (
                one.solving,
                one.certifying,
                one.certifying - one.solving,
                one.certifying / one.solving,
                one.checking,
            )
            for one in done
        ]
        medians = (f"{median(column):.3f}" for column in zip(*figures, strict=True))
        row(suite, *medians, f"{max(one.checking for one in done):.2f}")


def survey(names, path, time_limit, sample, most_items, sizes_only):
    suites = {}
    for suite in names:
        chosen = [e for e in instances.entries(suite) if e.items <= most_items]
        if sample < len(chosen):
            chosen = random.Random(0).sample(chosen, sample)
        measured = [measure(entry, path, time_limit, sizes_only) for entry in chosen]
        if done := [one for one in measured if one]:
            suites[suite] = len(chosen), done
    print_sizes(suites)
    if not sizes_only:
        print_times(suites)
    everything = [one for _, done in suites.values() for one in done]
    checkers = "kemeny verify and viprchk" if os.environ.get("VIPRCHK") else "kemeny verify"
    print(f"\n{len(everything)} certificates, all accepted by {checkers}.")
    if short := [one.name for one in everything if not one.optimal]:
        print(f"After {time_limit:g} s these prove a weaker bound: {', '.join(short)}.")


def estimate(name, path, time_limit):
    """Scale the closed leaves up by their share of the tree, as if both branches were alike."""
    costs = define(instances.load(name), {}).costs()
    problem = costs.problem

    def solve(recording):
        solution = auto(problem, Run(deadline=clock.now() + time_limit), recording)
        ranks = solution.ranks
        header("items", "gap", "closed leaves", "share of the tree", "their size", "whole proof")
        for tree in recording.best_trees():
            part = tree.model.problem
            needed = part.cost(ranks[tree.items]) - part.pair_bound
            if tree.excess < needed:
                row(part.size, (needed - tree.excess) * problem.unit, *extrapolated(tree, needed))
        return solution, problem.cost(ranks)

    solution, cost = certified(path, costs, solve)
    print(
        f"\nThe certificate of the bound {problem.as_distance(solution.lower_bound)}, against the "
        f"distance {problem.as_distance(cost)}, has {size_text(path.stat().st_size)}. Components "
        "that are proved in it have no row above."
    )


def extrapolated(tree, needed):
    """The closed leaves, their share of the tree, their size as written, and the size of all."""
    records = {place: tree.spool.get(place) for place in tree.leaves}
    depths = {at: len(path) for at, (path, along, _) in records.items() if along[-1] >= needed}
    if not depths:
        return 0, 0, "", "unknown: search for longer"
    closed = copy.copy(tree)
    closed.leaves, closed.excess = list(depths), needed
    derivation = Derivation(Selection(closed), 0, 0)
    with tempfile.TemporaryFile() as file:
        output = ViprOutput(file)
        for rows in derivation.selection.rows:
            output.rows(replace(rows, columns=derivation.variables(rows.columns)))
        # It ends by finding that these leaves are only a part of the tree.
        with suppress(SolverError):
            derivation.write(output)
        size = file.tell()
    share = sum(0.5**depth for depth in depths.values())
    return len(depths), f"{share:.2g}", size_text(size), size_text(size / share)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", default=SUITES, help=f"by default {SUITES}")
    parser.add_argument("--time-limit", type=float, default=10, help="seconds for each solve")
    parser.add_argument("--sample", type=int, default=10**6, help="at most so many of each suite")
    parser.add_argument("--most-items", type=int, default=10**6, help="skip larger instances")
    parser.add_argument("--sizes-only", action="store_true", help="skip the plain solves")
    parser.add_argument("--estimate", metavar="INSTANCE", help="such as pace-92")
    given = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "proof.vipr")
        if given.estimate:
            estimate(given.estimate, proof, given.time_limit)
        else:
            limits = given.time_limit, given.sample, given.most_items
            survey(given.suites.split(","), proof, *limits, given.sizes_only)
