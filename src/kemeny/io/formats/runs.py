"""The results of search systems: TREC runs, and LETOR's lines of a query's documents."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kemeny.io.entries import first_mentions, numbered, numbered_names
from kemeny.io.formats.records import are_scored, is_json, parse_json
from kemeny.io.grid import Grid
from kemeny.io.reading import Reading
from kemeny.io.sources import located, numbered_lines
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

# The second field is Q0, or some other two capitals on a first line of rank 0 or 1.
_ITERATION = r"(?:[Qq]0|[A-Z]{2}(?=[ \t]+\S+[ \t]+[01][ \t]))"
TREC = re.compile(
    rf"(\s*#.*\n)*+\s*\S+[ \t]+({_ITERATION}[ \t]+\S+|0[ \t]+\S*[^\W\d]\S*)"
    r"[ \t]+\d+[ \t]+[-+.\de]+[ \t]+\S+\s*(\n|$)"
)
LETOR = re.compile(r"(\s*#.*\n)*+\s*-?[\d.]+ qid:\S+ \d+:")
_DOCUMENT = re.compile(r"\s*(?:docid\s*=\s*)?(\S+)")


def trec(text: str, options: Keywords) -> Reading:
    """One file of TREC runs."""
    return trec_runs({"the run": text}, options)


def _json_run(text: str, name: str) -> Iterator[list[str]]:
    """Yield TREC's six fields for a JSON run: ``{query: {doc: score}}`` or ``{query: [docs]}``."""
    with located(name):
        run = parse_json(text)
        for query, found in run.items() if isinstance(run, dict) else [("", None)]:
            found = list(found.items()) if isinstance(found, dict) else found
            if isinstance(found, list) and all(isinstance(doc, str | int) for doc in found):
                found = [(doc, 0) for doc in found]
            elif not (isinstance(found, list) and are_scored(found)):
                raise KemenyError("expected a run, like {query: {doc: score}} or {query: [docs]}.")
            for rank, (doc, score) in enumerate(found):
                yield [query, "Q0", str(doc), str(rank), str(score), Path(name).stem]


def trec_runs(files: dict[str, str], options: Keywords) -> Reading:
    """Read lines of ``query Q0 document rank score tag``. ``files`` maps a name to its text.

    Each tag is a judge of each query. As in trec_eval, the score decides, and not the rank.
    """
    cells, tags, lines = list[str](), list[str](), list[int]()
    for name, text in files.items():
        taken = set(tags)
        lined = ((at, line.split()) for at, line in numbered_lines(text, comments=False))
        for at, row in enumerate(_json_run(text, name), 1) if is_json(text) else lined:
            if len(row) != 6:
                raise KemenyError(f"line {at} of {name}: expected query Q0 doc rank score tag.")
            tags.append(f"{row[5]} ({name})" if row[5] in taken else row[5])
            lines.append(at)
            cells += row
    try:
        ranks, scores = (np.array(cells[column::6], float) for column in (3, 4))
    except ValueError as error:
        raise KemenyError(f"a TREC run's ranks and scores are numbers ({error}).") from None
    rows, judges = numbered(zip(cells[::6], tags, strict=True))
    own, items = numbered_names(cells[2::6], None)
    kept = first_mentions(rows, own, items, options, lambda at: f"line {lines[at]}, {tags[at]}")
    # A run that gives every document the same score, or none, has only its ranks to go by.
    scored = np.bincount(rows, abs(scores - scores[np.unique(rows, return_index=True)[1]][rows]))
    entries = rows[kept], own[kept], np.where(scored[rows] > 0, -scores, ranks)[kept]
    labels, queries = [tag for _, tag in judges], {"query": [query for query, _ in judges]}
    profile = Profile._from_entries(*entries, items, len(judges), labels=labels, columns=queries)
    how, place = "TREC runs, highest score first", lambda at: f"run {listing([labels[at - 1]])}"
    return Reading(replace(profile, kind="ballots"), how, [], "long", place, [], True, per="query")


def letor(text: str, options: Keywords) -> Grid:
    """The table of lines like ``2 qid:7 1:0.4 2:NULL #docid = D9``, less their first field."""
    rows, rankers = [], dict[str, None]()
    for at, line in numbered_lines(text, comments=False):
        fields, _, comment = line.partition("#")
        cells = dict(field.partition(":")[::2] for field in fields.split()[1:])
        if not cells.get("qid") or not all(cells.values()):
            raise KemenyError(f"line {at}: expected a label, qid:QUERY, and fields like 1:0.4.")
        document = named[1] if (named := _DOCUMENT.match(comment)) else f"line {at}"
        rows.append((cells.pop("qid"), document, cells))
        rankers |= dict.fromkeys(cells)
    header = ["qid", "docid", *(f"ranker {ranker}" for ranker in rankers)]
    # A field that is left out is 0, as in SVMlight.
    body = ([query, doc, *(cells.get(one, "0") for one in rankers)] for query, doc, cells in rows)
    return Grid.from_rows([header, *body], "the labels of relevance left out")
