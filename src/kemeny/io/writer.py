"""`write`: a profile as a CSV or a PrefLib file that reads back the same; and TREC runs."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.io.formats import marked
from kemeny.io.layouts.pairwise import MATRIX_CORNER
from kemeny.io.reader import Source, completed
from kemeny.problem.defaults import known_rules
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.utils.arrays import blocks
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.files import write_bytes
from kemeny.utils.names import item_names, tidy
from kemeny.utils.spelling import spell
from kemeny.utils.text import csv_bytes, listing, printable

_SUFFIXES = (".csv", ".soc", ".soi", ".toc", ".toi")


def write(profile: Profile, path: str | os.PathLike[str]) -> None:
    """Write a profile as ``.csv``, or as PrefLib's ``.soc``, ``.soi``, ``.toc`` or ``.toi``.

    CSV keeps the judges' labels and other columns, and the rules for omissions and ties. PrefLib
    has no place for these, and refuses judge weights. A warning names any rule that is lost.
    Runs of spaces and line breaks in a name become one space.

    Parameters
    ----------
    profile
        The rankings to write.
    path
        The file, whose ending chooses the format. It is replaced whole or not at all.

    Raises
    ------
    KemenyError
        If the format cannot hold the profile, or the file cannot be written.
    """
    write_bytes(path, as_bytes(profile, Path(path).name))


def as_bytes(profile: Profile, name: str) -> bytes:
    """The profile in the format that the ending of this file name chooses."""
    suffix = Path(name).suffix.lower()
    if suffix not in _SUFFIXES:
        raise KemenyError(f"{printable(name)}: the name must end in {', '.join(_SUFFIXES)}.")
    names = [tidy(item).strip("\ufeff\u200b\x1a ") for item in profile.items]
    if not all(name and "\0" not in name for name in names):
        raise KemenyError("An item has no name, or a null in it, so it could not be read back.")
    profile = replace(profile, items=item_names(names))
    if suffix == ".csv" and not profile.pairwise:
        return _ranks(profile)
    data = _wins(profile) if suffix == ".csv" else _preflib(profile, name, suffix[1:]).encode()
    plain = replace(profile, kind="pairwise" if profile.pairwise else "rankings", defaults={})
    lost = dict(known_rules(profile).items() - known_rules(plain).items())
    if profile.complete:
        lost.pop("unranked", None)
    if lost:
        message = f"This format cannot hold the rules. To solve it alike, pass {spell(**lost)}."
        warnings.warn(message, KemenyWarning, stacklevel=2)
    return data


def _rank_rows(profile: Profile) -> Iterator[list[int | None]]:
    for rows in blocks(*profile.levels.shape):
        yield from ([level or None for level in row] for row in profile.levels[rows].tolist())


def _ranks(profile: Profile) -> bytes:
    """The profile as a plain CSV of ranks if that loses nothing, and else as the marked CSV."""
    bare = profile.labels is None and not (profile.columns or profile.dropped)
    bare = bare and not marked.rules(profile) and {*profile.counts, *profile.weights} == {1}
    if bare and _reads_back(data := csv_bytes([profile.items, *_rank_rows(profile)]), profile):
        return data
    return csv_bytes(marked.rows(profile, _rank_rows(profile)))


def _plain(weights: Any) -> list[float]:
    return [int(weight) if weight.is_integer() else weight for weight in weights.tolist()]


def _wins(profile: Profile) -> bytes:
    """Pairwise data as CSV: a matrix, or a row for each arc for games and large sparse graphs."""
    items, games = np.array(profile.items, object), profile.kind == "matches"
    if games or (profile.sparse and len(items) > 100):
        tails, heads, weights = profile.arcs
        header = ("winner", "loser", "count") if games else ("tail", "head", "weight")
        # A loop of weight 0 keeps an item that has no arc.
        loops = ((item, item, 0) for item in np.delete(items, np.append(tails, heads)))
        arcs = zip(items[tails], items[heads], _plain(weights), strict=True)
        return csv_bytes([header, *arcs, *loops])
    rows = [[item, *_plain(row)] for item, row in zip(items, np.asarray(profile.wins), strict=True)]
    for corner in ("", MATRIX_CORNER):
        if _reads_back(data := csv_bytes([[corner, *items], *rows]), profile):
            return data
    raise KemenyError("These items' names would not read back from a matrix. Rename them.")


def _reads_back(data: bytes, profile: Profile) -> bool:
    """Whether the text reads as this profile. Names like "id" or "1st" may mislead the reader."""
    try:
        with warnings.catch_warnings(action="ignore"):
            again = Source(data, ".csv").attempt(completed({}), strict=True).profile
    except KemenyError:
        return False
    same = all(np.array_equal(getattr(again, k), getattr(profile, k)) for k in ("levels", "wins"))
    return same and (again.items, again.kind) == (profile.items, profile.kind)


def trec_run(rankings: Mapping[str, Ranking], tag: str = "kemeny") -> bytes:
    """A TREC run. Scores fall strictly, since evaluators break ties by the documents' names."""
    lines: list[str] = []
    for query, ranking in rankings.items():
        order = [name for group in ranking for name in group]
        if spaced := [name for name in (str(query), *order) if name.split() != [name]]:
            raise KemenyError(f"A TREC run cannot hold the name {listing(spaced[:1])}. Use .csv.")
        lines += (
            f"{query} Q0 {s} {at + 1} {len(order) - at} {tag}\n" for at, s in enumerate(order)
        )
    return "".join(lines).encode()


def _preflib(profile: Profile, name: str, kind: str) -> str:
    if profile.pairwise or (profile.weights != 1).any():
        what = "a pairwise matrix" if profile.pairwise else "judge weights"
        raise KemenyError(f"PrefLib's formats cannot hold {what}. Write a .csv file.")
    tied = (profile.levels.max(axis=1) < (profile.levels > 0).sum(axis=1)).any()
    needed = ("t" if tied else kind[0]) + "o" + (kind[2] if profile.complete else "i")
    if needed != kind:
        raise KemenyError(f"These rankings have ties or gaps that .{kind} forbids. Use .{needed}.")
    orders, inverse = np.unique(profile.levels, axis=0, return_inverse=True)
    counts = np.zeros(len(orders), np.int64)
    np.add.at(counts, inverse.ravel(), profile.counts)
    lines = [
        f"# FILE NAME: {printable(name)}",
        f"# TITLE: {printable(Path(name).stem)}",
        "# DESCRIPTION: ",
        f"# DATA TYPE: {kind}",
        "# MODIFICATION TYPE: original",
        "# RELATES TO: ",
        "# RELATED FILES: ",
        f"# PUBLICATION DATE: {date.today()}",
        f"# MODIFICATION DATE: {date.today()}",
        f"# NUMBER ALTERNATIVES: {len(profile.items)}",
        f"# NUMBER VOTERS: {counts.sum()}",
        f"# NUMBER UNIQUE ORDERS: {len(orders)}",
        *(f"# ALTERNATIVE NAME {at}: {item}" for at, item in enumerate(profile.items, 1)),
    ]
    for row in (-counts).argsort(kind="stable"):
        groups: list[list[str]] = [[] for _ in range(orders[row].max() + 1)]
        for item, level in enumerate(orders[row].tolist(), 1):
            groups[level].append(str(item))
        parts = (g[0] if len(g) == 1 else "{" + ",".join(g) + "}" for g in groups[1:])
        lines.append(f"{counts[row]}: {','.join(parts)}")
    return "\n".join(lines) + "\n"
