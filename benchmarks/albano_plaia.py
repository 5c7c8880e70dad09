"""Albano and Plaia (2021): the worked tables, Models I and II, and the quiz."""

import argparse
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import kemeny
from benchmarks.common import header, row, warm_up
from kemeny import generate, measures

MEANS = (0.8, 1.2, 1.6, 1.6, 1.7)
WEIGHTS = {"w1": (1, 1, 1, 1, 1), "w2": (10, 1, 1, 1, 10), "w3": (1, 1, 10, 10, 1)}
MODELS = {
    "I": {"deviations": (0.4, 0.3, 0.6, 0.6, 0.4)},
    "II": {"deviations": (0.4, 0.3, 0.005, 0.005, 0.4), "decimals": 2},
}


@dataclass
class Outcome:
    """What one weighting gave over all samples."""

    by_quick: Counter = field(default_factory=Counter)
    optima: Counter = field(default_factory=Counter)
    taus: list = field(default_factory=list)
    missed: int = 0


def simulate(model, samples, ties):
    outcomes = {name: Outcome() for name in WEIGHTS}
    for sample in range(samples):
        profile = generate.gaussian(100, MEANS, **MODELS[model], seed=sample)
        for name, outcome in outcomes.items():
            settings = {"weights": WEIGHTS[name], "ties": ties}
            quick = kemeny.solve(profile, method="quick", **settings)
            exact = kemeny.analysis.all_optima(profile, **settings)
            assert exact.complete
            assert quick.distance >= exact.result.distance
            outcome.by_quick.update(ranking.ranks for ranking in quick.best_rankings)
            outcome.optima.update(ranking.ranks for ranking in exact.rankings)
            outcome.taus.append(quick.tau)
            outcome.missed += quick.distance > exact.result.distance
    return outcomes


def table_9_as_printed():
    """R1 to R2 and R2 to R3 over all ten players, if R2 ties De Bruyne with those it leaves out."""
    # Ronaldo, De Bruyne, Modric, and the seven others of Table 8.
    weights = (56, 14, 79, 27, 20, 3, 40, 24, 26, 11)
    first, second, third = ((*top, *[4] * 7) for top in ((2, 1, 3), (1, 4, 2), (2, 3, 1)))
    return [measures.kemeny_distance(second, other, weights=weights) for other in (first, third)]


def worked_tables():
    header("where", "ours")
    for combine in ("mean", "product"):
        w = {"weights": (10, 10, 1), "combine": combine}
        row(
            f"Table 2, {combine}",
            [measures.kemeny_distance((1, 2, 3), r, **w) for r in ((2, 1, 3), (2, 3, 1))],
        )
        row(
            f"Tables 3 and 4, {combine}",
            measures.relative_weights(3, **w)[np.triu_indices(3, 1)].round(3),
        )
    row(
        "Section 3.3",
        measures.kemeny_distance((1, 2, 3, 4, 5), (4, 1, 2, 5, 3), weights=(0, 1, 1, 1, 0)),
    )
    row(
        "Table 9",
        [
            measures.kemeny_distance((1, 3, 2), r, weights=(56, 14, 79))
            for r in ((2, 1, 3), (2, 3, 1))
        ],
    )
    row("Table 9, with De Bruyne unranked in R2", table_9_as_printed())
    parties = {"item_groups": (1, 1, 2), "between": 10}
    row("Table 12", measures.relative_weights(3, **parties)[np.triu_indices(3, 1)].round(3))
    row(
        "Table 13",
        [measures.kemeny_distance((1, 2, 3), r, **parties) for r in ((2, 1, 3), (1, 3, 2))],
    )
    for table, name in ((14, "w1"), (15, "w2"), (16, "w3")):
        row(
            f"Table {table}",
            np.unique(measures.relative_weights(5, weights=WEIGHTS[name]).round(3))[1:],
        )


def report(title, outcomes):
    own = list(outcomes.values())
    header(title, *(f"{name}: QUICK / all optima" for name in outcomes))
    for ranks in sorted({ranks for outcome in own for ranks in outcome.optima | outcome.by_quick}):
        row(" ".join(map(str, ranks)), *(f"{o.by_quick[ranks]} / {o.optima[ranks]}" for o in own))
    row("total", *(f"{o.by_quick.total()} / {o.optima.total()}" for o in own))
    row("median tau", *(f"{np.median(o.taus):.3f}" for o in own))
    row("QUICK missed the optimum", *(o.missed for o in own))


def main(samples, picture, quiz):
    warm_up("quick")
    worked_tables()
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = dict(zip(MODELS, figure.subplots(1, 2, sharey=True), strict=True))
    for model, ties in (("I", False), ("I", True), ("II", True)):
        began = time.perf_counter()
        outcomes = simulate(model, samples, ties)
        report(f"Model {model}, ties {'allowed' if ties else 'refused'}", outcomes)
        print(f"\n{time.perf_counter() - began:.1f} s")
        if ties == (model == "II"):
            axes[model].boxplot([o.taus for o in outcomes.values()], tick_labels=list(outcomes))
            axes[model].set(title=f"Model {model}", xlabel="item weights", ylabel="weighted tau")
    figure.savefig(picture, dpi=100)

    if quiz is None:
        print("\nThe quiz is left out: give its file with --quiz.")
        return
    header("quiz weights", "consensus", "distance", "tau")
    for weights in ((1, 1, 1, 1), (10, 1, 1, 10), (1, 10, 10, 1)):
        quick, exact = (kemeny.solve(quiz, weights=weights, method=m) for m in ("quick", "auto"))
        assert quick.distance == exact.distance
        row(weights, exact.ranking, exact.distance, f"{exact.tau:.6f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--picture", type=Path, default=Path("docs/albano-plaia.png"))
    parser.add_argument("--quiz", type=Path, help="a CSV of Rankcluster's mathematics quiz")
    main(**vars(parser.parse_args()))
