"""Reading and writing profiles.

    sources: bytes to cells  →  detect/: cells to a Plan  →  readers/: a Plan to a Profile

Detection guesses, and only on evidence; readers guess nothing. `doubts` then looks at the result,
and `remedies` tries out the options that a refusal is about to suggest.
"""

from kemeny.formats.reader import read
from kemeny.formats.writer import write

__all__ = ["read", "write"]
