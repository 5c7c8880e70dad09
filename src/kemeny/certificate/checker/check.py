"""Check a certificate: that its integer program is the ranking problem's, and then its steps.

With the items numbered from 1, the variables are:

``w3_7``
    1 if item 3 is ahead of item 7. It comes with ``w7_3``, and a tie makes both 0.
``s3_7``
    The same once ties are broken, so that 0 means behind. It stands alone for its pair.
``rest``
    The part of the distance that those variables do not account for.
``rank3``
    The rank of item 3. It is in no row, and only carries the ranking.
"""

import re
from collections.abc import Iterator
from io import BufferedIOBase
from typing import NamedTuple

from kemeny.certificate.checker.costs import Pair, PairCosts
from kemeny.certificate.checker.vipr import (
    AT_LEAST,
    AT_MOST,
    MOST_KEPT,
    CheckedRows,
    Inequality,
    Invalid,
    Number,
    OtherProblem,
    ViprText,
    require,
    shown,
)

_NAME = re.compile(rb"rest|rank([1-9]\d*)|([sw])([1-9]\d*)_([1-9]\d*)")


class Proved(NamedTuple):
    """A ranking (0 for an item that costs nothing anywhere), its distance, and a lower bound."""

    ranks: list[int]
    distance: Number
    lower_bound: Number


def check(stream: BufferedIOBase, costs: PairCosts, size: int, ties: bool) -> Proved:
    """What a certificate proves about rankings of ``size`` items; `Invalid` if nothing."""
    text, program = ViprText(stream), StatedProgram(size, ties)
    text.expect(b"VER", b"1.0", b"VAR")
    variables = text.whole(MOST_KEPT)
    text.keep(variables)
    for _ in range(variables):
        program.add_variable(text.word())
    text.expect(b"INT")
    integers = {text.whole(variables) for _ in range(text.whole(variables + 1))}
    require(program.rest not in integers, "it takes the rest of the distance for a whole number")
    text.expect(b"OBJ", b"min")
    objective = text.vector(variables)

    proof = CheckedRows(text, variables, integers, objective)
    text.expect(b"CON")
    count = text.whole(MOST_KEPT)
    text.whole(count + 1)  # How many of the rows are bounds.
    floors = set()
    for index in range(count):
        row = proof.read_row()
        if row.sense == AT_LEAST and row.left == {program.rest: 1}:
            floors.add(row.right)
        elif not program.always_holds(row):
            raise Invalid(f"row {index} is not one that every ranking is known to meet")
        proof.rows.append(row)

    text.expect(b"RTP", b"range")
    lower_bound, claimed = text.number(), text.number()
    text.expect(b"SOL", b"1")
    text.word()  # The solution's name.
    solution = text.vector(variables)
    ranks = program.ranking(solution)
    true_objective, floor, distance = program.recount(costs, ranks)
    if objective != true_objective or floors != {floor}:
        raise OtherProblem("its objective is not the distance of this problem")
    if distance != claimed:
        raise OtherProblem(f"its ranking has the distance {distance}, and it claims {claimed}")

    def value(left: dict[int, Number]) -> Number:
        return sum(coefficient * solution.get(at, 0) for at, coefficient in left.items())

    require(all(row.holds(value(row.left)) for row in proof.rows), "its solution breaks a row")
    require(value(objective) == distance, "its solution does not have its ranking's distance")

    text.expect(b"DER")
    for index in range(count, count + text.whole(MOST_KEPT)):
        try:
            proof.read_step()
        except Invalid as fault:
            raise Invalid(f"at step {index}, {fault}") from None
    text.end()
    last = proof.rows[-1]
    require(not last.assumed, "its last step still rests on an assumption")
    require(
        last.implies(Inequality(AT_LEAST, lower_bound, objective)), "its last step is not its bound"
    )
    return Proved(ranks, distance, lower_bound)


class StatedProgram:
    """The integer program that a certificate states, checked against the ranking problem."""

    def __init__(self, size: int, ties: bool) -> None:
        self._size, self._ties = size, ties
        self._names: set[bytes] = set()
        self.rest = -1
        self._ranks: dict[int, int] = {}
        # Of each variable of a pair: whether it is strict, the item ahead, and the item behind.
        self._arcs: dict[int, tuple[bool, int, int]] = {}
        self._pairs: dict[tuple[int, int], list[int]] = {}

    def add_variable(self, name: bytes) -> None:
        """Take the next variable's meaning from its name."""
        variable, match = len(self._names), _NAME.fullmatch(name)
        if match is None or name in self._names:
            raise Invalid(f"the variable {shown(name)} has no meaning, or is there twice")
        self._names.add(name)
        items = [int(number) - 1 for number in match.group(1, 3, 4) if number]
        if max(items, default=0) >= self._size:
            raise OtherProblem(f"it speaks of item {max(items) + 1}, and there are {self._size}")
        if not items:
            self.rest = variable
        elif len(items) == 1:
            self._ranks[items[0]] = variable
        else:
            require(items[0] != items[1], "a variable compares an item with itself")
            self._arcs[variable] = (match[2] == b"s", items[0], items[1])
            self._pairs.setdefault((min(items), max(items)), []).append(variable)

    def always_holds(self, row: Inequality) -> bool:
        """Whether the row is a bound of 0 or 1, or a cycle row (docs/certificates.md, Lemma 1)."""
        if not all(at in self._arcs and value in (1, -1) for at, value in row.left.items()):
            return False
        if list(row.left.values()) == [1]:
            return (row.sense, row.right) in ((AT_LEAST, 0), (AT_MOST, 1))
        kinds, tails, heads, negative = set(), [], [], 0
        for variable, coefficient in row.left.items():
            strict, ahead, behind = self._arcs[variable]
            kinds.add(strict)
            tails.append(ahead if coefficient > 0 else behind)
            heads.append(behind if coefficient > 0 else ahead)
            negative += coefficient < 0
        return (
            (row.sense, row.right) == (AT_LEAST, 1 - negative)
            and sorted(tails) == sorted(heads)
            and (kinds == {True} or (kinds == {False} and negative > 0))
        )

    def ranking(self, solution: dict[int, Number]) -> list[int]:
        """The solution's rank of each item, with 0 for one that it leaves out."""
        ranks = [solution.get(self._ranks.get(item, -1), 0) for item in range(self._size)]
        placed = [rank for rank in ranks if rank]
        levels = set(placed)
        require(levels == set(range(1, len(levels) + 1)), "its ranks do not run 1, 2, 3 and so on")
        if not self._ties and len(levels) < len(placed):
            raise OtherProblem("its ranking has ties, and this problem allows none")
        for variable, (strict, i, j) in self._arcs.items():
            allowed = (0, 1) if strict and ranks[i] == ranks[j] else (ranks[i] < ranks[j],)
            require(solution.get(variable, 0) in allowed, "its solution is not its ranking")
        return [int(rank) for rank in ranks]

    def recount(
        self, costs: PairCosts, ranks: list[int]
    ) -> tuple[dict[int, Number], Number, Number]:
        """Count from the data what the certificate must state.

        That is the objective's coefficients, the least value of the variable ``rest``, which stands
        for all pairs without a variable, and the distance of ``ranks``.
        """
        coefficients, rest, distance = {}, 0, 0
        for i, j, ahead, behind, tied in self._with_costless(costs):
            if not (ranks[i] and ranks[j]) and (ahead or behind or tied):
                raise OtherProblem(f"its ranking leaves out item {(j if ranks[i] else i) + 1}")
            distance += ahead if ranks[i] < ranks[j] else behind if ranks[i] > ranks[j] else tied
            variables = self._pairs.get((i, j))
            if variables is None:
                rest += min(ahead, behind, tied) if self._ties else min(ahead, behind)
                continue
            kinds = [self._arcs[variable][0] for variable in variables]
            require(kinds in ([True], [False, False]), "a pair has the wrong set of variables")
            if kinds == [True] and self._ties and 2 * tied < ahead + behind:
                raise OtherProblem(f"it overlooks that items {i + 1} and {j + 1} may be tied")
            for variable in variables:
                strict, first, _ = self._arcs[variable]
                if_one, opposite = (ahead, behind) if first == i else (behind, ahead)
                if_zero = opposite if strict else tied
                coefficients[variable] = if_one - if_zero
            rest += if_zero
        unit = costs.unit.numerator if costs.unit.denominator == 1 else costs.unit
        objective: dict[int, Number] = {at: c * unit for at, c in coefficients.items() if c}
        objective[self.rest] = 1
        return objective, costs.offset + rest * unit, costs.offset + distance * unit

    def _with_costless(self, costs: PairCosts) -> Iterator[Pair]:
        """Yield the pairs that have costs, and then, at cost 0, the others that have variables."""
        others = set(self._pairs)
        for pair in costs.pairs:
            others.discard(pair[:2])
            yield pair
        yield from ((i, j, 0, 0, 0) for i, j in others)
