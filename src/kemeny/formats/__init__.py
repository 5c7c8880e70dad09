"""Reading and writing profiles: container → grid of cells → layout → Profile."""

from kemeny.formats.reader import read
from kemeny.formats.writer import write

__all__ = ["read", "write"]
