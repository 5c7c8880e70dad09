"""Write a file whole, or not at all."""

import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kemeny.utils.errors import KemenyError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, whose content becomes that of ``path`` if the block succeeds.

    A file that was there keeps its permissions. A device or a pipe is written to directly.
    """
    with explaining_failure(path):
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
        old = target.stat() if target.exists() else None
        try:
            # What replaces a private file must not be open to others even while it is written.
            scratch.touch(0o666 if old is None else 0o600, exist_ok=False)
            yield scratch
            if old is not None:
                _copy_permissions(old, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def explaining_failure(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn the system's errors in the block into one message about writing this file."""
    try:
        yield
    except OSError as error:
        raise KemenyError(f"Cannot write {path}: {error.strerror or error}.") from None


def _copy_permissions(old: os.stat_result, new: Path) -> None:
    if hasattr(os, "chown"):
        # Only root may give a file away, and only a member to a group.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(PermissionError):  # a file system that has no modes
        new.chmod(stat.S_IMODE(old.st_mode))


def require_suffix(path: str | os.PathLike[str], allowed: Sequence[str]) -> str:
    """The ending of a file's name in lower case, which must be one of those allowed."""
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise KemenyError(f"{path}: the name must end in {' or '.join(allowed)}.")
    return suffix


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a whole file, or leave what was there."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)
