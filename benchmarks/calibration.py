"""How often the tests raise a false alarm or find a real effect, and the intervals hold the truth.

    python -m benchmarks.calibration [--trials 1000] [--bootstraps 40] [--only groups]

All the data is generated: each judge scores an item by its true merit plus standard normal noise.
The figures depend on the seeds alone. The script fails if one of them is clearly off its level.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import stats
from tabulate import tabulate

import kemeny
from kemeny import Profile
from kemeny.analysis.concordance import concordance_p
from kemeny.analysis.group_test import GroupTest
from kemeny.analysis.intervals import from_majorities
from kemeny.analysis.study import Study

LEVEL = 0.05
PERMUTATIONS = 199
SAMPLES = 100


@dataclass(frozen=True)
class Panel:
    """Judges who skip each item by chance or list their top few, with log-normal weights."""

    judges: int
    skip: float = 0
    top: int | None = None
    weight_spread: float = 0

    def draw(self, merits, rng):
        scores = merits + rng.normal(size=(self.judges, len(merits)))
        if self.top:
            scores[(-scores).argsort().argsort() >= self.top] = np.nan
        # Everybody keeps at least two items, so that no row is dropped.
        spared = rng.random(scores.shape).argsort() < 2
        scores[(rng.random(scores.shape) < self.skip) & ~spared] = np.nan
        return scores, rng.lognormal(0, self.weight_spread, self.judges)


def merits_of(items, step):
    return -step * np.arange(items)


def study_of(panels, merits, rng, unranked="ignore"):
    drawn = [panel.draw(own, rng) for panel, own in zip(panels, merits, strict=True)]
    scores, weights = (np.concatenate(parts) for parts in zip(*drawn, strict=True))
    keywords = {"unranked": unranked, "seed": int(rng.integers(2**31))}
    return Study.of(Profile.from_scores(scores, weights=weights), keywords)


def plain_p(study, group, rng):
    """For comparison: the permutation test of the groups' mean costs, with no correction."""
    levels, weights = study.profile.levels, study.profile.weights
    if study.unranked == "below":
        levels = np.where(levels == 0, levels.shape[1] + 1, levels)
    first, second = (levels[:, side] for side in np.triu_indices(levels.shape[1], 1))
    compared = (first > 0) & (second > 0) & (first != second)
    costs = np.hstack([compared & (first < second), compared & (first > second)])
    costs = np.hstack([2 * costs, np.sqrt(2) * compared])
    deals = np.vstack([group, rng.permuted(np.tile(group, (PERMUTATIONS, 1)), axis=1)])
    votes = (deals[:, None] == np.unique(group)[:, None]) * weights
    squares = (np.square(votes @ costs).sum(axis=2) / votes.sum(axis=2)).sum(axis=1)
    return np.mean(squares >= squares[0] * (1 - 1e-12))


# The judges, the number of items, and the rule for unranked items.
GROUPS = {
    "30 and 30, complete": ([Panel(30), Panel(30)], 6, "ignore"),
    "8 and 80, complete": ([Panel(8), Panel(80)], 6, "ignore"),
    "10, 20 and 40, complete, 15 items": ([Panel(10), Panel(20), Panel(40)], 15, "ignore"),
    "30 and 30; all skip a third": ([Panel(30, 1 / 3), Panel(30, 1 / 3)], 6, "ignore"),
    "30 and 30; one group skips half": ([Panel(30), Panel(30, 0.5)], 6, "ignore"),
    "15 and 80; the smaller skips half": ([Panel(15, 0.5), Panel(80)], 6, "ignore"),
    "15 and 80; the larger skips half, 15 items": ([Panel(15), Panel(80, 0.5)], 15, "ignore"),
    "15 and 80; uneven weights in the smaller": (
        [Panel(15, weight_spread=1.5), Panel(80)],
        6,
        "ignore",
    ),
    "15 and 80; uneven weights in the larger": (
        [Panel(15), Panel(80, weight_spread=1.5)],
        6,
        "ignore",
    ),
    "15 and 80; the smaller skips and is weighted": (
        [Panel(15, 0.4, None, 1.5), Panel(80)],
        6,
        "ignore",
    ),
    "30 and 30; top 3, `below`": ([Panel(30, top=3), Panel(30, top=3)], 8, "below"),
    "30 and 30; top 3 against top 6, `below`": ([Panel(30, top=3), Panel(30, top=6)], 8, "below"),
}


def group_rows(trials):
    yield "Groups", "False alarms", "Power", "Plain test: false alarms", "Plain test: power"
    for name, (panels, items, unranked) in GROUPS.items():
        rng, same = np.random.default_rng(1), merits_of(items, 0.3)
        # The first group thinks one standard deviation more of the middle item.
        other = same + (np.arange(items) == items // 2)
        group = np.repeat(np.arange(len(panels)), [panel.judges for panel in panels])
        rates = []
        for first, count in ((same, trials), (other, trials // 4)):
            found = []
            for _ in range(count):
                study = study_of(panels, [first] + [same] * (len(panels) - 1), rng, unranked)
                ours = GroupTest.of(study, group).p_value(PERMUTATIONS, study.seed, None)
                found.append((ours, plain_p(study, group, rng)))
            rates.append((np.array(found) <= LEVEL).mean(axis=0))
        check(name, rates[0][0], trials)
        yield name, *(f"{rate:.1%}" for rate in np.transpose(rates).ravel())


CONCORDANCE = {
    "20 complete rankings of 6": (Panel(20), 6, "ignore"),
    "20 of 6, who skip half, with uneven weights": (Panel(20, 0.5, None, 1.5), 6, "ignore"),
    "12 top-5 lists of 40, `below`": (Panel(12, top=5), 40, "below"),
    "400 complete rankings of 10 (approximated)": (Panel(400), 10, "ignore"),
    "300 of 30, who skip 60%, weighted (approximated)": (Panel(300, 0.6, None, 1), 30, "ignore"),
    "12 top-60 lists of 200, `last` (approximated)": (Panel(12, top=60), 200, "last"),
}


def concordance_rows(trials):
    yield "Judges", "False alarms", "Power"
    for name, (panel, items, unranked) in CONCORDANCE.items():
        rng, rates = np.random.default_rng(2), []
        # With a consensus, the best item is one standard deviation above the worst.
        for step, count in ((0, trials), (1 / (items - 1), trials // 4)):
            studies = (
                study_of([panel], [merits_of(items, step)], rng, unranked) for _ in range(count)
            )
            rates.append(
                np.mean([concordance_p(study, PERMUTATIONS) <= LEVEL for study in studies])
            )
        check(name, rates[0], trials)
        yield name, *(f"{rate:.1%}" for rate in rates)


# The judges, the number of items, the step in merit between neighbours, and the rule.
INTERVALS = {
    "30 judges, 8 nearly equal items": (Panel(30), 8, 0.01, "ignore"),
    "30 judges, 8 close items": (Panel(30), 8, 0.2, "ignore"),
    "30 judges, 8 well separated items": (Panel(30), 8, 1.5, "ignore"),
    "10 judges, 6 nearly equal items": (Panel(10), 6, 0.01, "ignore"),
    "30 weighted judges who skip 40%, 6 nearly equal": (Panel(30, 0.4, None, 1), 6, 0.01, "ignore"),
    "30 top-3 lists of 8 nearly equal, `below`": (Panel(30, top=3), 8, 0.01, "below"),
}


def interval_rows(trials):
    yield "Judges and items", "`bootstrap`", "In a group", "Percentiles"
    for name, (panel, items, step, unranked) in INTERVALS.items():
        rng, spans = np.random.default_rng(3), []
        for _ in range(trials):
            study = study_of([panel], [merits_of(items, step)], rng, unranked)
            sampled = kemeny.analysis.bootstrap(
                study.profile, samples=SAMPLES, unranked=unranked, seed=study.seed
            )
            ends = np.nanquantile(sampled.positions, [0.025, 0.975], axis=0, method="nearest").T
            spans.append([sampled.intervals, from_majorities(study, sampled.result, 0.95), ends])
        best, worst = np.moveaxis(np.array(spans), 3, 0)
        truth = np.arange(1, items + 1)
        held = ((best <= truth) & (truth <= worst)).mean(axis=(0, 2))
        check(name, 1 - held[:2].min(), trials)
        widths = (worst - best + 1).mean(axis=(0, 2))
        yield (
            name,
            *(f"{share:.1%} ({width:.1f})" for share, width in zip(held, widths, strict=True)),
        )


FAILURES = []


def check(name, rate, trials):
    """Note a rate of errors that chance would hardly give at a true rate of 5%."""
    if rate * trials > stats.binom.ppf(0.999, trials, LEVEL):
        FAILURES.append(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="data sets for a test")
    parser.add_argument("--bootstraps", type=int, default=40, help="data sets for the intervals")
    parser.add_argument("--only", choices=["groups", "concordance", "intervals"])
    given = parser.parse_args()
    tables = {
        "groups": group_rows(given.trials),
        "concordance": concordance_rows(given.trials),
        "intervals": interval_rows(given.bootstraps),
    }
    for name, rows in tables.items():
        if given.only in (None, name):
            print(tabulate(list(rows), "firstrow", "github"), end="\n\n", flush=True)
    if FAILURES:
        raise SystemExit(f"Off their level: {'; '.join(FAILURES)}")


if __name__ == "__main__":
    main()
