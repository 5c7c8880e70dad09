"""The file of runs: one CSV row each, written as soon as the run is done."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kemeny.bench.parsing import parse_runs
from kemeny.bench.runs import HEADER, Row
from kemeny.io import sources
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.text import csv_text, printable

_HEADER = csv_text([HEADER]).encode()
_HEADER_OF_FORMAT_1 = csv_text([HEADER[: HEADER.index("format") + 1]]).encode()


class RunFile:
    """Runs to add to. Without a path they are kept in memory only.

    A last line that a kill cut short is dropped. A file of format 1 is left as it is until there
    is a row to add, and is then rewritten in one step.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.rows: list[Row] = []
        self._size, self._outdated = 0, False
        if path is None:
            return
        with sources.located(str(path)):
            data = sources.load(path) if path.exists() else b""
            whole = data[: data.rfind(b"\n") + 1]
            first = data[: len(_HEADER)].replace(b"\r", b"\n")
            self._outdated = first.startswith(_HEADER_OF_FORMAT_1) and bool(whole)
            if not self._outdated and not _HEADER.startswith(first):
                raise KemenyError("this exists and was not written by kemeny bench. Name another.")
            self.rows = parse_runs(whole.decode(errors="replace")) if whole else []
        self._size = len(whole)

    def begin(self) -> None:
        """Make the file if there is none. One that cannot be written is refused before any run."""
        self._append(b"" if self._size else _HEADER)

    def add(self, row: Row) -> None:
        """Keep one more run."""
        if self.path is not None and self._outdated:
            migrated = _HEADER + b"".join(map(_line, self.rows))
            write_bytes(self.path, migrated)
            self._size, self._outdated = len(migrated), False
        self._append(_line(row))
        self.rows.append(row)

    def _append(self, data: bytes) -> None:
        if self.path is None:
            return
        try:
            with self.path.open("ab") as file:
                file.truncate(self._size)
                file.write(data)
        except OSError as error:
            raise KemenyError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._size += len(data)


@contextmanager
def open_runs(output: str | os.PathLike[str] | None) -> Iterator[RunFile]:
    """The file, for this benchmark alone. The system frees the lock even after a kill."""
    with ExitStack() as stack:
        if output is not None:
            path = Path(os.path.realpath(output))
            if path.is_dir() or not path.parent.is_dir():
                raise KemenyError(f"Cannot write {output}: it is a folder, or has no folder.")
            lock = path.with_name(f".{path.name}.lock")
            try:
                stack.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                raise KemenyError(
                    f"Another benchmark is writing to {output}. Wait for it, or name another file."
                ) from None
            except OSError as error:
                raise KemenyError(f"Cannot write {output}: {error.strerror}.") from None
            stack.callback(_remove_held, lock)
        yield RunFile(None if output is None else Path(output))


def _remove_held(lock: Path) -> None:
    """filelock notices a lock that was removed under it. On Windows it removes this one itself."""
    with suppress(OSError):
        lock.unlink()


def _line(row: Row) -> bytes:
    trace = json.dumps(row.trace, separators=(",", ":")) if row.trace else ""
    cells = (row.record() | {"trace": trace}).values()
    text = csv_text([[printable(cell) if isinstance(cell, str) else cell for cell in cells]])
    return text.encode(errors="backslashreplace")
