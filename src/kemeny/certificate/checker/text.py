"""The words and numbers of a VIPR file, read as a stream and within limits."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from io import BufferedIOBase
from itertools import chain, islice

Number = int | Fraction

LONGEST_WORD = 200
LONGEST_LINE_OF_COMMENT = MOST_COMMENTS = 10_000
# Variables, rows, coefficients and open assumptions together. Multipliers are not kept.
MOST_KEPT = 30_000_000
_BLOCK = 1 << 16
_RATIONAL = re.compile(rb"-?\d+(/0*[1-9]\d*|\.\d+)")


class Invalid(Exception):
    """The certificate proves nothing. The message says why."""


class OtherProblem(Invalid):
    """The certificate is not about these data and options."""


def require(condition: object, reason: str) -> None:
    """Reject the certificate for this reason, unless the condition holds."""
    if not condition:
        raise Invalid(reason)


def shown(word: bytes) -> str:
    """A word of the file, safe to print."""
    return repr(word[:40])[1:]


class Text:
    """A file's words, one after another. Each method takes some, or raises `Invalid`."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._words = chain.from_iterable(_blocks(stream))
        self._denominator, self._kept = 1, 0

    def word(self) -> bytes:
        """The next word."""
        word = next(self._words, b"")
        require(word, "the file ends too soon")
        return word

    def expect(self, *words: bytes) -> None:
        """Pass over exactly these words."""
        for wanted in words:
            if (word := self.word()) != wanted:
                raise Invalid(f"expected {shown(wanted)}, but found {shown(word)}")

    def end(self) -> None:
        """Check that nothing is left."""
        require(next(self._words, None) is None, "the file goes on after its last step")

    def whole(self, below: int, word: bytes | None = None) -> int:
        """A count or an index under a limit: the given word, or else the next."""
        word = word or self.word()
        if not word.isdigit() or int(word) >= below:
            raise Invalid(f"expected a whole number below {below:,}, but found {shown(word)}")
        return int(word)

    def number(self, word: bytes | None = None) -> Number:
        """An integer, a fraction or a decimal: the given word, or else the next."""
        word = word or self.word()
        if word.removeprefix(b"-").isdigit():
            return int(word)
        if not _RATIONAL.fullmatch(word):
            raise Invalid(f"expected a number, but found {shown(word)}")
        value = Fraction(word.decode())
        # Otherwise a sum of small fractions could grow without end.
        self._denominator = math.lcm(self._denominator, value.denominator)
        require(self._denominator < 10**LONGEST_WORD, "the denominators are past the limit")
        return value

    def vector(self, size: int, word: bytes | None = None) -> dict[int, Number]:
        """A count, then so many indices below ``size``, each with a number. Zeros are left out."""
        count = self.whole(size + 1, word)
        words = islice(self._words, 2 * count)
        vector = {
            self.whole(size, index): self.number(value)
            for index, value in zip(words, words, strict=False)
        }
        require(len(vector) == count, "a list is cut short, or has an index twice")
        return vector if all(vector.values()) else {at: v for at, v in vector.items() if v}

    def keep(self, count: int) -> None:
        """Count so many more things as held in memory."""
        self._kept += count
        if self._kept > MOST_KEPT:
            raise Invalid(f"it is past the limit of {MOST_KEPT:,} variables, rows and coefficients")


def _blocks(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    """The words after the opening comments, some at a time."""
    for _ in range(MOST_COMMENTS + 1):
        rest = stream.readline(LONGEST_LINE_OF_COMMENT)
        if not rest.startswith(b"%"):
            break
        require(rest.endswith(b"\n"), "a comment is cut short, or past the limit of length")
    while True:
        block = stream.read(_BLOCK)
        words = (rest + block).split()
        if max(map(len, words), default=0) > LONGEST_WORD:
            raise Invalid(f"a word is past the limit of {LONGEST_WORD} characters")
        require(words or len(block) < _BLOCK, "a stretch of blanks is past the limit")
        # The last word may go on in the next block.
        rest = words.pop() if block and not block[-1:].isspace() else b""
        yield words
        if not block:
            return
