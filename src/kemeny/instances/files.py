"""Find an instance's file, in the package, in KEMENY_DATA, in the cache or online, and read it.

The graph formats that `kemeny.read` does not know are read here. Their readers validate nothing,
since they get only files that have the registry's checksum.
"""

import hashlib
import os
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from kemeny.instances.manifest import FOLDER, Entry, entry
from kemeny.io import read
from kemeny.profile import Profile
from kemeny.utils.arrays import narrowest
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.limits import require_size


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
    graphs = {"connectome": read_connectome, "pace": read_pace}
    profile = graphs[one.format](locate(one)) if one.format else read(locate(one))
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


def read_connectome(path: Path) -> Profile:
    """A CSV matrix of synapses from row to column. Two or more make an arc of that weight."""
    counts = np.loadtxt(path, delimiter=",", skiprows=1)
    neurons, synapses = counts[:, 0].astype(np.int64), counts[:, 1:]
    tails, heads = np.nonzero((synapses >= 2) & ~np.eye(len(neurons), dtype=bool))
    profile = Profile.from_arcs(neurons[tails], neurons[heads], synapses[tails, heads])
    return replace(profile, reading="a connectome, each synapse a win")


def read_pace(path: Path) -> Profile:
    """One-sided crossing minimisation, in the format of PACE 2024.

    After ``p ocr n0 n1 edges``, each line is an edge from a fixed vertex in 1..n0 to a free one.
    The free vertices are the items. Cell (v, u) is the number of crossings that putting u ahead
    of v causes, so a strict order's distance is twice its crossings.
    """
    header, *lines = (line for line in path.read_text().splitlines() if line[:1] not in "c")
    fixed, size = map(int, header.split()[2:4])
    require_size(0, size)
    edges = np.loadtxt(lines, dtype=np.int64, ndmin=2) - [0, fixed + 1]
    most = np.sort(np.bincount(edges[:, 1], minlength=size))[-2:].prod()
    wins = np.zeros((size, size), narrowest(2 * int(most), size))
    # From right to left: an edge (a, v) crosses each edge of u that starts to the right of a.
    to_the_right = np.zeros(size, wins.dtype)
    for _, group in groupby(sorted(edges.tolist(), reverse=True), key=itemgetter(0)):
        ends = [free for _, free in group]
        for free in ends:
            wins[free] += to_the_right
        np.add.at(to_the_right, ends, 1)
    np.fill_diagonal(wins, 0)
    items = tuple(map(str, range(fixed + 1, fixed + size + 1)))
    # Not Profile.from_pairwise, which would copy the matrix as floats of four times the size.
    return Profile(items, wins=wins, kind="pairwise", reading="a two-layer graph's crossings")
