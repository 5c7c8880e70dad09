"""Tests on judges × items of numbers: whether they are ranks, and which way they run.

Scores that are read as ranks give a wrong answer that looks right.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kemeny.io.headings import lower_is_better
from kemeny.utils.arrays import Array
from kemeny.utils.frames import as_levels

# What surveys write for "not answered", besides 0 and negative numbers.
_CODES = (9, 77, 88, 97, 98, 99, 998, 999, 9999)
RATINGS = "is in a row whose ties are not numbered as ranks are, so these may be ratings"


class NoRank(NamedTuple):
    """A number that speaks against ranks, and why."""

    row: int
    column: int
    why: str


def strict(values: Array) -> Array:
    """For each row: whether its numbers are 1 to k, each once."""
    ordered = np.sort(values, axis=1)
    counting = (ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)
    return np.asarray(counting.all(axis=1))


def _numberings(values: Array) -> Array:
    """Which sorted cells fit each way to number ties: 1223, 1224, 1334 and 1 2½ 2½ 4."""
    ordered, size = np.sort(values, axis=1), values.shape[1]
    places, steps = np.arange(1, size + 1), np.diff(ordered, axis=1, prepend=0)
    starts = (steps != 0) | (places == 1)
    ends = np.roll(starts, -1, axis=1)
    first = np.maximum.accumulate(places * starts, axis=1)
    last = np.minimum.accumulate(np.where(ends, places, size)[:, ::-1], axis=1)[:, ::-1]
    fits = [steps == 1, ordered == first, ordered == last, ordered == (first + last) / 2]
    return np.asarray(np.array(fits) | ~starts | np.isnan(ordered))


def well_formed(values: Array) -> Array:
    """For each row: whether its numbers are ranks, with ties numbered in any of the usual ways."""
    return np.asarray(np.all(np.any(_numberings(values), axis=0), axis=1))


def share(test: Callable[[Array], Array], values: Array) -> float:
    """Of the rows that hold two numbers or more, the share that passes; 0 if there are none."""
    comparing = values[(~np.isnan(values)).sum(axis=1) > 1]
    return float(test(comparing).mean()) if len(comparing) else 0.0


def orders_anything(values: Array) -> bool:
    """Whether some row has two different numbers."""
    return bool((np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)).any())


def are_ticks(values: Array) -> bool:
    """Whether column k holds k or nothing, as ticked boxes are coded, and some rows have no 1."""
    own = (values == np.arange(1, values.shape[1] + 1)) | np.isnan(values)
    return bool(len(values) > 2 and own.all() and (np.fmin.reduce(values, axis=1) > 1).any())


def are_lists(values: Array) -> bool:
    """Whether the rows end early as lists do, never skipping a cell, and then are no rankings."""
    given = ~np.isnan(values)
    short = given[:, 0] & ~given[:, -1]
    # One length alone may be that of rankings without a last choice like "Other".
    ragged = short.sum() > 2 and np.ptp(given[short].sum(axis=1))
    gaps = (given[:, 1:] > given[:, :-1]).any()
    return bool(
        ragged and not gaps and not _tied(values).any() and strict(values[short]).mean() < 0.7
    )


def _tied(values: Array) -> Array:
    return np.asarray((np.diff(np.sort(values, axis=1), axis=1) == 0).any(axis=1))


def unranked_codes(values: Array, most: float) -> list[float]:
    """The few numbers that are no ranks, if they look like codes and the rest are good ranks."""
    odd = (values < 1) | (values > most)
    codes = np.unique(values[odd]).tolist()
    if not 0 < len(codes) <= 3 or not all((c <= 0 and c % 1 == 0) or c in _CODES for c in codes):
        return []
    rest = np.where(odd, np.nan, values)
    return codes if orders_anything(rest) and share(well_formed, rest) >= 0.7 else []


def no_rank(values: Array, most: int | None) -> NoRank | None:
    """The first reason to think that these rows of numbers are not ranks.

    ``most`` is the number of things that were ranked; None if the user says that these are ranks.
    """

    def first(mask: Array, why: str) -> NoRank:
        row, column = np.unravel_index(mask.argmax(), mask.shape)
        return NoRank(int(row), int(column), why)

    least = np.fmin.reduce(values, axis=1)
    if (least < 1).any():
        return first(values < 1, "cannot be a rank, since ranks start at 1")
    if most is None:
        return None
    if (odd := (values * 2 != np.floor(values * 2)) & (values > 0)).any():
        return first(odd, "cannot be a rank")
    # A row has a top if its least number is 1, or could be shared by the items that have it.
    topped = least <= (values == least[:, None]).sum(axis=1) / 2 + 0.5
    ranked = ~np.isnan(least)
    if (beyond := values > most).any():
        with_gaps = topped[ranked].all() and np.nanmax(values) <= 3 * most
        if not with_gaps or np.isin(values[beyond], _CODES).all():
            return first(beyond, f"is no rank among {most} items")
    complete = ~np.isnan(values).any(axis=1)
    if values.shape[1] == most and 4 * (complete & ~topped).sum() > max(4, complete.sum()):
        why = "is the least in its row, so nothing is ranked first"
        return first((values == least[:, None]) & (complete & ~topped)[:, None], why)
    step = max(1, len(values) // 500)
    if values.shape[1] >= most and (rated := _rating_rows(values[::step], most)).any():
        row = int(rated.argmax()) * step
        return NoRank(row, int(np.nanargmax(values[row])), RATINGS)
    return None


def _rating_rows(values: Array, most: int) -> Array:
    """The rows that show these to be marks on a scale, if many do and few rows are strict."""
    tied, fits = _tied(values), _numberings(values)
    rated, top = tied & ~well_formed(values), np.nanmax(values, initial=0)
    # A short scale under many items is suspect at once; one as long as the ranks, less so.
    enough = 0.1 if top <= min(7, most - 2) else 0.35 if top in (5, 7, 10) else 1
    if rated.sum() > 2 and rated.mean() > enough and share(strict, values) < 0.4:
        return np.asarray(rated)
    # Ranks number all their ties in one way. Marks fit one way here and another there, by chance.
    misfits = min(tied & ~fits.all(axis=2), key=np.sum)
    return np.asarray(
        misfits & (top <= 10 and misfits.sum() > max(2, 0.4 * len(values)) and tied.mean() > 0.7)
    )


def strict_windows(values: Array) -> list[range]:
    """Stretches of columns, each as long as can be, in which most rows count from 1 to k."""
    given = np.nan_to_num(values[:200])
    sums = [np.cumsum(part, axis=1) for part in (given != 0, given, given * given)]
    sums = [np.column_stack([np.zeros(len(given)), part]) for part in sums]
    windows, start = [], 0
    while start < values.shape[1] - 1:
        k, total, squares = (part[:, start + 1 :] - part[:, [start]] for part in sums)
        # The sums of 1 to k and of their squares all but settle it, for every end at once.
        counting = (total == k * (k + 1) / 2) & (squares == total * (2 * k + 1) / 3)
        telling = (k > 1).sum(axis=0)
        ends = np.flatnonzero((telling > 2) & ((counting & (k > 1)).sum(axis=0) >= 0.8 * telling))
        if len(ends):
            windows.append(range(start, start + int(ends[-1]) + 1))
        start = windows[-1].stop if len(ends) else start + 1
    return windows


def opposite_judges(values: Array, labels: list[str]) -> list[int]:
    """The rows of judges × items whose ranks correlate strongly and negatively with the rest's.

    Of two such camps, it is the one whose labels say that less is better, or else the smaller.
    """
    if not 3 <= len(values) <= 300 or values.shape[1] < 3:
        return []
    levels = as_levels(values, 1)
    ranked = levels > 0
    centred = ranked * (levels - (levels.sum(axis=1) / np.maximum(ranked.sum(axis=1), 1))[:, None])
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    correlation = centred @ centred.T
    # The leading eigenvector parts the judges into two camps, if there are two.
    camp = np.linalg.eigh(correlation)[1][:, -1] < 0
    if camp.all() or not camp.any():
        return []
    named = np.array([lower_is_better(label) for label in labels])
    if (named[camp].sum(), -camp.sum()) < (named[~camp].sum(), -(~camp).sum()):
        camp = ~camp
    across = correlation[:, ~camp]
    mirrored = (across.min(axis=1) < -0.99) & (across.max(axis=1) < 0.1)
    return np.flatnonzero(camp & ((across.mean(axis=1) < -0.7) | mirrored)).tolist()
