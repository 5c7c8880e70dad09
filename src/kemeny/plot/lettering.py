"""Users' names in a figure: escaped, wrapped or shortened, and in a font that has their letters."""

import functools
import re
import textwrap

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from kemeny.utils.text import printable

_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_LINE = 50


def legible(text: str) -> str:
    """The text with the characters spelled out that a page or an SVG picture may not hold."""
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
