"""Reading and writing profiles.

    sources: bytes to cells  →  detect/: cells to a Plan  →  readers/: a Plan to a Profile

Detection guesses, and only on evidence; readers guess nothing. `doubts` then looks at the result,
and `remedies` tries out the options that a refusal is about to suggest.
"""

from kemeny.io.reader import read
from kemeny.io.writer import write

__all__ = ["read", "write"]
