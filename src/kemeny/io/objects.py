"""Whatever Python object the user has, as a profile."""

import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from kemeny.io.formats import foreign, records
from kemeny.io.reader import completed, read
from kemeny.io.reading import Reading
from kemeny.profile import Profile
from kemeny.ranking import as_groups
from kemeny.utils.errors import KemenyError


def as_profile(data: Any) -> Profile:
    """A profile from any of the things that `solve` takes."""
    if isinstance(data, Profile):
        return data
    if isinstance(data, str | os.PathLike) or hasattr(data, "columns"):
        return read(data)
    if (reading := foreign.recognise(data)) is not None:
        return reading.described()
    if isinstance(data, np.ndarray) and data.dtype.kind in "iuf":
        return Profile.from_ranks(data)
    if not isinstance(data, Iterable):
        raise KemenyError("Expected a Profile, a path, a table of ranks or lists of names.")
    orders = list(data.values() if isinstance(data, Mapping) else data)
    entries = [e for order in orders if isinstance(order, list | tuple | np.ndarray) for e in order]
    if records.are_scored(entries):
        scored = records.from_value(data if isinstance(data, dict) else orders, completed({}))
        assert isinstance(scored, Reading)
        return scored.described()
    if all(e is None or isinstance(e, Real) for e in entries) and as_groups(entries):
        raise KemenyError(
            "Lists of numbers could be ranks or orders of numbered items. Say which, with "
            "Profile.from_ranks(...) or Profile.from_orders(...)."
        )
    return Profile.from_orders(data if isinstance(data, Mapping) else orders)
