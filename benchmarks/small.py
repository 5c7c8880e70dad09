"""Many small problems beside igraph, other short calls, and the start of the command."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import igraph
import numpy as np

import kemeny
from benchmarks.common import header, row, warm_up
from benchmarks.napoles import survey
from kemeny import generate

JUDGES = 5
# The standard deviation of a judge's error, as a share of the length of the list.
NOISES = {"close": 0.1, "fair": 0.25, "loose": 0.5, "none": 1000}


def lists_of_names(size, noise, seed):
    rng = np.random.default_rng(seed)
    names = np.array([f"doc{number}" for number in rng.permutation(size)])
    return names[rng.normal(np.arange(size), noise * size, (JUDGES, size)).argsort()].tolist()


def igraph_distance(lists):
    """From the same lists of names: the majority graph, and its exact feedback arc set."""
    index = {name: at for at, name in enumerate(lists[0])}
    places = np.array([[index[name] for name in one] for one in lists]).argsort()
    wins = (places[:, :, None] < places[:, None, :]).sum(axis=0)
    margins = wins - wins.T
    weights = margins[margins > 0].tolist()
    graph = igraph.Graph(len(index), np.argwhere(margins > 0).tolist(), directed=True)
    removed = graph.feedback_arc_set(weights, method="ip")
    return int(np.minimum(wins, wins.T).sum()) + 2 * sum(weights[arc] for arc in removed)


def proved(results):
    return [result.distance if result.status == "optimal" else None for result in results]


def beside_igraph(count):
    """The CPU time for each problem on one thread, as the least of three alternating rounds."""
    calls = [
        lambda problems: list(map(igraph_distance, problems)),
        lambda problems: proved(map(kemeny.solve, problems)),
        lambda problems: proved(kemeny.solve_many(problems)),
    ]
    header("items", "agreement", "igraph", "`solve`", "`solve_many`")
    for size in (10, 20):
        for agreement, noise in NOISES.items():
            problems = [lists_of_names(size, noise, seed) for seed in range(count)]
            least, answers = np.full(len(calls), np.inf), []
            for at, call in [*enumerate(calls)] * 3:
                began = time.process_time()
                answers.append(call(problems))
                least[at] = min(least[at], (time.process_time() - began) / count * 1e6)
            assert all(distances == answers[0] for distances in answers)
            ours = (f"{micro:,.0f} µs ({least[0] / micro:.1f}× as fast)" for micro in least[1:])
            row(size, agreement, f"{least[0]:,.0f} µs", *ours)
    assert "numba" not in sys.modules


def timed(call, *arguments, **keywords):
    began = time.perf_counter()
    return call(*arguments, **keywords), time.perf_counter() - began


def main(repeats):
    beside_igraph(max(1, repeats // 2))
    print()
    warm_up("auto", "quick", "aco-acs")
    header("task", "time")
    for size in (5, 17):
        runs = [timed(kemeny.solve, generate.uniform(100, size, seed=s)) for s in range(repeats)]
        assert all(result.status == "optimal" for result, _ in runs)
        row(
            f"`auto`, {size} items × 100 uniform judges, mean",
            f"{np.mean([s for _, s in runs]) * 1e3:.2f} ms",
        )

    profile = kemeny.instances.load("preflib-00043-00000161.soc")
    weights = np.random.default_rng(0).integers(1, 11, len(profile.items))
    pairs = [
        [timed(kemeny.solve, profile, method="quick", weights=w) for w in (None, weights)]
        for _ in range(max(1, repeats // 5))
    ]
    plain, weighted = np.median([[seconds for _, seconds in pair] for pair in pairs], axis=0)
    assert 88164 <= pairs[0][0][0].distance <= 88208
    row(f"`quick`, 119 items, reaching {pairs[0][0][0].distance}", f"{plain * 1e3:.2f} ms")
    row("the same with item weights", f"{weighted * 1e3:.2f} ms ({weighted / plain - 1:+.1%})")

    answers = generate.top_k(survey(), 5)
    optimum = kemeny.solve(answers, ties=False, unranked="last")
    for method in ("aco-as", "aco-acs", "aco-mmas"):
        result, seconds = timed(kemeny.solve, answers, method=method, ties=False, unranked="last")
        assert result.distance >= optimum.distance
        row(f"`{method}`, 14,585 × 17", f"{seconds * 1e3:.0f} ms")
    sampled, seconds = timed(kemeny.analysis.bootstrap, survey(), samples=repeats)
    assert not sampled.unproved
    row(f"bootstrap, {repeats:,} samples of 14,585 × 17", f"{seconds:.1f} s")

    command = [Path(sys.executable).with_name("kemeny"), "solve", "instances/example.txt"]
    runs = [timed(subprocess.check_output, command, text=True) for _ in range(5)]
    assert all("distance 68, proved optimal" in printed for printed, _ in runs)
    row(
        "`kemeny solve instances/example.txt`, whole process",
        f"{np.median([s for _, s in runs]):.2f} s",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    main(parser.parse_args().repeats)
