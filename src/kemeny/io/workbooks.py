"""From an xlsx, xls or ods file to rows of cells."""

import io
import re

from kemeny.io.grid import Grid, cell_text
from kemeny.io.hints import Column
from kemeny.io.plan import Remedy, Unsettled
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>(?!</)')
# The whole rectangle of a sheet is laid out in memory, which is slow past this many cells.
_LARGE_AREA = 2_000_000
_BYTES_SCANNED = 20_000_000


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as those of a workbook do."""
    return data.startswith(_SIGNATURES)


def workbook(data: bytes, sheet: Column | None) -> tuple[Grid, str]:
    """The cells of one sheet, and that sheet's name."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names, strays = book.sheet_names, _stray_cells(data)
        if sheet is None:
            shown = calamine.SheetVisibleEnum.Visible
            visible = (about.name for about in book.sheets_metadata if about.visible == shown)
            chosen = [one for one in visible if one in strays or book.get_sheet_by_name(one).height]
        else:
            chosen = [name for name in names if name.casefold() == str(sheet).casefold()]
            chosen = chosen or [name for at, name in enumerate(names, 1) if str(at) == str(sheet)]
        if len(chosen) == 1:
            if chosen[0] in strays:
                raise KemenyError(
                    f"cell {strays[chosen[0]]} of the sheet {listing(chosen)} lies far from the "
                    "table, with nearly nothing between. Delete it."
                )
            cells = book.get_sheet_by_name(chosen[0])
            require_size(cells.total_height * cells.total_width, 1)
            rows = cells.to_python(skip_empty_area=False)
            return Grid.from_rows([cell_text(cell) for cell in row] for row in rows), chosen[0]
    except calamine.CalamineError as error:
        raise KemenyError(f"this is not a readable xlsx, xls or ods workbook ({error}).") from None
    if sheet is not None:
        raise KemenyError(f"there is no sheet {listing([sheet])}. The sheets are {listing(names)}.")
    if not chosen:
        raise KemenyError("the workbook is empty: no visible sheet has data.")
    raise Unsettled(
        f"several sheets have data: {listing(chosen)}. Choose one with {spell('sheet')}.",
        *(Remedy("that is the sheet", sheet=name) for name in chosen),
    )


def _stray_cells(data: bytes) -> dict[str, str]:
    """For each sheet of an xlsx file that is large and all but empty, its farthest cell."""
    import zipfile
    import zlib
    from xml.etree import ElementTree

    strays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.get("Id"): link.get("Target", "") for link in links}
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(
                ".//{*}sheet"
            ):
                link = next(value for key, value in sheet.items() if key.endswith("}id"))
                member = archive.getinfo("xl/" + targets[link].removeprefix("/xl/"))
                if member.file_size < _BYTES_SCANNED and (far := _far_cell(archive.read(member))):
                    strays[sheet.get("name", "")] = far
    except (zipfile.BadZipFile, zlib.error, KeyError, StopIteration, ElementTree.ParseError):
        pass  # Not xlsx, or damaged, which the library will say.
    return strays


def _far_cell(sheet: bytes) -> str:
    cells = _FILLED_CELL.findall(sheet)
    if not cells:
        return ""
    widths = {
        letters: sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
        for letters in {letters for letters, _ in cells}
    }
    area = int(cells[-1][1]) * max(widths.values())
    if area < max(_LARGE_AREA, 200 * len(cells)):
        return ""
    return b"".join(max(cells, key=lambda cell: widths[cell[0]] * int(cell[1]))).decode()
