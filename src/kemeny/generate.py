"""Seeded generators of rankings. Each returns a `Profile`."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from kemeny.io.reader import as_profile
from kemeny.profile import Kind, Profile
from kemeny.ranking import as_ranking, ranks_of
from kemeny.tally import spans
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.limits import as_weights, require_size
from kemeny.utils.names import item_names

__all__ = ["free_length", "gaussian", "mallows", "mixture", "plackett_luce", "top_k", "uniform"]

Items = int | Sequence[str]
Seed = int | np.random.Generator


def uniform(judges: int, items: Items, *, seed: Seed = 0) -> Profile:
    """Every strict order is equally likely.

    Parameters
    ----------
    judges
        How many rankings to draw.
    items
        Their number, or their names.
    seed
        A whole number, or a NumPy generator.

    Returns
    -------
    Profile
        Complete rankings.

    Raises
    ------
    KemenyError
        If a size is not a positive whole number or is past the limits.
    """
    names = _names(judges, items)
    return _ranked(_rng(seed).random((judges, len(names))), names)


def gaussian(
    judges: int,
    means: Sequence[float],
    deviations: Sequence[float] | float = 1.0,
    *,
    decimals: int | None = None,
    items: Sequence[str] | None = None,
    seed: Seed = 0,
) -> Profile:
    """Each judge draws a normal value for each item, and ranks the least first.

    These are Albano and Plaia's (2021) Model I and, with the values rounded to some ``decimals``
    so that ties arise, their Model II.

    Parameters
    ----------
    judges
        How many rankings to draw.
    means
        Each item's mean value.
    deviations
        One standard deviation for all items, or one for each.
    decimals
        Round the values to so many; by default they are not rounded.
    items
        The items' names; by default A, B, C.
    seed
        A whole number, or a NumPy generator.

    Returns
    -------
    Profile
        Complete rankings.

    Raises
    ------
    KemenyError
        If a size is not a positive whole number or is past the limits, a mean is not finite, or a
        deviation is negative.

    Examples
    --------
    >>> gaussian(100, [0.8, 1.2, 1.6], 0.4)
    <Profile: 100 judges × 3 items>
    """
    names = _names(judges, len(means) if items is None else items)
    spread = as_weights(deviations, "Deviations", None if np.ndim(deviations) == 0 else len(means))
    if not np.isfinite(means).all():
        raise KemenyError("The means must be finite numbers.")
    values = _rng(seed).normal(means, spread, (judges, len(means)))
    return _ranked(-(values if decimals is None else values.round(decimals)), names)


def mallows(
    judges: int, items: Items, phi: float, *, centre: Any = None, seed: Seed = 0
) -> Profile:
    """An order's chance is ``phi`` to the power of its reversed pairs against the ``centre``.

    Drawn by repeated insertion, in O(n·m²).

    Parameters
    ----------
    judges
        How many rankings to draw.
    items
        Their number, or their names.
    phi
        With 0 all judges agree, and with 1 they are uniform.
    centre
        The likeliest order; by default the items in their own order.
    seed
        A whole number, or a NumPy generator.

    Returns
    -------
    Profile
        Complete rankings.

    Raises
    ------
    KemenyError
        If a size is not a positive whole number or is past the limits, ``phi`` is not from 0 to
        1, or the centre has ties.

    Examples
    --------
    >>> mallows(1, 3, 0, centre="C > A > B").ranks.tolist()
    [[2.0, 3.0, 1.0]]
    """
    names, rng = _names(judges, items), _rng(seed)
    if not 0 <= phi <= 1:
        raise KemenyError(f"phi must be from 0 to 1, not {phi}.")
    size = len(names)
    totals = (float(phi) ** np.arange(size)).cumsum()
    places = np.zeros((size, judges), np.int16)
    for item in range(size):
        jumped = totals.searchsorted(rng.random(judges) * totals[item], side="right").clip(max=item)
        places[item] = item - jumped
        places[:item] += places[:item] >= places[item]
    if centre is not None:
        ranks = ranks_of(as_ranking(centre, names), np.arange(size))
        if ranks.max() < size:
            raise KemenyError("The centre of a Mallows model must have no ties.")
        places = places[ranks - 1]
    return Profile.from_ranks(places.T + 1, names)


def plackett_luce(
    judges: int, strengths: Sequence[float], *, items: Sequence[str] | None = None, seed: Seed = 0
) -> Profile:
    """Each next place goes to one of the remaining items, in proportion to its strength.

    Parameters
    ----------
    judges
        How many rankings to draw.
    strengths
        A positive number for each item.
    items
        The items' names; by default A, B, C.
    seed
        A whole number, or a NumPy generator.

    Returns
    -------
    Profile
        Complete rankings.

    Raises
    ------
    KemenyError
        If a size is not a positive whole number or is past the limits, or a strength is not
        positive.
    """
    names = _names(judges, len(strengths) if items is None else items)
    worth = as_weights(strengths, "Strengths", len(names))
    if not worth.all():
        raise KemenyError("Strengths must be positive.")
    return _ranked(np.log(worth) + _rng(seed).gumbel(size=(judges, len(names))), names)


def top_k(profile: Any, k: int | Sequence[int] | Array) -> Profile:
    """Keep each judge's first k items, and any tied with the k-th.

    Parameters
    ----------
    profile
        The rankings to cut, in any form that `kemeny.solve` takes.
    k
        One length, or one for each row.

    Returns
    -------
    Profile
        The same judges, with their other items unranked. `solve` takes those to be ``below``.

    Raises
    ------
    KemenyError
        If a length is not a positive whole number.
    """
    full, lengths = _rankings(profile), np.asarray(k)
    if lengths.dtype.kind not in "iu" or (lengths < 1).any():
        raise KemenyError("The length of a list must be a whole number of 1 or more.")
    if lengths.shape not in ((), (len(full.counts),)):
        raise KemenyError("Give one length, or one for each row.")
    ahead, _ = spans(full.levels)
    kept = full.levels * (ahead < lengths[..., None])
    # If items were missing already, an omission now has two meanings, and `solve` asks for a rule.
    kind: Kind = "ballots" if full.complete or full.kind == "ballots" else "rankings"
    return replace(full, stored_levels=kept, kind=kind, reading="")


def free_length(profile: Any, *, seed: Seed = 0) -> Profile:
    """Cut each judge's list at a length drawn evenly from 1 to m.

    Parameters
    ----------
    profile
        The rankings to cut, in any form that `kemeny.solve` takes.
    seed
        A whole number, or a NumPy generator.

    Returns
    -------
    Profile
        The same judges, with their other items unranked. `solve` takes those to be ``below``.

    Raises
    ------
    KemenyError
        If the seed is negative.
    """
    profile = _rankings(profile)
    return top_k(profile, _rng(seed).integers(len(profile.items), size=len(profile.levels)) + 1)


def mixture(groups: Sequence[Any]) -> Profile:
    """Put several groups of judges together.

    Parameters
    ----------
    groups
        Rankings of the same items, each in any form that `kemeny.solve` takes.

    Returns
    -------
    Profile
        All their judges, with a column ``group`` that numbers their group from 1.

    Raises
    ------
    KemenyError
        If there are no groups, or their items differ.
    """
    groups = [_rankings(group) for group in groups]
    if not groups or any(group.items != groups[0].items for group in groups):
        raise KemenyError("A mixture needs one or more groups that have the same items.")
    origin = [np.full(len(group.levels), at) for at, group in enumerate(groups, 1)]
    mixed = Profile.from_ranks(
        np.concatenate([group.ranks for group in groups]),
        groups[0].items,
        counts=np.concatenate([group.counts for group in groups]),
        weights=np.concatenate([group.weights for group in groups]),
        columns={"group": np.concatenate(origin)},
    )
    kinds = {group.kind for group in groups}
    return replace(mixed, kind=kinds.pop()) if len(kinds) == 1 else mixed


def _ranked(values: Array, names: tuple[str, ...]) -> Profile:
    """The profile that ranks each row's items by these values, the highest first."""
    # Not of the kind "scores", whose defaults differ.
    return replace(Profile.from_scores(values, names), kind="rankings")


def _rankings(data: Any) -> Profile:
    profile = as_profile(data)
    if profile.pairwise:
        raise KemenyError("This needs the judges' rankings, and pairwise input has none.")
    return profile


def _names(judges: int, items: Items) -> tuple[str, ...]:
    size = items if isinstance(items, Integral | int) else len(items)
    require_size(
        require_whole("The number of judges", judges, 1),
        require_whole("The number of items", size, 1),
    )
    return item_names(None, int(size)) if isinstance(items, Integral | int) else item_names(items)


def _rng(seed: Seed) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(require_whole("The seed", seed, 0))
