"""Run other solvers beside `auto`, on one thread and with one time limit.

igraph and corankco's BioConsert need the dependency group `peers`. Their time, and the plain
model's, is the solve alone, after warming up and building the input; ours includes building the
costs. Against a PACE solver, both sides are timed from the file, and its process's start counts.
"""

import argparse
import math
import subprocess
import time
from collections import defaultdict
from functools import cache, partial

import numpy as np

import kemeny
from benchmarks.common import (
    add_selection,
    check,
    geometric_mean,
    header,
    in_own_process,
    row,
    selected,
    warm_up,
)
from kemeny.definition import define
from kemeny.instances.files import locate
from models import strict

# Times within this factor of each other are a draw.
DRAW = 1.1
CLASSES = ("under 0.1 s", "0.1 to 1 s", "1 s or more", "a time-out")


def igraph_exact(started, before):
    import igraph

    margins = before.T - before
    graph = igraph.Graph(len(before), np.argwhere(margins > 0).tolist(), directed=True)
    weights = margins[margins > 0].tolist()
    igraph.Graph.Ring(3, directed=True).feedback_arc_set(method="ip")
    started()
    began = time.perf_counter()
    graph.delete_edges(graph.feedback_arc_set(weights, method="ip"))
    return np.argsort(graph.topological_sorting()) + 1, time.perf_counter() - began


def plain_model(started, before):
    costs = before.tolist()
    started()
    began = time.perf_counter()
    return strict.solve(costs)[1], time.perf_counter() - began


def bioconsert(started, profile):
    import corankco

    def consensus(dataset):
        scheme = corankco.ScoringScheme.get_pseudodistance_scoring_scheme_p(0.5)
        return corankco.BioConsert().compute_consensus_rankings(dataset, scheme, True)

    consensus(corankco.Dataset.from_raw_list([[{0}, {1}, {2}], [{1}, {0}, {2}]]))
    orders = [
        [{int(item)} for item in ranks.argsort()]
        for ranks in profile.levels.repeat(profile.counts, 0)
    ]
    dataset = corankco.Dataset.from_raw_list(orders)
    started()
    began = time.perf_counter()
    (ranking, *_), ranks = consensus(dataset).consensus_rankings, np.zeros(len(profile.items))
    seconds = time.perf_counter() - began
    for level, bucket in enumerate(ranking, 1):
        ranks[[element.value for element in bucket]] = level
    return ranks, seconds


def on_costs(solver, entry, limit):
    """A strict solver's distance, recounted here, and its seconds. None where ties matter."""
    problem = define(kemeny.instances.load(entry), {}).costs().problem
    if problem.needs_ties or problem.rounded:
        return None
    answer, _ = in_own_process(solver, problem.before, limit=limit)
    return (problem.distance(np.array(answer[0])), answer[1]) if answer else (None, math.inf)


def on_pace_file(executable, entry, limit):
    """The same for a program that reads a PACE graph on standard input, and prints an order."""
    if entry.format != "pace":
        return None
    with locate(entry).open() as graph:
        began = time.perf_counter()
        try:
            printed = subprocess.check_output([executable], stdin=graph, timeout=limit, text=True)
        except subprocess.TimeoutExpired:
            return None, math.inf
        seconds = time.perf_counter() - began
    profile = kemeny.instances.load(entry)
    order = [line.strip() for line in printed.splitlines() if line.strip().isdigit()]
    assert sorted(order) == sorted(profile.items), entry.name
    places = {item: place for place, item in enumerate(order, 1)}
    return kemeny.score(profile, [places[item] for item in profile.items]).distance, seconds


@cache
def auto(name, limit):
    """The distance, the bound, the seconds to a proof within the limit, and those to load it."""
    entry = kemeny.instances.entry(name)
    locate(entry)
    began = time.perf_counter()
    profile = kemeny.instances.load(entry)
    loading = time.perf_counter() - began
    result = kemeny.solve(profile, time_limit=limit, threads=1)
    check(entry, result.distance, result.lower_bound)
    seconds = result.seconds if result.status == "optimal" else math.inf
    return result.distance, result.lower_bound, seconds, loading


def race(peer, run, chosen, limit):
    """Print each instance's times to a proof, and then sum them up by difficulty and by suite."""
    by_class, by_suite = {name: [] for name in CLASSES}, defaultdict(list)
    header("instance", "items", "auto, s", f"{peer}, s")
    for suite, entry in chosen:
        if (answer := run(entry, limit)) is None:
            continue
        distance, bound, ours, loading = auto(entry.name, limit)
        if answer[0] is not None:
            check(entry, answer[0], answer[0])
            assert bound <= answer[0] <= distance, entry.name
        ours += loading * (peer == "pace")
        times = [seconds if seconds <= limit else math.inf for seconds in (ours, answer[1])]
        # The slower of the two sets the class, so that it favours neither.
        by_class[CLASSES[np.searchsorted([0.1, 1, math.inf], max(times), "right")]].append(times)
        by_suite[suite].append(times)
        row(entry.name, entry.items, *(f"{t:.3g}" if t <= limit else "time-out" for t in times))
    for title, groups in (("the slower takes", by_class), ("suite", by_suite)):
        outcomes = ("auto wins", "draws", "losses", "auto time-outs", f"{peer} time-outs")
        header(title, "instances", *outcomes, "its time over ours, where both finish")
        for name, times in groups.items():
            if times:
                row(name, len(times), *tally(*np.array(times).T))


def tally(ours, theirs):
    """Two time-outs are a draw, and no time-out enters the geometric mean."""
    wins, losses = (DRAW * ours < theirs).sum(), (DRAW * theirs < ours).sum()
    both = np.isfinite(ours + theirs)
    ratio = f"{geometric_mean(theirs[both] / ours[both]):.3g}" if both.any() else "-"
    timeouts = (np.isinf(ours).sum(), np.isinf(theirs).sum())
    return wins, len(ours) - wins - losses, losses, *timeouts, ratio


def against_bioconsert(chosen, limit):
    """On complete strict orders, `local` gets the time that BioConsert took."""
    outcomes = []
    header("instance", "items", "seconds", "BioConsert above the best known", "local above it")
    for _, entry in chosen:
        if entry.kind:
            continue
        profile = kemeny.instances.load(entry)
        answer, _ = in_own_process(bioconsert, profile, limit=limit)
        theirs, seconds = math.inf, limit
        if answer is not None:
            ranking = kemeny.Ranking.from_ranks(answer[0], profile.items)
            theirs, seconds = kemeny.score(profile, ranking).distance, answer[1]
        search = {"method": "local", "options": {"patience": 0}, "threads": 1}
        ours = kemeny.solve(profile, time_limit=seconds, **search).distance
        check(entry, min(ours, theirs))
        outcomes.append(np.sign(ours - theirs))
        above = (
            "time-out" if answer is None else theirs - entry.best_known,
            ours - entry.best_known,
        )
        row(entry.name, entry.items, f"{seconds:.2f}", *above)
    print("\nlocal against BioConsert: better, equal, worse on", *map(outcomes.count, (-1, 0, 1)))


def main(arguments):
    warm_up()
    chosen, limit = selected(arguments), arguments.time_limit
    exact = {
        "igraph": partial(on_costs, igraph_exact),
        "plain": partial(on_costs, plain_model),
        "pace": partial(on_pace_file, arguments.pace_solver),
    }
    for peer in arguments.peers:
        print(f"\n## {peer}, {limit:g} s")
        if peer == "bioconsert":
            against_bioconsert(chosen, limit)
        else:
            race(peer, exact[peer], chosen, limit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser, "soc,io,sgb,mb,randb,spec,arcs,pace", sample=5, max_items=3000)
    peers = ("igraph", "bioconsert", "plain", "pace")
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers[:2])
    parser.add_argument("--time-limit", "--peer-limit", type=float, default=10)
    parser.add_argument(
        "--pace-solver",
        metavar="EXECUTABLE",
        help="an exact solver for PACE 2024, such as its winner mppeg, for --peers pace",
    )
    given = parser.parse_args()
    if ("pace" in given.peers) != bool(given.pace_solver):
        parser.error("--peers pace and --pace-solver go together")
    main(given)
