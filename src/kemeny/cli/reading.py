"""The flags that say how to read a file."""

import os

from kemeny import instances
from kemeny.cli.flags import Flags
from kemeny.instances.manifest import registry, similar
from kemeny.io import read
from kemeny.io.hints import Hints, completed
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import printable


class Reading(Flags):
    groups = (Hints,)
    panel = "Reading the file"

    def profile(self, file: str, aside: str | list[str] | None = None) -> Profile:
        """The profile in a file, with these columns set aside, or else of the instance so named."""
        if self.is_instance(file):
            return instances.load(file)
        return read(file, **self.given, aside=aside)

    def is_instance(self, file: str) -> bool:
        """Whether the name is no file's but an instance's, which takes none of these flags."""
        if file == "-" or os.path.lexists(file):
            return False
        if file not in registry():
            raise KemenyError(
                f"{printable(file)}: there is no such file or instance.{similar(file)}"
            )
        if completed(self.given) != completed({}):
            raise KemenyError(f"{file} is an instance, so it takes no options for reading a file.")
        return True
