"""Who agrees with the consensus, which majorities it overrules, and which items stand out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kemeny.analysis.study import Study, levels_of, listed, lists_by_length, p_text
from kemeny.measures.concordance import LEVEL, concordance_p
from kemeny.measures.distances import require_judges
from kemeny.options import AGREEMENT, takes
from kemeny.printing import Printable, Section, Table, checked_top
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.tally import spans, tally
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.graphs import bit_rows, shortest_path, strong_components
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing, printable

MOST_ITEMS = 3_000
_MOST_CYCLES = 100
_SHOWN = 10
# Where most judges agree exactly, one swapped pair should not make an outlier.
_LEAST_SPREAD = 0.1


@dataclass(frozen=True, repr=False)
class Agreement(Printable):
    """The judges and the majorities, compared with the consensus.

    Attributes
    ----------
    result
        The consensus.
    tau
        For each row, its correlation with the consensus. Their weighted mean is the result's tau.
    tau_compared
        The same over only the pairs that the judge compared, which is fair to short lists.
    outliers
        The rows whose ``tau_compared`` is below Tukey's lower fence, lowest first.
    majority
        Items × items: of the judges who order the pair, the share who put i ahead; NaN if none do.
    condorcet_winner
        The item that beats every other by a majority, if there is one.
    broken
        How many majorities lie on a cycle and are not followed by the consensus.
    cycles
        For the first 100 of those, a shortest cycle: each item beats the next, the last beats the
        first, and it is that last majority which the consensus breaks.
    concordance_p
        The chance of agreement this strong if each judge had shuffled; None for pairwise input.
    universe, item_p, item_q
        How many items the lists were drawn from, if that was given. Then for each item, the chance
        of standing this high on this many lists by luck, and its false discovery rate.
    """

    result: Result
    tau: Array
    tau_compared: Array
    outliers: list[int]
    majority: Array
    condorcet_winner: str | None
    broken: int
    cycles: list[list[str]]
    concordance_p: float | None
    universe: int | None = None
    item_p: Array | None = None
    item_q: Array | None = None

    @property
    def only_listed_items(self) -> bool:
        """Whether the input is short top-k lists, with no word of the items that no list holds."""
        profile = self.result.profile
        short = self.result.unranked != "ignore" and 2 * profile.lengths.mean() < len(profile.items)
        return bool(short and self.universe is None and profile.ranked_by.all())

    def to_dict(self) -> dict[str, Any]:
        """The result's JSON object, with the judges' taus, the cycles and any p- and q-values."""
        answer, names = self.result.to_dict(), self.result.profile.judge_names()
        if self.item_p is not None and self.item_q is not None:
            p_values, q_values = self.item_p.tolist(), self.item_q.tolist()
            answer |= {"universe": self.universe, "item_p": p_values, "item_q": q_values}
        return answer | {
            "labels": names,
            "judge_tau": listed(self.tau),
            "judge_tau_compared": listed(self.tau_compared),
            "outliers": [names[row] for row in self.outliers],
            "condorcet_winner": self.condorcet_winner,
            "broken_majorities": self.broken,
            "cycles": self.cycles,
            "concordance_p": self.concordance_p,
        }

    def findings(self) -> list[str]:
        """A sentence on the Condorcet winner, and one on the cycles."""
        winner = "No item beats every other by a majority: there is no Condorcet winner."
        if self.condorcet_winner is not None:
            name = listing([self.condorcet_winner])
            winner = f"{name} beats every other item by a majority: it is the Condorcet winner."
        if not self.broken:
            return [winner, "The majorities form no cycle."]
        times = counted(self.broken, "time")
        return [winner, f"The majorities form cycles, and the consensus breaks them {times}."]

    def table(self) -> list[Sequence[object]]:
        """Each judge's tau and whether it is an outlier; with a universe, each item's p and q."""
        result = self.result
        if self.item_p is not None and self.item_q is not None:
            tests = self.item_p.tolist(), self.item_q.tolist()
            items = zip(result.places, result.items, result.ranked_by or (), *tests, strict=True)
            return [("rank", "item", "lists", "p", "q"), *items]
        outlying = np.isin(np.arange(len(self.tau)), self.outliers).tolist()
        columns = (listed(self.tau), listed(self.tau_compared), outlying)
        rows = zip(result.profile.judge_names(), *columns, strict=True)
        return [("judge", "tau", "tau compared", "outlier"), *rows]

    def sections(self, top: int | None = None) -> list[Section]:
        lines = []
        if (p_value := self.concordance_p) is not None:
            finding = "agree" if p_value <= LEVEL else "are not shown to agree"
            lines.append(
                f"At the 5% level the judges {finding} more than chance: {p_text(p_value)}."
            )
            if self.only_listed_items:
                lines.append(
                    f"To test each item, say how many there were with {spell('universe')}."
                )
        if self.universe is not None:
            return [*self._item_sections(top), "\n".join(lines), *self._judge_sections()]
        lines += self.findings()
        lines += [f"  {printable(' > '.join([*one, one[0]]))}" for one in self.cycles[:_SHOWN]]
        if self.broken > _SHOWN:
            lines.append("  … and more; the JSON lists up to 100.")
        return [*self.result.sections(top), "\n".join(lines), *self._judge_sections()]

    def _significant_rows(self) -> list[Sequence[object]]:
        """The rows of the `table` for the items with q ≤ 0.05, the least p first."""
        if self.item_p is None or self.item_q is None:
            return []
        rows = self.table()[1:]
        found = (item for item in self.item_p.argsort(kind="stable") if self.item_q[item] <= LEVEL)
        return [(*rows[i][:3], *(f"{value:.2g}" for value in rows[i][3:])) for i in found]

    def _item_sections(self, top: int | None) -> list[Section]:
        rows, among = self._significant_rows(), f"of the {self.universe:,} items"
        if not rows:
            none = f"None {among} stands higher than luck would put it (q ≤ 0.05)."
            return [none, self.result.summary()]
        verdict = (
            f"Higher than luck would put them: {len(rows):,} {among} (q ≤ 0.05). "
            "Expect at most 5% of these to be false."
        )
        table = Table([("rank", "item", "lists", "p", "q"), *rows], "><>>>")
        return [table.head(checked_top(top) or len(rows)), verdict, self.result.summary()]

    def _judge_sections(self) -> list[Section]:
        names, tau = self.result.profile.judge_names(), self.tau_compared
        rows = [
            (names[row], f"{tau[row]:.3f}", "outlier" if row in self.outliers else "")
            for row in tau.argsort(kind="stable")[:_SHOWN]
            if not np.isnan(tau[row])
        ]
        outliers = int(self.result.profile.counts[self.outliers].sum())
        heading = f"{counted(outliers, 'outlier')}. The judges who agree least:"
        return [heading, Table([("judge", "tau", ""), *rows], "<><")] if rows else []


@takes(AGREEMENT)
def agreement(profile: Any, **settings: Any) -> Agreement:
    """Solve, and compare each judge and each pairwise majority with the consensus.

    A ``universe`` says that these are top lists, so ``unranked`` is then ``below`` by default.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.

    Returns
    -------
    Agreement
        Whether the judges agree more than chance, each one's tau, and the majority cycles.

    Raises
    ------
    KemenyError
        For bad input, and past 3,000 items.

    Examples
    --------
    >>> agreement([["A", "B", "C"], ["B", "C", "A"], ["C", "A", "B"]]).broken
    1
    """
    study = Study.of(profile, for_top_lists(settings), "Agreement", MOST_ITEMS)
    universe = checked_universe(study.profile, settings.get("universe"))
    return agreement_with(study, study.solve(), universe)


def for_top_lists(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with ``unranked="below"`` by default if a ``universe`` of items is given."""
    implied = settings.get("universe") is not None and settings.get("unranked") is None
    return {**settings, "unranked": "below"} if implied else dict(settings)


def checked_universe(profile: Profile, universe: Any) -> int | None:
    """Return the size of the universe, and refuse one that cannot hold all the items."""
    if universe is None:
        return None
    require_judges(profile)
    size = require_whole("The size of the universe", universe, 1)
    if not len(profile.items) <= size <= 10**12:
        raise KemenyError(
            f"The lists name {counted(len(profile.items), 'item')}, so the universe must hold from "
            f"that many to 10^12, not {size:,}. Give the number that could have been listed."
        )
    return size


def agreement_with(study: Study, result: Result, universe: int | None) -> Agreement:
    """`agreement`, for a consensus that is already found."""
    profile, kept = study.profile, study.penalties.kept
    ranks = levels_of([result])[0]
    agreeing, compared = _agreement_by_row(study, ranks[kept])
    tau_compared = agreeing / np.where(compared > 0, compared, np.nan)

    counts = tally(profile, study.unranked, kept)
    margin = (counts.before.T - counts.before) / 2
    majority = np.full((len(ranks), len(ranks)), np.nan)
    majority[np.ix_(kept, kept)] = 0.5 + margin / np.where(counts.tie > 0, 2 * counts.tie, np.nan)
    beats, names = margin > 1e-12 * counts.tie, [profile.items[item] for item in kept]
    winners = np.flatnonzero(beats.sum(axis=1) == len(kept) - 1)
    component = np.zeros(len(kept), np.int64)
    for at, members in enumerate(strong_components(bit_rows(beats), bit_rows(beats.T))):
        component[members] = at
    unfollowed = beats & (ranks[kept, None] >= ranks[kept]) & (component[:, None] == component)
    broken = np.argwhere(unfollowed)[(-margin[unfollowed]).argsort(kind="stable")]
    agreed = Agreement(
        result,
        2 * agreeing / (study.penalties.total() or np.nan),
        tau_compared,
        _outliers(tau_compared, profile.counts),
        majority,
        names[winners[0]] if len(winners) else None,
        len(broken),
        [[names[item] for item in shortest_path(beats, j, i)] for i, j in broken[:_MOST_CYCLES]],
        None if profile.pairwise else concordance_p(profile, study.unranked, universe),
    )
    if universe is None:
        return agreed
    item_p = item_p_values(profile, universe)
    return replace(agreed, universe=universe, item_p=item_p, item_q=q_values(item_p, universe))


def item_p_values(profile: Profile, universe: int) -> Array:
    """Robust rank aggregation (Kolde, Laur, Adler and Vilo, 2012).

    Under the null hypothesis an item's n ranks, divided by the universe, are uniform, so the k-th
    smallest is Beta(k, n − k + 1). The p-value is n times the least of the n tail probabilities.
    A tied item takes the last rank of its tie, and an unlisted one the last of the universe.
    """
    from scipy.special import betainc

    voting = profile.take(profile.votes > 0)
    ranks = np.where(voting.levels > 0, spans(voting.levels)[1] / universe, 1)
    lists, least = voting.counts.sum(), np.empty(len(profile.items))
    for items in blocks(len(least), len(ranks)):
        order = ranks[:, items].argsort(axis=0)
        k, ordered = voting.counts[order].cumsum(axis=0), np.sort(ranks[:, items], axis=0)
        least[items] = betainc(k, lists - k + 1, ordered).min(axis=0)
    p_values: Array = np.minimum(lists * least, 1)
    return p_values


def q_values(p_values: Array, tests: int) -> Array:
    """Benjamini and Hochberg's q-values among ``tests`` tests. Those not given have p = 1."""
    order = p_values.argsort()
    scaled = np.minimum(p_values[order] * tests / np.arange(1, len(order) + 1), 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _agreement_by_row(study: Study, ranks: Array) -> tuple[Array, Array]:
    """For each row, concordant minus discordant pairs, and all compared pairs, both by penalty.

    ``ranks`` is the consensus of the placed items. Only the pairs within a list are visited. Those
    with an unranked item follow from item totals.
    """
    profile, penalty = study.profile.among(study.penalties.kept), study.penalties.dense()
    ahead = np.sign(ranks - ranks[:, None]) * penalty
    tied = (ranks == ranks[:, None]) * penalty
    agreeing, compared, tied_within = np.zeros((3, len(profile.counts)))
    for rows, items, own in lists_by_length(profile.entries):
        cells = items[:, :, None], items[:, None, :]
        sign, level = np.sign(own[:, None, :] - own[:, :, None]), tied[cells]
        agreeing[rows] = (sign * ahead[cells] + (sign == 0) * level).sum(axis=(1, 2)) / 2
        compared[rows] = penalty[cells].sum(axis=(1, 2)) / 2
        tied_within[rows] = level.sum(axis=(1, 2)) / 2
    if study.unranked != "ignore":
        ranked = profile.levels > 0
        agreeing += ranked @ ahead.sum(axis=1)
        compared = ranked @ penalty.sum(axis=1) - compared
        if study.unranked == "last":
            agreeing += tied.sum() / 2 - ranked @ tied.sum(axis=1) + tied_within
            compared[:] = penalty.sum() / 2
    return agreeing, compared


def _outliers(tau: Array, counts: Array) -> list[int]:
    known = ~np.isnan(tau) & (counts > 0)
    if not known.any():
        return []
    low, high = np.quantile(tau[known], [0.25, 0.75], weights=counts[known], method="inverted_cdf")
    rows = np.flatnonzero(known & (tau < low - 1.5 * max(high - low, _LEAST_SPREAD)))
    return [int(row) for row in rows[tau[rows].argsort(kind="stable")]]
