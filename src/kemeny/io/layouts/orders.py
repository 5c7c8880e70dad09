"""An order of names on each row: with a column for each position, or whole in one cell."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise

import numpy as np

from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import Groups, from_orders, split_order
from kemeny.io.hints import ITEMS_IN_ROWS, LISTS_DOWN, NO_HEADER, Ambiguity, Caution, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import MUCH, Column, Columns, DataTable, repeat_rate
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_WORST = re.compile(r"(worst|last|least|bottom|lowest|bronze)\b")
_BEST = re.compile(r"(best|first|most|top|highest|gold|winner|favou?rite)\b")
_POINTS = re.compile(r"(?:\D* )?(\d{1,5}) (?:points?|pts?)")
COUNT = re.compile(r"(?i)(\d{1,15}) ?(voters?|votes?|ballots?|judges?|people|[x×])?")
_BETWEEN_SIDES = re.compile(r"\d+|vs\.?|v\.|versus|beats?|def(\.|eated)?|lost|over|at|and|[-@&]")
_COUNTED = LISTS_DOWN.then(Hint("they count the judges", counts="header"))
_ACROSS = "each row is an order, best first"
_MOST_SEARCHED = 500


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose the columns that hold orders: by headings like "1st", or by the names in them."""
    stated, chosen = evidence.layout == "orders", evidence.chosen
    if evidence.scored or (chosen and chosen.mostly_numbers and not stated):
        return
    if not stated and (mixed := chosen.having("numeric").lacking("position")):
        yield Strength.POSSIBLE, Ambiguity(f"{mixed[0]} holds numbers, and the others names.")
    elif chosen:
        yield Strength.LIKELY, (Positions if chosen[1:] else OrderCells)(evidence, chosen)
    if chosen:
        return
    free = evidence.free.lacking("label")
    runs = [run for run in _headed_runs(free) if not run.mostly_numbers or stated]
    found: list[Proposal] = [(Strength.EVIDENT, Positions(evidence, run)) for run in runs]
    # "Ballot" and "Response" are mostly ids, but may hold the order itself.
    worded = free.having("texts") - (free.having("position") if runs else [])
    for column in worded[:_MOST_SEARCHED] + evidence.free.having("order").having("worded"):
        if (strength := _order_strength(column)) == Strength.POSSIBLE and not stated:
            cause = f"{column} holds lists that may be ticked boxes, and not orders."
            yield strength, Ambiguity(cause, Columns([column]).hint("they are orders, best first"))
        elif strength is not None:
            found.append((max(strength, Strength.LIKELY), OrderCells(evidence, [column])))
    if stated and not found and (free := free.lacking("weighs")):
        for run in _sharing_runs(free) or [free.having("texts") or free]:
            yield Strength.LIKELY, (Positions if run[1:] else OrderCells)(evidence, run)
    else:
        yield from found or _unheaded(evidence, free.having("worded"))


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """A hint to read each row as an order, from the first column that shares names with another."""
    named = (evidence.chosen or evidence.free).having("worded").lacking("answers", "prose", "timed")
    if len(linked := named.linked()) > 2 and not evidence.scored:
        yield named.where(min(linked).__le__).hint(_ACROSS, layout="orders")


def _headed_runs(free: Columns) -> list[Columns]:
    """Runs of columns under headings like "1st", cut where the count restarts."""
    runs: list[dict[int, Column]] = []
    last = -1
    for at, column in enumerate(free):
        place = column.position
        if place is None or (place == 0 and not _extends(column, free[at + 1 :])):
            continue
        # Other columns, such as the reason for each choice, may stand between the positions.
        goes_on = runs and (place not in runs[-1] if at == last + 1 else place == max(runs[-1]) + 1)
        if not goes_on or column.question != free[last].question:
            runs.append({})
        runs[-1][place], last = column, at
    return [Columns(run.values()) for run in runs if len(run) > 1]


def _unheaded(evidence: Evidence, named: Columns) -> Iterator[Proposal]:
    """Proposals for text columns that share names, though no heading calls them positions."""
    if len(answers := Columns(named[:_MOST_SEARCHED]).having("answers")) > 1:
        yield Strength.POSSIBLE, _worded_ranks(answers)
    named, runs, series = (named - answers).lacking("background"), [], dict[str, Columns]()
    # A few times that recur are slots to choose from, and many are results.
    if (timed := named.having("timed")) and len(timed.cells) > 2 * len(timed):
        named -= timed
    # Columns like wish_1, wish_2 and wish_3 may have others between them.
    for column in named.saying(r"\d+$")[:_MOST_SEARCHED]:
        series.setdefault(column.words.rstrip("0123456789"), Columns()).append(column)
    for run in series.values():
        spread = len(run) > 2 and (np.diff(run) > 1).all() and run[0].overlap(run[1]) >= MUCH
        if spread and repeat_rate(run.head) < min(0.1, repeat_rate(run.head.T)):
            runs.append(run)
    for run in [] if runs else _sharing_runs(named):
        # Not if names repeat both ways, nor if two of them stand with numbers, as in a game.
        numbers = (evidence.free - run).having("numeric").lacking("background", "counts_rows")
        listed = min(repeat_rate(run.head), repeat_rate(run.head.T)) <= 0.25
        if listed and (len(run) > 2 or (run[0].overlap(run[1]) >= MUCH and not numbers)):
            runs.append(run)
        elif _are_on_a_scale(run):
            yield Strength.POSSIBLE, _worded_ranks(run)
    yield from ((Strength.LIKELY, Positions(evidence, run)) for run in runs)
    lists = Columns(Columns(c for c in named[:100] if not repeat_rate(c.head[None])).linked())
    if lists and len(evidence.table.rows) > 2 and not runs and not answers:
        down = LISTS_DOWN if lists == named else LISTS_DOWN.then(lists.hint())
        yield Strength.POSSIBLE, Ambiguity(f"{lists} may each list names, best first.", down)


def _sharing_runs(columns: Columns) -> list[Columns]:
    """Runs of neighbouring columns that share names."""
    group = columns.linked()
    ends = {leader: column for column, leader in group.items()}
    for before, column in pairwise(columns):
        if column not in group and (leader := group.get(before)) is not None:
            # Long lists have places where no name recurs, and the longest list ends alone.
            own, last, first = (np.count_nonzero(one.head) for one in (column, before, leader))
            if (column < ends[leader] >= leader + 6) or own <= last < first or not own:
                group[column] = leader
    runs = [Columns(run) for leader, run in groupby(columns, group.get) if leader is not None]
    runs = [run for run in runs if len(run) > 1]
    # Very long lists of rare names have few links. All but their labels belongs to them.
    return [columns.where(min(group).__le__)] if len(runs) > 2 and len(columns) > 100 else runs


def _extends(column: Column, positions: list[Column]) -> bool:
    """Whether a column could be one more position: it has the same names, and repeats none."""
    rows, orders = column.head != 0, column.table.head[:, positions]
    if column.has("label", "judge", "numeric") or not rows.any():
        return False
    again = (orders == column.head[:, None]).any(axis=1)[rows]
    return bool(np.isin(column.head[rows], orders).mean() >= MUCH and again.mean() <= 0.1)


def _are_on_a_scale(columns: Columns) -> bool:
    """Whether the columns hold so few distinct words that these are answers, and not items."""
    return len(columns) > 2 * len(np.unique(columns.head))


def _worded_ranks(columns: Columns) -> Ambiguity:
    answers = listing(dict.fromkeys(name for column in columns[:20] for name in column.names), 8)
    cause = f"{columns} seem to be items, but their cells are words: {answers}"
    scale = columns[0].answers or _are_on_a_scale(columns)
    names = None if scale else Hint("the cells name items", layout="orders")
    return Ambiguity(f"{cause}. List those, best first, with {spell('scale')}.", names)


def counts_in_header(columns: Columns) -> Iterator[Ambiguity]:
    """Object to headings that may count the voters for each list, as in a preference schedule."""
    found = [match for column in columns if (match := COUNT.fullmatch(column.name))]
    if len(found) < max(2, len(columns)):
        return
    said = all(match[2] for match in found) or columns[0].table.columns[0].has("weight")
    # Judges may be numbered in turn or by year, and positions from 0 or 1.
    numbers = np.sort([int(match[1]) for match in found])
    counting = (np.diff(numbers) == 1).all() and not 1 < numbers[0] < 100
    if said or not (counting or 1900 < numbers[0] <= numbers[-1] < 2100):
        named = columns.hint("they only name the judges")
        cause = f"the headings {columns} may count the judges."
        yield (Ambiguity if said else Caution)(cause, _COUNTED, LISTS_DOWN.then(named))


def _names_like_markers(table: DataTable, codes: Array, names: list[int]) -> list[int]:
    """The codes of texts like "NA" that are names here, as Namibia is among DE and FR."""
    vocabulary, found = table.vocabulary, []
    for code in np.flatnonzero(table.occurring(codes) & vocabulary.missing).tolist():
        text = vocabulary.texts[code]
        shape = re.compile(f"[A-Z]{{{len(text)}}}")
        if text in ("NA", "NAN", "NULL") and all(map(shape.fullmatch, vocabulary.array[names])):
            own = codes == code
            if own.sum(axis=1).max() == 1 and (own[:, :-1] & np.isin(codes[:, 1:], names)).any():
                found.append(code)
    return found


def orders_of(found: Candidate, codes: Array, marks: str, bars_tie: bool = False) -> list[Groups]:
    """For each code of the vocabulary, its text as tie groups; empty if not among ``codes``.

    ``marks`` separate the names within a cell. With ``bars_tie``, "A|B" may be a tie.
    """
    table = found.table
    given = np.flatnonzero(table.occurring(codes) & ~table.vocabulary.missing).tolist()
    given += [] if found.options["missing"] else _names_like_markers(table, codes, given)
    texts, orders = table.vocabulary.texts, [Groups()] * len(table.vocabulary.texts)
    known = {name_key(texts[code]) for code in given} if bars_tie else set()
    for code in given:
        # Vote records write two candidates at one rank as "A|B" or "A=B".
        tied = [name.strip() for name in texts[code].replace("=", "|").split("|")]
        is_tie = len(tied) > 1 and all(tied) and not known.isdisjoint(map(name_key, tied))
        orders[code] = [tied] if is_tie else split_order(texts[code], marks)
    return orders


class Positions(Candidate):
    """A column for each position. Headings like "2nd" or "12 points" put the columns in order."""

    layout, role, marks = "orders", "position", ""

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        places = {column: column.position for column in columns if column.position is not None}
        points = {c: -int(match[1]) for c in columns if (match := _POINTS.fullmatch(c.words))}
        order = points if len(points) == len(columns) and not evidence.selected else places
        self.placed = len(set(order.values())) == len(columns)
        super().__init__(evidence, sorted(order, key=order.__getitem__) if self.placed else columns)
        self.bearing = () if self.placed or self.marks else ("rank", "score", "outcome", "draw")
        # A lone column of whole numbers may count the orders, if these all differ.
        for column in self.others.lacking("background") if len(self.others) == 1 else []:
            values, orders = column.sample, self.columns.head
            whole = ((values >= 1) & (values % 1 == 0)).all() and values.max() > 1
            if whole and (np.diff(values) <= 0).any():
                self.strays = [column] if len(np.unique(orders, axis=0)) == len(orders) else []

    def odds(self) -> float:
        """Higher if the columns are headed as positions, share names, and repeat none in a row."""
        columns = self.columns
        if self.placed:
            return 7 - (15 if columns.mostly_numbers else 6) * repeat_rate(columns.head)
        shared = float(np.mean([one.overlap(two) for one, two in pairwise(columns[:50])] or [0]))
        if len(columns) > 10 * len(columns.head):  # A few long lists seldom agree on a position.
            shared = float(len(np.unique(columns.head)) < 0.9 * np.count_nonzero(columns.head))
        odds = 2 + 3 * min(1, 2 * shared) - 10 * repeat_rate(columns.head)
        odds -= 4 * bool(
            columns.having("answers", "prose", "timed") or self.others.having("verdict")
        )
        scattered = len(set(np.diff(columns).tolist())) > 2
        return odds - 2 * columns.mostly_numbers - 2 * scattered

    def read(self) -> Reading:
        table, columns, about = self.table, self.columns, self.about_rows(self.table)
        orders = orders_of(self, codes := table.codes[:, columns], self.marks, not self.marks)

        def place(row: int, first: int, second: int) -> str:
            both = f", columns {columns[first] + 1} and {columns[second] + 1}"
            return f"row {table.rows[row]}{both if len(columns) > 1 else ''}"

        profile = from_orders(codes, orders, self.options, place, **about)
        kind = self.kind(*(column.name + column.question for column in columns[:2] if columns[1:]))
        reading = Reading(profile, f"orders {columns.place}, best first")
        return reading.changed(origins=table.rows[profile.origins - 1], kind=kind)

    def objections(self) -> Iterator[Ambiguity]:
        evidence, columns = self.evidence, self.columns
        if not self.selected and not evidence.names:
            yield from (Ambiguity(str(one), *one.hints) for one in counts_in_header(columns))
        if not self.placed and not evidence.layout:
            if columns[0].question or not columns.lacking("answers"):
                yield _worded_ranks(columns)
            if len(columns) > 2 and len(columns.saying("loser")) > 1:
                yield Ambiguity(f"{columns} seem to be sides, and not positions.")
            for column in Columns(columns[1:]).having("winner"):
                yield Ambiguity(f"{column} seems to say who won, but there are no two sides.")
            for column in [] if self.selected else self.others.having("verdict"):
                cause = f"{columns} may be what was shown, and {column} the verdict on it."
                yield Ambiguity(cause, columns.hint(f"it has no bearing, and {_ACROSS}"))
            if _WORST.match(columns[0].words):
                turned = Columns(columns[::-1]).hint("the last is the best")
                yield Ambiguity(f"{columns} seem to begin with the worst.", turned)
        if not evidence.names:
            yield from self._lists_down()
        yield from self._numbers_between()
        if not self.selected:
            yield from self._neighbours()

    def _numbers_between(self) -> Iterator[Ambiguity]:
        """Object if each name is followed by a number, which may be its rank or its score."""
        columns, own = self.columns, set(self.columns)
        after = self.others.having("numeric").where(lambda column: column - 1 in own)
        if len(after) == len(columns):
            agree = (np.diff(after.sample) > 0).any() != (np.diff(after.sample) < 0).any()
            cause = f"{after[0]} may be the rank or the score of {columns[0]}."
            if not self.selected:
                yield Ambiguity(cause, columns.hint(_ACROSS) if agree else None)
            elif not (agree or self.placed) and len(columns) > 2:
                yield Caution(cause)

    def _lists_down(self) -> Iterator[Ambiguity]:
        """Object if the columns may be the lists: a list has no name twice, and no gap."""
        columns, cells, stated = self.columns, self.columns.head, self.evidence.layout
        across, down = repeat_rate(cells), repeat_rate(cells.T)
        gaps, gaps_down = (np.diff(one.astype(bool) * 1).max(initial=0) for one in (cells, cells.T))
        settled = self.placed or len(cells) < 2 or down > (max(0.1, across) if across else 0.02)
        settled = settled or (self.selected and (stated or across <= down))
        if not settled and (across > down or gaps > gaps_down):
            yield Ambiguity("the columns are lists of distinct names, not the rows.", LISTS_DOWN)
        numbered = not self.selected and all(column.name.isdecimal() for column in columns)
        for column in self.others.having("counts_rows") if numbered or not settled else []:
            if column.has("rank") or re.match("(?i)1st|first", self.table.text(column)[0]):
                ways = LISTS_DOWN, _COUNTED if numbered else None
                yield Ambiguity(f"{column} numbers the rows as positions.", *ways)
        # Among many judges some agree on a position, but among a few they need not.
        said = stated or not self.table.has_header or self.others.having("label", "worded")
        few = said and len(cells) < 6 and columns.lacking("numbered judge")
        wide = not across and len(columns) >= max(10, 2 * len(cells))
        if not (settled or wide or few or gaps_down > gaps or _BEST.match(columns[0].words)):
            # Nothing then shows that the first row is a header, unless it numbers the columns.
            named = len({re.sub(r"\d+|\b\w$", "", column.name) for column in columns}) > 1
            headless = NO_HEADER.then(LISTS_DOWN) if named and not self.others else None
            rows = columns.hint(_ACROSS, layout="orders")
            yield Ambiguity("the rows or the columns may be the lists.", LISTS_DOWN, headless, rows)

    def _neighbours(self) -> Iterator[Ambiguity]:
        """Object to setting aside a nearby column that may continue the orders."""
        columns, others, own = self.columns, self.others, set(self.columns)
        # Where many names are seen once, only a heading tells the lists' tops from their labels.
        uses = np.unique(columns.head, return_counts=True)[1]
        unheaded = not self.table.has_header and (uses == 1).mean() > 0.3
        for column in others.where({min(columns) - 1, max(columns) + 1}.__contains__):
            tails = Counter(name.partition(": ")[2] for name in column.names)
            if 2 * sum(tails[name] for name in columns.cells if name) > len(column.names):
                yield Ambiguity(f"{column} holds a label and a name. Give each its own column.")
            # A first or last choice that all agree on shares no name, and neither does a country.
            repeats = column.worded and (unheaded or len(column.names) < min(2000, column.texts))
            unsure = repeats and len(columns) > 2 and not column.has("label")
            if _extends(column, columns) if self.placed else unsure:
                stem = re.escape(column.words.rstrip("0123456789"))
                alike = {column, *(others.saying(rf"^{stem}\d*$") if stem else [])}
                longer = Columns(sorted(own | alike)).hint(f"{column} is one")
                ways = [columns.hint(f"{column} is no position")]
                ways.insert(0 if self.placed else 1, longer)
                yield Ambiguity(f"{column} may be a position, but would be set aside.", *ways)
        # Two columns of names may be a game's sides, and any column that repeats its outcome.
        repeating = others.having("stock").lacking("distinct", "background")
        if len(columns) == 2 and not self.placed and repeating:
            longer = Columns(sorted(columns + repeating[:1])).hint("it is a position")
            ways = [columns.hint(f"it has no bearing, and {_ACROSS}"), longer]
            cause = f"{repeating[0]} may bear on the ranking, but would be set aside."
            yield Ambiguity(cause, *(ways if len(repeating[0].names) == 1 else ways[:1]))


class OrderCells(Positions):
    """One column, each of whose cells holds a whole order."""

    role = "order"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        self.marks = separator(columns[0].names)
        super().__init__(evidence, columns)

    def odds(self) -> float:
        """Higher if two cells disagree on an order, as lists of ticked boxes never do."""
        column = self.columns[0]
        headed = re.search("rank|order|prefer|vote|ballot", column.words)
        return 1 + 4 * _disagree(cell_lists(column.names, self.marks)) + 2 * bool(headed)

    def objections(self) -> Iterator[Ambiguity]:
        column = self.columns[0]
        if self.evidence.layout or not (lists := cell_lists(column.names, self.marks)):
            return
        # Programs also write ranks as [2, 1, 3].
        ranks = {str(rank + 1) for rank in range(len(lists[0]))}
        if column.names[0].startswith("[") and all(ranks.issuperset(names) for names in lists):
            numbered = Hint("they are the items' numbers, best first", layout="orders")
            yield Ambiguity(f"the lists in {column} could be ranks, or numbered items.", numbered)
        # "en->fr" may be the name of a row of numbers, which would all be set aside.
        numbers = self.others.having("numeric").lacking("background", "counts_rows", "weighs")
        named = column.has("entrant", "judge", "label") or max(map(len, lists)) < 3
        own = len(column.stock) > 0.7 * len(column.head) or len(lists) < 0.7 * len(column.names)
        own = own and not self.selected
        if own and ((named and numbers) or (column == 0 and len(numbers) > 1)):
            judges = Hint("each row is a judge", names=self.columns.typed)
            cause = f"{column} may name the rows, since {numbers} would be set aside."
            yield Ambiguity(cause, ITEMS_IN_ROWS, judges, self.columns.hint("it holds orders"))
        if len(numbers) > 2 and not (self.selected or _disagree(lists)):
            cause = f"the lists in {column} never disagree, and {numbers} would be set aside."
            yield Ambiguity(cause, self.columns.hint("it holds orders"))


def separator(cells: list[str]) -> str:
    """What separates the names in cells that are known to hold orders."""
    text = "".join(cells)
    for marks in (">;", ",|", "\n"):
        if (mark := max(marks, key=text.count)) in text:
            return mark
    return " " if "=" not in text and _disagree(cell_lists(cells, " ")) else ">"


def cell_lists(cells: list[str], mark: str) -> list[list[str]]:
    """The names in each cell that has this ``mark``, roughly parsed, to judge a column by."""
    unwrapped = (re.sub(r"^\((['\"].*)\)$", r"\1", cell) for cell in cells if mark in cell)
    split = (re.split(f"[{mark}=]", cell) for cell in unwrapped)
    bare = ([re.sub(r"^\s*\d+[.):] ", "", name).strip(" []'\"") for name in one] for one in split)
    return [[key for name in names if (key := name_key(name))] for names in bare]


def _disagree(lists: list[list[str]]) -> bool:
    """Whether two lists have some pair of names the other way round."""
    pairs = {pair for names in lists[:200] for pair in combinations(dict.fromkeys(names[:12]), 2)}
    return any((second, first) in pairs for first, second in pairs)


def _order_strength(column: Column) -> Strength | None:
    """How surely a column's cells are whole orders; None if they are no lists at all."""
    lists = cell_lists(column.names, mark := separator(column.names))
    uses = Counter(name for names in lists for name in names)
    recurring = len(uses) <= 0.7 * uses.total() or (len(lists) == 1 and uses.total() > 1)
    if not recurring or 3 * len(lists) < len(column.names) or uses.total() < 2 * len(lists):
        return None
    if not lists or (any(s.count("(") != s.count(")") for s in uses) and not _disagree(lists)):
        return None
    if mark == " ":
        # Sentences share words too, but rankings are made of nothing else.
        whole = all(len(set(names)) == len(names) for names in lists) and min(uses.values()) > 1
        long = uses.total() >= 2.5 * len(lists) and not any(map(_BETWEEN_SIDES.fullmatch, uses))
        return Strength.LIKELY if whole and long else None
    # Ticked boxes mostly come in the order of the form, but may come in that of the clicks. So
    # among many questions, lists that disagree must also be of one length, or be headed as orders.
    headed = re.search("rank|order|prefer", column.words)
    even = len(lists) == len(column.names) and len(set(map(len, lists))) == 1
    ordered = _disagree(lists) and (headed or even or len(column.table.used) < 8)
    if mark == ">" or column.names[0].startswith("[") or (mark == ";" and ordered):
        return Strength.EVIDENT
    if len(lists) == 1 and max(3, column.texts) < len(column.codes):
        return None  # One ticked box, whose label has commas.
    same = len(set(map(frozenset, lists))) == 1 or len(lists) < 3
    return Strength.LIKELY if ordered or same or headed else Strength.POSSIBLE
