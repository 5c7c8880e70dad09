"""Users' text and numbers, as they appear in messages and files."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Context

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first few names in quotes, for a message."""
    quoted = [f'"{printable(str(name)[:80])}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str) -> str:
    """'1 judge', '1,200 judges'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """A distance or weight in full, without the noise of floating point."""
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def int_if_whole(value: float) -> float:
    """The value as an int if it is whole, so that JSON and CSV show no ".0"."""
    return int(value) if value % 1 == 0 else value


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is.

    >>> percent(1), percent(0.99999), percent(2 / 3)
    ('100%', '99.9%', '66.7%')
    """
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def percent_up(share: float) -> str:
    """A share to three digits, rounded up so that "at most" stays true.

    >>> percent_up(0.25), percent_up(1 / 3), percent_up(0.00003), percent_up(20)
    ('25%', '33.4%', '0.003%', '2000%')
    """
    return f"{Context(3, ROUND_CEILING).create_decimal(number(100.0 * share)):f}%"


def columns_text(rows: Sequence[Sequence[object]], align: str) -> str:
    """Rows as a plain table. ``align`` has "<" or ">" for each column."""
    from rich.cells import cell_len

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    lengths = [sorted(map(cell_len, column)) for column in zip(*cells, strict=True)]
    # One very long cell may stick out, rather than push the whole table off the screen.
    widths = [min(own[-1], max(60, 2 * own[len(own) // 2])) for own in lengths]

    def padded(cell: str, width: int, side: str) -> str:
        room = " " * (width - cell_len(cell))
        return cell + room if side == "<" else room + cell

    return "\n".join("  ".join(map(padded, row, widths, align)).rstrip() for row in cells)


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    """Undo `guard_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as CSV that is safe to open in a spreadsheet. None is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [guard_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue()


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """`csv_text` as a file's content. Excel reads UTF-8 as such only after a byte-order mark."""
    text = csv_text(rows)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
