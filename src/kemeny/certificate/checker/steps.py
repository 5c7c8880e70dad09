"""The rules of VIPR: each step must follow from the rows before it. Nothing here is of rankings."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from kemeny.certificate.checker.text import Invalid, Number, Text, require, shown

AT_LEAST, EQUAL, AT_MOST = 1, 0, -1
_SENSES = {b"G": AT_LEAST, b"E": EQUAL, b"L": AT_MOST}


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
        self, text: Text, size: int, integers: set[int], objective: dict[int, Number]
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
        """What is still assumed, if ``one`` holds in one case and ``other`` in the other."""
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
