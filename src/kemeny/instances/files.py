"""Find an instance's file: in the package, in KEMENY_DATA, in the cache, or at its address."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from kemeny.instances.description import Entry
from kemeny.instances.graphs import read_connectome, read_pace
from kemeny.instances.manifest import FOLDER, entry
from kemeny.io import read
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes

_GRAPH_READERS = {"connectome": read_connectome, "pace": read_pace}


def load(name: str | Entry) -> Profile:
    """Read an instance, fetching its file on first use.

    Parameters
    ----------
    name
        Its name or its entry.

    Returns
    -------
    Profile
        `kemeny.solve` takes the options that define the instance as its defaults.

    Raises
    ------
    KemenyError
        If there is no such instance, or its file cannot be had with the right checksum.

    Examples
    --------
    >>> import kemeny
    >>> kemeny.solve(load("albano-plaia-table-1")).distance
    240
    """
    one = name if isinstance(name, Entry) else entry(name)
    profile = _GRAPH_READERS[one.format](locate(one)) if one.format else read(locate(one))
    reading = profile.reading
    if "weighted" in one.kind:
        reading += ". With the instance's weights"
    if not one.options["ties"]:
        reading += ". The instance forbids ties"
    return replace(profile, defaults=one.options, reading=reading)


def locate(one: Entry) -> Path:
    """The path of a file with the entry's checksum, fetched if need be."""
    return on_disk(one) or _fetched(one)


def on_disk(one: Entry) -> Path | None:
    """The path of the entry's file, if that needs no download."""
    data = os.environ.get("KEMENY_DATA")
    if one.bundled or (data and Path(data, one.file).is_file()):
        path = FOLDER / one.file if one.bundled else Path(data or "", one.file)
        if not _is_file_of(path.read_bytes(), one):
            raise KemenyError(f"{path} is not the file of the instance {one.name}: wrong checksum.")
        return path
    path = _cached(one)
    return path if path.is_file() and _is_file_of(path.read_bytes(), one) else None


def _is_file_of(content: bytes, one: Entry) -> bool:
    return hashlib.sha256(content).hexdigest() == one.sha256


def _cached(one: Entry) -> Path:
    if folder := os.environ.get("KEMENY_CACHE"):
        return Path(folder, one.file)
    import pooch

    return Path(pooch.os_cache("kemeny"), one.file)


def _fetched(one: Entry) -> Path:
    import zipfile

    import pooch

    target = _cached(one)
    download = target.with_name(str(one.url).rpartition("/")[2]) if one.archive else target
    checksum = one.archive["sha256"] if one.archive else one.sha256
    try:
        pooch.retrieve(one.url, f"sha256:{checksum}", download.name, download.parent)
        if one.archive:
            with zipfile.ZipFile(download) as archive:
                write_bytes(target, archive.read(one.archive["folder"] + target.name))
    except KemenyError:
        raise
    except ValueError:
        cause = "what came has the wrong checksum"
    except OSError as error:
        cause = f"the download failed ({type(error).__name__})"
    else:
        return target
    raise KemenyError(
        f"Cannot get {target.name} for the instance {one.name}: {cause}. Download {one.url} "
        f"and save it as {download}, or put {one.file} in a folder named by KEMENY_DATA."
    )
