"""Distances and correlations between two rankings, or between all judges."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from kemeny.definition import Definition, define
from kemeny.io.reader import as_profile
from kemeny.options import DISTANCE, WEIGHTING, takes
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking, as_ranking
from kemeny.tally import LAST, spans
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.limits import require_all_pairs
from kemeny.weights import SOURCES, Penalties

Measure = Literal["kemeny", "tau_x", "tau_b", "spearman", "hausdorff"]
MEASURES = get_args(Measure)
MAX_ROWS = 6_000
# The level of unranked items under "below": behind all others, and not compared with each other.
BELOW = LAST - 1
_UNRANKED_LEVEL = {"last": LAST, "below": BELOW}


@takes(DISTANCE)
def between_judges(profile: Any, measure: str = "kemeny", **distance: Any) -> Array:
    """The rows × rows matrix of one of `MEASURES`, NaN where it is undefined.

    It takes O(n²·m²) steps, in matrix products. Only ``kemeny`` and ``tau_x`` take weights.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    measure
        kemeny, tau_x, tau_b, spearman or hausdorff.

    Returns
    -------
    numpy.ndarray
        A symmetric matrix, in the order of the profile's rows.

    Raises
    ------
    KemenyError
        For pairwise input, more than 6,000 rows, or weights with a measure that takes none.

    Examples
    --------
    >>> between_judges(["A > B > C", "C > B > A", "A = B > C"]).tolist()
    [[0.0, 6.0, 1.0], [6.0, 0.0, 5.0], [1.0, 5.0, 0.0]]
    """
    defined = define_for(profile, measure, distance)
    profile, unranked, penalties = defined.profile, defined.unranked, defined.penalties()
    if measure == "spearman":
        return _spearman(profile.levels[:, penalties.kept], unranked)
    levels = prepared(profile.levels, unranked, penalties)
    pairs = count_pairs(levels, levels, penalties)
    if measure == "tau_x":
        return pairs.tau_x(penalties.total())
    if measure == "kemeny":
        return pairs.distance
    return pairs.tau_b() if measure == "tau_b" else pairs.hausdorff()


@takes(WEIGHTING)
def kemeny_distance(a: Any, b: Any, *, unranked: Unranked = "ignore", **weighting: Any) -> float:
    """The sum of each pair's penalty times 2 for a reversal, or 1 for a tie against an order.

    With weights this is Albano and Plaia's (2021) item-weighted distance.

    Parameters
    ----------
    a, b
        Two rankings, in any form that `kemeny.score` takes.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

    Returns
    -------
    float
        The distance, over the pairs that both rankings compare.

    Raises
    ------
    KemenyError
        If a ranking cannot be read or ranks nothing, and for bad weights.

    Examples
    --------
    >>> kemeny_distance([1, 2, 3], [2, 1, 3], weights=[10, 10, 1])
    200.0
    """
    return _between(a, b, "kemeny", unranked, **weighting)


@takes(WEIGHTING)
def tau_x(a: Any, b: Any, *, unranked: Unranked = "ignore", **weighting: Any) -> float:
    """Emond and Mason's (2002) correlation, or with weights Albano and Plaia's.

    On complete rankings it is 1 − 2·distance/(the greatest distance).

    Parameters
    ----------
    a, b
        Two rankings, in any form that `kemeny.score` takes.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

    Returns
    -------
    float
        From −1 to 1. A pair that one of the rankings does not compare adds 0.

    Raises
    ------
    KemenyError
        If a ranking cannot be read or ranks nothing, and for bad weights.

    Examples
    --------
    >>> tau_x("A > B = C", "A > B = C")
    1.0
    """
    return _between(a, b, "tau_x", unranked, **weighting)


def tau_b(a: Any, b: Any, *, unranked: Unranked = "ignore") -> float:
    """Kendall's correlation. NaN if one ranking ties everything.

    Parameters
    ----------
    a, b
        Two rankings, in any form that `kemeny.score` takes.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

    Returns
    -------
    float
        From −1 to 1, over the pairs that both rankings compare.

    Raises
    ------
    KemenyError
        If a ranking cannot be read, or ranks nothing.

    Examples
    --------
    >>> tau_b([1, 2, 3], [3, 2, 1])
    -1.0
    """
    return _between(a, b, "tau_b", unranked)


def spearman_distance(a: Any, b: Any, *, unranked: Unranked = "ignore") -> float:
    """The Euclidean distance between rank vectors, tied items taking their average rank.

    Parameters
    ----------
    a, b
        Two rankings, in any form that `kemeny.score` takes.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

    Returns
    -------
    float
        The distance. Under ``ignore`` the shared items are ranked afresh; otherwise an unranked
        item takes the mean of the positions that are left.

    Raises
    ------
    KemenyError
        If a ranking cannot be read, or ranks nothing.

    Examples
    --------
    >>> spearman_distance([1, 2, 3, 4], [2, 1, 4, 3])
    2.0
    """
    return _between(a, b, "spearman", unranked)


def hausdorff_distance(a: Any, b: Any) -> float:
    """The reversed pairs, plus the greater number of pairs that only one of the rankings ties.

    Unranked items are tied in last place (Nápoles et al., 2015, equation 2).

    Parameters
    ----------
    a, b
        Two rankings, in any form that `kemeny.score` takes.

    Returns
    -------
    float
        A number of pairs.

    Raises
    ------
    KemenyError
        If a ranking cannot be read, or ranks nothing.

    Examples
    --------
    >>> hausdorff_distance([1, None, None], [2, 1, 3])
    2.0
    """
    return _between(a, b, "hausdorff", "last")


def define_for(data: Any, measure: str, keywords: Mapping[str, Any]) -> Definition:
    """Check the input for a measure, and define the unranked rule and the weights it uses."""
    require_choice("measure", measure, MEASURES)
    profile = as_profile(data)
    require_judges(profile)
    require_all_pairs(len(profile.items), "A distance between judges")
    if (rows := len(profile.counts)) > MAX_ROWS:
        raise KemenyError(f"A matrix between {rows:,} rows is past the limit of {MAX_ROWS:,}.")
    if measure in ("kemeny", "tau_x"):
        return define(profile, keywords)
    if any(keywords.get(key) is not None for key in SOURCES):
        raise KemenyError(f"The measure {measure} takes no item weights; kemeny and tau_x do.")
    unranked = "last" if measure == "hausdorff" else keywords.get("unranked")
    return replace(define(profile, {"unranked": unranked}), weighting={})


def require_judges(profile: Profile) -> None:
    """Refuse pairwise input where the judges' own rankings are needed."""
    if profile.pairwise:
        raise KemenyError("This needs the judges' own rankings, and pairwise input has none.")


def _between(a: Any, b: Any, measure: str, unranked: Unranked, **w: Any) -> float:
    a, b = (getattr(given, "ranking", given) for given in (a, b))
    named = [ranking for ranking in map(_named, (a, b)) if ranking is not None]
    if not named:
        items = Ranking.from_ranks(a).items
    elif len(named) == 1 or named[0].items == named[1].items:
        items = named[0].items
    else:
        items = tuple(sorted({*named[0].items, *named[1].items}))
    profile = Profile.from_ranks([as_ranking(given, items).ranks for given in (a, b)], items)
    if len(profile.counts) < 2:
        raise KemenyError("One of the two rankings ranks nothing.")
    return float(between_judges(profile, measure, unranked=unranked, **w)[0, 1])


def _named(given: Any) -> Ranking | None:
    """The ranking, if it carries its items' names."""
    if isinstance(given, Ranking):
        return given
    if isinstance(given, Mapping) or hasattr(given, "keys"):
        return Ranking.from_ranks([rank for _, rank in given.items()], given.keys())
    if isinstance(given, Iterable) and not all(e is None or isinstance(e, Real) for e in given):
        return Ranking.from_order(given)
    return None


class Pairs(NamedTuple):
    """For every two rankings, the total penalty of the item pairs that are in each relation."""

    same: Array
    reversed: Array
    tied_in_first: Array
    tied_in_second: Array
    tied_in_both: Array

    @property
    def distance(self) -> Array:
        result: Array = 2 * self.reversed + self.tied_in_first + self.tied_in_second
        return result

    def tau_x(self, most: float) -> Array:
        agreement = self.same + self.tied_in_both - self.reversed
        return 2 * agreement / most if most else np.full(agreement.shape, np.nan)

    def tau_b(self) -> Array:
        ordered = self.same + self.reversed
        norm = np.sqrt((ordered + self.tied_in_first) * (ordered + self.tied_in_second))
        result: Array = (self.same - self.reversed) / np.where(norm > 0, norm, np.nan)
        return result

    def hausdorff(self) -> Array:
        result: Array = self.reversed + np.maximum(self.tied_in_first, self.tied_in_second)
        return result


def prepared(levels: Array, unranked: Unranked, penalties: Penalties) -> Array:
    """The levels of the kept items, with the unranked ones where the rule puts them."""
    levels = levels[:, penalties.kept]
    return (
        levels if unranked == "ignore" else np.where(levels == 0, _UNRANKED_LEVEL[unranked], levels)
    )


def count_pairs(first: Array, second: Array, penalties: Penalties) -> Pairs:
    """The `Pairs` between each row of ``first`` and of ``second``, both `prepared` levels."""
    size = first.shape[1]
    totals = np.zeros((5, len(first), len(second)))
    rows = len(first) + len(second)
    for items in blocks(size, min(rows, 2048) * size // 2):
        i, j = np.nonzero(np.arange(size)[items, None] < np.arange(size))
        i += items.start
        p = np.ones(len(i)) if penalties.matrix is None else penalties.matrix[i, j].astype(float)
        ahead, behind, tied = ((kind * p).T for kind in _ahead_behind_tied(second, i, j))
        for some in blocks(len(first), max(len(i), len(second)) // 4):
            a, b, t = (kind.astype(float) for kind in _ahead_behind_tied(first[some], i, j))
            totals[0, some] += a @ ahead + b @ behind
            totals[1, some] += a @ behind + b @ ahead
            totals[2, some] += t @ (ahead + behind)
            totals[3, some] += (a + b) @ tied
            totals[4, some] += t @ tied
    totals *= penalties.unit.numerator
    totals /= penalties.unit.denominator
    return Pairs(*totals)


def relations(levels: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """Rows × pairs, from `prepared` levels: the sign of each pair, and whether it was compared.

    The sign is 1 if the pair's first item is ahead, −1 if it is behind, and otherwise 0.
    """
    left, right = levels[:, first], levels[:, second]
    compared = (left > 0) & (right > 0) & ((left != BELOW) | (right != BELOW))
    return np.sign(right - left).astype(np.int8) * compared, compared


def _ahead_behind_tied(levels: Array, first: Array, second: Array) -> tuple[Array, Array, Array]:
    sign, compared = relations(levels, first, second)
    return sign > 0, sign < 0, compared & (sign == 0)


def _spearman(levels: Array, unranked: Unranked) -> Array:
    """Spearman's distance between all rows, under "ignore" on the items that both rank.

    Under "last" and "below" an unranked item takes the mean of the positions that are left.
    """
    if unranked != "ignore" or levels.all():
        ranks = _average_ranks(levels)
        squares = (ranks**2).sum(axis=1)
        result: Array = np.sqrt(squares[:, None] + squares - 2 * ranks @ ranks.T)
        return result
    distances = np.zeros((len(levels), len(levels)))
    for index, row in enumerate(levels):
        shared = (levels[index:] > 0) & (row > 0)
        gaps = _average_ranks(levels[index:] * shared) - _average_ranks(row * shared)
        distances[index, index:] = distances[index:, index] = np.linalg.norm(gaps, axis=1)
    return distances


def _average_ranks(levels: Array) -> Array:
    first, after = spans(levels)
    ranks: Array = (first + after + 1) / 2
    return ranks
