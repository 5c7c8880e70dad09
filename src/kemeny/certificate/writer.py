"""Put the trees' proofs together in one VIPR file. checker/program.py says what it must mean."""

import gzip
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from kemeny.certificate.derivation import Derivation
from kemeny.certificate.output import Output, lines, terms
from kemeny.certificate.recording import Recording
from kemeny.certificate.selection import Selection
from kemeny.problem.problem import Problem
from kemeny.utils.arrays import Array
from kemeny.utils.files import explaining_failure, replacing

_OPENING = """\
% A ranking, and a proof that no ranking has a distance below the first number after RTP.
% To check it against the data: kemeny verify DATA THIS_FILE
% Items count from 1. w3_7 is 1 if item 3 is ahead of item 7, and so is s3_7 once ties are broken.
% rank3 is the rank of item 3, and rest is what the other variables leave of the distance.
VER 1.0
"""
# Higher levels take several times as long, for a file that is a little smaller.
COMPRESSION = 3


@contextmanager
def recording_for(path: str | os.PathLike[str]) -> Iterator[Recording]:
    """A recording whose steps wait beside this path, in a file that even a kill leaves no trace of.

    The system's folder for temporary files may be held in memory.
    """
    with (
        explaining_failure(path),
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent) as spool,
    ):
        yield Recording(spool)


@contextmanager
def output_file(path: str | os.PathLike[str]) -> Iterator[BufferedIOBase]:
    """A file that gets this name only if the block succeeds."""
    with replacing(path) as scratch, ExitStack() as stack:
        file: BufferedIOBase = stack.enter_context(scratch.open("wb"))
        if Path(path).suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", COMPRESSION, file, mtime=0))
        yield file


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[tuple[Recording, BufferedIOBase]]:
    """Both at once, for a search so short that the unfinished file may lie in the folder."""
    with recording_for(path) as recording, output_file(path) as file:
        yield recording, file


def write(
    file: BufferedIOBase, recording: Recording, problem: Problem, placed: Array, ranks: Array
) -> int:
    """Write a ranking, and the proof of the best bound that a recording holds.

    Parameters
    ----------
    file
        Where the certificate goes.
    recording
        What the search did.
    problem
        What it solved, with exact costs.
    placed, ranks
        For each of the problem's items, its index in the data, and its dense rank.

    Returns
    -------
    int
        The lower bound that the certificate proves, as a cost of the problem.

    Raises
    ------
    SolverError
        If the recording is no proof.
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

    output, count = Output(file), rest + 1 + len(placed)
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
    summed += [(part.write(output), part.weight(problem.unit)) for part in parts]
    reason = " ".join(f"{row} {weight}" for row, weight in summed)
    output.step(f"G {distance(bound)} OBJ", f"lin {len(summed)} {reason}")
    return bound


def _items(selection: Selection) -> tuple[Array, Array]:
    """For each variable, the problem's item that it puts ahead, and the one behind."""
    ahead, behind = np.divmod(selection.columns, selection.tree.model.size)
    return selection.tree.items[ahead], selection.tree.items[behind]


def _times(costs: Array, unit: Fraction) -> Array:
    """Costs as exact distances, in text where they are not zero."""
    distinct, slots = np.unique(costs, return_inverse=True)
    return np.array([cost and str(cost * unit) for cost in distinct.tolist()], object)[slots]


def _solution(selections: list[Selection], costs: Array, ranks: Array) -> Array:
    """The variables' values in a ranking. Strict ones break its ties, the cheaper of two ways."""
    forward, backward = [np.zeros(0, bool)], [np.zeros(0, bool)]
    for one in selections:
        i, j = _items(one)
        ahead, broken = ranks[i] < ranks[j], (ranks[i] == ranks[j]) & (not one.tree.model.weak)
        forward.append(ahead | (broken & (i < j)))
        backward.append(ahead | (broken & (i > j)))
    ways = np.concatenate(forward), np.concatenate(backward)
    return min(ways, key=lambda values: int(costs[values].sum()))
