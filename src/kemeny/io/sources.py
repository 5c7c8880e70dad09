"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, printable

MAX_BYTES = 1 << 30
COMPRESSED = (".gz", ".bz2", ".xz")
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_NOT_TEXT = {
    b"%PDF-": "a PDF document",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF89a": "a GIF image",
    b"SQLite format": "an SQLite database",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"RDX": "an R data file",
    b"X\n\0\0": "an R data file",
    b"\x93NUMPY": "a NumPy file",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"ARROW1": "an Arrow or Feather file",
    b"\x89HDF": "an HDF5 file",
    b"MATLAB 5": "a MATLAB file",
    b"(\xb5/\xfd": "compressed with Zstandard",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
}


def load(source: str | os.PathLike[str]) -> bytes:
    """The bytes of a file, or of standard input for ``-``, decompressed if need be."""
    try:
        if source == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(source).open("rb") as file:
                _require_size(Path(source).stat().st_size)
                data = file.read(MAX_BYTES + 1)
        for signature, library in _DECOMPRESSORS.items():
            if data.startswith(signature):
                data = library.open(io.BytesIO(data)).read(MAX_BYTES + 1)
    except KemenyError:
        raise
    except (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise KemenyError(f"cannot be read: {getattr(error, 'strerror', '') or error}.") from None
    _require_size(len(data))
    return data


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise KemenyError("the file is larger than the limit of 1 GiB.")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file."""
    return text_and_encoding(data, encoding)[0]


def read_text(path: str | os.PathLike[str], encoding: str | None) -> str:
    """The text of a file. Any error starts with the path."""
    with located(str(path)):
        return decode(load(path), encoding)


def text_and_encoding(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and its encoding: the one given, or else Unicode or Windows-1252."""
    from bs4 import UnicodeDammit

    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise KemenyError(f"this is {kind}, which cannot be read. Save its table as CSV.")
    if encoding is None:
        # It goes by the byte-order mark and then by this order. Detectors that weigh the text take
        # valid UTF-8 for Windows-1252 when it has a few signs like ° or ½.
        found = UnicodeDammit(data or b" ", user_encodings=["utf-8", "cp1252"])
        text, encoding = found.unicode_markup, found.original_encoding or "utf-8"
    else:
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise KemenyError(f"this is not text in {listing([encoding])}: {error}.") from None
    if text is None or "\0" in text:
        raise KemenyError(f"this is not text. If it is, name its {spell('encoding')}.")
    if not text or text.isspace():
        raise KemenyError("the file is empty.")
    return text, encoding


def numbered_lines(text: str, comments: bool = True) -> list[tuple[int, str]]:
    """The stripped, non-empty lines and their numbers; "#" lines only if ``comments`` is true."""
    lines = enumerate(re.split(r"\r\n?|\n", text.replace("\xa0", " ")), 1)
    stripped = ((at, line.strip().strip("\ufeff\x1a")) for at, line in lines)
    return [(at, line) for at, line in stripped if line and (comments or line[0] != "#")]


@contextmanager
def located(name: str) -> Iterator[None]:
    """Put the source's name before the message of an error about it."""
    try:
        yield
    except KemenyError as error:
        joint = ", " if str(error).startswith(("row ", "line ", "column ", "order ")) else ": "
        raise KemenyError(f"{printable(name)}{joint}{error}") from None
