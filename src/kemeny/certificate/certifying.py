"""Record a solve, and write its proof as a VIPR file. checker/check.py defines the variables."""

import gzip
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.certificate.derivation import Derivation, Selection, ViprOutput, lines, terms
from kemeny.certificate.recording import Recording
from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem
from kemeny.problem.run import Solution
from kemeny.solvers.table import find_method
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.files import explaining_failure, replacing
from kemeny.utils.spelling import spell
from kemeny.utils.text import printable

_OPENING = """\
% A ranking, and a proof that no ranking has a distance below the first number after RTP.
% To check it against the data: kemeny verify DATA THIS_FILE
% Items count from 1. w3_7 is 1 if item 3 is ahead of item 7, and so is s3_7 once ties are broken.
% rank3 is the rank of item 3, and rest is what the other variables leave of the distance.
VER 1.0
"""
# Higher levels take several times as long, for a file that is a little smaller.
COMPRESSION = 3


def require_certifiable(path: Any, method: Any, sources: Iterable[Any], *, plain: bool) -> None:
    """Refuse a certificate that cannot be made, before any time is spent.

    ``sources`` are the arguments that may name an input file. A ``plain`` problem minimises the
    total distance, with no side constraints.
    """
    if not isinstance(path, str | os.PathLike):
        raise KemenyError(f"A certificate needs the name of a file, not {path!r}.")
    if not find_method(method)[1].certifies:
        raise KemenyError(
            "Only the method auto keeps the steps of its proof. "
            f"Leave out {spell('method')} or {spell('certificate')}."
        )
    if not plain:
        raise KemenyError(
            "A certificate is about the total distance of all rankings, so it cannot cover side "
            f"constraints or another objective. Leave out those or {spell('certificate')}."
        )
    name = printable(os.fspath(path))
    if os.path.lexists(path) and not os.path.isfile(path):  # noqa: PTH113
        raise KemenyError(f"Cannot write {name}: it is a folder, or not a plain file.")
    if any(_same_file(path, source) for source in sources):
        raise KemenyError(f"{name} is an input. Name another file for the certificate.")


def _same_file(path: str | os.PathLike[str], source: Any) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and Path(path).samefile(source)
    except (OSError, ValueError):
        return False


def certified(
    path: str | os.PathLike[str], costs: Costs, solve: Callable[[Recording], tuple[Solution, int]]
) -> tuple[Solution, int]:
    """Record a solve, and write its certificate whole or not at all.

    ``solve`` passes the recorder to its method, and returns a checked solution of
    ``costs.problem`` and its cost. Both are returned, with the certificate's bound.
    """
    if costs.problem.rounded:
        raise KemenyError(
            "A certificate needs exact costs, and these had to be rounded: the weights are "
            "irrational, as most geometric means are, or have too many digits. "
            "Use weights with a few decimals."
        )
    # Spool beside the certificate, since the system's temporary folder may be in memory.
    folder = Path(os.path.realpath(path)).parent
    with explaining_failure(path), tempfile.TemporaryFile(dir=folder) as spool:
        recording = Recording(spool)
        solution, cost = solve(recording)
        with _output_file(path) as file:
            bound = _write(file, recording, costs.problem, costs.placed, solution.ranks)
            if bound > cost:
                raise SolverError(f"The certificate's bound, {bound}, is above its cost, {cost}.")
    return replace(solution, lower_bound=bound), cost


@contextmanager
def _output_file(path: str | os.PathLike[str]) -> Iterator[BufferedIOBase]:
    """A file that gets this name only if the block succeeds."""
    with replacing(path) as scratch, ExitStack() as stack:
        file: BufferedIOBase = stack.enter_context(scratch.open("wb"))
        if Path(path).suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", COMPRESSION, file, mtime=0))
        yield file


def _write(
    file: BufferedIOBase, recording: Recording, problem: Problem, placed: Array, ranks: Array
) -> int:
    """Write a ranking and the proof of the best recorded bound, and return that bound as a cost.

    For each of the problem's items, ``placed`` is its index in the data.
    """
    selections = [Selection(tree) for tree in recording.best_trees() if tree.excess > 0]
    # The variables are those of the pairs, then `rest`, then the ranks.
    rest = sum(len(one.columns) for one in selections)
    bounds = rows = 2 * rest + 1
    parts, variables = [], 0
    for one in selections:
        parts.append(Derivation(one, variables, rows))
        variables, rows = variables + len(one.columns), rows + len(one.row_of)
    costs = np.concatenate([np.zeros(0, np.int64), *(one.costs for one in selections)])
    bound = problem.pair_bound + sum(one.tree.excess for one in selections)
    floor = problem.pair_bound - sum(one.floor for one in selections)

    def distance(cost: int) -> Fraction:
        return cost * problem.unit + problem.offset

    output, count = ViprOutput(file), rest + 1 + len(placed)
    output.text(f"{_OPENING}VAR {count}\n")
    for one in selections:
        ahead, behind = (placed[items] + 1 for items in _items(one))
        output.text(lines("w%d_%d\n" if one.tree.model.weak else "s%d_%d\n", ahead, behind))
    output.text("rest\n" + lines("rank%d\n", placed + 1))
    output.text(f"INT {count - 1}\n" + lines("%d ", np.delete(np.arange(count), rest)))
    objective = np.append(_times(costs, problem.unit), 1)
    output.text(f"\nOBJ min\n{terms(np.arange(rest + 1), objective)}\nCON {rows} {bounds}\n")
    output.bounds(rest)
    summed = [(output.row(f"G {distance(floor)} 1 {rest} 1"), Fraction(1))]
    for part in parts:
        for block in part.selection.rows:
            output.rows(replace(block, columns=part.variables(block.columns)))

    cost, values = problem.cost(ranks), _solution(selections, costs, ranks)
    left_over = distance(cost - int(costs[values].sum()))
    solution = np.concatenate([values.astype(int), np.array([left_over], object), ranks])
    output.text(f"RTP range {distance(bound)} {distance(cost)}\n")
    output.text(f"SOL 1\nranking {terms(np.arange(count), solution)}\n")

    output.text(f"DER {sum(part.step_count for part in parts) + 1}\n")
    # Each derivation bounds its objective divided by the step.
    for part in parts:
        summed.append((part.write(output), problem.unit * part.selection.tree.model.step))
    reason = " ".join(f"{row} {weight}" for row, weight in summed)
    output.step(f"G {distance(bound)} OBJ", f"lin {len(summed)} {reason}")
    return bound


def _items(selection: Selection) -> tuple[Array, Array]:
    """For each variable, the problem's item that it puts ahead, and the one behind."""
    ahead, behind = np.divmod(selection.columns, selection.tree.model.size)
    return selection.tree.items[ahead], selection.tree.items[behind]


def _times(costs: Array, unit: Fraction) -> Array:
    """Each cost times the unit, as the text of an exact fraction. Zeros stay the number 0."""
    distinct, slots = np.unique(costs, return_inverse=True)
    return np.array([cost and str(cost * unit) for cost in distinct.tolist()], object)[slots]


def _solution(selections: list[Selection], costs: Array, ranks: Array) -> Array:
    """The variables' values in a ranking. Strict variables break its ties the cheaper way."""
    forward, backward = [np.zeros(0, bool)], [np.zeros(0, bool)]
    for one in selections:
        i, j = _items(one)
        ahead, broken = ranks[i] < ranks[j], (ranks[i] == ranks[j]) & (not one.tree.model.weak)
        forward.append(ahead | (broken & (i < j)))
        backward.append(ahead | (broken & (i > j)))
    ways = np.concatenate(forward), np.concatenate(backward)
    return min(ways, key=lambda values: int(costs[values].sum()))
