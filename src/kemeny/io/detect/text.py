"""Tell a text's format by its syntax. Its reader must then account for every line."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from kemeny.io import sources
from kemeny.io.grid import Grid, cell_text
from kemeny.io.hints import Hints
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.readers import abif, blt, condorcet, lines, lists, marked, pairwise, preflib
from kemeny.io.reading import Reading
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import item_names

Reader = Callable[[Hints], Reading]

_TOP = 20_000
_PREFLIB = re.compile(
    r"(?im)^\s*#\s*(NUMBER ALTERNATIVES|ALTERNATIVE NAME \d+)\s*:"
    r"|\A\s*\d+\s*[\r\n]\s*[01] ?,[^\r\n]*[^\d\s,]"
)
_BLT = re.compile(
    r"\A(\s*#.*[\r\n])*\s*\d+[ \t]+\d+[ \t]*(#.*)?[\r\n]"
    r"(\s*-\d+)*\s*[\d. \t=-]*\b0[ \t]*(#.*)?[\r\n]"
)
_ABIF = re.compile(
    r'(?m)^\s*=\s*\S+\s*:\s*[\["]|\A(\s*#.*\n)*\s*\{.*\}\s*\n(?s:.*?)^\d+\s*:'
    r"|^\d+\s*:\s*(\[[^\[\]\n]+\](/\d+)?\s*[>=]|[^\s>=,/]*[^\W\d]\w*/\d+\s*[>=,]\s*[^\s>=,/]+/\d+)"
)
_CONDORCET = re.compile(
    r"(?im)^#/\s*(candidates|number of seats|implicit ranking|weight allowed)\s*:"
    r'|^[^\n"\t]*\|\|[^\n|]*>[^\n|]*$|^[^\n",\t>]*>[^\n",\t]*\s[*^]\s*\d+\s*(#.*)?$'
)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\[\s*)*["{]|\[[\s\d.,\[\]nul]*\]\s*$)')
_JSON_LINES = re.compile(r'\s*\{\s*".*\}[ \t]*\r?\n\s*\{')
_BRACKETS = re.compile(r'([^\[\]"]*:)?\s*\[\s*[\[{]')
# R's write.table quotes each name, and parts the cells by spaces.
_R_HEADER = re.compile(r'\s*("[^"\r\n]*" )+"[^"\r\n]*"\r?\n')
_LISTED = re.compile(r'[^:,;>="\t]+: +[^:>="\t]+')
_BODY = ("ballots", "votes", "rankings", "orders", "preferences")
_FENCED = re.compile(r"```\w*\r?\n(.*\n)```\s*", re.DOTALL)
_FORMATS = (
    ((".soc", ".soi", ".toc", ".toi", ".cat"), _PREFLIB, preflib.read_preflib),
    ((".blt",), _BLT, blt.read_blt),
    ((".abif",), _ABIF, abif.read_abif),
    ((".cvotes",), _CONDORCET, condorcet.read_condorcet),
)


def recognise(text: str, suffix: str, hints: Hints) -> Reader | Grid:
    """The reader of a text's format, or its cells if it is a table."""
    # Text that is pasted from a chat or a README brings its fence along.
    if text.startswith("```") and (fenced := _FENCED.fullmatch(text)):
        text = "\n" + fenced[1]
    if "\n" not in text:
        text = text.replace("\r", "\n")
    top = text[:_TOP]
    if (delimiter := hints["delimiter"]) is not None:
        return sources.delimited(text, {"tab": "\t", "space": " "}.get(delimiter, delimiter))
    if text.startswith(f"{marked.COUNT},"):
        return sources.delimited(text, ",")
    first = [line for _, line in sources.content_lines(top)[:50]]
    # Before BLT, which starts alike.
    if suffix != ".blt" and lists.are_sushi_orders(first):
        return partial(lists.read_sushi_orders, text)
    for suffixes, signature, reader in _FORMATS:
        if suffix in suffixes or signature.search(top):
            return partial(reader, text)
    if re.match(r"\d+,\d+,*\s", text) and re.search(r'(?m)^"?Candidate 1"?,', text[-_TOP:]):
        return partial(blt.read_blt_csv, text)
    if suffix in (".jsonl", ".ndjson") or _JSON_LINES.match(text):
        return _json([sources.parse_json(line) for _, line in sources.numbered_lines(text)], hints)
    if suffix == ".json" or (_JSON.match(text) and not re.search(r"\]\s*[\r\n]\s*\[", top)):
        return _json(sources.parse_json(text), hints)
    if any(map(_BRACKETS.match, first[:3])):
        return partial(lists.read_bracket_lists, text)
    if pairwise.LOLIB.match(text[:1000]):
        return partial(pairwise.read_lolib, text)
    if sources.has_markdown(text):
        return sources.markdown(text, None)
    if lists.are_numbered_lists(top):
        return partial(lists.read_numbered_lists, text)
    marks = [mark for mark in ";," if mark in "".join(first)]
    if marks and len(first) > 1 and all(map(_LISTED.fullmatch, first)):
        return partial(lines.read_order_lines, text, marks=marks[0])
    if hints["columns"] is None and _are_orders(first):
        return partial(lines.read_order_lines, text)
    return sources.delimited(text, " " if _R_HEADER.match(top) else None)


def _are_orders(first: list[str]) -> bool:
    """Whether lines are orders with > or =, and not rows of a table that has such a column."""
    ordered = [line for line in first if re.search(r"[^\s,;] *[><=] *[^\s,;]", line)]
    plain = [line for line in first if not re.search(r"[,;\t|><=]", line)]
    if first and len(plain) == len(first) and all(map(lines.COUNTED.fullmatch, first)):
        return True
    tabular = bool(first and first[0] not in ordered and re.search(r'[,;\t|"]', first[0]))
    quoted = any(line.startswith('"') for line in ordered)
    tabular = tabular or all(re.match(r"[^\t>=]+\t+[^\s>=]", line) for line in ordered)
    enough = len(ordered) + len(plain) >= 0.9 * len(first)
    return bool(ordered) and enough and not tabular and not quoted


def _json(data: Any, hints: Hints) -> Reader | Grid:
    """Orders in a list or under the judges' names; records and rows of numbers are tables."""
    data = _unwrapped(data)
    labels = list(data) if isinstance(data, dict) else None
    rows = list(data.values()) if isinstance(data, dict) else data
    if not isinstance(rows, list) or not rows:
        raise KemenyError('expected a JSON list of orders, like [["A", "B"], ["B", "A"]].')
    if _are_records(rows):
        return sources.records(rows, labels)
    if all(isinstance(row, list) and all(map(_is_number, row)) for row in rows):
        if hints["layout"] in ("ranks", "scores") or hints["best"]:
            cells = ([cell_text(cell) for cell in row] for row in rows)
            return Grid.from_rows([item_names(None, max(map(len, rows))), *cells])
        if hints["layout"] is None and any(rows):
            raise Unsettled(
                "lists of numbers could be ranks or orders of numbered items.",
                Remedy("they are ranks", layout="ranks"),
                Remedy("they are the items' numbers, best first", layout="orders"),
            )
    return partial(lists.read_json_orders, rows, labels)


def _unwrapped(data: Any) -> Any:
    """An object's one list of records or of ballots, without the title and such beside it."""
    if not isinstance(data, dict):
        return data
    bodies = [
        value
        for key, value in data.items()
        if isinstance(value, list | dict)
        and (key.lower() in _BODY or (isinstance(value, list) and _are_records(value)))
    ]
    return bodies[0] if len(bodies) == 1 else data


def _are_records(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)


def _is_number(entry: Any) -> bool:
    return entry is None or isinstance(entry, int | float)
