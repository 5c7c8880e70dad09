"""A ranking as a table, for a terminal and for a notebook."""

import html
import math
from collections import Counter
from typing import TYPE_CHECKING

from kemeny.printing import leading
from kemeny.utils.text import columns_text, printable

if TYPE_CHECKING:
    from kemeny.result import Score

# How many items a prompt or a notebook shows.
PREVIEW = 30
# Past these, a gap is the noise of floating point.
_MOST_DIGITS = 12


def as_text(score: "Score", top: int | None = None, most: int | None = None) -> str:
    """The table of the ``top`` items in at most so many rows, and the summary under it."""
    rows = _rows(score, top, most)
    align = "><><" if len(rows[0]) == 4 else "><<"
    return f"{columns_text(rows, align)}\n\n{score.summary()}"


def as_html(score: "Score") -> str:
    """The same for a notebook."""

    def line(tag: str, cells: list[str]) -> str:
        parts = (f'<{tag} style="text-align:left">{html.escape(c)}</{tag}>' for c in cells)
        return f"<tr>{''.join(parts)}</tr>"

    header, *rows = _rows(score, None, PREVIEW)
    table = line("th", header) + "".join(line("td", row) for row in rows)
    summary = html.escape(score.summary()).replace("\n", "<br>")
    return f"<table>{table}</table><p>{summary}</p>"


def uneven(ranked_by: list[int] | None) -> bool:
    """Whether some items were ranked by more judges than others, so that it is worth a column."""
    return len(set(ranked_by or ())) > 1


def _rows(score: "Score", top: int | None, most: int | None) -> list[list[str]]:
    """Rank, item, the evidence, and a mark for a tie or a bar for the gap to the next item."""
    names = leading(score.ranking, top)[:most]
    rank_of = dict(zip(score.items, score.ranks, strict=True))
    ranks = [rank_of[name] or 0 for name in names]
    columns = [["rank", *map(str, ranks)], ["item", *map(printable, names)]]
    if uneven(score.ranked_by):
        times = dict(zip(score.items, score.ranked_by or (), strict=True))
        flagged = set(score.little_evidence)
        columns.append(["ranked by", *("only " * (n in flagged) + f"{times[n]:,}" for n in names)])
    columns.append(_marks(score, ranks))
    rows = [list(row) for row in zip(*columns, strict=True)]
    if rest := len(score.items) - len(score.unplaced) - len(names):
        rows.append(["", f"… and {rest:,} more", *[""] * (len(columns) - 2)])
    return rows


def _marks(score: "Score", ranks: list[int]) -> list[str]:
    if score.delta is None:
        sizes = Counter(score.ranks)
        marks = ["tied" * (sizes[rank] > 1) for rank in ranks]
        return ["ties" * any(marks), *marks]
    widest = max(score.delta, default=0) or 1
    gaps = score.delta[: len(ranks)]
    # A gap of 0 says that a swap is free, so no other gap may be rounded to it.
    digits = min(max([3, *(math.ceil(-math.log10(gap)) for gap in gaps if gap)]), _MOST_DIGITS)
    bars = [f"{gap:.{digits}f} {_bar(gap / widest)}".rstrip() for gap in gaps]
    return ["δ to next" * bool(score.delta), *bars, *[""] * (len(ranks) - len(bars))]


def _bar(share: float) -> str:
    whole, eighths = divmod(round(80 * share), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths]
