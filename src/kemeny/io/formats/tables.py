"""Containers of tables: workbooks, Parquet, HTML, Markdown and ARFF."""

import io
import re
import zipfile
import zlib
from itertools import takewhile
from typing import Any
from xml.etree import ElementTree

from kemeny.io.grid import Grid, cell_text, delimited
from kemeny.io.header import total_rows
from kemeny.io.hints import Ambiguity, Hint
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

Rows = list[list[str]]
HTML = re.compile(r"(?i)\s*<(!doctype html|html|body|div|table|meta|style|h\d|\?xml)[\s>]")
ARFF = re.compile(r"(?im)^@data\s*\n")
_ATTRIBUTE = re.compile(r"(?im)^@attribute\s+(?:'([^']*)'|(\S+))")
_INLINE_TABLE = re.compile(r"\A\s*#(?s:.*?)\n<table[\s>]")
_RULE = re.compile(r"^ *\|? *:?-+:? *(?:\| *:?-+:? *)+\|? *\r?$", re.MULTILINE)
# A row with one emphasised cell heads a section of the table.
_SECTION = re.compile(r" *\|? *[*_][^|]*[*_] *\|[| ]*")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])")
_MARKUP = re.compile(r"\]\(|\]\[|\*\*\S.*\*\*|</(a|b|strong)>")
_NUMBER = re.compile(r"-?[\d.]+")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>(?!</)')


def workbook(data: bytes, options: Keywords) -> Grid:
    """The cells of one sheet of an xlsx, xls or ods file, or of all its sheets."""
    import python_calamine as calamine

    def cells(name: str) -> Rows:
        if name in strays:
            cause = f"cell {strays[name]} of the sheet {listing([name])} lies far from the table"
            raise KemenyError(f"{cause}, with nearly nothing between. Delete it.")
        found = book.get_sheet_by_name(name)
        require_size(found.total_height * found.total_width, 1)
        rows = [list(map(cell_text, row)) for row in found.to_python(skip_empty_area=False)]
        return _unmerged(rows, found.merged_cell_ranges or [])

    sheet = str(options["sheet"])
    try:
        book, strays = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)), _stray_cells(data)
        names = [name for name in book.sheet_names if name.casefold() == sheet.casefold()]
        names = names or [name for at, name in enumerate(book.sheet_names, 1) if str(at) == sheet]
        if options["sheet"] is None or (stacking := sheet == "all" and not names):
            visible = calamine.SheetVisibleEnum.Visible
            shown = (about.name for about in book.sheets_metadata if about.visible == visible)
            names = [one for one in shown if one in strays or book.get_sheet_by_name(one).height]
            if not names:
                raise KemenyError("the workbook is empty: no visible sheet has data.")
            if options["sheet"] and stacking:
                return _stacked({name: cells(name) for name in names})
        if len(names) == 1:
            return Grid.from_rows(cells(names[0]), f"sheet {listing(names)}")
    except calamine.CalamineError as error:
        kind = "a zip archive, and not" if zipfile.is_zipfile(io.BytesIO(data)) else "not"
        raise KemenyError(f"this is {kind} a readable workbook ({error}).") from None
    if not names:
        raise KemenyError(f"there is no sheet {listing([sheet])}: {listing(book.sheet_names)}.")
    raise Ambiguity(
        f"several sheets have data: {listing(names)}. Choose one with {spell('sheet')}.",
        Hint("the sheets are parts of one table, such as one judge's each", sheet="all"),
        *(Hint("that is the sheet", -1.2 if at else -0.1, sheet=s) for at, s in enumerate(names)),
    )


def _unmerged(rows: Rows, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> Rows:
    """Repeat a cell that is merged downwards in each of its rows that has a number of its own."""
    numbered = [any(map(_NUMBER.fullmatch, row)) for row in rows] if merged else []
    for (top, left), (bottom, _) in merged:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if numbered[row] and left < len(rows[row]):
                rows[row][left] = rows[top][left]
    return rows


def _stacked(sheets: dict[str, Rows]) -> Grid:
    """Stack the sheets that have the most common header, adding a column of the sheets' names."""
    filled = {name: [row for row in rows if any(row)] or [[]] for name, rows in sheets.items()}
    tops = [max(rows[:10], key=lambda row: sum(map(bool, row))) for rows in filled.values()]
    headers = [frozenset(map(name_key, filter(None, top))) for top in tops]
    usual = max(headers, key=headers.count)
    header = list(filter(None, tops[headers.index(usual)]))
    body, alike, totals = Rows(), [], list[str]()
    for name, rows in filled.items():
        # A sheet may spell the header in its own way, and have a title or further columns.
        keyed = (list(map(name_key, row)) for row in rows[:10])
        top, keys = next(((at, own) for at, own in enumerate(keyed) if usual <= set(own)), (0, []))
        if keys:
            alike.append(name)
            cells = [[row[keys.index(name_key(key))] for key in header] for row in rows[top + 1 :]]
            if header[1:]:
                cells = cells[: len(cells) - len(closing := total_rows(Grid.from_rows(cells)))]
                totals += closing
            # A sheet with one column is a list, best first.
            body += ([name, *row, "" if header[1:] else str(at)] for at, row in enumerate(cells, 1))
    if 2 * len(alike) <= len(sheets):
        raise KemenyError("the sheets have different headers, so they cannot be stacked.")
    note = f"sheets {listing(alike, 3)} stacked"
    if left_out := sorted(set(sheets) - set(alike)):
        note += f", without {listing(left_out, 3)}"
    if totals:
        note += f"; their last rows, {listing(dict.fromkeys(totals))}, skipped"
    return Grid.from_rows([["Sheet", *header, "" if header[1:] else "Rank"], *body], note)


def _stray_cells(data: bytes) -> dict[str, str]:
    """For each sheet of an xlsx file that is large and all but empty, its farthest cell.

    The library lays out a sheet's whole rectangle, which such a cell makes gigabytes large.
    """

    def area(cell: tuple[bytes, bytes]) -> int:
        return int(cell[1]) * sum((letter - 64) * 26**at for at, letter in enumerate(cell[0][::-1]))

    strays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.get("Id"): link.get("Target", "") for link in links}
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iter():
                if not sheet.tag.endswith("}sheet"):
                    continue
                link = next(value for key, value in sheet.items() if key.endswith("}id"))
                member = archive.getinfo("xl/" + targets[link].removeprefix("/xl/"))
                cells = _FILLED_CELL.findall(archive.read(member)) if member.file_size < 2e7 else []
                widest = max((area((letters, b"1")) for letters in dict(cells)), default=0)
                if cells and widest * int(cells[-1][1]) > max(2_000_000, 200 * len(cells)):
                    strays[sheet.get("name", "")] = b"".join(max(cells, key=area)).decode()
    except (zipfile.BadZipFile, zlib.error, KeyError, StopIteration, ElementTree.ParseError):
        pass  # Not xlsx, or damaged, which the library will say.
    return strays


def parquet(data: bytes, options: Keywords) -> Grid:
    """The cells of a Parquet file."""
    try:
        import polars
    except ImportError:
        raise KemenyError('a Parquet file needs: pip install "kemeny[parquet]".') from None
    try:
        return Grid.from_frame(polars.read_parquet(io.BytesIO(data)))
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException, OSError) as error:
        raise KemenyError(f"this is not a readable Parquet file ({error}).") from None


def chosen_table(found: list[Rows], kind: str, sheet: Any) -> Grid:
    """The table numbered ``sheet`` from 1, or the only one. ``kind`` names the format in errors."""
    numbered = {str(number): rows for number, rows in enumerate(found, 1)}
    if (rows := numbered.get("1" if sheet is None and len(found) == 1 else str(sheet))) is None:
        largest = sorted(numbered, key=lambda number: -sum(map(any, numbered[number])))
        advice = f" Choose one by number with {spell('sheet')}." if found else ""
        ways = (Hint("that is the table", sheet=number) for number in largest)
        raise Ambiguity(f"there are {len(found)} {kind} tables.{advice}", *ways)
    return Grid.from_rows(rows, "" if sheet is None else f"table {sheet}")


def html(text: str, options: Keywords) -> Grid:
    """The cells of a page's table."""
    return chosen_table(_html_tables(text), "HTML", options["sheet"])


def _html_tables(text: str) -> list[Rows]:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(text, "html.parser")
    for unseen in page.select("script, style, sup.reference"):
        unseen.decompose()
    for line_break in page.select("br"):
        line_break.replace_with(" ")
    innermost = [table for table in page.select("table") if not table.select_one("table")]
    return list(map(_html_rows, innermost))


def _html_rows(table: Any) -> Rows:
    """An HTML table's rows of text. A rowspan repeats in the body; other spans leave blanks."""
    lines = table.select("tr")
    rows: list[dict[int, str]] = [{} for _ in lines]
    for at, line in enumerate(lines):
        # End tags are optional, and without them the parser nests cells and rows.
        for cell in (cell for cell in line.select("td, th") if cell.find_parent("tr") is line):
            text = "".join(s for s in cell.strings if s.find_parent(["td", "th"]) is cell)
            first = next(place for place in range(len(rows[at]) + 1) if place not in rows[at])
            spans = (re.sub(r"\D", "", cell.get(key, "")) for key in ("rowspan", "colspan"))
            down, across = (int(span[:3] or 1) for span in spans)
            for row in rows[at : at + max(down, 1)]:
                row |= dict.fromkeys(range(first, first + across), "")
                if row is rows[at] or line.find("td"):
                    row[first] = " ".join(text.split())
    return [[row.get(place, "") for place in range(max(row, default=-1) + 1)] for row in rows]


def arff(text: str, options: Keywords) -> Grid:
    """The data of an ARFF file, under its attributes."""
    declarations, body = ARFF.split(text, 1)
    header = ",".join(one or other for one, other in _ATTRIBUTE.findall(declarations))
    return delimited(header + "\n" + re.sub(r"(?m)^%.*|(?<![^,\n])\?(?=,|\r?$)", "", body))


def has_markdown(text: str) -> bool:
    """Whether a text has a table as Markdown holds them: with bars, or in HTML."""
    top = text[:200_000]
    return bool(
        _INLINE_TABLE.search(top) or (re.search(r"-:? *\| *:?-", top) and _RULE.search(text))
    )


def markdown(text: str, options: Keywords) -> Grid:
    """The cells of a text's Markdown table, each row on the line that it has in the text."""
    lines, found = text.splitlines(), []
    for rule in (at for at, line in enumerate(lines) if _RULE.match(line)):
        table = [lines[rule - 1], "", *takewhile(lambda line: "|" in line, lines[rule + 1 :])]
        table = ["" if _SECTION.fullmatch(line) else line for line in table]
        cells = (re.split(r"(?<!\\)\|", line.strip().removeprefix("|")) for line in table)
        found.append([[""]] * (rule - 1) + [list(map(_plain, row)) for row in cells])
    inline = _html_tables(text) if _INLINE_TABLE.search(text) else []
    found += (rows for rows in inline if sum(map(any, rows)) > 2)  # Others lay out pictures.
    return chosen_table(found, "Markdown", options["sheet"])


def without_markup(grid: Grid) -> Grid:
    """Any table, with the links and the bold that its cells kept from a page taken off."""
    if not re.search(r"\][(\[]|\*\*|</", "".join(grid.texts)):
        return grid
    return grid.rewritten(lambda text: _plain(text) if _MARKUP.search(text) else text)


def _plain(cell: str) -> str:
    cell = re.sub(r"</?(?:a|b|i|u|em|strong|ins|span)\b[^<>]*>|\*\*|`", "", _LINK.sub(r"\1", cell))
    cell = re.sub(r"<br ?/?>", " ", cell).strip()
    return re.sub(r"\\([|_*])", r"\1", re.sub(r"^([*_]+)(.+?)\1$", r"\2", cell))
