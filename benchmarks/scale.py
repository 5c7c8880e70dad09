"""Time and memory as items and judges grow, on generated data. Each size has a fresh process."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import kemeny
from benchmarks.common import header, in_own_process, row, warm_up
from kemeny import generate
from kemeny.instances.files import locate


def many_items(started, size, time_limit):
    means = np.random.default_rng(0).permutation(size) * 10 / size
    profile = generate.gaussian(10, means)
    warm_up()
    started()
    bound = kemeny.solve(profile, method="borda").seconds
    result = kemeny.solve(profile, time_limit=time_limit)
    assert result.distance == kemeny.score(profile, result.ranking).distance
    return f"{bound:.4f}", f"{result.seconds:.2f}", f"{result.gap:.3%}"


def many_judges(started, source, expected):
    array = np.load(source) if source.suffix == ".npy" else None
    started()
    began = time.perf_counter()
    result = kemeny.solve(source if array is None else array, unranked="ignore")
    assert (result.status, result.distance) == ("optimal", expected)
    return time.perf_counter() - began


def main(items, judges, time_limit):
    header("items × 10 judges", "costs and pair bound, s", "auto s", "gap", "peak MB")
    for size in items:
        figures, peak = in_own_process(many_items, size, time_limit)
        row(f"{size:,}", *figures, f"{peak:.0f}")

    header("input", "read and solve, s", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for count in judges:
            profile, path = generate.mallows(count, 20, 0.8), Path(folder, f"{count}.csv")
            np.savetxt(path, profile.levels, "%d", ",", header=",".join(profile.items), comments="")
            np.save(path.with_suffix(".npy"), profile.ranks)
            planted = kemeny.score(profile, list(range(1, 21))).distance
            jobs.append((f"CSV, {count:,} × 20", path, planted))
            jobs.append((f"array, {count:,} × 20", path.with_suffix(".npy"), planted))
        ballots = kemeny.instances.entry("preflib-00001-00000003.soi")
        jobs.append((f"{ballots.judges:,} Irish ballots", locate(ballots), ballots.best_known))
        for name, *job in jobs:
            seconds, peak = in_own_process(many_judges, *job)
            row(name, f"{seconds:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="*", default=[100, 20_000])
    parser.add_argument("--judges", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--time-limit", type=float, default=60)
    main(**vars(parser.parse_args()))
