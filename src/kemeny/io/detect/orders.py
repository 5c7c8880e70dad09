"""Recognise orders with a row for each judge: a column for each position, or all in one cell."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import separators, sharing
from kemeny.io.detect.blocks import counts_rows
from kemeny.io.detect.evidence import Claim, Evidence, Strength, choosing, refusal
from kemeny.io.detect.headers import DOWN, NO_HEADER
from kemeny.io.detect.lists import COUNTED, headed_by_counts
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.utils.text import listing

_WORST = re.compile(r"(worst|last|least|bottom|lowest|bronze)\b.*")
_BEST = re.compile(r"(best|first|most|top|highest|gold|winner|favou?rite)\b.*")
_POINTS = re.compile(r"(?:\D* )?(\d{1,5}) (?:points?|pts?)")
_MOST_SEARCHED = 500
_ACROSS = "each row is an order, best first"


def claims(evidence: Evidence) -> Iterator[Claim]:
    """Claims for columns headed by positions, cells that hold orders, and shared names."""
    table, stated = evidence.table, evidence.stated("orders")
    if not evidence.allows("orders") or evidence.scored:
        return
    if evidence.selected:
        numbers, words = (counts[evidence.chosen].sum() for counts in table.census)
        if evidence.chosen and (stated or numbers < words):
            yield from _chosen(evidence)
        return
    free = [at for at in evidence.free if not evidence.headed(at, headings.LABEL)]
    found = [(Strength.EVIDENT, run) for run in _positions(evidence, free)]
    placed = {at for _, run in found for at in run}
    worded = [at for at in free if table.census[1][at] and at not in placed]
    # "Ballot" and "Response" are mostly ids, but may hold the order itself.
    cast = [at for at in evidence.others(free) if evidence.words(at) in ("ballot", "response")]
    for at in [*worded[:_MOST_SEARCHED], *filter(evidence.worded, cast)]:
        strength = separators.strength(table, at)
        if strength == Strength.POSSIBLE and not stated:
            cause = f"{table.called(at)} has no two lists that disagree, so may be ticked boxes."
            remedy = choosing([at], "they are orders, best first")
            yield Claim(strength, remedy, refusal(cause, remedy))
        elif strength is not None:
            found.append((max(strength, Strength.LIKELY), [at]))
    for run in sharing.spread_series(evidence, worded[:_MOST_SEARCHED]):
        found.insert(0, (Strength.EVIDENT if len(run) > 3 else Strength.LIKELY, run))
    if not found and stated:
        named = [at for at in free if not evidence.looks_like_weights(at)]
        runs = sharing.sharing_runs(evidence, named) or [worded or named] * bool(named)
        found = [(Strength.LIKELY, run) for run in runs]
    elif not found:
        named = list(filter(evidence.worded, worded))
        answers = [at for at in named[:_MOST_SEARCHED] if sharing.holds_answers(evidence, at)]
        if len(answers) > 1:
            yield Claim(Strength.POSSIBLE, Remedy(""), partial(_refuse_words, evidence, answers))
        runs = sharing.sharing_runs(evidence, sorted(set(named) - set(answers)))
        found = [(Strength.LIKELY, run) for run in runs if _may_be_lists(evidence, run)]
        if not found and not answers and (lists := sharing.lists_side_by_side(evidence, named)):
            cause = f"{listing(map(table.heading, lists), 3)} may each list names, best first."
            down = DOWN if lists == named else DOWN.then(choosing(lists))
            yield Claim(Strength.POSSIBLE, down, refusal(cause, down))
    for strength, run in found:
        yield Claim(strength, evidence.question(run), partial(_settle, evidence, run))


def _may_be_lists(evidence: Evidence, columns: list[int]) -> bool:
    """Not if names repeat both ways, nor if two of them stand with numbers, as in a game."""
    cells = evidence.table.head[:, columns]
    if min(sharing.repeat_rate(cells), sharing.repeat_rate(cells.T)) > 0.25:
        return False
    numbers = (at for at in evidence.others(columns) if evidence.numeric(at))
    return len(columns) > 2 or (
        sharing.overlap(evidence, columns) >= sharing.MUCH
        and all(
            evidence.headed(at, headings.BACKGROUND) or counts_rows(evidence, at) for at in numbers
        )
    )


def _chosen(evidence: Evidence) -> Iterator[Claim]:
    table, columns = evidence.table, evidence.chosen
    for at in [] if evidence.stated("orders") else columns:
        if evidence.numeric(at) and not headings.position(table.names[at]):
            cause = f"{table.called(at)} holds numbers, and the others names."
            yield Claim(Strength.POSSIBLE, Remedy(""), refusal(cause))
            return
    yield Claim(Strength.LIKELY, Remedy(""), partial(_settle, evidence, columns))


def _positions(evidence: Evidence, free: list[int]) -> list[list[int]]:
    """Runs of columns of names under headings like "1st", cut where the count restarts."""
    table = evidence.table
    if not evidence.stated("orders") and not table.census[1][free].any():
        return []
    runs: list[dict[int, int]] = []
    last = -1
    for index, at in enumerate(free):
        place = headings.position(table.names[at])
        if place is None or (place == 0 and not sharing.extends(evidence, free[index + 1 :], at)):
            continue
        # Other columns, such as the reason for each choice, may stand between the positions.
        if not (
            runs
            and table.questions[at] == table.questions[free[last]]
            and (place not in runs[-1] if index == last + 1 else place == max(runs[-1]) + 1)
        ):
            runs.append({})
        runs[-1][place], last = at, index
    numbers, words = table.census
    stated = evidence.stated("orders")
    return [
        run
        for run in (list(places.values()) for places in runs)
        if len(run) > 1
        and (words[run].sum() > numbers[run].sum() or (stated and numbers[run].any()))
    ]


def _settle(evidence: Evidence, columns: list[int]) -> Plan:
    table = evidence.table
    places = {headings.position(table.names[at]): at for at in columns}
    placed = None not in places and len(places) == len(columns)
    if not evidence.selected and not evidence.names and headed_by_counts(evidence, columns):
        cause = f"the headings {listing(map(table.heading, columns), 4)} may count the judges."
        raise Unsettled(cause, DOWN.then(COUNTED), DOWN.then(choosing(columns, "they name them")))
    evidence.require_no_weights(columns, choosing(columns))
    if not evidence.selected and (at := _unnamed_count(evidence, columns)) is not None:
        raise evidence.unaccounted(at, "may count the orders, which all differ", choosing(columns))
    if len(columns) == 1:
        if not evidence.stated("orders") and separators.may_be_ranks(table, columns[0]):
            raise Unsettled(
                f"the lists in {table.called(columns[0])} could be ranks, or numbered items.",
                Remedy("they are the items' numbers, best first", layout="orders"),
            )
        return evidence.plan("orders", columns, separator=separators.separator(table, columns[0]))
    if placed:
        columns = [places[place] for place in sorted(places, key=lambda place: place or 0)]
        if not evidence.selected:
            _require_every_position(evidence, columns)
        return evidence.plan("orders", columns)
    points = [_POINTS.fullmatch(evidence.words(at)) for at in columns]
    if all(points) and not evidence.selected:
        worth = {at: int(match[1]) for at, match in zip(columns, points, strict=True) if match}
        return evidence.plan("orders", sorted(columns, key=lambda at: -worth[at]))
    if not evidence.stated("orders"):
        if table.questions[columns[0]] or all(
            sharing.holds_answers(evidence, at) for at in columns
        ):
            _refuse_words(evidence, columns)
        if len(columns) > 2 and sum("loser" in evidence.words(at) for at in columns) > 1:
            raise Unsettled(
                f"{listing(map(table.heading, columns), 4)} seem to be sides, and not positions."
            )
        if _WORST.fullmatch(evidence.words(columns[0])):
            raise Unsettled(
                f"{listing(map(table.heading, columns), 3)} seem to begin with the worst.",
                choosing(columns[::-1], "the last is the best"),
            )
    _require_lists_across(evidence, columns)
    if not evidence.selected:
        _account_for_columns(evidence, columns)
    return evidence.plan("orders", columns)


def _require_every_position(evidence: Evidence, columns: list[int]) -> None:
    """Refuse headed positions if the rows are numbered too, or the orders go on beside them."""
    table = evidence.table
    if all(table.names[at].isdecimal() for at in columns) and not evidence.names:
        _require_no_places(evidence, columns, DOWN.then(COUNTED))
    longer = list(columns)
    for step, at in ((-1, min(columns)), (1, max(columns))):
        while (at := at + step) in evidence.free and sharing.extends(evidence, longer, at):
            longer.insert(0 if step < 0 else len(longer), at)
    if missed := [at for at in longer if at not in columns]:
        raise Unsettled(
            f"{table.called(missed[0])} may be a position, but would be set aside.",
            choosing(longer, "it is one"),
            choosing(columns, "it has no bearing"),
        )


def _require_no_places(evidence: Evidence, columns: list[int], *further: Remedy) -> None:
    for at in evidence.others(columns):
        ordinal = evidence.table.text(0, at).lower().startswith(("1st", "first"))
        if (ordinal or evidence.headed(at, headings.RANK)) and counts_rows(evidence, at):
            cause = f"{evidence.table.called(at)} numbers the rows as positions."
            raise Unsettled(cause, DOWN, *further)


def _unnamed_count(evidence: Evidence, columns: list[int]) -> int | None:
    """The only other column, if it holds whole numbers beside orders that are each given once."""
    table, others = evidence.table, evidence.others(columns)
    if len(others) != 1 or evidence.headed(at := others[0], headings.BACKGROUND):
        return None
    values = table.sample[:, at]
    whole = ((values >= 1) & (values % 1 == 0)).all() and values.max() > 1
    whole = whole and not (np.diff(values) > 0).all()
    once = len(np.unique(table.head[:, columns], axis=0)) == len(table.head) if whole else False
    return at if once else None


def _refuse_words(evidence: Evidence, columns: list[int]) -> Plan:
    table = evidence.table
    answers = sharing.holds_answers(evidence, columns[0])
    raise Unsettled(
        f"{listing(map(table.heading, columns), 3)} seem to be items, but their cells are words, "
        f"such as {listing(table.words(columns[0])[:2])}. Write those as ranks or scores.",
        *[Remedy("the cells name items, best first", layout="orders")] * (not answers),
    )


def _require_lists_across(evidence: Evidence, columns: list[int]) -> None:
    """Without positions in the header, a list is what has no name twice and no gap."""
    table, cells = evidence.table, evidence.table.head[:, columns]
    across, down = sharing.repeat_rate(cells), sharing.repeat_rate(cells.T)
    others = evidence.others(columns)
    if len(cells) < 2 or evidence.names or down > (max(0.1, across) if across else 0.02):
        return
    if evidence.selected and (evidence.stated("orders") or across <= down):
        return
    rows = choosing(columns, _ACROSS, layout="orders")
    if across > down or (sharing.has_gaps(cells) and not sharing.has_gaps(cells.T)):
        raise Unsettled("the columns are lists of distinct names, and the rows are not.", DOWN)
    _require_no_places(evidence, columns)
    # Among many judges some agree on a position, but among a few they need not.
    few = len(cells) < 6 and not all(evidence.headed(at, headings.NUMBERED_JUDGE) for at in columns)
    said = evidence.stated("orders") or not any(table.names)
    judged = any(evidence.headed(at, headings.LABEL) or evidence.worded(at) for at in others)
    ragged = sharing.has_gaps(cells.T) and not sharing.has_gaps(cells)
    # Nor would so many judges all disagree on every position.
    wide = not across and len(columns) >= max(10, 2 * len(cells))
    if not (
        wide or ragged or _BEST.fullmatch(evidence.words(columns[0])) or (few and (said or judged))
    ):
        # Nothing then shows that the first row is a header, unless it numbers the columns.
        named = len({re.sub(r"\d+|\b\w$", "", table.names[at]) for at in columns}) > 1
        headless = [NO_HEADER.then(DOWN), NO_HEADER.then(rows)] * (named and not others)
        raise Unsettled("either the rows or the columns may be the lists.", DOWN, rows, *headless)


def _account_for_columns(evidence: Evidence, columns: list[int]) -> None:
    table = evidence.table
    # Where many names are seen once, only a heading tells the lists' tops from their labels.
    uses = np.unique(table.head[:, columns], return_counts=True)[1]
    unheaded = not any(table.names) and (uses == 1).mean() > 0.3
    if (first := columns[0] - 1) in evidence.free:
        known = {name for at in columns[:50] for name in table.words(at)}
        cells = table.words(first)
        if 2 * sum(cell.partition(": ")[2] in known for cell in cells) > len(cells):
            raise Unsettled(
                f"{table.called(first)} holds a label and a name, like {listing(cells[:1])}. "
                "Give each a column of its own."
            )
    for at in evidence.others(columns):
        # A first or last choice that all agree on shares no name, and neither does a country.
        beside = at in (columns[0] - 1, columns[-1] + 1) and not evidence.headed(at, headings.LABEL)
        if (
            beside
            and len(columns) > 2
            and evidence.worded(at)
            and (len(table.words(at)) < min(2000, table.census[1][at]) or unheaded)
        ):
            stem = re.sub(r"\d+", "", table.names[at])
            alike = [one for one in evidence.free if re.sub(r"\d+", "", table.names[one]) == stem]
            raise Unsettled(
                f"{table.called(at)} may or may not be a position of the orders beside it.",
                choosing(columns, f"{table.called(at)} is no position"),
                choosing(sorted({*columns, at, *alike * bool(stem)}), f"{table.called(at)} is one"),
            )
        patterns = (headings.RANK, headings.SCORE, headings.OUTCOME, headings.DRAW)
        # Two columns of names may be a game's sides, and any column that repeats its outcome.
        game = len(columns) == 2 and (beside or not evidence.stated("orders"))
        game = game and not table.distinct(at)
        game = (
            game and not evidence.headed(at, headings.BACKGROUND) and bool(table.head[:, at].any())
        )
        if game or any(evidence.headed(at, pattern) for pattern in patterns):
            raise Unsettled(
                f"{table.called(at)} may bear on the ranking, but would be set aside.",
                choosing(columns, f"it has no bearing, and {_ACROSS}"),
                *[choosing(sorted([*columns, at]), "it is a position")]
                * (beside and len(table.words(at)) == 1),
            )
