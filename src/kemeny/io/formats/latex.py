"""LaTeX tables. Only known formatting is taken off, so a cell with other markup is no number."""

import re

from kemeny.io.formats.tables import Rows, chosen_table
from kemeny.io.grid import Grid
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

# A text that starts as LaTeX does and has a table, or that starts with two rows of one.
START = re.compile(
    r"\s*[\\%](?s:.*?)\\begin\{(long|tabular)|(\s*\\\w+[ \t\r]*\n)*(.*&.*\\\\[^,\n]*\n){2}"
)
_GROUP = r"\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(
    rf"(?s)\\begin\{{(tabular[x*]?|longtable)\}}(?:\[\w\])?"
    rf"(?:(?<=[x*]\}}){_GROUP})?{_GROUP}(.*?)\\end\{{\1\}}"
)
_COMMENT = re.compile(r"(?<!\\)((?:\\\\)*)%.*")
_ROW_END = re.compile(r"(?:\\\\|\\tabularnewline)(?:\[[^\]]*\])?")
_OPTIONS = r"(?:\[[^\]]*\]|\(\w*\))*"
# What is dropped with its argument, what has none, and what is dropped but for its last argument.
_UNSEEN = re.compile(
    rf"\\(cmidrule|cline|(row|cell|text)?color|footnote|tnote|[hv]?phantom|rotatebox){_OPTIONS}{_GROUP}"
    rf"|(?<=[\w}}])[~ ]?\\cite[pt]?{_GROUP}"
    rf"|\\((top|mid|bottom)rule|hline|addlinespace|end(first)?head|end(last)?foot){_OPTIONS}"
    rf"|\\multi(column|row){_OPTIONS}{_GROUP}({_GROUP}|\*)"
    r"|\\((text|math)(bf|it|sc|tt|rm|sf)?|bf|it|bm|emph|underline|boldsymbol|makecell|tiny|small)\b"
)
_SIGNS = {"pm": "±", "uparrow": "↑", "downarrow": "↓", "dagger": "†", "textminus": "-"}
_SIGN = re.compile(rf"\\({'|'.join(_SIGNS)})(?![a-zA-Z])")


def table(text: str, options: Keywords) -> Grid:
    """The cells of a text's LaTeX table, or of rows that stand alone."""
    text = _COMMENT.sub(r"\1", text)
    bodies = [match[2] for match in _TABLE.finditer(text)] or [text]
    return chosen_table(list(map(_rows, bodies)), "LaTeX", options["sheet"])


def _rows(body: str) -> Rows:
    """Split a tabular's body into rows of text. Section rows are left empty; multirows repeat."""
    rows: Rows = []
    repeated: dict[tuple[int, int], str] = {}
    for at, line in enumerate(_ROW_END.split(body)):
        if line.count("{") != line.count("}") or "\\begin" in line:
            cause = f"row {at + 1}: {listing([' '.join(line.split())])} has a line break in a cell"
            raise KemenyError(f"{cause}, or an open brace. Take it out.")
        row: list[str] = []
        for cell in re.split(r"(?<!\\)&", line) if re.search(r"(?<!\\)&", line) else []:
            down, across = (_span(cell, way) for way in ("row", "column"))
            text = _plain(cell) or repeated.get((at, len(row)), "")
            # In the header, a repeated heading would be joined to itself.
            repeated |= {(at + step, len(row)): text for step in range(1, down) if any(rows)}
            row += [text, *[""] * (across - 1)]
        rows.append(row)
    return rows


def _span(cell: str, way: str) -> int:
    match = re.search(rf"\\multi{way}{_OPTIONS}\{{(\d{{1,3}})\}}", cell)
    return int(match[1]) if match else 1


def _plain(cell: str) -> str:
    cell = _SIGN.sub(lambda match: _SIGNS[match[1]], _UNSEEN.sub("", cell))
    if not re.search(r"\\[a-zA-Z]", cell):  # An unknown command keeps its braces.
        cell = re.sub(r"[{}]", "", cell)
    cell = re.sub(r"(?<!\\)(\$|[_^](?=\s*[±†*]))", "", re.sub(r"~|\\[ ,;]", " ", cell))
    return " ".join(re.sub(r"\\([%&_#$])", r"\1", cell).split())
