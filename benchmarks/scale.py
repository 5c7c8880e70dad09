"""Time and memory as items and judges grow, on generated data. Each size has a fresh process."""

import tempfile
import time
from pathlib import Path

import numpy as np

import kemeny
from benchmarks.common import data, header, in_own_process, row, warm_up
from kemeny import generate


def many_items(started, size):
    means = np.random.default_rng(0).permutation(size) * 10 / size
    profile = generate.gaussian(20, means)
    warm_up()
    started()
    bound = min(kemeny.solve(profile, method="borda").seconds for _ in range(2))
    result = kemeny.solve(profile)
    assert result.distance == kemeny.score(profile, result.ranking).distance
    return f"{bound:.4f}", f"{result.seconds:.2f}", f"{result.gap:.3%}"


def many_judges(started, source, expected, hints):
    array = np.load(source) if source.suffix == ".npy" else None
    started()
    began = time.perf_counter()
    result = kemeny.solve(kemeny.read(source, **hints) if array is None else array)
    assert (result.status, result.distance) == ("optimal", expected)
    return time.perf_counter() - began


def main():
    header("items × 20 judges", "costs and pair bound, s", "auto s", "gap", "peak MB")
    for size in (100, 1_000, 10_000):
        figures, peak = in_own_process(many_items, size)
        row(f"{size:,}", *figures, f"{peak:.0f}")

    header("input", "read and solve, s", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for judges in (100_000, 1_000_000):
            profile, path = generate.mallows(judges, 20, 0.8), Path(folder, f"{judges}.csv")
            np.savetxt(path, profile.levels, "%d", ",", header=",".join(profile.items), comments="")
            planted = kemeny.score(profile, list(range(1, 21))).distance
            jobs.append((f"CSV, {judges:,} × 20", path, planted, {}))
        np.save(path.with_suffix(".npy"), profile.ranks)
        jobs.append(("array, 1,000,000 × 20", path.with_suffix(".npy"), planted, {}))
        ballots = data() / "surveys/mn_2013_cast_vote_record.csv"
        jobs.append(("80,101 Minneapolis ballots", ballots, 121806, {"repeats": "first"}))
        for name, *job in jobs:
            seconds, peak = in_own_process(many_judges, *job)
            row(name, f"{seconds:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
