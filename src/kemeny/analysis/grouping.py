"""From the user's columns or labels to a group for each row."""

from collections import Counter
from collections.abc import Sized
from typing import Any

import numpy as np

from kemeny.io.cells import MISSING, usual_spellings
from kemeny.io.grid import cell_text
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.frames import in_row_order
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

MOST_GROUPS = 100


class Columns(list[str]):
    """Names of columns, which are not to be taken for labels even if there is one for each row."""


def has_column(profile: Profile, name: str) -> bool:
    """Whether the profile has a column of this name, in any letter case."""
    return name_key(name) in map(name_key, profile.columns)


def grouping(by: Any, source: Any, profile: Profile) -> tuple[list[str], Array]:
    """The groups' names, and each row's group, or −1 for none.

    ``by`` is a column's name, a list of columns' names, or a label for each row of ``source``,
    from which the profile was made. Several columns give a group for each combination.
    """
    if isinstance(by, str):
        columns = [_column(profile, by)]
    elif isinstance(by, Columns) or _names_columns(by, profile):
        columns = [_column(profile, name) for name in dict.fromkeys(by)]
    else:
        columns = [_kept_rows(by, source, profile)]
    labels = zip(*(_labels(profile, cells) for cells in columns), strict=True)
    rows = [parts if all(parts) else None for parts in labels]
    voting = (parts for parts, votes in zip(rows, profile.votes.tolist(), strict=True) if votes)
    found = sorted({parts for parts in voting if parts})
    if not 2 <= len(found) <= MOST_GROUPS:
        raise KemenyError(
            f"Grouping needs 2 to {MOST_GROUPS} groups, and there are {len(found):,}."
        )
    names = [" / ".join(parts) for parts in found]
    if len(set(names)) < len(names):
        names = [" / ".join(map(repr, parts)) for parts in found]
    index: dict[object, int] = {parts: at for at, parts in enumerate(found)}
    return names, np.array([index.get(parts, -1) for parts in rows])


def sampling_units(column: Any, profile: Profile) -> Array | None:
    """Number each row by its sampling unit: the rows that have one value in this column.

    A row with no value is a unit by itself. None if no column is named.
    """
    if column is None:
        return None
    if not isinstance(column, str):
        raise KemenyError(f"{spell('resample_by')} takes the name of one column.")
    labels = np.array(_labels(profile, _column(profile, column)), str)
    blank = (labels == "") & (profile.votes > 0)
    units = np.unique(labels, return_inverse=True)[1]
    units[blank] = len(labels) + np.arange(blank.sum())
    units[profile.votes == 0] = units[profile.votes.argmax()]
    distinct, units = np.unique(units, return_inverse=True)
    if len(distinct) < 2:
        raise KemenyError(f"{listing([column])} has one value, and resampling needs at least two.")
    return units


def _names_columns(by: Any, profile: Profile) -> bool:
    """Whether a list names columns. One with an entry for each row always holds labels."""
    if not isinstance(by, list | tuple) or not by or not all(isinstance(name, str) for name in by):
        return False
    if len(by) in (len(profile.counts), len(profile.counts) + profile.dropped):
        return False
    return len(by) == 1 or any(has_column(profile, name) for name in by)


def _column(profile: Profile, given: str) -> Array:
    found = [name for name in profile.columns if name_key(name) == name_key(given)]
    if not found:
        known = listing(profile.columns, 20)
        others = f"There are: {known}" if known else "The data holds nothing but the rankings"
        raise KemenyError(f"There is no column {listing([given])} to group by. {others}.")
    return profile.columns[given if given in found else found[0]]


def _kept_rows(by: Any, source: Any, profile: Profile) -> Any:
    """Align ``by``, a label for each row of ``source``, with the rows that the profile kept."""
    rows = len(profile.counts) + profile.dropped
    if isinstance(source, str) or not isinstance(source, Sized) or len(source) != rows:
        return in_row_order(by, None, profile.labels)
    cells = list(in_row_order(by, source))
    return [cells[row - 1] for row in profile.origins.tolist()] if len(cells) == rows else cells


def _labels(profile: Profile, cells: Any) -> list[str]:
    """Each row's label in its most usual spelling; empty where it is missing."""
    texts = [cell_text(cell) for cell in cells]
    if len(texts) != len(profile.counts):
        raise KemenyError(f"There are {len(texts):,} groups for {len(profile.counts):,} rows.")
    voting = Counter(
        text for text, votes in zip(texts, profile.votes.tolist(), strict=True) if votes
    )
    spellings = usual_spellings((t, n) for t, n in voting.items() if name_key(t) not in MISSING)
    usual = {name_key(name): name for name in spellings.values()}
    by_text = {text: usual.get(name_key(text), "") for text in set(texts)}
    return [by_text[text] for text in texts]
