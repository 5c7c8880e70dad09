"""The axes and the lettering that the figures share, and the files that they are saved in."""

import functools
import inspect
import os
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from kemeny.printing import checked_top
from kemeny.scoring import Score
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.files import replacing
from kemeny.utils.text import listing, printable

PICTURES = (".png", ".svg", ".pdf")
MOST_NAMED = 60
BLUE, ORANGE, GREY = "#2b6cb0", "#c05621", "#a0aec0"
_AX = "ax\n    Where to draw; by default in a new figure."
_TOP = "top\n    Draw only the first so many items, and any tied with the last of them."
_RETURNS = "\nReturns\n-------\nmatplotlib.axes.Axes\n    The axes drawn on."

Drawing = TypeVar("Drawing", bound=Callable[..., Axes])
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_LINE = 50


def figure_function(draw: Drawing) -> Drawing:
    """Complete a figure's docstring with the parameters and the result that all figures share."""
    opening, *raises = (inspect.getdoc(draw) or "").partition("\n\nRaises")
    shared = [_AX, _TOP] if "top" in inspect.signature(draw).parameters else [_AX]
    draw.__doc__ = "\n".join([opening, *shared, _RETURNS]) + "".join(raises)
    return draw


def save(ax: Axes, path: str | os.PathLike[str]) -> None:
    """Write the whole figure of some axes, in fonts that have its characters.

    In an SVG file the text stays text, and is set in the fonts of whoever opens it.

    Parameters
    ----------
    ax
        What one of this module's functions returned.
    path
        A name that ends in ``.png``, ``.svg`` or ``.pdf``.

    Raises
    ------
    KemenyError
        For another ending, or if the file cannot be written.
    """
    if Path(path).suffix.lower() not in PICTURES:
        raise KemenyError(f"{path}: a picture's name must end in {', '.join(PICTURES)}.")
    kind, lacking = Path(path).suffix.lower()[1:], fit_fonts(ax.figure)
    with replacing(path) as scratch:
        render(ax.figure, scratch, kind, dpi=130)
    if lacking and kind != "svg":
        warnings.warn(
            f"No installed font has {listing(sorted(lacking), 5)}, so {path} shows boxes. Install "
            "a font for that script, such as one of the Noto family, or save as .svg.",
            KemenyWarning,
            stacklevel=2,
        )


def render(figure: Any, target: Path | IO[bytes], kind: str, **keywords: Any) -> None:
    """`savefig`, without a warning for each missing glyph, and the same SVG every time."""
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "kemeny"}
    metadata = {"Date": None} if kind == "svg" else None
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(target, format=kind, metadata=metadata, **keywords)


def height_for(items: int) -> float:
    """Inches that a figure with a row for each item needs."""
    return 1 + 0.3 * items if items <= MOST_NAMED else 6.5


def drawn_items(result: Score, top: int | None) -> list[int]:
    """The placed items, or the first ``top`` of them, best first."""
    items: list[int] = result._standings.listed(checked_top(top)).tolist()
    return items


def plain_axes(ax: Axes | None, height: float, width: float = 8) -> Axes:
    """The given axes, or new ones of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def item_axes(ax: Axes | None, result: Score, order: Sequence[int], numbered: bool = False) -> Axes:
    """Axes with a row for each item of ``order``, the first on top; ``numbered`` adds its row."""
    ax = plain_axes(ax, max(4 if numbered else 2, height_for(len(order))))
    if len(order) <= MOST_NAMED:
        names = [wrapped(result.profile.items[item]) for item in order]
        if (groups := result._qualifiers().get("group")) is not None:
            names = [f"{name}, group {groups[at]}" for at, name in zip(order, names, strict=True)]
        names = [f"{name} ({row})" if numbered else name for row, name in enumerate(names, 1)]
        ax.set_yticks(np.arange(len(order)) + 1, names, size=9)
        fit_fonts(ax)
    else:
        ax.set_ylabel("items, in the order of the consensus")
    if (caveat := result._caveat()) is not None:
        ax.set_title(caveat, size=9, loc="left")
    ax.set_ylim(max(1, len(order)) + 0.5, 0.5)
    return ax


def position_axis(ax: Axes, last: float) -> None:
    """Let the horizontal axis count positions up to the last."""
    ax.set_xlim(0.5, max(1, last) + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(20 if last <= 20 else 10, integer=True, min_n_ticks=1))
    ax.grid(axis="x", color="#edf2f7")
    ax.set_axisbelow(True)


def legible(text: str) -> str:
    """The text, with escapes for the characters that HTML and SVG do not allow."""
    return _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], printable(text))


def label(name: str, most: int = 40) -> str:
    """A name as matplotlib will show it: shortened in the middle, and never read as a formula."""
    text = legible(name)
    if len(text) > most:
        text = f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"
    return text.replace("$", r"\$")


def wrapped(name: str, width: int = _LINE) -> str:
    """`label` on up to two lines, so that fewer names are shortened."""
    lines = textwrap.wrap(legible(name), width) if len(name) > width else [name]
    return "\n".join(label(line, width + 10) for line in (lines[0], " ".join(lines[1:])) if line)


def fit_fonts(drawing: Artist) -> set[str]:
    """Give each text the installed fonts that it needs. Returns the characters that none has."""
    lacking = set()
    for text in drawing.findobj(Text):
        if text.get_text().isascii():
            continue
        own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
        foreign = {c for c in text.get_text() if c != "\n" and not own.get_char_index(ord(c))}
        found = {character: _family_with(character) for character in sorted(foreign)}
        lacking |= {character for character, family in found.items() if family is None}
        families = [*text.get_fontfamily(), *filter(None, found.values())]
        text.set_fontfamily(list(dict.fromkeys(families)))
    return lacking


@functools.cache
def _family_with(character: str) -> str | None:
    for path, font in _installed_fonts():
        if font.get_char_index(ord(character)):
            _register(path)
            return str(font.family_name)
    return None


@functools.cache
def _register(path: str) -> None:
    """Add a font to matplotlib's list, which lacks those installed after it first ran."""
    font_manager.fontManager.addfont(path)


@functools.cache
def _installed_fonts() -> list[tuple[str, FT2Font]]:
    """The regular outline fonts, sans-serif ones first."""
    fonts = []
    for path in sorted(font_manager.findSystemFonts(), key=lambda p: ("sans" not in p.lower(), p)):
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        # A last-resort font has a box for every character.
        stand_in = "lastresort" in font.family_name.lower().replace(" ", "")
        if font.scalable and font.style_name in ("Regular", "Book", "Normal") and not stand_in:
            fonts.append((path, font))
    return fonts
