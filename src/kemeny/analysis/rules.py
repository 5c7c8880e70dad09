"""Compare Kemeny's rule with five others, and cross-validate them on held-out judges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kemeny.analysis.grouping import sampling_units
from kemeny.analysis.ratings import fit_strengths
from kemeny.analysis.study import (
    Budget,
    Study,
    group_numbers,
    listed,
    merged,
    pair_votes,
    places_in,
    recounted,
)
from kemeny.options import RULES, takes
from kemeny.printing import Printable, Section, Table
from kemeny.problem.checked import run_checked
from kemeny.problem.run import Run
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.result import Result
from kemeny.solvers.table import METHODS
from kemeny.tally import tally
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing, number, percent

FOLDS = 5
_OTHERS = {
    "borda": "Borda",
    "copeland": "Copeland",
    "schulze": "Schulze",
    "ranked-pairs": "Ranked pairs",
    "bradley-terry": "Bradley–Terry",
}
MOST_ITEMS = min(METHODS[method].most_items for method in _OTHERS)
# The ratings' covariance takes O(m³). Up to the smaller size, that is too quick to need a budget.
_FEW_ITEMS, _MOST_ITEMS_RATED = 300, 3_000
# NumPy draws without replacement only from fewer judges than this.
_MOST_DEALT_EXACTLY = 10**9


@dataclass(frozen=True)
class Rule:
    """One rule's ranking of the items.

    Attributes
    ----------
    name, method
        What the rule is called, and the method of `kemeny.solve` that gives its ranking.
    ranking, distance
        Its ranking from all the judges, and the Kemeny distance of that.
    held_out
        The share of the held-out judges' comparisons that it follows; None without any folds.
    ratings, rating_intervals
        For Bradley–Terry, each item's rating and its 95% interval; None for an item without a rank.
        The mean is 1000, and 400 points are a factor of ten in the odds.
    """

    name: str
    method: str
    ranking: Ranking
    distance: float
    held_out: float | None = None
    ratings: list[float | None] | None = None
    rating_intervals: list[list[float] | None] | None = None

    @property
    def ranks(self) -> list[int | None]:
        """Each item's dense rank, or None if it is unplaced."""
        return list(self.ranking.ranks)


@dataclass(frozen=True, repr=False)
class Rules(Printable):
    """Kemeny's consensus beside the rankings of five other rules.

    Attributes
    ----------
    result
        Kemeny's consensus, with its proof.
    rules
        Kemeny, Borda, Copeland, Schulze, ranked pairs and Bradley–Terry.
    folds, folds_planned
        How many parts of the judges were held out in turn, and how many would be with no budget.
    unbounded
        The items that never lost or never won. The data put no limit on their ratings.
    """

    result: Result
    rules: list[Rule]
    folds: int
    folds_planned: int
    unbounded: list[str]

    def to_dict(self) -> dict[str, Any]:
        """The consensus's JSON object, with ``rules``, ``folds`` and ``folds_planned``."""
        keys = ("name", "method", "ranks", "distance", "held_out")
        entries = [{key: getattr(rule, key) for key in keys} for rule in self.rules]
        rated = self.rules[-1]
        entries[-1] |= {"ratings": rated.ratings, "rating_intervals": rated.rating_intervals}
        folds = {"folds": self.folds, "folds_planned": self.folds_planned}
        return self.result.to_dict() | {"rules": entries} | folds

    def table(self) -> list[Sequence[object]]:
        """Each item's rank under each rule, and its rating with the ends of the interval."""
        header = ("item", *(rule.name for rule in self.rules), "rating", "rating from", "rating to")
        places = places_in(self.result, [rule.ranking for rule in self.rules])
        ratings = zip(*self._rounded_ratings(), strict=True)
        rows = [header, *zip(self.result.items, *places, *ratings, strict=True)]
        return list(self._items_table(rows, None).rows)

    def findings(self) -> list[str]:
        """What each rule puts first, and how well they predict, in sentences."""
        lines = self._firsts()
        if shares := [rule.held_out for rule in self.rules if rule.held_out is not None]:
            span = " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))
            lines.append(
                f"Of the comparisons by judges held out of the fit, the rules predict {span}."
            )
        elif not self.folds_planned:
            lines.append("Predictions cannot be tested without two judges' own rankings.")
        if self.folds < self.folds_planned:
            lines.append(
                f"There was time for {self.folds} of {counted(self.folds_planned, 'fold')}."
            )
        if self.unbounded:
            lines.append(
                f"{listing(self.unbounded, 3)} never lost or never won, so the data cannot say by "
                "how much the ratings differ."
            )
        return lines

    def sections(self, top: int | None = None) -> list[Section]:
        header, *body = self.table()
        ranks = 1 + len(self.rules)
        rows = [(*header[:ranks], "rating", "95% interval")]
        for row in body:
            rating, low, high = row[ranks : ranks + 3]
            rows.append((*row[:ranks], rating, None if rating is None else f"{low} to {high}"))
        return [
            self._items_table(rows, top, "<" + ">" * (ranks + 1)),
            Table([("", *header[1:ranks]), *self._totals()], "<" + ">" * len(self.rules)),
            "\n".join(self.findings()),
            f"Kemeny: {self.result.summary()}",
        ]

    def _rounded_ratings(self) -> list[tuple[int | None, ...]]:
        """Each item's rating and the ends of its interval, in whole points."""
        rule, none = self.rules[-1], [None] * len(self.result.items)
        pairs = zip(rule.ratings or none, rule.rating_intervals or none, strict=True)
        return [
            (None,) * 3 if rating is None or ends is None else tuple(map(round, (rating, *ends)))
            for rating, ends in pairs
        ]

    def _totals(self) -> list[Sequence[object]]:
        shares = [None if rule.held_out is None else percent(rule.held_out) for rule in self.rules]
        distances = ("distance", *(number(rule.distance) for rule in self.rules))
        return [distances, ("held out", *shares)] if any(shares) else [distances]

    def _firsts(self) -> list[str]:
        firsts: dict[str, list[str]] = {}
        places = places_in(self.result, [rule.ranking for rule in self.rules])
        for rule, own in zip(self.rules, places, strict=True):
            leaders = [name for name, at in zip(self.result.items, own, strict=True) if at == 1]
            if leaders:
                firsts.setdefault(listing(leaders, 3), []).append(rule.name)
        if len(firsts) == 1:
            same = ", and agree throughout" if all(own == places[0] for own in places) else ""
            return [f"All the rules put {min(firsts)} first{same}."]
        return [f"First by {', '.join(names)}: {first}." for first, names in firsts.items()]


@takes(RULES)
def rules(profile: Any, *, advance: Callable[[int], None] | None = None, **settings: Any) -> Rules:
    """Rank by Kemeny's rule and five others, rate the items, and test each rule on unseen judges.

    The judges are split at random into five folds, and each fold is predicted from the other four.
    So that the rules compare, all give strict orders unless ``ties=True`` is passed.

    Parameters
    ----------
    profile
        The judges' rankings, in any form that `kemeny.solve` takes.
    advance
        Called with 1 after the fit to all the judges, and after each fold.

    Returns
    -------
    Rules
        Each rule's ranking, its distance, and the share of held-out comparisons that it follows.
        Bradley–Terry's has the ratings.

    Raises
    ------
    KemenyError
        For bad input, or more than 5,000 items.
    Interrupted
        On Ctrl-C. Its ``result`` holds what was found until then.

    Examples
    --------
    >>> compared = rules(["A > B > C"] * 3 + ["B > C > A"] * 2)
    >>> [(rule.name, str(rule.ranking), rule.distance) for rule in compared.rules[:2]]
    [('Kemeny', 'A > B > C', 8), ('Borda', 'B > A > C', 10)]
    """
    if settings.get("method") in _OTHERS:
        raise KemenyError(f"{spell('method')} says how Kemeny's ranking is found: leave it out.")
    strict = settings | {"ties": bool(settings.get("ties"))}
    study = Study.of(profile, strict, "Comparing rules", MOST_ITEMS).with_games_as_judges()
    units = sampling_units(settings.get("resample_by"), study.profile)
    return rules_around(study, None, units, Budget.of(settings.get("budget")), advance)


def rules_around(
    study: Study,
    known: Result | None,
    units: Array | None,
    budget: Budget,
    advance: Callable[[int], None] | None = None,
) -> Rules:
    """Do the work of `rules`. ``known`` is the Kemeny result of all judges, if already found."""
    step = advance or (lambda _: None)
    profile = study.profile
    judges = profile.counts[profile.weights > 0].sum() if units is None else units.max() + 1
    planned = min(FOLDS, int(judges)) if judges > 1 else 0
    began = clock.now()
    others = _other_rules(study, budget)
    needed = clock.now() - began
    hurried = study.limited(budget.left / (1 + planned))
    result = known or _no_worse_than(others, hurried, hurried.solve())
    rated = _with_ratings(others[-1], study, result, units, budget)
    fitted = [_as_rule(result), *others[:-1], rated]
    step(1)

    followed, ordered, done = np.zeros(len(fitted)), 0.0, 0

    def answer() -> Rules:
        shares = (followed / ordered).tolist() if ordered else [None] * len(fitted)
        tested = [replace(rule, held_out=share) for rule, share in zip(fitted, shares, strict=True)]
        return Rules(result, tested, done, planned, _unbounded(study))

    try:
        for seen, unseen in _folds(study, units, planned):
            # A rule that is cut short ranks differently, so a fold is fitted whole or not at all.
            if budget.left <= needed:
                break
            part = Study(study.definition.on(seen), study.for_parts())
            others = _other_rules(part, Budget())
            hurried = part.limited(budget.left / (planned - done))
            own = _no_worse_than(others, hurried, hurried.solve_parts({"fold": seen})["fold"])
            weights, total = _predicted(study, [_as_rule(own), *others], unseen)
            followed, ordered, done = followed + weights, ordered + total, done + 1
            step(1)
    except KeyboardInterrupt:
        raise Interrupted(answer()) from None
    return answer()


def _other_rules(study: Study, budget: Budget) -> list[Rule]:
    costs, others = study.definition.costs(), []
    for method, name in _OTHERS.items():
        solver = METHODS[method].solver
        assert solver is not None
        ranks = run_checked(solver, costs.problem, Run(deadline=budget.deadline))[0].ranks
        others.append(Rule(name, method, costs.ranking(ranks), costs.problem.distance(ranks)))
    return others


def _no_worse_than(others: list[Rule], study: Study, result: Result) -> Result:
    """Return the result; if another rule's distance is less, solve again from that ranking."""
    nearest = min(others, key=lambda rule: rule.distance)
    if result.status == "optimal" or result.distance <= nearest.distance:
        return result
    return study.limited(study.time_limit / 4).solve(start=nearest.ranking)


def _as_rule(result: Result) -> Rule:
    return Rule("Kemeny", result.method, result.ranking, result.distance)


def _with_ratings(
    rule: Rule, study: Study, result: Result, units: Array | None, budget: Budget
) -> Rule:
    kept = study.penalties.kept
    if not 1 < len(kept) <= (_FEW_ITEMS if budget.spent else _MOST_ITEMS_RATED):
        return rule
    fit = fit_strengths(study, group_numbers(result)[kept], units, Run(deadline=budget.deadline))
    ratings = np.full((len(result.items), 3), np.nan)
    ratings[kept] = np.column_stack([fit.ratings(), fit.rating_intervals()])
    intervals = [None if low is None else [low, high] for low, high in listed(ratings[:, 1:])]
    return replace(rule, ratings=listed(ratings[:, 0]), rating_intervals=intervals)


def _unbounded(study: Study) -> list[str]:
    """The items that only win or only lose, and so have no finite Bradley–Terry strength."""
    kept = study.penalties.kept
    losses = tally(study.profile, study.unranked, kept).before
    one_sided = losses.any(axis=0) != losses.any(axis=1)
    return [study.profile.items[item] for item in kept[one_sided]]


def _predicted(study: Study, fitted: list[Rule], unseen: Profile) -> tuple[Array, float]:
    """The weight of the held-out strict comparisons that each rule follows, and their total.

    A pair counts a half if the rule ties it, or could not place one of its items.
    """
    ahead = pair_votes(unseen, study.unranked, study.penalties.kept)[0] * study.penalties.dense()
    margins, total = ahead - ahead.T, ahead.sum()
    ranks = np.array([rule.ranks for rule in fitted], float)[:, study.penalties.kept]
    leads = np.array([margins.sum(where=row[:, None] < row) for row in ranks])
    return np.clip((total + leads) / 2, 0, total), float(total)


def _folds(study: Study, units: Array | None, count: int) -> Iterator[tuple[Profile, Profile]]:
    """Yield the training and held-out judges of ``count`` folds, keeping each unit in one fold."""
    rng = np.random.default_rng(study.seed)
    if units is not None:
        fold = rng.permutation(units.max() + 1)[units] % count
        for at in range(count):
            yield study.profile.take(fold != at), study.profile.take(fold == at)
    elif count:
        profile = merged(study.profile.take(study.profile.votes > 0))[0]
        left = profile.counts
        for to_go in range(count, 0, -1):
            if left.sum() < _MOST_DEALT_EXACTLY:
                inside = rng.multivariate_hypergeometric(left, left.sum() // to_go)
            else:
                inside = rng.binomial(left, 1 / to_go)
            left = left - inside
            yield recounted(profile, profile.counts - inside), recounted(profile, inside)
