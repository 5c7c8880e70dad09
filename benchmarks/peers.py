"""Run igraph, corankco's BioConsert and the plain model beside us, each in its own process.

Needs the dependency group `peers`. A peer's time is its solve alone, after it has warmed up and
its input is built. Ours includes building the costs.
"""

import argparse
import time

import numpy as np

import kemeny
from benchmarks.common import answers, data, geometric_mean, header, in_own_process, row, warm_up
from models import costs, strict

PLAIN = ("00045-00000008.soc", "00011-00000003.soc")


def igraph_exact(started, profile):
    import igraph

    ranks, size = profile.ranks, len(profile.items)
    wins = sum(count * (r[:, None] < r) for r, count in zip(ranks, profile.counts, strict=True))
    margins = wins - wins.T
    graph = igraph.Graph(size, np.argwhere(margins > 0).tolist(), directed=True)
    weights = margins[margins > 0].tolist()
    started()
    began = time.perf_counter()
    graph.delete_edges(graph.feedback_arc_set(weights, method="ip"))
    return np.argsort(graph.topological_sorting()) + 1, time.perf_counter() - began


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


def plain_model(started, profile):
    before, _ = costs.costs(profile.ranks.tolist(), profile.counts.tolist())
    started()
    began = time.perf_counter()
    return strict.solve(before)[1], time.perf_counter() - began


def run_peer(peer, profile, limit):
    """The peer's distance, recounted here, and its seconds. No distance on a time-out."""
    answer, _ = in_own_process(peer, profile, limit=limit)
    if answer is None:
        return None, limit
    return kemeny.score(
        profile, kemeny.Ranking.from_ranks(answer[0], profile.items)
    ).distance, answer[1]


def main(limit):
    warm_up()
    ratios, outcomes, ours = [], [], {}
    header(
        "file",
        "items",
        "optimum",
        "auto s",
        "igraph s",
        "ratio",
        "BioConsert above",
        "its s",
        "local above",
    )
    for known in answers("preflib.csv"):
        if not known["file"].endswith(".soc") or int(known["items"]) < 50:
            continue
        profile = kemeny.read(data() / "preflib" / known["file"])
        ours[known["file"]] = auto = kemeny.solve(profile)
        assert auto.status == "optimal"
        exact, seconds = run_peer(igraph_exact, profile, limit)
        assert exact in (None, auto.distance)
        ratios.append(seconds / auto.seconds)
        guess, budget = run_peer(bioconsert, profile, limit)
        local = kemeny.solve(
            profile, method="local", options={"patience": 0}, time_limit=budget, threads=1
        )
        assert min(guess or np.inf, local.distance) >= auto.distance
        outcomes.append(np.sign(local.distance - (guess or np.inf)))
        over = "over " * (exact is None)
        timing = (f"{auto.seconds:.3f}", f"{over}{seconds:.3g}", f"{over}{ratios[-1]:.0f}")
        above = (
            "-" if guess is None else guess - auto.distance,
            f"{budget:.2f}",
            local.distance - auto.distance,
        )
        row(known["file"], known["items"], auto.distance, *timing, *above)
    mean = geometric_mean(ratios)
    print(f"\nigraph over auto, geometric mean, a time-out counted as {limit:g} s: {mean:.0f}")
    print("local against BioConsert: better, equal, worse on", *map(outcomes.count, (-1, 0, 1)))

    header("file", "auto s", "plain model s", "ratio")
    for name in PLAIN:
        distance, seconds = run_peer(plain_model, ours[name].profile, limit)
        assert distance in (None, ours[name].distance)
        over = "over " * (distance is None)
        row(
            name,
            f"{ours[name].seconds:.3f}",
            f"{over}{seconds:.3g}",
            f"{over}{seconds / ours[name].seconds:.0f}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-limit", type=float, default=60)
    main(parser.parse_args().peer_limit)
