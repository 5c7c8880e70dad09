"""How often the tests raise a false alarm or find a real effect, and the intervals hold the truth.

    python -m benchmarks.calibration [--trials 1000] [--bootstraps 60] [--only groups]

All the data is generated. A judge scores an item by its true merit plus standard normal noise, and
a game follows the Bradley–Terry model. The figures depend on the seeds alone. The script fails if
one of them is clearly off its level.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import expit
from tabulate import tabulate

from kemeny import Profile
from kemeny.analysis import bootstrap
from kemeny.analysis.camps import has_camps
from kemeny.analysis.grouping import sampling_units
from kemeny.analysis.groups import GroupTest
from kemeny.analysis.intervals import majority_p_values, position_intervals
from kemeny.analysis.majorities import item_p_values, q_values
from kemeny.analysis.ratings import fit_strengths
from kemeny.analysis.study import Study
from kemeny.measures.concordance import no_more_than_chance

LEVEL = 0.05
PERMUTATIONS = 199
SAMPLES = 200
ELO_POINTS = 400 / np.log(10)


@dataclass(frozen=True)
class Panel:
    """Judges who skip each item by chance or list their top few, with log-normal weights."""

    judges: int
    skip: float = 0
    top: int | None = None
    weight_spread: float = 0
    tie_width: float = 0

    def draw(self, merits, rng):
        scores = merits + rng.normal(size=(self.judges, len(merits)))
        if self.tie_width:
            scores = np.round(scores / self.tie_width)
        if self.top:
            scores[(-scores).argsort().argsort() >= self.top] = np.nan
        # Everybody keeps at least two items, so that no row is dropped.
        spared = rng.random(scores.shape).argsort() < 2
        scores[(rng.random(scores.shape) < self.skip) & ~spared] = np.nan
        return scores, rng.lognormal(0, self.weight_spread, self.judges)


@dataclass(frozen=True)
class Games:
    """Games between random pairs. Some items may play more, and raters have tastes of their own."""

    judges: int
    draws: float = 0
    play_spread: float = 0
    raters: int = 0
    taste: float = 0

    def draw(self, merits, rng):
        activity = np.linspace(-1, 1, len(merits)) * self.play_spread
        keys = rng.permutation(activity) + rng.gumbel(size=(self.judges, len(merits)))
        pairs, rows = (-keys).argsort()[:, :2], np.arange(self.judges)[:, None]
        tastes = self.taste * rng.normal(size=(self.raters or 1, len(merits)))
        first, second = (merits + tastes)[self.rater()[:, None], pairs].T
        chance = expit(first - second)
        # A draw takes as much from a win as from a loss, so the expected score is still the chance.
        half = self.draws * 2 * chance * (1 - chance)
        luck = rng.random(self.judges)
        score = ((luck < chance - half).astype(float) + (luck < chance + half)) / 2
        scores = np.full(keys.shape, np.nan)
        scores[rows, pairs] = np.column_stack([score, 1 - score])
        return scores, np.ones(self.judges)

    def rater(self):
        """The first raters judge the most games."""
        return (np.linspace(0, 1, self.judges, endpoint=False) ** 1.5 * self.raters).astype(int)


def merits_of(items, step):
    return -step * np.arange(items)


def study_of(panels, merits, rng, unranked="ignore"):
    drawn = [panel.draw(own, rng) for panel, own in zip(panels, merits, strict=True)]
    scores, weights = (np.concatenate(parts) for parts in zip(*drawn, strict=True))
    keywords = {"unranked": unranked, "seed": int(rng.integers(2**31))}
    columns = {"rater": panels[0].rater()} if getattr(panels[0], "raters", 0) else None
    return Study.of(Profile.from_scores(scores, weights=weights, columns=columns), keywords)


def resampled(study, **options):
    return bootstrap(study.definition, seed=study.seed, threads=1, **{"samples": SAMPLES} | options)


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
    "400 complete rankings of 10": (Panel(400), 10, "ignore"),
    "40 of 8, with many ties": (Panel(40, tie_width=2), 8, "ignore"),
    "300 of 30, who skip 60%, weighted": (Panel(300, 0.6, None, 1), 30, "ignore"),
    "12 top-60 lists of 200, `last`": (Panel(12, top=60), 200, "last"),
    "300 games among 8, with draws": (Games(300, 0.3), 8, "ignore"),
    "600 games among 60, unevenly often": (Games(600, play_spread=1), 60, "ignore"),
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
            rates.append(np.mean([not no_more_than_chance(s.profile, unranked) for s in studies]))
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
    "30 judges, 3 nearly equal items": (Panel(30), 3, 0.01, "ignore"),
    "600 games among 16 spread items": (Games(600), 16, 0.25, "ignore"),
}


def interval_rows(trials):
    yield "Judges and items", "`bootstrap`", "With 25 samples", "In a group", "Percentiles"
    for name, (panel, items, step, unranked) in INTERVALS.items():
        rng, spans = np.random.default_rng(3), []
        for _ in range(trials):
            study = study_of([panel], [merits_of(items, step)], rng, unranked)
            sampled, few = resampled(study), resampled(study, samples=25)
            result = sampled.result
            in_group = position_intervals(result, majority_p_values(study, result), 1 - LEVEL)
            ends = np.nanquantile(sampled.positions, [0.025, 0.975], axis=0, method="nearest").T
            spans.append([sampled.intervals, few.intervals, in_group, ends])
        best, worst = np.moveaxis(np.array(spans), 3, 0)
        if (best[:, 1] > best[:, 0]).any() or (worst[:, 1] < worst[:, 0]).any():
            FAILURES.append(f"{name}: fewer samples claimed more")
        truth = np.arange(1, items + 1)
        held = ((best <= truth) & (truth <= worst)).mean(axis=(0, 2))
        check(name, 1 - held[:3].min(), trials)
        widths = (worst - best + 1).mean(axis=(0, 2))
        yield name, *(f"{share:.1%} ({w:.1f})" for share, w in zip(held, widths, strict=True))


# The judges, the merits, the size of the shortlist, and the keywords.
SHORTLISTS = {
    "40 judges, top 4 of 10 items 0.4 apart": (Panel(40), merits_of(10, 0.4), 4, {}),
    "The same; weighted judges who skip 30%": (
        Panel(40, 0.3, None, 0.5),
        merits_of(10, 0.4),
        4,
        {},
    ),
    "The same; top-5 lists": (Panel(40, top=5), merits_of(10, 0.4), 4, {"unranked": "below"}),
    "40 judges, top 4 of 10 nearly equal": (Panel(40), merits_of(10, 0.01), 4, {}),
    "40 judges, the best of 3 nearly equal": (Panel(40), merits_of(3, 0.01), 1, {}),
    "2,000 games, top 3 of 10": (Games(2000, 0.2, 1), merits_of(10, 0.23), 3, {}),
    "1,000 games by 10 raters, top 3 of 8 nearly equal": (
        Games(1000, raters=10, taste=1),
        merits_of(8, 0.01),
        3,
        {},
    ),
    "The same, with `--resample-by`": (
        Games(1000, raters=10, taste=1),
        merits_of(8, 0.01),
        3,
        {"resample_by": "rater"},
    ),
}


def shortlist_rows(trials):
    yield "Judges and items", "Runs with any wrong", "Items settled"
    for name, (panel, merits, size, keywords) in SHORTLISTS.items():
        rng, wrong, settled = np.random.default_rng(4), [], []
        for _ in range(trials):
            study = study_of([panel], [merits], rng, keywords.get("unranked", "ignore"))
            lists = resampled(study, shortlist=size, **keywords).shortlist
            top = set(study.profile.items[:size])
            wrong.append(bool(set(lists["in"]) - top or set(lists["out"]) & top))
            settled.append(1 - len(lists["open"]) / len(merits))
        if "resample_by" in keywords or not study.profile.columns:
            check(name, np.mean(wrong), trials)
        yield name, f"{np.mean(wrong):.1%}", f"{np.mean(settled):.1%}"


@dataclass(frozen=True)
class PlackettLuce(Panel):
    """Judges whose noise is Gumbel's, so that each pair follows the Bradley–Terry model."""

    def draw(self, merits, rng):
        scores, weights = super().draw(merits, rng)
        return np.where(np.isnan(scores), np.nan, merits + rng.gumbel(size=scores.shape)), weights


# The judges, and the column to resample by. There are 10 items, 40 points apart.
RATINGS = {
    "2,000 games": (Games(2000), None),
    "2,000 games, a quarter drawn": (Games(2000, 0.3), None),
    "400 games; some play far more": (Games(400, play_spread=1), None),
    "40 judges who rank all": (PlackettLuce(40), None),
    "40 weighted judges who skip 40%": (PlackettLuce(40, 0.4, None, 0.7), None),
    "2,000 games by 20 raters": (Games(2000, raters=20, taste=0.5), None),
    "The same, with `--resample-by`": (Games(2000, raters=20, taste=0.5), "rater"),
}


def rating_rows(trials):
    yield "Judges", "Intervals that hold", "Mean width"
    merits = merits_of(10, 40 / ELO_POINTS)
    for name, (panel, column) in RATINGS.items():
        rng, ends = np.random.default_rng(5), []
        for _ in range(trials):
            study = study_of([panel], [merits], rng)
            units = sampling_units(column, study.profile)
            ends.append(fit_strengths(study, np.ones(10), units).rating_intervals())
        low, high = np.moveaxis(ends, 2, 0)
        # Where tastes differ, the true ratings are those of all raters together.
        truth = pooled_ratings(merits, getattr(panel, "taste", 0))
        held = np.mean((low <= truth) & (truth <= high))
        if column or not study.profile.columns:
            check(name, 1 - held, trials)
        yield name, f"{held:.1%}", f"{np.mean(high - low):.0f}"


def pooled_ratings(merits, taste):
    """The Bradley–Terry ratings that fit the pairs' chances, averaged over raters' tastes."""
    lead = stats.norm.ppf(np.arange(0.0025, 1, 0.005)) * taste * np.sqrt(2)
    chances = expit((merits[:, None] - merits)[..., None] + lead).mean(axis=2)
    fitted = merits - merits.mean()
    for _ in range(200):
        fitted += 2 * (chances - expit(fitted[:, None] - fitted)).mean(axis=1)
    return 1000 + ELO_POINTS * fitted


# The lengths of the lists. They are drawn from 2,000 items.
LISTS = {
    "8 lists of 100": [100] * 8,
    "8 lists of 20 to 400": [20, 30, 50, 80, 100, 150, 250, 400],
    "4 lists of 100": [100] * 4,
}


def item_rows(trials):
    yield "Lists", "Noise: runs with any found", "Shifted items found", "False among those found"
    real = np.arange(2000) < 20
    for name, lengths in LISTS.items():
        rng = np.random.default_rng(6)

        def found(shift, lengths=lengths, rng=rng):
            orders = [(-rng.normal(shift * real)).argsort()[:k].tolist() for k in lengths]
            profile = Profile.from_orders(orders)
            q = q_values(item_p_values(profile, len(real)), len(real))
            return real[np.array(profile.items, int)[q <= LEVEL]]

        alarms = np.mean([len(found(0)) > 0 for _ in range(trials)])
        runs = [found(2.2) for _ in range(trials // 4)]
        false = np.mean([(~run).sum() / max(len(run), 1) for run in runs])
        check(name, alarms, trials)
        yield (
            name,
            f"{alarms:.1%}",
            f"{np.mean([run.sum() / 20 for run in runs]):.1%}",
            f"{false:.1%}",
        )


# One of two panels, and the rule for unranked items. There are 8 items.
CAMPS = {
    "60 complete rankings": (Panel(30), "ignore"),
    "20 complete rankings": (Panel(10), "ignore"),
    "100 weighted judges who skip 40%": (Panel(50, 0.4, None, 1), "ignore"),
    "100 top-3 lists, `below`": (Panel(50, top=3), "below"),
}


def camp_rows(trials):
    yield "Judges", "Noise", "One camp", "Two camps"
    merits = merits_of(8, 0.5)
    # The second camp moves the first camp's best three items to the end.
    camps = (0 * merits,) * 2, (merits,) * 2, (merits, np.roll(merits, 3))
    for name, (panel, unranked) in CAMPS.items():
        rng, rates = np.random.default_rng(7), []
        for both in camps:
            studies = (study_of([panel] * 2, both, rng, unranked) for _ in range(trials))
            rates.append(np.mean([has_camps(study, study.profile, 3) for study in studies]))
        check(name, max(rates[:2]), trials)
        yield name, *(f"{rate:.1%}" for rate in rates)


FAILURES = []


def check(name, rate, trials):
    """Note a rate of errors that chance would hardly give at a true rate of 5%."""
    if rate * trials > stats.binom.ppf(0.999, trials, LEVEL):
        FAILURES.append(name)


TABLES = ("groups", "concordance", "intervals", "shortlist", "ratings", "items", "camps")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="data sets for a test")
    parser.add_argument(
        "--bootstraps", type=int, default=60, help="data sets where each takes long"
    )
    parser.add_argument("--only", choices=TABLES)
    given = parser.parse_args()
    tables = {
        "groups": group_rows(given.trials),
        "concordance": concordance_rows(given.trials),
        "intervals": interval_rows(given.bootstraps),
        "shortlist": shortlist_rows(given.bootstraps),
        "ratings": rating_rows(given.trials // 4),
        "items": item_rows(given.trials),
        "camps": camp_rows(given.bootstraps),
    }
    for name, rows in tables.items():
        if given.only in (None, name):
            print(tabulate(list(rows), "firstrow", "github"), end="\n\n", flush=True)
    if FAILURES:
        raise SystemExit(f"Off their level: {'; '.join(FAILURES)}")


if __name__ == "__main__":
    main()
