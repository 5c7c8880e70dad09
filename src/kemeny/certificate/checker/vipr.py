"""The VIPR format: read a file within limits, and check that each step follows from earlier rows.

Nothing here is particular to rankings.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from io import BufferedIOBase
from itertools import chain, islice
from typing import NamedTuple

Number = int | Fraction

LONGEST_WORD = 200
LONGEST_LINE_OF_COMMENT = MOST_COMMENTS = 10_000
# Variables, rows, coefficients and open assumptions together. Multipliers are not kept.
MOST_KEPT = 30_000_000
_BLOCK = 1 << 16
_RATIONAL = re.compile(rb"-?\d+(/0*[1-9]\d*|\.\d+)")
AT_LEAST, EQUAL, AT_MOST = 1, 0, -1
_SENSES = {b"G": AT_LEAST, b"E": EQUAL, b"L": AT_MOST}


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


class ViprText:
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
        """Read a sparse vector: a count, then indices below ``size``, each with a number.

        Zeros are left out of the result. ``word`` is the count, if that has been read already.
        """
        count = self.whole(size + 1, word)
        words = islice(self._words, 2 * count)
        vector = {
            self.whole(size, index): self.number(value)
            for index, value in zip(words, words, strict=False)
        }
        require(len(vector) == count, "a list is cut short, or has an index twice")
        return vector if all(vector.values()) else {at: v for at, v in vector.items() if v}

    def keep(self, count: int) -> None:
        """Count further stored entries, and reject a certificate that needs too much memory."""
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


class Inequality(NamedTuple):
    """``left · x`` against ``right``, wherever the rows numbered in ``assumed`` hold."""

    sense: int
    right: Number
    left: dict[int, Number]
    assumed: frozenset[int] = frozenset()

    def holds(self, value: Number) -> bool:
        """Whether the row is met when its left side has this value."""
        return value == self.right or self.sense * (value - self.right) > 0

    def implies(self, other: "Inequality") -> bool:
        """Whether this row is infeasible, or is the other with a right side no weaker."""
        if not self.left and not self.holds(0):
            return True
        alike = self.sense in (EQUAL, other.sense) and self.left == other.left
        return alike and other.holds(self.right)


class CheckedRows:
    """The rows so far, over so many variables, of which some take only whole values."""

    def __init__(
        self, text: ViprText, size: int, integers: set[int], objective: dict[int, Number]
    ) -> None:
        self._text, self._size, self._integers, self._objective = text, size, integers, objective
        self.rows: list[Inequality] = []

    def read_row(self) -> Inequality:
        """The next row of the file. Its name is ignored."""
        text = self._text
        _, sense, right, word = text.word(), text.word(), text.number(), text.word()
        if sense not in _SENSES:
            raise Invalid(f"expected G, E or L, but found {shown(sense)}")
        left = self._objective if word == b"OBJ" else text.vector(self._size, word)
        text.keep(1 + len(left))
        return Inequality(_SENSES[sense], right, left)

    def read_step(self) -> None:
        """Add the next row of the file, if it follows for the reason that it gives."""
        text, claim = self._text, self.read_row()
        text.expect(b"{")
        rule = text.word()
        if rule == b"asm":
            assumed = frozenset([len(self.rows)])
        elif rule in (b"lin", b"rnd"):
            total = self._sum(text.vector(len(self.rows)))
            total = self._rounded(total) if rule == b"rnd" else total
            require(total.implies(claim), "the rows that it sums do not give what it claims")
            assumed = total.assumed
        elif rule == b"uns":
            assumed = self._both_cases(claim, *(text.whole(len(self.rows)) for _ in range(4)))
        else:
            raise Invalid(f"expected asm, lin, rnd or uns, but found {shown(rule)}")
        text.expect(b"}")
        text.number()  # A hint of when the row may be forgotten.
        text.keep(len(assumed))
        self.rows.append(claim._replace(assumed=assumed))

    def _sum(self, multipliers: dict[int, Number]) -> Inequality:
        # Whole numbers add up many times faster than fractions.
        scale = math.lcm(*{multiplier.denominator for multiplier in multipliers.values()})
        left: dict[int, Number] = defaultdict(int)
        right: Number = 0
        senses, assumed = set(), set[int]()
        for index, multiplier in multipliers.items():
            row, factor = self.rows[index], multiplier.numerator * scale // multiplier.denominator
            senses.add(row.sense if factor > 0 else -row.sense)
            assumed |= row.assumed
            right += factor * row.right
            for variable, coefficient in row.left.items():
                left[variable] += factor * coefficient
        require(not senses >= {AT_LEAST, AT_MOST}, "it sums rows that point opposite ways")
        left = {at: _divided(value, scale) for at, value in left.items() if value}
        return Inequality(sum(senses), _divided(right, scale), left, frozenset(assumed))

    def _is_whole(self, row: Inequality) -> bool:
        return all(at in self._integers and v.denominator == 1 for at, v in row.left.items())

    def _rounded(self, row: Inequality) -> Inequality:
        require(row.sense != EQUAL, "it rounds an equation")
        require(self._is_whole(row), "it rounds a sum that need not be a whole number")
        return row._replace(right=row.sense * math.ceil(row.sense * row.right))

    def _both_cases(
        self, claim: Inequality, one: int, case: int, other: int, other_case: int
    ) -> frozenset[int]:
        """Join two branches that each prove the claim. Returns the assumptions that remain.

        Row ``one`` proves it assuming row ``case``, and row ``other`` assuming ``other_case``.
        """
        rows = self.rows
        low, high = sorted((rows[case], rows[other_case]), key=lambda row: row.sense)
        require(
            (low.sense, high.sense) == (AT_MOST, AT_LEAST)
            and low.left == high.left
            and self._is_whole(low)
            and low.right.denominator == 1
            and low.right + 1 == high.right,
            "its two cases do not cover everything",
        )
        proved = rows[one].implies(claim) and rows[other].implies(claim)
        require(proved, "what it claims is not proved in both cases")
        return (rows[one].assumed - {case}) | (rows[other].assumed - {other_case})


def _divided(value: Number, divisor: int) -> Number:
    return Fraction(value, divisor) if value % divisor else value // divisor
