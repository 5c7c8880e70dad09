"""Cast vote records with a 0/1 column for each candidate and rank."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import numbered_names
from kemeny.io.hints import Hint
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

_RANK = r"(?:rank|choice|preference)"
_NAMED = r"(?P<contest>.+: |.+ - |)(?P<name>(?!Q\d+_).+?)[ _:(-]+"
# The headings of Dominion, of Clear Ballot, and of tables like "Ann - Rank 2" and "Rank 2: Ann".
_HEADINGS = (
    r"(?P<contest>.*?) ?\([^(]*Number of ranks=\d+\) (?P<name>.+)\((?P<rank>\d{1,3})\)( .*)?",
    r"Choice_\d+_\d+:(?P<contest>.+?):(?P<rank>\d{1,3}):([a-z ]+ \d+:)?(?P<name>[^:]+)(:.*)?",
    rf"{_NAMED}{_RANK}[ _]?(?P<rank>\d{{1,3}})\)?",
    rf"{_NAMED}(?P<rank>\d{{1,3}})(st|nd|rd|th)[ _]{_RANK}\)?",
    rf"(?P<contest>.+ |){_RANK}[ _]?(?P<rank>\d{{1,3}})[ _:-]+(?P<name>.+)",
)
_WORDS = {"x": 1, "true": 1, "yes": 1, "false": 0, "no": 0}


class Box(NamedTuple):
    """A column, and the candidate and rank that a mark in it stands for."""

    column: Column
    name: str
    rank: int


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose each contest that has a column of marks for its candidates at each rank."""
    contests = defaultdict[str, list[Box]](list)
    for column in [] if evidence.scored else evidence.chosen or evidence.free:
        if match := _parsed(column):
            contests[match["contest"]].append(Box(column, match["name"], int(match["rank"])))
    for prefix in [contest for contest in contests if contest] if "" in contests else []:
        # Beside plain names, "Star Wars: A New Hope" is a name too, and no contest's.
        contests[""] += (box._replace(name=prefix + box.name) for box in contests.pop(prefix))
    for contest, boxes in contests.items():
        names, ranks = {box.name for box in boxes}, {box.rank for box in boxes}
        # Boxes that nobody marked may be left out.
        crossed = min(len(names), len(ranks)) > 1 and 2 * len(boxes) > len(names) * len(ranks)
        if crossed and _hold_marks(evidence.table, boxes):
            yield Strength.UNIQUE, Marks(evidence, contest, boxes)


def _hold_marks(table: DataTable, boxes: list[Box]) -> bool:
    """Whether most of the boxes' filled cells, in the top rows, say marked or not marked."""
    top = table.head[:, [box.column for box in boxes]]
    filled = _marks(table, top[top != 0])
    return bool((filled >= 0).sum() > 0.8 * len(filled))


def _parsed(column: Column) -> re.Match[str] | None:
    matches = (re.fullmatch(heading, column.name, re.IGNORECASE) for heading in _HEADINGS)
    return next(filter(None, matches), None)


def _marks(table: DataTable, codes: Array) -> Array:
    """For each cell, 1 if it is marked, 0 if it is not, and -1 if it holds something else."""
    vocabulary, used = table.vocabulary, table.occurring(codes)
    meaning = np.select(
        [vocabulary.value == 1, (vocabulary.value == 0) | vocabulary.missing], [1, 0], -1
    )
    words = used & vocabulary.word
    meaning[words] = [_WORDS.get(text.lower(), -1) for text in vocabulary.array[words]]
    return np.asarray(meaning.astype(np.int8)[codes])


class Marks(Candidate):
    """The boxes of one contest. Candidates who are marked at one rank are tied."""

    layout, role = "orders", "mark"

    def __init__(self, evidence: Evidence, contest: str, boxes: list[Box]) -> None:
        super().__init__(evidence, sorted(box.column for box in boxes))
        void = set(map(name_key, self.options["missing"]))
        voted = (box for box in boxes if name_key(box.name) not in void)
        self.contest, self.boxes = contest, sorted(voted, key=lambda box: box.rank)

    def choice(self) -> Hint:
        return self.columns.hint(f"the contest is {listing([self.contest.strip(':- ')])}")

    def odds(self) -> float:
        """High, unless some of the contest's boxes are left out."""
        contests = {match["contest"] for match in map(_parsed, self.others) if match}
        return 0 if self.contest in contests else 9

    def read(self) -> Reading:
        if not self.boxes:
            raise KemenyError("no candidate is left.")
        table, (columns, names, ranks) = self.table, zip(*self.boxes, strict=True)
        marks = _marks(table, table.codes[:, columns])
        for row, at in np.argwhere(marks < 0)[:1]:
            raise KemenyError(f"{table.cell(row, columns[at])} is neither 0 nor 1.")
        (rows, marked), (item_of, items) = (marks > 0).nonzero(), numbered_names(list(names), None)
        profile = self.from_entries(rows, item_of[marked], np.array(ranks)[marked], items)
        how = f"a 0/1 mark for each candidate and rank {self.columns.place}"
        return Reading(profile, how).changed(kind="ballots")
