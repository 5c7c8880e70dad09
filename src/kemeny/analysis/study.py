"""What the analyses share: a problem that is solved again for parts of its judges, and a budget."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from kemeny.batch import solve_each
from kemeny.definition import Definition, define
from kemeny.measures.distances import Pairs, count_pairs, prepared, require_judges
from kemeny.options import CONSTRAINTS, SEARCH, Keywords, given_of, with_defaults
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking
from kemeny.result import Result
from kemeny.solvers.table import find_method
from kemeny.solving import solve
from kemeny.tally import spans, tally
from kemeny.utils import clock, jit
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.entries import Entries
from kemeny.utils.errors import KemenyError, require_seconds, require_whole
from kemeny.utils.limits import MAX_ITEMS, require_all_pairs
from kemeny.utils.spelling import spell
from kemeny.weights import Penalties, frequency_weights

# With more comparisons than this ahead, compiling the tally pays.
_WORTH_COMPILING = 5e8
# Every analysis builds matrices of all pairs, which for a long log of games would be gigabytes.
_MOST_SPARSE_ITEMS = 5_000
_ONLY_FOR_ALL_JUDGES = ("start", "progress", "log")


@dataclass(frozen=True)
class Study:
    """The input of an analysis: the problem's definition, and the keywords for solving it.

    The defaults are decided once, from all the judges. Every resample, fold and group uses them.
    """

    definition: Definition
    search: Keywords

    @classmethod
    def of(
        cls, data: Any, keywords: Keywords, what: str = "This analysis", most_items: int = MAX_ITEMS
    ) -> Self:
        """Validate an analysis's input. ``what`` names the analysis in the error for its size."""
        if (objective := keywords.get("objective")) not in ("total", None):
            raise KemenyError(
                f"The analyses rest on the total distance, so they cannot honour "
                f"{spell(objective=objective)}. Solve with it alone, or leave it out."
            )
        require_whole("The seed", keywords.get("seed", 0), 0)
        definition = define(data, keywords)
        if definition.problem is not None:
            raise KemenyError("The analyses need judges or wins, and a Problem holds only costs.")
        most = min(most_items, _MOST_SPARSE_ITEMS) if definition.profile.sparse else most_items
        require_all_pairs(len(definition.profile.items), what, most)
        if str(definition.weighting.get("weights")) == "frequency":
            # Parts of the judges need the same item weights, or their distances would not compare.
            fixed = definition.weighting | {"weights": frequency_weights(definition.profile)}
            definition = replace(definition, weighting=fixed)
        return cls(definition, given_of(CONSTRAINTS | SEARCH, keywords))

    @property
    def profile(self) -> Profile:
        return self.definition.profile

    @property
    def unranked(self) -> Unranked:
        return "ignore" if self.profile.pairwise else self.definition.unranked

    @property
    def seed(self) -> int:
        return int(self.search.get("seed", 0))

    @property
    def constrained(self) -> bool:
        limits = (self.search.get(name) for name in ("proportional", "levels", "max_levels"))
        return bool(self.search.get("require")) or any(limit is not None for limit in limits)

    @property
    def time_limit(self) -> float:
        return require_seconds(with_defaults(SEARCH, self.search)["time_limit"])

    @cached_property
    def penalties(self) -> Penalties:
        return self.definition.penalties()

    def with_games_as_judges(self) -> Self:
        """The study with a row for each result, if it is a log of games that is stored as wins."""
        profile = self.profile
        if not profile.pairwise or profile.kind != "matches" or (profile.arcs.weights % 1).any():
            return self
        winners, losers, counts = profile.arcs
        rows = np.arange(len(counts))
        cells, places = np.column_stack([winners, losers]).ravel(), np.tile([1, 2], len(rows))
        games = Profile._from_entries(
            rows.repeat(2), cells, places, profile.items, len(rows), counts
        )
        games = replace(games, kind="matches", reading=profile.reading, originals=profile.originals)
        return replace(self, definition=replace(self.definition, profile=games, unranked="ignore"))

    def with_judges(self) -> Self:
        """`with_games_as_judges`, but refuse other pairwise input, which has no judges."""
        study = self.with_games_as_judges()
        require_judges(study.profile)
        return study

    def require_exact(self, what: str) -> None:
        """Refuse a method that proves nothing."""
        name, method = find_method(self.search.get("method", "auto"))
        if not method.exact:
            raise KemenyError(f"{what} needs an exact method, and {name} is not one.")

    def limited(self, seconds: float) -> Self:
        """The same study, with its time limit for each solve capped at these seconds."""
        return replace(self, search=self.search | {"time_limit": min(self.time_limit, seconds)})

    def for_parts(self) -> Keywords:
        """The keywords for solving a part of the judges."""
        return {key: one for key, one in self.search.items() if key not in _ONLY_FOR_ALL_JUDGES}

    def solve(self, **changes: Any) -> Result:
        """The consensus of all the judges."""
        return solve(self.definition, **self.search | changes)

    def solve_parts(self, parts: Mapping[Any, Profile]) -> dict[Any, Result]:
        """The consensus of each of these parts of the judges, in one batch."""
        problems = ((key, self.definition.on(profile)) for key, profile in parts.items())
        return dict(solve_each(problems, self.for_parts()))

    def prepared(self, levels: Array) -> Array:
        """The levels of the placed items, with the unranked ones where the rule puts them."""
        return prepared(levels, self.unranked, self.penalties)

    def pairs(self, levels: Array, others: Array) -> Pairs:
        """Count the concordant, discordant and tied item pairs between each two such rankings."""
        return count_pairs(self.prepared(levels), self.prepared(others), self.penalties)


@dataclass(frozen=True)
class Budget:
    """The moment by which all the solves of an analysis must be over."""

    deadline: float = math.inf

    @classmethod
    def of(cls, seconds: Any) -> Self:
        """A budget that starts now; an endless one for None."""
        return cls(clock.now() + require_seconds(seconds, "The budget"))

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return max(0.0, self.deadline - clock.now())

    @property
    def spent(self) -> bool:
        return not self.left


def merged(profile: Profile) -> tuple[Profile, Array]:
    """The profile with equal rows merged and sorted, and each old row's new index."""
    if profile.sparse:
        # Each row's items and levels, padded to the longest row, take less room than the table.
        rows, items, levels = profile.entries
        order, lengths = np.lexsort((items, rows)), profile.lengths
        cells = np.zeros((len(lengths), lengths.max()), np.int64)
        columns = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows]
        cells[rows, columns] = (items.astype(np.int64) << 32 | levels)[order]
    else:
        cells = profile.levels
    weights = np.ascontiguousarray(profile.weights)[:, None].view(cells.dtype)
    keys = np.ascontiguousarray(np.hstack([cells, weights]))
    as_bytes = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    counts = np.zeros(len(first), np.int64)
    np.add.at(counts, inverse, profile.counts)
    return replace(profile.take(first), counts=counts, labels=None, columns={}), inverse


def recounted(profile: Profile, counts: Array) -> Profile:
    """The profile with other counts, without the rows whose count is now 0."""
    return replace(profile, counts=counts).take(counts > 0)


def pair_votes(
    profile: Profile, unranked: Unranked, items: Array, power: int = 1
) -> tuple[Array, Array]:
    """Items × items: the judge weight for i ahead of j, and that for tying the two.

    The weights are raised to this ``power``: 2 for a variance, or 0 to count the judges.
    """
    if power != 1:
        profile = replace(profile, weights=profile.weights**power * (profile.weights > 0))
    costs = tally(profile, unranked, items)
    # Putting i first costs twice the votes for j, plus those for a tie. A tie costs both orders'.
    before, tie = costs.before * float(costs.unit), costs.tie * float(costs.unit)
    tied = np.maximum((before + before.T) / 2 - tie, 0)
    return np.maximum(before.T - tied, 0) / 2, tied


def lists_by_length(entries: Entries) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of rows that rank equally many items, with those items and levels as rows × length.

    Work on the pairs within each list then grows with the lists, and not with all the items.
    """
    lengths = np.bincount(entries.rows)
    starts = lengths.cumsum() - lengths
    for length in np.unique(lengths[lengths > 0]).tolist():
        alike = np.flatnonzero(lengths == length)
        for some in blocks(len(alike), length**2):
            cells = starts[alike[some], None] + np.arange(length)
            yield alike[some], entries.items[cells], entries.levels[cells]


def compile_for_tallies(tallies: int, profile: Profile) -> None:
    """Load numba now if counting the pairs of this profile ``tallies`` times will repay it."""
    if tallies * len(profile.counts) * len(profile.items) ** 2 > _WORTH_COMPILING:
        jit.compile_from_now_on()


def levels_of(rankings: Iterable[Result | Ranking]) -> Array:
    """Rankings as rows of dense ranks, with 0 for an item that has none."""
    return np.array([[rank or 0 for rank in one.ranks] for one in rankings], np.int16)


def group_numbers(result: Result) -> Array:
    """Each item's connected component of the comparisons, from 1; 0 if it has no rank."""
    return result._standings.groups


def spans_in(result: Result, levels: Array) -> tuple[Array, Array]:
    """For each ranking and item, count the items of its group that are ahead, and ahead or tied.

    ``levels`` is rankings × items, and the groups are the result's connected components. Both
    counts are NaN for an item without a rank.
    """
    found, groups = np.full((2, *levels.shape), np.nan), group_numbers(result)
    for number in np.unique(groups[groups > 0]) if len(levels) else ():
        own = levels[:, groups == number]
        found[:, :, groups == number] = np.where(own > 0, spans(own), np.nan)
    return found[0], found[1]


def places_in(result: Result, rankings: list[Ranking]) -> list[list[int | None]]:
    """Other rankings of the result's items, numbered as its own ``places`` are."""
    rows = spans_in(result, levels_of(rankings))[0].tolist() if rankings else []
    return [[None if math.isnan(ahead) else int(ahead) + 1 for ahead in row] for row in rows]


def rank_cells(result: Result) -> list[str]:
    """Each item's rank as text, such as "3", "2 in group 1" or "provisional"."""
    groups, provisional = group_numbers(result), set(result.provisional)
    several = groups.max(initial=0) > 1
    cells = [str(place or "-") for place in result.places]
    for item, name in enumerate(result.items):
        if name in provisional:
            cells[item] = "provisional"
        elif several and groups[item]:
            cells[item] += f" in group {groups[item]}"
    return cells


def listed(values: Array) -> list[Any]:
    """An array as lists for JSON, with None for NaN."""
    if values.ndim > 1:
        return [listed(row) for row in values]
    return [None if math.isnan(value) else value for value in values.tolist()]


def p_text(p_value: float) -> str:
    """A p-value to the precision that simulation gives it."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3g}"
