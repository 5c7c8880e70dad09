"""A command's FILE: a path, standard input, or an instance of the registry."""

import os

from kemeny import instances
from kemeny.instances.manifest import registry, similar
from kemeny.io.reader import completed, read, read_each
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import printable


def read_profile(file: str, reading: Keywords, aside: list[str] | None = None) -> Profile:
    """The profile in a file, with these columns set aside, or else of the instance so named."""
    if is_instance(file, reading):
        return instances.load(file)
    return read(file, **reading, aside=aside)


def read_profiles(files: list[str], reading: Keywords, per: str | None) -> dict[str, Profile]:
    """The profile for each value of the column ``per``, or for each query; or else the only one."""
    if len(files) > 1 or not is_instance(files[0], reading):
        return read_each(files if files[1:] else files[0], per, **reading)
    if per is not None:
        raise KemenyError(f"{files[0]} is an instance, so it has no columns.")
    return {"": instances.load(files[0])}


def is_instance(file: str, reading: Keywords) -> bool:
    """Whether the name is no file's but an instance's, which takes no options for reading."""
    if file == "-" or os.path.lexists(file):
        return False
    if file not in registry():
        raise KemenyError(f"{printable(file)}: there is no such file or instance.{similar(file)}")
    if completed(reading) != completed({}):
        raise KemenyError(f"{file} is an instance, so it takes no options for reading a file.")
    return True
