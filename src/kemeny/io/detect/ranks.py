"""Whether numbers are ranks. Scores read as ranks would give a wrong answer that looks right."""

from typing import NamedTuple

import numpy as np

from kemeny.utils.arrays import Array

# What surveys write for "not answered", besides 0 and negative numbers.
_CODES = (9, 77, 88, 97, 98, 99, 998, 999, 9999)
_SCALES = (5, 7, 10)
RATINGS = "is in a row with both ties and gaps, as many are, so these may be ratings"


class Doubt(NamedTuple):
    """A number that speaks against ranks, and why."""

    row: int
    column: int
    why: str


def strict(values: Array) -> Array:
    """For each row: whether its numbers are 1 to k, each once."""
    ordered = np.sort(values, axis=1)
    counting = (ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)
    return np.asarray(counting.all(axis=1))


def well_formed(values: Array) -> Array:
    """For each row: whether it is numbered 1 2 2 3, 1 2 2 4, 1 3 3 4 or 1 2.5 2.5 4."""
    ordered = np.sort(values, axis=1)
    size, absent = values.shape[1], np.isnan(ordered)
    places = np.arange(1, size + 1)
    steps = np.diff(ordered, axis=1, prepend=0)
    starts = steps != 0
    starts[:, 0] = True
    ends = np.roll(starts, -1, axis=1)
    first = np.maximum.accumulate(places * starts, axis=1)
    last = np.minimum.accumulate(np.where(ends, places, size)[:, ::-1], axis=1)[:, ::-1]
    fits = ~starts | absent | (steps == 1)
    for numbering in (first, last, (first + last) / 2):
        fits |= ordered == numbering
    return np.asarray(fits.all(axis=1))


def share(test: Array, values: Array) -> float:
    """Of the rows that hold two numbers or more, the share that passes; 0 if there are none."""
    comparing = (~np.isnan(values)).sum(axis=1) > 1
    return float(test[comparing].mean()) if comparing.any() else 0.0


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
    short = values[given[:, 0] & ~given[:, -1]]
    # One length alone may be that of rankings without a last choice like "Other".
    if (
        len(short) < 3
        or not np.ptp((~np.isnan(short)).sum(axis=1))
        or (given[:, 1:] > given[:, :-1]).any()
    ):
        return False
    repeats = (np.diff(np.sort(values, axis=1), axis=1) == 0).any()
    return bool(not repeats and strict(short).mean() < 0.7)


def unranked_codes(values: Array, most: int) -> list[float]:
    """The few numbers that are no ranks, if they look like codes and the rest are good ranks."""
    odd = (values < 1) | (values > most)
    codes = np.unique(values[odd]).tolist()
    if not 0 < len(codes) <= 3 or not all((c <= 0 and c % 1 == 0) or c in _CODES for c in codes):
        return []
    rest = np.where(odd, np.nan, values)
    return codes if orders_anything(rest) and share(well_formed(rest), rest) >= 0.7 else []


def doubt_about_ranks(values: Array, most: int | None) -> Doubt | None:
    """The first reason to think that these rows of numbers are not ranks.

    ``most`` is the number of things that were ranked; None if the user says that these are ranks.
    """

    def first(mask: Array, why: str) -> Doubt:
        row, column = np.unravel_index(mask.argmax(), mask.shape)
        return Doubt(int(row), int(column), why)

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
    if (row := _rating_row(values[::step], most)) is not None:
        return Doubt(row * step, int(np.nanargmax(values[row * step])), RATINGS)
    return None


def _rating_row(values: Array, most: int) -> int | None:
    """A row that shows these to be ratings, if many do and few rows are strict rankings."""
    tied = (np.diff(np.sort(values, axis=1), axis=1) == 0).any(axis=1)
    rated = tied & ~well_formed(values)
    top = np.nanmax(values, initial=0)
    # A short scale under many items is suspect at once; one as long as the ranks, less so.
    short = top <= min(7, most - 2)
    if values.shape[1] < most or rated.sum() < 3 or share(strict(values), values) >= 0.4:
        return None
    enough = 0.1 if short else 0.35 if top in _SCALES else 1
    return int(rated.argmax()) if share(rated, values) > enough else None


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
