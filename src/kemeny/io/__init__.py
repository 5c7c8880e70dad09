"""Reading and writing profiles.

`sources` gets a file's bytes, and `formats` has a loader for each kind of file. A loader gives a
profile, or the cells of a table. For a table, each of the `layouts` proposes candidate readings.
`validation` checks every reading, and `hints` finds the options to suggest when one is refused.
"""

from kemeny.io.reader import read, read_each
from kemeny.io.writer import write

__all__ = ["read", "read_each", "write"]
