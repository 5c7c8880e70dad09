"""Whether numbers can be ranks. Scores read as ranks would give a wrong answer that looks right."""

import numpy as np

from kemeny.support.arrays import Array

Doubt = tuple[int, int, str]

SCORES = "If these are scores, pass --layout scores and --best high or low"
_TURNED = " (and --items-in-rows, if each column is a judge)"


def well_formed(values: Array) -> Array:
    """For each row: whether it is numbered 1, 2, 2, 3 or 1, 2, 2, 4, without further gaps."""
    ordered = np.sort(values, axis=1)
    previous = np.column_stack([np.zeros(len(ordered)), ordered[:, :-1]])
    steps = (ordered == previous) & (ordered > 0) | (ordered == previous + 1)
    steps |= (ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)
    return np.asarray(steps.all(axis=1))


def doubt_about_ranks(values: Array, most: int | None) -> Doubt | None:
    """The row and column of a number that speaks against ranks, and why.

    ``most`` is the number of things that were ranked; None if the user says that these are ranks.
    """

    def first(mask: Array, why: str) -> Doubt:
        row, column = np.unravel_index(mask.argmax(), mask.shape)
        return int(row), int(column), why

    least = np.fmin.reduce(values, axis=1)
    if (least < 0).any():
        return first(values < 0, f"cannot be a rank. {SCORES}")
    odd = None if most is None else (values * 2 != np.floor(values * 2)) & (values > 0)
    if odd is not None and odd.any():
        return first(odd, f"cannot be a rank. {SCORES}{_TURNED}")
    if (least == 0).any():
        why = "may mean unranked (pass --missing 0) or best (pass --layout scores --best low)"
        square = len(values) == values.shape[1] and not np.nansum(values.diagonal())
        return first(values == 0, why + ". For a matrix of wins, pass --layout pairwise" * square)
    if (least < 1).any():
        return first(values < 1, f"cannot be a rank. {SCORES}")
    if most is None:
        return None

    # A row has a top if its least number is 1, or could be shared by the items that have it.
    topped = least <= (values == least[:, None]).sum(axis=1) / 2 + 0.5
    ranked = ~np.isnan(least)
    otherwise = f"{SCORES}; if they are ranks, --layout ranks"
    if (values > most).any() and not (topped[ranked].all() and np.nanmax(values) <= 3 * most):
        return first(values > most, f"is no rank among {most} items. {otherwise}{_TURNED}")
    complete = ~np.isnan(values).any(axis=1)
    if values.shape[1] == most and 4 * (complete & ~topped).sum() > max(4, complete.sum()):
        why = f"is the least in its row, so nothing is ranked first. {otherwise}"
        return first((values == least[:, None]) & (complete & ~topped)[:, None], why)
    return None
