"""Item weights, penalty matrices and item groups, all reduced to a penalty for each pair."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from kemeny.options import WEIGHTING, Combine, with_defaults
from kemeny.profile import Profile, Unranked, sum_by_item
from kemeny.utils.arrays import Array, as_integers
from kemeny.utils.errors import KemenyError, KemenyWarning, require_choice
from kemeny.utils.frames import symmetric
from kemeny.utils.graphs import Arcs
from kemeny.utils.limits import as_weights, require_all_pairs
from kemeny.utils.names import match_names, repeated, require_known
from kemeny.utils.text import listing

SOURCES = ("weights", "penalties", "item_groups")
_RULES = get_args(Unranked)


@dataclass(frozen=True)
class Penalties:
    """What a disagreement on each pair of items costs, in multiples of ``unit``.

    Attributes
    ----------
    kept
        The indices of the items whose weight is not zero.
    values
        For each kept item its weight or its group; or the matrix of penalties itself. They are
        integers where that is exact. None stands for a penalty of 1 on every pair.
    rule
        How the values of two items make their penalty.
    group_penalties
        The penalty within a group, and that between groups.
    """

    kept: Array
    values: Array | None = None
    unit: Fraction = Fraction(1)
    rule: Combine | Literal["groups", "matrix"] = "matrix"
    group_penalties: Array | None = None

    def of_pairs(self, first: Array, second: Array) -> Array:
        """The penalties of pairs of kept items, given as arrays of indices that broadcast."""
        if self.values is None:
            return np.ones(np.broadcast(first, second).shape, np.int64)
        if self.rule == "matrix":
            return np.asarray(self.values[first, second])
        one, other = self.values[first], self.values[second]
        if self.group_penalties is not None:
            return np.asarray(self.group_penalties.take(one != other))
        combined: Array = one + other if self.rule == "mean" else one * other
        if self.rule != "geometric":
            return combined
        roots: Array = np.sqrt(combined)
        whole = combined.dtype.kind == "i" and np.array_equal(roots.astype(np.int64) ** 2, combined)
        return roots.astype(np.int64) if whole else roots

    @cached_property
    def matrix(self) -> Array | None:
        """The penalties of all pairs, with a zero diagonal; None if they are all 1."""
        if self.values is None or self.rule == "matrix":
            return self.values
        require_all_pairs(len(self.kept), "A matrix of penalties")
        items = np.arange(len(self.kept))
        matrix = self.of_pairs(items[:, None], items)
        np.fill_diagonal(matrix, 0)
        return matrix

    def among(self, chosen: Array) -> "Penalties":
        """The penalties of the kept items that a mask, or a list of indices, chooses."""
        values = self.values
        if values is not None:
            values = values[np.ix_(chosen, chosen)] if self.rule == "matrix" else values[chosen]
        return replace(self, kept=self.kept[chosen], values=values)

    def total(self) -> float:
        """The sum over ordered pairs, which is the greatest distance between two rankings."""
        size, values = len(self.kept), self.values
        if values is None:
            return size * (size - 1)
        if self.rule == "matrix":
            total = values.sum(dtype=float)
        elif self.group_penalties is not None:
            within = int((np.bincount(values) ** 2).sum())
            total = self.group_penalties.astype(float) @ [within - size, size * size - within]
        elif self.rule == "mean":
            total = 2 * (size - 1) * values.sum(dtype=float)
        else:
            factors = np.sqrt(values) if self.rule == "geometric" else values.astype(float)
            total = 2 * factors[1:] @ factors.cumsum()[:-1]
        return float(total) * float(self.unit)

    def dense(self) -> Array:
        """The penalties among the kept items, as floats."""
        require_all_pairs(len(self.kept), "A matrix of penalties")
        matrix = 1 - np.eye(len(self.kept)) if self.matrix is None else self.matrix
        result: Array = matrix * float(self.unit.numerator) / float(self.unit.denominator)
        return result


def pair_penalties(profile: Profile, **weighting: Any) -> Penalties:
    """The penalties that these keywords define for the profile's items."""
    everything = np.arange(len(profile.items))
    if not weighting:
        return Penalties(everything)
    if unknown := weighting.keys() - WEIGHTING.keys():
        raise TypeError(f"Unexpected keyword argument {listing(sorted(unknown))}.")
    chosen = with_defaults(WEIGHTING, weighting)
    combine = chosen["combine"]
    require_choice("combine", combine, get_args(Combine))
    given = [name for name in SOURCES if weighting.get(name) is not None]
    if not given:
        return Penalties(everything)
    if len(given) > 1:
        raise KemenyError("Give only one of item weights, penalties and item groups.")
    if given == ["weights"]:
        return _combined(_item_weights(profile, weighting["weights"]), combine)
    if given == ["penalties"]:
        matrix = penalty_matrix(weighting["penalties"], profile.items)
        return Penalties(everything, *(as_integers(matrix) or (matrix, Fraction(1))))
    groups = _group_numbers(weighting["item_groups"], profile.items)
    both = as_weights([chosen["within"], chosen["between"]], "The within and between penalties", 2)
    both, unit = as_integers(both) or (both, Fraction(1))
    return Penalties(everything, groups, unit, "groups", both)


def placed_penalties(
    profile: Profile, unranked: Unranked, without: Any = (), **weighting: Any
) -> Penalties:
    """`pair_penalties` for the items that get a place in the ranking.

    That leaves out the indices in ``without``, and the items compared with none of the rest.
    """
    require_choice("rule for unranked items", unranked, _RULES)
    penalties = pair_penalties(profile, **weighting)
    if len(without):
        penalties = penalties.among(~np.isin(penalties.kept, without))
    if len(penalties.kept) <= 1:
        return penalties
    if not profile.pairwise and (unranked == "last" or profile.complete):
        return penalties
    compared = _compared_items(profile, unranked, penalties.kept)
    return penalties if compared.all() else penalties.among(compared)


def _compared_items(profile: Profile, unranked: Unranked, kept: Array) -> Array:
    """Which of the kept items some judge of positive weight compared with another of them."""
    if len(kept) < len(profile.items):
        profile = profile.among(kept)
    wins = profile.stored_wins
    if isinstance(wins, Arcs):
        compared = np.zeros(len(kept), bool)
        compared[wins.tails] = compared[wins.heads] = True
        return compared
    if wins is not None:
        return np.asarray((wins.max(axis=0) > 0) | (wins.max(axis=1) > 0))
    if unranked == "below":
        # One ranked item is compared with every other.
        return np.full(len(kept), profile.lengths[profile.votes > 0].any())
    return sum_by_item(profile, (profile.votes > 0) & (profile.lengths > 1))


def permuted_weighting(
    weighting: dict[str, Any], items: tuple[str, ...], order: Array
) -> dict[str, Any]:
    """The same weights for the items in another order."""
    changed = dict(weighting)
    for key in ("weights", "item_groups"):
        if key in changed:
            changed[key] = np.array(in_item_order(changed[key], items, key), object)[order]
    if "penalties" in changed:
        changed["penalties"] = penalty_matrix(changed["penalties"], items)[np.ix_(order, order)]
    return changed


def frequency_weights(profile: Profile) -> Array:
    """floor(100·T/n), where T of the n judges ranked the item. A weight of 0 gives a warning."""
    if profile.pairwise:
        raise KemenyError("Frequency weights count judges, and pairwise input has none.")
    # Python's integers: in floating point, 100 × 0.29 / 1 would floor to 28.
    exact = as_integers(profile.weights)
    shares = [Fraction(w) for w in profile.weights] if exact is None else exact[0].tolist()
    votes = np.array(shares, dtype=object) * profile.counts.astype(object)
    total = votes.sum()
    if exact is not None and total < 2**56:
        votes = votes.astype(np.int64)
    weights = np.asarray(100 * sum_by_item(profile, votes) // total, dtype=float)
    if rare := [profile.items[item] for item in np.flatnonzero(weights == 0)]:
        warnings.warn(
            f"Under 1% of the judges ranked {listing(rare)}: the frequency weight is 0, "
            "so it has no place in the ranking.",
            KemenyWarning,
            stacklevel=2,
        )
    return weights


def _item_weights(profile: Profile, given: Any) -> Array:
    if isinstance(given, str):
        require_choice("item weights", given, ["frequency"])
        weights = frequency_weights(profile)
    else:
        values = in_item_order(given, profile.items, "item weights")
        weights = as_weights(values, "Item weights", len(profile.items))
    if not weights.any():
        raise KemenyError("Every item has weight zero, so there is nothing to rank.")
    return weights


def _combined(weights: Array, combine: Combine) -> Penalties:
    kept = np.flatnonzero(weights)
    values, unit = weights[kept], Fraction(1)
    if (exact := as_integers(values)) is not None and exact[0].max() < 2**26:
        values, unit = exact
    pair_unit = {"product": unit * unit, "mean": unit / 2, "geometric": unit}[combine]
    return Penalties(kept, values, pair_unit, combine)


def penalty_matrix(given: Any, items: tuple[str, ...]) -> Array:
    """A symmetric matrix with a zero diagonal, from rows, a frame, or mappings by name."""
    require_all_pairs(len(items), "A matrix of penalties")
    if hasattr(given, "columns"):
        # A frame without row labels has its rows in the order of its columns.
        labelled = hasattr(given, "index") and type(given.index).__name__ != "RangeIndex"
        names = given.index if labelled else given.columns
        if len(names) != given.shape[0]:
            raise KemenyError("The penalty matrix must be square.")
        cells = zip(names, given.to_numpy(), strict=True)
        given = {name: dict(zip(given.columns, row, strict=True)) for name, row in cells}
    if isinstance(given, Mapping):
        rows = zip(items, in_item_order(given, items, "penalties"), strict=True)
        given = [
            in_item_order(_with_diagonal(row, item, items), items, "penalties")
            for item, row in rows
        ]
    try:
        matrix = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise KemenyError("Penalties must be a square matrix of numbers.") from None
    if matrix.shape != (len(items), len(items)):
        raise KemenyError(
            f"The penalty matrix must be {len(items)} × {len(items)}, a row and a column for each "
            f"item, not {' × '.join(map(str, matrix.shape)) or 'a single number'}."
        )
    np.fill_diagonal(matrix, 0)
    return symmetric(as_weights(matrix, "Penalties"), items, "The penalty matrix")


def _with_diagonal(row: Any, item: str, items: tuple[str, ...]) -> Any:
    """A row of penalties by name, with a 0 for its own item if that is left out."""
    if isinstance(row, Mapping) and item not in match_names(map(str, row), items):
        return {item: 0, **row}
    return row


def _group_numbers(given: Any, items: tuple[str, ...]) -> Array:
    groups = np.array(in_item_order(given, items, "item groups"), dtype=object)
    if groups.shape != (len(items),):
        raise KemenyError(f"Item groups: expected one for each of the {len(items)} items.")
    return np.unique(groups.astype(str), return_inverse=True)[1]


def in_item_order(given: Any, items: tuple[str, ...], what: str) -> Any:
    """The values of a mapping or labelled series by item; anything else as it is."""
    if not hasattr(given, "keys") or type(given.keys()).__name__ == "RangeIndex":
        return given
    names = match_names(map(str, given.keys()), items)
    if twice := repeated(names):
        raise KemenyError(f"The {what} have {listing(twice)} more than once.")
    by_name = dict(zip(names, (value for _, value in given.items()), strict=True))
    require_known(by_name, items, f"The table of {what}")
    if missing := [item for item in items if item not in by_name]:
        raise KemenyError(f"The {what} leave out {listing(missing)}. Give every item a value.")
    return [by_name[item] for item in items]
