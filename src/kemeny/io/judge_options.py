"""Judge weights that are given by the judges' names, and not by a column."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights
from kemeny.utils.names import match_names, repeated
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number

_ENTRY = re.compile(r"\s*(.+?)\s*=\s*([^=,]*?)\s*(?:,|$)")


def weights_by_name(given: Any, table: Table | None) -> bool:
    """Whether the option holds names and weights, or a file of them. A column comes first."""
    if not isinstance(given, str):
        return hasattr(given, "keys") or isinstance(given, os.PathLike)
    try:
        if table is not None and table.select(given, ""):
            return False
    except KemenyError:
        pass
    return "=" in given or is_file(given)


def is_file(given: Any) -> bool:
    """Whether weights by name are in a file."""
    return isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.lexists(given))


def weighted(reading: Reading, given: str | Mapping[Any, Any]) -> Reading:
    """The reading with each named judge's weight multiplied by the one given."""
    profile = reading.profile
    if profile.labels is None:
        raise KemenyError(
            f"{spell('judge_weights')} goes by the judges' names, and these judges have none."
        )
    pairs = _entries(given) if isinstance(given, str) else list(given.items())
    labels = profile.judge_names()
    names = match_names((str(name) for name, _ in pairs), list(dict.fromkeys(labels)))
    if unknown := sorted(set(names) - set(labels)):
        raise KemenyError(
            f"{spell('judge_weights')} names an unknown judge: {listing(unknown)}. "
            f"The judges are {listing(labels)}."
        )
    if twice := repeated(names):
        raise KemenyError(f"{spell('judge_weights')} has {listing(twice)} more than once.")
    values = as_weights([weight for _, weight in pairs], "Judge weights").tolist()
    by_name = dict(zip(names, values, strict=True))
    weights = profile.weights * np.array([by_name.get(label, 1) for label in labels])
    if not (weights * profile.counts).any():
        raise KemenyError("every judge has weight zero, so nothing is ranked.")
    shown = listing((f"{name}={number(weight)}" for name, weight in by_name.items()), 4)
    notes = [*reading.notes, f"judge weights {shown}"]
    return replace(reading, profile=replace(profile, weights=weights), notes=notes)


def _entries(text: str) -> list[tuple[str, str]]:
    if _ENTRY.sub("", text).strip():
        example = spell(judge_weights="Maths=2,Law=0.5")
        raise KemenyError(f"{listing([text])} is no list of weights like {example}.")
    return _ENTRY.findall(text)
