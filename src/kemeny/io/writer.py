"""`write`: a profile as a ranks CSV or a PrefLib file that reads back the same."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from kemeny.io.detect.pairwise import MATRIX_CORNER
from kemeny.io.hints import completed
from kemeny.io.reader import Source
from kemeny.io.readers.marked import marked_rows
from kemeny.profile import Profile
from kemeny.utils.arrays import blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.names import item_names, tidy
from kemeny.utils.text import csv_bytes, printable

_SUFFIXES = (".csv", ".soc", ".soi", ".toc", ".toi")


def write(profile: Profile, path: str | os.PathLike[str]) -> None:
    """Write a profile as ``.csv``, or as PrefLib's ``.soc``, ``.soi``, ``.toc`` or ``.toi``.

    CSV keeps everything. PrefLib has no place for labels and other columns, and refuses judge
    weights. Runs of spaces and line breaks in a name become one space.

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
    """The content of a file of this name."""
    suffix = Path(name).suffix.lower()
    if suffix not in _SUFFIXES:
        raise KemenyError(f"{printable(name)}: the name must end in {', '.join(_SUFFIXES)}.")
    names = [printable(tidy(item).strip("\ufeff\u200b ")) for item in profile.items]
    if "" in names:
        raise KemenyError("An item has no name, so the file could not be read back.")
    profile = replace(profile, items=item_names(names))
    return _csv(profile) if suffix == ".csv" else _preflib(profile, name, suffix[1:]).encode()


def _rank_rows(profile: Profile) -> Iterator[list[int | None]]:
    for rows in blocks(*profile.levels.shape):
        yield from ([level or None for level in row] for row in profile.levels[rows].tolist())


def _csv(profile: Profile) -> bytes:
    if profile.wins is not None:
        wins = [[int(w) if w.is_integer() else w for w in row] for row in profile.wins.tolist()]
        rows = [[item, *row] for item, row in zip(profile.items, wins, strict=True)]
        for corner in ("", MATRIX_CORNER):
            if _reads_back(data := csv_bytes([[corner, *profile.items], *rows]), profile):
                return data
        raise KemenyError("These items' names would not read back from a matrix. Rename them.")
    bare = profile.labels is None and not profile.columns and not profile.dropped
    if bare and (profile.counts == 1).all() and (profile.weights == 1).all():
        data = csv_bytes([profile.items, *_rank_rows(profile)])
        if _reads_back(data, profile):
            return data
    return csv_bytes(marked_rows(profile, _rank_rows(profile)))


def _reads_back(data: bytes, profile: Profile) -> bool:
    """Names like "id" or "1st" would make the reader take a plain table for something else."""
    try:
        again = Source(data, ".csv").attempt(completed({}), wary=True).profile
    except KemenyError:
        return False
    same_wins = np.array_equal(again.wins, profile.wins)  # type: ignore[arg-type]
    return (
        again.items == profile.items and np.array_equal(again.levels, profile.levels) and same_wins
    )


def _preflib(profile: Profile, name: str, kind: str) -> str:
    if profile.wins is not None or (profile.weights != 1).any():
        what = "judge weights" if profile.wins is None else "a pairwise matrix"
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
