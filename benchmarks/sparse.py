"""Sparse graphs beside igraph and plain annealing. The figures are backward weights.

python -m benchmarks.sparse [large] [proofs] [scale] [--time-limit SECONDS] [--log FILE]
"""

import argparse
import time

import numba
import numpy as np

import kemeny
from benchmarks.common import check, geometric_mean, header, in_own_process, row, warm_up


def hidden_order(nodes, arcs, seed=0):
    """A generated graph: random arcs, a fifth of them against a hidden order of the nodes."""
    rng = np.random.default_rng(seed)
    ends = np.sort(rng.integers(nodes, size=(2, arcs), dtype=np.int32), axis=0)
    against = rng.random(arcs) < 0.2
    ends[:, against] = ends[::-1, against]
    return kemeny.Profile.from_arcs(*rng.permutation(nodes).astype(np.int32)[ends])


def family(nodes, degree, sign):
    """A generalised de Bruijn graph (sign 1), or one of Imase and Itoh (-1)."""
    tails, steps = np.arange(nodes).repeat(degree), np.tile(np.arange(degree), nodes)
    return kemeny.Profile.from_arcs(tails, sign * (degree * tails + steps + (sign < 0)) % nodes)


def load(source):
    if isinstance(source, tuple):
        return source[0](*source[1:])
    known = source in [entry.name for entry in kemeny.instances.entries()]
    return kemeny.instances.load(source) if known else kemeny.read(source)


def backward(profile, ranks):
    tails, heads, weights = profile.arcs
    return int(weights[ranks[tails] >= ranks[heads]].sum())


def warm_up_sparse():
    warm_up()
    kemeny.solve(hidden_order(300, 3_000), time_limit=1)


def ours(started, source, limit):
    profile = load(source)
    warm_up_sparse()
    started()
    result = kemeny.solve(profile, time_limit=limit, unranked="ignore")
    weight = backward(profile, np.array(result.ranks, float))
    assert 2 * weight == result.distance
    sizes = len(profile.items), len(profile.arcs.tails)
    return *sizes, weight, -(-result.lower_bound // 2), result.seconds


def with_igraph(started, source, method):
    import igraph

    profile = load(source)
    tails, heads, weights = profile.arcs
    graph = igraph.Graph(len(profile.items), np.column_stack([tails, heads]), directed=True)
    started()
    began = time.perf_counter()
    removed = graph.feedback_arc_set(weights.tolist(), method=method)
    seconds = time.perf_counter() - began
    graph.delete_edges(removed)
    assert graph.is_dag()
    return int(weights[removed].sum()), seconds


@numba.njit
def sweep(starts, neighbours, margins, places, temperature, rng):
    for node in rng.permutation(len(places)):
        own = slice(starts[node], starts[node + 1])
        around = places[neighbours[own]]
        if len(around):
            order = around.argsort()
            costs = np.append(0.0, margins[own][order].cumsum())
            gap = (costs + temperature * np.log(rng.standard_exponential(len(costs)))).argmin()
            low = around[order[gap - 1]] if gap else around[order[0]] - 1
            high = around[order[gap]] if gap < len(order) else low + 1
            places[node] = rng.uniform(low, high)


def plain_annealing(started, source, limit):
    """Net the arcs, order by net wins, and cool from 0.5 to 0.02 of the mean margin."""
    from scipy.sparse.csgraph import connected_components

    profile = load(source)
    wins = profile.arcs.to_scipy(len(profile.items))
    component = connected_components(wins.T, connection="strong")[1]
    wins.data = wins.data * (component[wins.row] == component[wins.col])
    margins = (wins - wins.T).tocsr()
    margins.eliminate_zeros()
    graph, places = (margins.indptr, margins.indices, margins.data), -margins.sum(axis=1)
    sweep(*graph, places.copy(), 1.0, rng := np.random.default_rng(0))
    started()
    began, mean = time.perf_counter(), np.abs(margins.data).mean()
    while (spent := (time.perf_counter() - began) / limit) < 1:
        places = places.argsort().argsort().astype(float)
        sweep(*graph, places, 0.5 * mean * 0.04**spent, rng)
    for _ in range(5):
        sweep(*graph, places, 1e-9, rng)
    return backward(profile, np.lexsort((places, component)).argsort())


def large(sources, limit):
    peers = "Plain annealing", "igraph, greedy", "igraph, exact"
    header("Graph", "Nodes", "Arcs", "Ours", "Bound", "Gap", "Peak MB", *peers)
    for name, source in sources.items():
        (nodes, arcs, weight, bound, _), peak = in_own_process(ours, source, limit)
        annealed = in_own_process(plain_annealing, source, limit * 5 / 6)[0]
        greedy, exact = (
            in_own_process(with_igraph, source, method, limit=limit)[0]
            for method in ("eades", "ip")
        )
        others = [annealed, greedy and greedy[0], exact and exact[0]]
        assert all(bound <= other for other in others if other)
        figures = (f"{one:,}" for one in (nodes, arcs, weight, bound))
        shown = (f"{other:,}" if other else "time-out" for other in others)
        row(name, *figures, f"{1 - bound / weight:.1%}", f"{peak:,.0f}", *shown)


def proofs(limit):
    suites = {name: [e.name for e in kemeny.instances.entries(name)] for name in ("iscas", "arcs")}
    suites["others like arcs, generated"] = [
        (family, nodes, degree, sign)
        for sign in (1, -1)
        for nodes in (105, 130)
        for degree in (3, 4, 6)
    ]
    peer = "igraph proves", "Its time over ours", "Its greedy rule, above the optimum"
    header("Suite", "Graphs", "Proved", "Slowest proof, s", *peer)
    warm_up_sparse()
    for suite, sources in suites.items():
        times, ratios, excess, theirs = [], [], [], 0
        for source in sources:
            result = kemeny.solve(load(source), time_limit=limit)
            if isinstance(source, str):
                check(kemeny.instances.entry(source), result.distance, result.lower_bound)
            exact = in_own_process(with_igraph, source, "ip", limit=limit)[0]
            assert exact is None or result.lower_bound <= 2 * exact[0] <= result.distance
            excess.append(2 * with_igraph(lambda: None, source, "eades")[0] / result.distance - 1)
            theirs += exact is not None
            if result.status == "optimal":
                times.append(result.seconds)
                ratios += [exact[1] / result.seconds] if exact else []
        ratio = f"{geometric_mean(ratios):.2g}" if ratios else "-"
        figures = len(sources), len(times), f"{max(times):.1f}", theirs, ratio
        row(suite, *figures, f"{np.median(excess):.0%}")


def scale(limit):
    header("Nodes", "Arcs", "Ours", "Bound", "Seconds", "Peak MB")
    for nodes in (20_000, 200_000, 2_000_000):
        (*counts, seconds), peak = in_own_process(ours, (hidden_order, nodes, 24 * nodes), limit)
        row(*(f"{count:,}" for count in counts), f"{seconds:.0f}", f"{peak:,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["large", "proofs", "scale"])
    parser.add_argument("--time-limit", type=float, default=60, help="a sixth of it for proofs")
    parser.add_argument("--log", help="a match log or a list of arcs, to run with the large graphs")
    given = parser.parse_args()
    sources = {entry.name: entry.name for entry in kemeny.instances.entries("networks")}
    sources["generated"] = hidden_order, 130_000, 3_000_000
    if given.log:
        sources["your file"] = given.log
    if "large" in given.parts:
        large(sources, given.time_limit)
    if "proofs" in given.parts:
        proofs(given.time_limit / 6)
    if "scale" in given.parts:
        scale(given.time_limit)


if __name__ == "__main__":
    main()
