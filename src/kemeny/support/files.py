"""Write a file whole, or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kemeny.support.errors import KemenyError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that becomes ``path`` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        try:
            yield scratch
            scratch.replace(target)
        finally:
            if scratch.exists():
                scratch.unlink()
    except OSError as error:
        raise KemenyError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a whole file, or leave what was there."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)
