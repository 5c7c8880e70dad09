"""Find an instance's file: in the package, in KEMENY_DATA, in the cache, or at its address."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from kemeny.data.profile import Profile
from kemeny.formats import read
from kemeny.instances.manifest import FOLDER, Entry, entry
from kemeny.support.errors import KemenyError


def load(name: str | Entry) -> Profile:
    """An instance's profile. `kemeny.solve` takes the options that define it as its defaults.

    >>> import kemeny
    >>> kemeny.solve(load("albano-plaia-table-1")).distance
    240
    """
    one = name if isinstance(name, Entry) else entry(name)
    profile = read(locate(one))
    weighted = ", with the instance's weights" * ("weighted" in one.kind)
    return replace(profile, defaults=one.options, reading=profile.reading + weighted)


def locate(one: Entry) -> Path:
    """The path of a file with the entry's checksum, fetched if need be."""
    data = os.environ.get("KEMENY_DATA")
    if one.bundled:
        return _checked(FOLDER / one.file, one)
    if data and Path(data, one.file).is_file():
        return _checked(Path(data, one.file), one)

    import pooch

    target = Path(os.environ.get("KEMENY_CACHE") or pooch.os_cache("kemeny"), one.file)
    try:
        pooch.retrieve(one.url, f"sha256:{one.sha256}", target.name, target.parent)
    except ValueError:
        cause = "what came has the wrong checksum"
    except OSError as error:
        cause = f"the download failed ({type(error).__name__})"
    else:
        return target
    raise KemenyError(
        f"Cannot get {target.name} for the instance {one.name}: {cause}. Download {one.url} "
        f"and save it as {target}, or as {one.file} in a folder named by KEMENY_DATA."
    )


def _checked(path: Path, one: Entry) -> Path:
    if hashlib.sha256(path.read_bytes()).hexdigest() != one.sha256:
        raise KemenyError(f"{path} is not the file of the instance {one.name}: wrong checksum.")
    return path
