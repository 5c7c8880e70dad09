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
    """The place of a number that cannot well be a rank, and the reason as a message says it."""

    row: int
    column: int
    why: str


def strict(values: Array) -> Array:
    """For each row: whether its numbers are 1 to k, each once."""
    ordered = np.sort(values, axis=1)
    counting = (ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)
    return np.asarray(counting.all(axis=1))


def _numberings(values: Array) -> Array:
    """Test each row's sorted cells against the four ways to number ties.

    Those are 1 2 2 3, 1 2 2 4, 1 3 3 4 and 1 2½ 2½ 4. The result is 4 × rows × cells.
    """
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
    """The share of the rows that pass a test, among those with two numbers or more; else 0."""
    comparing = values[(~np.isnan(values)).sum(axis=1) > 1]
    return float(test(comparing).mean()) if len(comparing) else 0.0


def orders_anything(values: Array) -> bool:
    """Whether some row has two different numbers."""
    return bool((np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)).any())


def are_ticks(values: Array) -> bool:
    """Whether the columns are ticked boxes: column k holds k or nothing, and some rows lack a 1."""
    own = (values == np.arange(1, values.shape[1] + 1)) | np.isnan(values)
    return bool(len(values) > 2 and own.all() and (np.fmin.reduce(values, axis=1) > 1).any())


def are_lists(values: Array) -> bool:
    """Whether the rows look like lists of items' numbers: they end early, and are not ranks."""
    given = ~np.isnan(values)
    short = given[:, 0] & ~given[:, -1]
    # One length alone may be that of rankings without a last choice like "Other".
    ragged = short.sum() > 2 and np.ptp(given[short].sum(axis=1))
    gaps = (given[:, 1:] > given[:, :-1]).any()
    if not ragged or gaps or _tied(values).any() or no_rank(values, values.shape[1]):
        return False
    return bool(strict(values[short]).mean() < 0.7)


def _tied(values: Array) -> Array:
    return np.asarray((np.diff(np.sort(values, axis=1), axis=1) == 0).any(axis=1))


def unranked_codes(values: Array, most: float) -> list[float]:
    """The codes, like 0 or 99, that seem to mean unranked among ranks from 1 to ``most``.

    There are none if they would be over three, or if the other numbers are not ranks.
    """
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
    """A mask of the rows that look like ratings of ``most`` items; all false unless many do."""
    tied, fits = _tied(values), _numberings(values)
    rated, top = tied & ~well_formed(values), np.nanmax(values, initial=0)
    # A short scale under many items is suspect at once; one as long as the ranks, less so.
    enough = 0.1 if top <= min(7, most - 2) else 0.35 if top in (5, 7, 10) else 1
    if rated.sum() > 2 and rated.mean() > enough and share(strict, values) < 0.4:
        return np.asarray(rated)
    # Many judges who never use more than 1 and 2 are likelier to be answering yes or no.
    if top == 2 and tied.sum() >= 10 and most > 3:
        return tied
    # Many items fill every level, whichever they are. But judges agree only on a scale's length.
    crowded = 2 < top <= 10 and (~np.isnan(values)).sum(axis=1).min() >= 3 * top
    if crowded and (rated.any() or (values == top).any(axis=1).mean() >= 0.8):
        return tied
    # Ranks number all their ties in one way. Marks fit one way here and another there, by chance.
    misfits = min(tied & ~fits.all(axis=2), key=np.sum)
    mixed = top <= 10 and misfits.sum() > max(2, 0.4 * len(values)) and tied.mean() > 0.7
    return np.asarray(misfits & mixed)


def without_codes(values: Array) -> Array:
    """The numbers, less those like -99 that seem to mean unranked."""
    coded = np.isin(values, unranked_codes(values, values.shape[1]))
    return np.where(coded & ~coded.all(axis=0), np.nan, values)


def rankings_within(values: Array) -> list[slice]:
    """The slices of columns that each hold a ranking; one slice of all if none stands out."""
    values, size = without_codes(values), values.shape[1]
    if size < 3 or share(strict, values) >= 0.5:
        return [slice(None)]
    if size <= 200 and (windows := _strict_windows(values)):
        widths = [window.stop - window.start for window in windows]
        # A few strict columns are no surprise among weak orders, or among many small numbers.
        # But in one ranking, the other items would share no more than the last of their places.
        others = np.delete(values, np.r_[*windows], axis=1)
        sharing = len(values) > 9 and (others < min(widths)).any(axis=1).mean() > 0.5
        wide = min(widths) > 2 and (sharing or share(well_formed, values) < 0.9)
        few_left = size - sum(widths) <= min(3, max(1, size - 3))
        if (len(values) > 3 and (few_left or wide)) or (sum(widths) == size and len(windows) > 1):
            return windows
    # The columns at either end may hold what no rank among the others can be.
    beyond = (values > size) | (values < 1) & (values != 0) | (values * 2 % 1 > 0)
    odd = (values > 2 * size).any(axis=0) | (beyond.sum(axis=0) > max(1, len(values) / 2))
    if len(fitting := np.flatnonzero(~odd)) > 1:
        rest = values[:, (inner := slice(fitting[0], fitting[-1] + 1))]
        if np.nanmax(rest, initial=0) <= rest.shape[1] and not no_rank(rest, rest.shape[1]):
            return [inner]
    return [slice(None)]


def _strict_windows(values: Array) -> list[slice]:
    """Stretches of columns, each as long as can be, in which most rows count from 1 to k."""
    given, windows, start = np.nan_to_num(values[:200]), [], 0
    while start < values.shape[1] - 1:
        rest = given[:, start:]
        k, total, squares = (part.cumsum(axis=1) for part in (rest != 0, rest, rest**2))
        # The sums of 1 to k and of their squares all but settle it, for every end at once.
        counting = (total == k * (k + 1) / 2) & (squares == total * (2 * k + 1) / 3)
        telling = (k > 1).sum(axis=0)
        ends = np.flatnonzero((telling > 2) & ((counting & (k > 1)).sum(axis=0) >= 0.8 * telling))
        if len(ends):
            windows.append(slice(start, start + int(ends[-1]) + 1))
        start = windows[-1].stop if len(ends) else start + 1
    return windows


def completes(values: Array, at: int, heading: str, scores: bool) -> bool:
    """Whether column ``at`` is an item, though headed like an id.

    It is if the rows are better ranks with it, or if it is "Name" or "Time" and holds numbers like
    the others. ``scores`` says that the numbers are scores, and not ranks.
    """
    own, rest = values[:, at], np.delete(values, at, axis=1)
    if not rest.size or np.isnan(own).all():
        return False
    if at == 0 and len(own) > 2 and (np.diff(own) == 1).all():
        # Numbers that count the rows fit among tied ranks by chance, but hardly among strict ones.
        return bool(strict(values).all() and not strict(rest).all())
    alike = bool(well_formed(values).all())
    if scores:
        alike = np.nanmax(own) <= 2 * np.nanmax(rest, initial=0)
    # A name or a time is seldom a number like the others, but "Name" and "Time" are often ranked.
    better = well_formed(values).sum() > well_formed(rest).sum()
    return bool(better or (alike and heading in ("name", "time")))


def run_down(values: Array, judges: bool) -> bool:
    """Whether the columns are better rankings than the rows.

    ``judges`` says that no label marks the rows as items, so stronger evidence is needed.
    """
    height, width = values.shape
    # A column with many more rows than ranks is well formed whatever it holds.
    if min(height, width) < 2 or np.nanmax(values[:2000], initial=0) < height / 10:
        return False
    formed, exact, down = share(well_formed, values), share(strict, values), share(strict, values.T)
    if share(well_formed, values.T) < 0.9 or exact == 1:
        return False
    if judges:
        return down > 0.9 and height > 2 and (formed < 0.5 or (exact < 0.5 and width > height))
    # Many ties make a column well formed by chance, unless its ranks run to near the last row.
    deep = np.median(np.nanmax(values, axis=0, initial=0)) >= 0.6 * height and height > 2
    return down > max(0.9 if formed == 1 else 0.5, exact) or bool(deep and formed < 0.7)


def count_places(values: Array) -> bool:
    """Whether the cells seem to count how often each item got each place."""
    even = min(values.shape) > 2 and not np.ptp(np.nansum(values, axis=0))
    return bool(even and np.ptp(np.sort(values), axis=0).any())


def same_points(values: Array) -> bool:
    """Whether all rows are permutations of one, with at least three distinct nonzero values."""
    ordered = np.sort(np.nan_to_num(values), axis=1)
    return bool((ordered == ordered[0]).all() and np.count_nonzero(np.unique(ordered[0])) > 2)


def sums_up(values: Array, at: int) -> bool:
    """Whether column ``at`` is the sum or the mean of the others, in nearly every row."""
    own, rest = values[:, at], np.delete(values, at, axis=1)
    errors = np.minimum(abs(own - rest.sum(axis=1)), abs(own - rest.mean(axis=1)))
    # A mean is rounded, and must be far closer than the parts are to each other.
    spread = np.ptp(rest, axis=1)
    return bool((errors < spread / 50).sum() >= max(4, 0.9 * (spread > 0).sum()))


def centred_ranks(values: Array) -> Array:
    """Each row's ranks with mean 0 and length 1, so that products of rows are correlations."""
    levels = as_levels(values, 1)
    ranked = levels > 0
    centred = ranked * (levels - (levels.sum(axis=1) / np.maximum(ranked.sum(axis=1), 1))[:, None])
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9))


def opposite_judges(values: Array, labels: list[str]) -> list[int]:
    """The rows of judges × items whose ranks correlate strongly and negatively with the rest's.

    Of two such camps, it is the one whose labels say that less is better, or else the smaller.
    """
    if not 3 <= len(values) <= 300 or values.shape[1] < 3:
        return []
    centred = centred_ranks(values)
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
