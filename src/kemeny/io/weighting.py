"""Weights of items and of judges, item groups and penalties, matched to them by name."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.io import formats, headings, sources
from kemeny.io.cells import Vocabulary
from kemeny.io.formats.records import parse_json
from kemeny.io.grid import Grid, cell_text, delimited
from kemeny.io.header import find_table
from kemeny.io.layouts.pairwise import named_matrix
from kemeny.io.reading import Reading
from kemeny.io.sources import located
from kemeny.io.table import DataTable
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights
from kemeny.utils.names import match_names, name_key, repeated, require_known
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number, unguard_formula
from kemeny.weights import SOURCES

_ENTRY = re.compile(r"\s*(.+?)\s*=\s*([^=,]*?)\s*(?:,|$)")


def load_weighting(weighting: Mapping[str, Any], items: tuple[str, ...]) -> dict[str, Any]:
    """Copy the weighting keywords, and replace each path by the contents of its file."""
    loaded = dict(weighting)
    for key in SOURCES:
        path = loaded.get(key)
        if isinstance(path, str | os.PathLike) and (key, path) != ("weights", "frequency"):
            with located(str(path)):
                loaded[key] = _load(path, key, items)
    return loaded


def weights_by_name(given: Any, table: DataTable) -> bool:
    """Whether the judge weights are given by name or in a file, and not as a column's name."""
    if isinstance(given, str):
        return not table.find(given) and ("=" in given or os.path.lexists(given))
    return hasattr(given, "keys") or isinstance(given, os.PathLike)


def weighted(reading: Reading, given: Any) -> Reading:
    """The reading with each named judge's weight multiplied by the one given."""
    profile, option = reading.profile, spell("judge_weights")
    if profile.labels is None:
        raise KemenyError(f"{option} goes by the judges' names, and these judges have none.")
    labels = profile.judge_names()
    if isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.lexists(given)):
        with located(str(given)):
            if not isinstance(given := _load(given, "judge weights", tuple(labels)), dict):
                raise KemenyError("expected two columns: the judges' names, and a weight for each.")
    if not hasattr(given, "keys") and _ENTRY.sub("", str(given)).strip():
        raise KemenyError(f'{listing([given])} is no file, nor weights like "Maths=2,Law=0.5".')
    pairs = _ENTRY.findall(given) if isinstance(given, str) else list(given.items())
    names = match_names((str(name) for name, _ in pairs), list(dict.fromkeys(labels)))
    if unknown := sorted(set(names) - set(labels)):
        raise KemenyError(f"{option}: unknown judge: {listing(unknown)}, of {listing(labels)}.")
    if twice := repeated(names):
        raise KemenyError(f"{option} has {listing(twice)} more than once.")
    values = as_weights([weight for _, weight in pairs], "Judge weights").tolist()
    by_name = dict(zip(names, values, strict=True))
    weights = profile.weights * np.array([by_name.get(label, 1) for label in labels])
    if not (weights * profile.counts).any():
        raise KemenyError("every judge has weight zero, so nothing is ranked.")
    shown = listing((f"{name}={number(weight)}" for name, weight in by_name.items()), 4)
    return reading.changed(f"judge weights {shown}", weights=weights)


def _load(path: str | os.PathLike[str], key: str, items: tuple[str, ...]) -> Any:
    """Read the file for the option ``key``: weights, groups or penalties of these ``items``."""
    data = sources.load(path)
    if container := formats.CONTAINERS.get(data[:4]):
        grid = container(data, {"sheet": None})
    elif Path(path).suffix.lower() != ".json":
        grid = delimited(sources.decode(data))
    else:
        value = parse_json(sources.decode(data))
        if key == "penalties" or not isinstance(value, dict):
            return value
        grid = Grid.from_rows([name, cell_text(entry)] for name, entry in value.items())
    table = find_table(replace(grid, framed=False), Vocabulary.of(grid.texts), False, False)
    names = np.array(match_names(map(unguard_formula, grid.texts), items), object)[table.codes]
    if key == "penalties":
        return _penalties(table, names, items)
    return _by_item(table, names, items, key)


def _numbers(table: DataTable, rows: Any, columns: list[int]) -> Array:
    return table.part(rows).values(columns).astype(float)


def _by_item(table: DataTable, names: Array, items: tuple[str, ...], key: str) -> Any:
    """Read a value for each item: a dict if the table names them, and otherwise a list.

    ``names`` are the table's cells as text, matched to the items. ``key`` is the option's name.
    """
    numeric, is_item = key.endswith("weights"), np.vectorize(set(items).__contains__)(names)
    columns = np.flatnonzero(table.codes.any(axis=0)).tolist()
    words = table.vocabulary.word[table.codes]
    height = len(table.codes)
    if len(columns) == 1 or (height == 1 and len(columns) == len(items)):
        rows = slice(1, None) if height == len(items) + 1 and words[0].any() else slice(None)
        bare = _numbers(table, rows, columns) if numeric else names[rows][:, columns]
        return bare.ravel().tolist()
    down = is_item[:, columns].sum(axis=0)
    if height == 2 and (len(columns) > 2 or is_item[0].sum() > down[0]):
        if len(columns) > len(items) and not is_item[0, columns[0]]:
            columns = columns[1:]
        given = names[0, columns].tolist()
        values = _numbers(table, [1], columns)[0] if numeric else names[1, columns]
    else:
        named = columns.pop(0 if down[0] == down.max() else int(down.argmax()))
        titled = height > len(items) or headings.says(names[0, named], "entrant", "label")
        titled = titled or name_key(names[0, columns[0]]) in ("group", "cluster")
        headed = words[0, columns].any() if numeric else titled
        headed = headed and not is_item[0, named]
        rows = slice(int(headed), None)
        if len(columns) > 1:
            wanted = ("weight", "weights") if numeric else ("group", "cluster")
            columns = [at for at in columns if name_key(names[0, at]) in wanted]
        if len(columns) != 1:
            raise KemenyError("expected two columns: the items' names, and a value for each.")
        given = names[rows, named].tolist()
        values = _numbers(table, rows, columns)[:, 0] if numeric else names[rows, columns[0]]
    if twice := repeated(given):
        raise KemenyError(f"{listing(twice)} is given more than once.")
    if key != "judge weights":
        require_known(given, items, "the file")
    pairs = zip(given, values.tolist(), strict=True)
    if empty := [name for name, value in pairs if value == "" or value != value]:
        raise KemenyError(f"there is no value for {listing(empty)}.")
    return dict(zip(given, values.tolist() if numeric else map(name_key, values), strict=True))


def _penalties(table: DataTable, names: Array, items: tuple[str, ...]) -> Array:
    """Read penalties from a matrix, of which one triangle is enough, or from rows of two names."""
    columns = np.flatnonzero(table.codes.any(axis=0)).tolist()
    place = {item: at for at, item in enumerate(items)}
    words = table.vocabulary.word[table.codes]
    if len(columns) == 3 and words[-1, columns[:2]].all():
        rows = slice(int(words[0, columns[2]]), None)
        pairs = names[rows][:, columns[:2]]
        require_known(pairs.ravel(), items, "the file")
        matrix = np.full((len(items), len(items)), np.nan)
        values = _numbers(table, rows, columns[2:])[:, 0]
        for (one, other), value in zip(pairs, values, strict=True):
            if not np.isnan(matrix[place[one], place[other]]):
                raise KemenyError(f"the pair {listing([one, other])} is given more than once.")
            matrix[place[one], place[other]] = value
    else:
        headed = len(table.codes) > len(items) or words[0, columns[1:]].any()
        header = [(name if headed else "", "", list[str]()) for name in names[0]]
        body = replace(table.part(slice(int(headed), None)), header=header)
        matrix, given = named_matrix(body, [body.columns[at] for at in columns], "error")
        if headed or len(columns) > len(matrix):
            require_known(given := match_names(given, items), items, "the file")
            if missing := [item for item in items if item not in given]:
                raise KemenyError(f"there are no penalties for {listing(missing)}.")
            order = [given.index(item) for item in items]
            matrix = matrix[np.ix_(order, order)]
    np.fill_diagonal(matrix, 0)
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    if np.isnan(matrix).any() and len(matrix) == len(items):
        pair = [items[at] for at in np.argwhere(np.isnan(matrix))[0]]
        raise KemenyError(f"there is no penalty for the pair {listing(pair)}.")
    return matrix
