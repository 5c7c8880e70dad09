"""Graphs in plain text: DIMACS, lists of arcs, and LOLIB's matrices."""

import io
import re
import warnings
from typing import Any

import numpy as np

from kemeny.io.grid import Grid, delimited
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.limits import require_size, require_sparse_size

DIMACS = re.compile(r"(?:\s*c(?:[ \t].*)?\r?\n)*+\s*p[ \t]+(\S+)[ \t]+(\d{1,18})[ \t]+(\d+)")
LOLIB = re.compile(
    r"\s*(?:[^\d\s][^\r\n,;]*[\r\n]\s*)?(\d{1,30})[ \t]*[\r\n]\s*(?=-?[\d.]+[ \t]+-?\d)"
)
# Comments, and a header that names the ends.
_ENDS = r"(source|src|tail|from|u)\w*[\s,;]+(target|dst|head|to|v)\w*([\s,;]+w(eight)?)?"
_PREAMBLE = re.compile(rf"(?i)(\s*[#%].*\n)*+\s*({_ENDS}\s*\n)?")
_ARC = re.compile(r"\s*(\d{1,15})[\s,;]+(\d{1,15})([\s,;]+[\d.e+-]+)?\s*")


def _numbers(text: str, **keywords: Any) -> Array:
    try:
        return np.loadtxt(io.BytesIO(text.encode()), ndmin=2, **keywords)
    except ValueError as error:
        raise KemenyError(f"expected a tail, a head and any weight for each arc: {error}") from None


def _graph(ends: Array, rows: Array, nodes: Array, how: str) -> Reading:
    """A reading of arcs: ``ends`` index ``nodes``, and a third column of ``rows`` weighs them."""
    weights = rows[:, 2] if rows.shape[1] > 2 else None
    profile = Profile._from_arcs(ends[:, 0], ends[:, 1], weights, list(map(str, nodes.tolist())))
    return Reading(profile, f"{how}, each a win for its tail", layout="pairwise", declared=True)


def dimacs(text: str, options: Keywords) -> Reading:
    """``p NAME nodes arcs``, and then lines of ``a tail head weight``, with any further fields."""
    header, first = DIMACS.match(text), re.search(r"(?m)^a[ \t].*", text)
    if header is None or first is None:
        raise KemenyError('this graph has no arcs "a tail head", so it ranks nothing.')
    require_sparse_size(size := int(header[2]), int(header[3]))
    body = re.sub(r"\n[cn](?![^ \t\r\n]).*", "", text[first.start() :])
    rows = _numbers(body, usecols=(1, 2, 3) if len(first[0].split()) > 3 else (1, 2))
    if len(rows) != int(header[3]):
        message = f"The header says {header[3]} arcs, but there are {len(rows)}. Is the file whole?"
        warnings.warn(message, KemenyWarning, stacklevel=2)
    ends, start = rows[:, :2].astype(np.int64), 1 if rows[:, :2].all() else 0
    if (ends != rows[:, :2]).any() or ends.min() < 0 or ends.max() >= size + start:
        raise KemenyError(f"an arc has an end that is not one of the {size:,} nodes.")
    return _graph(ends - start, rows, np.arange(size) + start, "DIMACS arcs")


def _split_preamble(text: str) -> tuple[str, str]:
    end = match.end() if (match := _PREAMBLE.match(text)) else 0
    return text[:end], text[end:]


def are_arcs(text: str) -> bool:
    """Whether lines are two nodes' numbers; with a weight only under a header that says so.

    Without that, the numbers must be too many to be ranks or marks of two items.
    """
    preamble, body = _split_preamble(text)
    found = [_ARC.fullmatch(line) for _, line in numbered_lines(body, comments=False)]
    if not found or not all(found):
        return False
    tails, heads, weights = map(set, zip(*(arc.groups() for arc in found if arc), strict=True))
    if re.search(r"(?i)node|edge|\barcs?\b|graph|source|src|tail|from|\bu\b|asym", preamble):
        return True
    return weights == {None} and len(tails | heads) > 11 and bool(tails & heads or len(found) > 500)


def arcs(text: str, options: Keywords) -> Grid | Reading:
    """Lines of ``tail head`` or ``tail head weight``. Those with names are read as a table."""
    preamble, body = _split_preamble(text)
    if re.search(r"(?im)\bundirected|\bsymmetric|^% sym", preamble):
        raise KemenyError("the graph is undirected, so it puts nothing ahead of anything.")
    if not _ARC.fullmatch(body[:1000].partition("\n")[0]):
        return delimited(text)
    rows = _numbers(body.translate(str.maketrans(",;%", "  #")))
    if (rows[:, :2] % 1).any():
        raise KemenyError("the ends of an arc are whole numbers.")
    nodes, ends = np.unique(rows[:, :2].astype(np.int64), return_inverse=True)
    return _graph(ends.reshape(-1, 2), rows, nodes, "a list of arcs")


def lolib(text: str, options: Keywords) -> Reading:
    """The size m, and then m × m numbers."""
    match = LOLIB.match(text)
    assert match is not None
    require_size(0, size := int(match[1]))
    try:
        values = np.array(text[match.end() :].split(), dtype=float)
    except ValueError as error:
        raise KemenyError(f"a LOLIB matrix holds only numbers ({error}).") from None
    if len(values) != size * size:
        raise KemenyError(f"a matrix of size {size} has {size**2:,} numbers, not {len(values):,}.")
    profile = Profile._from_wins(values.reshape(size, size), [str(at + 1) for at in range(size)])
    how = "LOLIB, a matrix whose cell (i, j) is the weight for i ahead of j"
    return Reading(profile, how, layout="pairwise", declared=True)
