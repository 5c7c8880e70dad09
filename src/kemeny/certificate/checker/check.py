"""Check a certificate from its first word to its last."""

from io import BufferedIOBase
from typing import NamedTuple

from kemeny.certificate.checker.costs import PairCosts
from kemeny.certificate.checker.program import StatedProgram
from kemeny.certificate.checker.steps import AT_LEAST, CheckedRows, Inequality
from kemeny.certificate.checker.text import MOST_KEPT, Invalid, Number, OtherProblem, Text, require


class Proved(NamedTuple):
    """A ranking (0 for an item that costs nothing anywhere), its distance, and a lower bound."""

    ranks: list[int]
    distance: Number
    lower_bound: Number


def check(stream: BufferedIOBase, costs: PairCosts, size: int, ties: bool) -> Proved:
    """What a certificate proves about the rankings of so many items.

    Parameters
    ----------
    stream
        The certificate, in VIPR 1.0.
    costs
        Those of the problem, counted from its data.
    size, ties
        The number of items, and whether a ranking may tie them.

    Returns
    -------
    Proved
        The certificate's ranking and bound.

    Raises
    ------
    Invalid
        If it proves nothing.
    """
    text, program = Text(stream), StatedProgram(size, ties)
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
