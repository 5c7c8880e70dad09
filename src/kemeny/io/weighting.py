"""Item weights, item groups and penalties from files, matched to the items by name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.io import sources, workbooks
from kemeny.io.detect.headers import find_table
from kemeny.io.grid import Grid, cell_text
from kemeny.io.readers.pairwise import named_matrix
from kemeny.io.sources import located
from kemeny.io.table import Table
from kemeny.io.vocabulary import Vocabulary
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key, repeated, require_known
from kemeny.utils.text import listing, unguard_formula
from kemeny.weights import SOURCES


def load_weighting(weighting: Mapping[str, Any], items: tuple[str, ...]) -> dict[str, Any]:
    """The same keywords, with each path replaced by what its file holds."""
    loaded = dict(weighting)
    for key in SOURCES:
        path = loaded.get(key)
        if isinstance(path, str | os.PathLike) and (key, path) != ("weights", "frequency"):
            with located(str(path)):
                loaded[key] = _load(path, key, items)
    return loaded


def load_judge_weights(path: str | os.PathLike[str], judges: list[str]) -> dict[str, float]:
    """The weights in a file, by the judges' names."""
    with located(str(path)):
        weights = _load(path, "judge weights", tuple(judges))
        if not isinstance(weights, dict):
            raise KemenyError("expected two columns: the judges' names, and a weight for each.")
    return weights


def _load(path: str | os.PathLike[str], key: str, items: tuple[str, ...]) -> Any:
    data = sources.load(path)
    if workbooks.is_workbook(data):
        grid = workbooks.workbook(data, None)[0]
    elif Path(path).suffix.lower() != ".json":
        grid = sources.delimited(sources.decode(data))
    else:
        value = sources.parse_json(sources.decode(data))
        if key == "penalties" or not isinstance(value, dict):
            return value
        grid = Grid.from_rows([name, cell_text(entry)] for name, entry in value.items())
    known = {name_key(item): item for item in items} | {item: item for item in items}

    def item_of(text: str) -> str:
        name = unguard_formula(text)
        return known.get(name) or known.get(name_key(name), name)

    table = find_table(grid, Vocabulary.of(grid.texts), header=False)
    names = np.array([item_of(text) for text in grid.texts], object)[table.codes]
    is_item = np.array([item_of(text) in known for text in grid.texts])[table.codes]
    if key == "penalties":
        return _penalties(table, names, items)
    return _by_item(table, names, is_item, items, key)


def _part(table: Table, rows: Any, columns: Any) -> Table:
    codes = table.codes[rows][:, columns]
    blank = [""] * codes.shape[1]
    return Table(blank, blank, [[]] * len(blank), codes, table.rows[rows], table.vocabulary)


def _numbers(table: Table, rows: Any, columns: list[int]) -> Array:
    return _part(table, rows, slice(None)).values(columns).astype(float)


def _by_item(table: Table, names: Array, is_item: Array, items: tuple[str, ...], key: str) -> Any:
    """Names down one column with values beside them, names along a row, or values alone."""
    numeric = key.endswith("weights")
    columns = np.flatnonzero(table.codes.any(axis=0)).tolist()
    words = table.vocabulary.word[table.codes]
    height = len(table.codes)
    if len(columns) == 1 or (height == 1 and len(columns) == len(items)):
        rows = slice(1, None) if height == len(items) + 1 and words[0].any() else slice(None)
        bare = _numbers(table, rows, columns) if numeric else names[rows][:, columns]
        return bare.ravel().tolist()
    down = is_item[:, columns].sum(axis=0)
    if height == 2 and (len(columns) > 2 or is_item[0].sum() > down[0]):
        columns = (
            columns[1:] if len(columns) > len(items) and not is_item[0, columns[0]] else columns
        )
        given = names[0, columns].tolist()
        values = _numbers(table, [1], columns)[0] if numeric else names[1, columns]
    else:
        named = columns.pop(0 if down[0] == down.max() else int(down.argmax()))
        headed = words[0, columns].any() if numeric else height > len(items)
        headed = headed and not is_item[0, named]
        rows = slice(int(headed), None)
        if len(columns) > 1:
            wanted = ("weight", "weights") if numeric else ("group", "cluster")
            columns = [at for at in columns if name_key(table.text(0, at)) in wanted]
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


def _penalties(table: Table, names: Array, items: tuple[str, ...]) -> Array:
    """A matrix with or without names, of which one triangle is enough; or rows of two names."""
    columns = np.flatnonzero(table.codes.any(axis=0)).tolist()
    place = {item: at for at, item in enumerate(items)}
    words = table.vocabulary.word[table.codes]
    if len(columns) == 3 and words[-1, columns[:2]].all():
        rows = slice(int(words[0, columns[2]]), None)
        pairs = names[rows][:, columns[:2]]
        require_known(pairs.ravel(), items, "the file")
        matrix = np.full((len(items), len(items)), np.nan)
        for (one, other), value in zip(
            pairs, _numbers(table, rows, columns[2:])[:, 0], strict=True
        ):
            if not np.isnan(matrix[place[one], place[other]]):
                raise KemenyError(f"the pair {listing([one, other])} is given more than once.")
            matrix[place[one], place[other]] = value
    else:
        headed = len(table.codes) > len(items) or words[0, columns[1:]].any()
        body = _part(table, slice(int(headed), None), slice(None))
        if headed:
            body.names = names[0].tolist()
        matrix, given = named_matrix(body, columns, "error")
        if headed or len(columns) > len(matrix):
            spelled = {name_key(item): item for item in items}
            given = [name if name in place else spelled.get(name_key(name), name) for name in given]
            require_known(given, items, "the file")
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
