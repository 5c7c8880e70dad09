"""What all results share: they print, and they write themselves to a file."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kemeny.support.errors import KemenyError
from kemeny.support.files import write_bytes
from kemeny.support.text import csv_bytes


class Written(ABC):
    """Something that the command line can print and write."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""

    @abstractmethod
    def table(self) -> list[Sequence[object]]:
        """A header and rows, for a CSV file."""

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table as ``.csv``, or everything as ``.json``."""
        kind = Path(path).suffix.lower()
        if kind == ".json":
            write_bytes(path, (json.dumps(self.to_dict(), indent=2) + "\n").encode())
        elif kind == ".csv":
            write_bytes(path, csv_bytes(self.table()))
        else:
            raise KemenyError(f"{path}: the name must end in .csv or .json.")

    def __repr__(self) -> str:
        return str(self)
