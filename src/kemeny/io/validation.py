"""The check on every reading, whichever layout made it and whether options or evidence chose it.

A reading is accepted only if it accounts for the file: for the widths, columns and numbers of a
table, and for the names and judges of the profile that it gives.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from unicodedata import normalize

import numpy as np

from kemeny.io import blocks, headings, hints, numbering
from kemeny.io.candidate import Candidate
from kemeny.io.cells import BRACKETED, FILLER, MARKER
from kemeny.io.hints import Ambiguity, Caution, Hint, Remark, Suspicion
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns, repeat_rate
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number

Objections = Iterator[Ambiguity]
_JOINT = re.compile(r"(?<=\w|\))(\W+((and|or|vs)\W+)?|_)(?=\w)")
# A count, a weight, a rating, a tag or a comment that has stuck to a name.
_STUCK = re.compile(r"^(.*(\|\||[:,;])\s*|\d+ ?[x×*] ?|1[.)] )(?=\D)|\s*([*^/:,;] ?\d+| #.*)$")
_STOPS = ".,;:'’\"“”!"
_PUNCTUATION = re.compile(rf"(?<=[^\W\d])[-–_ {_STOPS}]+(?=[^\W\d])|(?<!\d)[{_STOPS}]|[.,;]$")
_MOST_NAMES, _MOST_JUDGES = 100_000, 10_000


def check_table(candidate: Candidate, strict: bool) -> None:
    """Refuse, or warn of, a candidate. Hints are tried in ``strict`` mode, which refuses more."""
    _enforce(_table_objections(candidate, strict), candidate.options, candidate.layout, strict)


def check_profile(reading: Reading, options: Keywords, strict: bool) -> None:
    """Refuse, or warn of, a profile that is unlikely to be what its source means."""
    if not reading.declared:
        _enforce(_profile_objections(reading, options, strict), options, reading.layout, strict)


def _enforce(objections: Objections, options: Keywords, layout: str, strict: bool) -> None:
    stated = options["layout"] or options["best"] or options["columns"] is not None
    for objection in objections:
        cause, ways = str(objection), objection.hints
        if type(objection) is Ambiguity or (strict and not isinstance(objection, Remark)):
            raise objection
        if isinstance(objection, Suspicion) and not stated:
            raise Ambiguity(f"{cause} (To read it as it is, pass {spell(layout=layout)}.)", *ways)
        advice = f" If {ways[0].meaning}, pass {ways[0].spelled(options)}." if ways else ""
        warnings.warn(cause[0].upper() + cause[1:] + advice, KemenyWarning, stacklevel=2)


def _table_objections(candidate: Candidate, strict: bool) -> Objections:
    numbers = candidate.layout in ("ranks", "scores")
    if numbers and candidate.table.has_header:
        yield from _widths(candidate)
    if candidate.options["scale"]:
        yield from _off_the_scale(candidate)
    yield from candidate.objections()
    if strict:
        yield from _slots(candidate)
    if candidate.role == "judge" and candidate.evidence.per is None:
        yield from _queries_down(candidate)
    if numbers and (candidate.best or candidate.role == "judge"):
        yield from _ranked_columns(candidate, strict)
    if not candidate.selected and candidate.role != "judge":
        yield from _other_columns(candidate)
    yield from _ranks(candidate)


def _profile_objections(reading: Reading, options: Keywords, strict: bool) -> Objections:
    profile, tabular = reading.profile, bool(reading.columns)
    if reading.layout not in ("ranks", "scores") and len(profile.items) <= _MOST_NAMES:
        yield from _headings_as_names(reading)
        yield from _names(reading)
    if reading.layout in ("orders", "long") and len(profile.items) <= _MOST_NAMES:
        yield from _listed_names(profile, tabular)
    if tabular and len(profile.items) > 1 and not profile.comparisons:
        yield Suspicion("no judge ranks two items, so nothing is compared with anything.")
    if reading.layout == "orders" and len(profile.counts) > (2 if tabular else 20):
        yield from _rare_names(profile)
    if reading.layout == "orders" and not options.get("per"):
        yield from _pooled_queries(profile, options)
    if profile.kind == "scores" and profile.labels is not None and len(profile.counts) <= 300:
        yield from _directions(reading, options)
    if strict and not profile.pairwise and profile.take(slice(10_000)).entries.levels.max() < 2:
        yield Ambiguity("no judge puts any item ahead of another.")
    if strict and reading.layout in ("orders", "long") and set(profile.items) == {"0", "1"}:
        yield Ambiguity("the only items would be 0 and 1.")


def _rare_names(profile: Profile) -> Objections:
    """Object to orders whose names never recur, or to many rows that hold one unique name."""
    once, most = profile.ranked_by == 1, max(4, profile.counts.sum() / 4)
    if once.mean() > 0.95:
        yield Suspicion("nearly every name is seen only once, so these may be no rankings.")
    elif once.sum() > most:  # Only then is it worth going through all the entries.
        rows, items, _ = profile.entries
        if len(lone := items[once[items] & (profile.lengths[rows] == 1)]) > most:
            yield from _suspect(
                (profile.items[at] for at in lone), "are in no order with any other"
            )


def _pooled_queries(profile: Profile, options: Keywords) -> Objections:
    """Object to one consensus of lists that answer several queries, each with its own items."""
    for name, cells in profile.columns.items():
        if headings.says(name, "query") and name not in options["aside"]:
            query, (rows, items, _) = np.unique(cells, return_inverse=True)[1], profile.entries
            listed = np.unique(query[rows] * len(profile.items) + items) // len(profile.items)
            if query.max() + 1 < len(query) and 2 * np.bincount(listed).max() < len(profile.items):
                apart = Hint("each is apart", per=name) if "per" in options else None
                yield Suspicion(f"each {listing([name])} has items of its own.", apart)


def _queries_down(candidate: Candidate) -> Objections:
    """Object to one consensus of rows that are the items of several queries."""
    for column in (candidate.others - candidate.names).having("query"):
        if 1 < len(column.stock) < len(column.head):
            apart = Hint("each is apart", per=column.typed) if "per" in candidate.options else None
            yield Suspicion(f"the rows answer several queries, by {column}.", apart)


def _widths(candidate: Candidate) -> Objections:
    """Object if the rows are not as wide as the header, as cells may then be misplaced."""
    table, columns = candidate.table, candidate.columns
    last = table.used.having("name")[-1]
    short = table.width is not None and table.width <= last and not last.has("remark")
    # A spreadsheet pads short rows, which leaves "Voter" over ranks and the last item over none.
    unlabelled = columns[0] == 0 or (candidate.selected and _is_like(table.columns[0], columns))
    padded = unlabelled and table.columns[0].has("judge") and not last.codes.any()
    if padded or (short and (last in columns or unlabelled)):
        cause = f"every row has fewer cells than the header, which ends at {last}."
        objection = Caution if candidate.selected else Ambiguity
        yield objection(f"{cause} Each cell may be under the wrong heading.")
    for column in columns.lacking("name"):
        if column > last and column.codes.all() and len(column.codes) > 1:
            cause = f"every row has more cells than the header, which ends at {last}."
            yield Ambiguity(f"{cause} If the first column names the rows, give it a heading.")
        if candidate.role == "item":
            cause = f"row {table.rows[(column.codes != 0).argmax()]}, {column} has no header."
            yield Ambiguity(cause, columns.having("name").hint("it is no item"))


def _is_like(column: Column, block: Columns) -> bool:
    """Whether a column holds numbers like those of a block, and so is no label of its rows."""
    return (
        column.numeric and not column.distinct and np.isin(column.sample, block.sample).mean() > 0.7
    )


def _slots(candidate: Candidate) -> Objections:
    """Object if the numbers are those of the name in the cell before, as in "Item 1, Rank 1"."""
    columns, own = candidate.columns, set(candidate.columns)
    before = candidate.table.used.where(lambda c: c.worded and c + 1 in own and c not in own)
    slots = len(before) == len(columns) > 2 and len(before.linked()) == len(before)
    if slots and columns.mostly_numbers and not repeat_rate(before.head):
        yield Ambiguity(f"{columns[0]} may be the rank or the score of {before[0]}.")


def _off_the_scale(candidate: Candidate) -> Objections:
    """Object to a number in the columns of answers that is none of the scale's labels."""
    columns = Columns(candidate.columns[-1:] if candidate.layout == "long" else candidate.columns)
    table, answers = candidate.table, set(map(name_key, candidate.options["scale"]))
    codes = np.flatnonzero(table.occurring(table.codes[:, columns]) & table.vocabulary.number)
    if strays := [code for code in codes if name_key(table.vocabulary.texts[code]) not in answers]:
        row, at = np.argwhere(stray := np.isin(table.codes[:, columns], strays))[0]
        rest = columns - (columns[at] for at in np.flatnonzero(stray.mean(axis=0) > 0.5))
        void = hints.unranked(table.vocabulary.array[strays].tolist()) if len(strays) < 4 else None
        way = rest.hint("only these columns hold answers") if 1 < len(rest) < len(columns) else void
        yield Ambiguity(f"{table.cell(row, columns[at])} is no answer of the scale.", way)


def _ranked_columns(candidate: Candidate, strict: bool) -> Objections:
    """Object to ranking a column that only numbers, sums up or describes the rows."""
    columns, role = candidate.columns, candidate.role
    if len(serial := columns.having("serial").having("distinct")) == 1 and len(serial[0].codes) > 3:
        yield Ambiguity(f"{serial[0]} only numbers the rows.", (columns - serial).hint())
    if candidate.selected:
        # The user may choose a total or an average, but no hint does.
        totals = columns.having("total") if strict else Columns()
        if 0 < len(totals) < len(columns) / 2:
            without = (columns - totals).hint(f"{totals} can be left out")
            yield Ambiguity(f"{totals} may sum up the {role}s.", without)
        return
    if role == "item" and len(design := columns.having("occasion", "location")) > 1:
        yield Ambiguity(f"{design} seem to say where each row was measured, and to be no items.")
    lower = candidate.table.find(candidate.options["lower_is_better"])
    kept = columns - (blocks.summaries(columns, role) - lower) or columns
    kept -= (large := blocks.beside_ratings(kept) if role == "item" else Columns())
    odd, likely = columns - kept, kept - (kept.having("doubtful") - lower)
    likely = likely if len(likely) > 1 else kept
    # Ranks beside scores repeat them, and what stands before an average mostly describes the rows.
    scores = likely.having("score") if odd.having("rank") else Columns()
    choices = [one for one in (scores, likely.where(lambda c: odd and c > odd[-1])) if one[1:]]
    choices += [likely, kept, Columns(sorted({*likely, *odd.having("time"), *large}))]
    ways = [one.hint(f"the {role}s are {one}") for one in choices]
    if role == "judge" and (unread := _unread(candidate.others)):
        cell = listing(unread[0].names[:1])
        first = Columns(sorted(likely + unread)).hint(f"{unread} are judges too")
        ways = [first, *map(Hint(f"cells like {cell} are left out").then, ways)]
        yield Ambiguity(f"{unread[0]} may be a judge, but holds cells like {cell}.", *ways)
    if doubtful := odd or kept - likely:
        cause = f"{doubtful} may sum up the {role}s or describe the rows."
        yield (Ambiguity if odd else Caution)(cause, *ways)


def _unread(others: Columns) -> Columns:
    """The columns of text that may hold measures: two figures in a cell, or times."""
    timed = others.having("timed").lacking("background")
    return Columns(sorted({*others.having("figures"), *timed})).having("worded")


def _other_columns(candidate: Candidate) -> Objections:
    """Object to setting aside a column that may count the rows, or bear on the ranking."""
    columns, without = candidate.columns, Hint("it has no bearing", **candidate.choice().options)

    def counting(column: Column, why: str, *ways: Hint | None) -> Ambiguity:
        counts = Hint("it counts the judges", counts=column.typed)
        weights = Hint("it weighs the judges", judge_weights=column.typed)
        return Ambiguity(f"{column} {why}.", counts, weights, *ways)

    for column in columns.having("weighs") if candidate.role == "item" else []:
        if not numbering.completes(columns.sample, columns.index(column), "", bool(candidate.best)):
            rest = (columns - [column]).hint("it has no bearing")
            yield counting(column, "does not look like an item", rest)
    for column in candidate.others.having("weighs"):
        if (candidate.table.vocabulary.value[column.codes] != 1).any():
            yield counting(column, "may weigh or count the rows", without)
    strays = Columns(candidate.strays).lacking("counts_rows")
    alike = candidate.role == "item" and len(strays) < 3
    scores = Hint("all are scores of items", layout="scores") if alike else None
    if len(strays) == 1:
        yield counting(strays[0], "fits no ranking, and may count the rows", without, scores)
    elif strays:
        yield Ambiguity(f"{strays} fit no ranking with {columns}.", without, scores)
    for column in candidate.others.having(*candidate.bearing):
        yield Ambiguity(f"{column} may bear on the ranking, but would be set aside.", without)


def _ranks(candidate: Candidate) -> Objections:
    """Object to supposed ranks that look like marks on a scale, or like codes."""
    if not (found := candidate.ranks()) or not (misfit := numbering.no_rank(*found)):
        return
    if misfit.why == numbering.RATINGS and "rank" in candidate.columns[0].question.lower():
        return
    (values, most), ways = found, candidate.as_scores()
    sample, cell = values[:: 1 + len(values) // 2000], values[misfit.row, misfit.column]
    alone = values.shape[1] == 1 and cell <= 0 and cell % 1 == 0
    if codes := [cell] if alone else numbering.unranked_codes(sample, most or np.inf):
        marker = [hints.unranked([number(float(code)) for code in codes])]
        low = [way for way in ways if way.options.get("best") == "low" and codes == [0]]
        # Where every judge has one 0, the ranks more likely start from 0.
        from_zero = len(values) > 2 and numbering.share(numbering.strict, sample + 1) == 1
        ways = [way for way in ways if way.options.get("layout") == "pairwise"]
        ways += low + marker if from_zero else marker + low
    yield Ambiguity(f"{candidate.cell(misfit.row, misfit.column)} {misfit.why}.", *ways)


def _headings_as_names(reading: Reading) -> Objections:
    """Object if the headings are themselves among the items, so that the first row is data."""
    sides = ("position", "side", "winner", "loser", "item" if reading.layout == "long" else "")
    given = [name for name, role in reading.columns if role in sides and name]
    items = set(map(name_key, reading.profile.items))
    for name in (name for name, role in reading.columns if role == "order"):
        marks = " " if items.issuperset(map(name_key, name.split())) else "[>=;,|]"
        given += (part.strip(" []'\"") for part in re.split(marks, name))
    among = [name for name in given if name_key(name) in items and not headings.position(name)]
    # Sides are often headed A and B, which may also be two of the names.
    sided = reading.layout != "orders" and set(map(name_key, given)) == {"a", "b"}
    worded = any(re.search(r"[^\W\d]", name) for name, role in reading.columns if role not in sides)
    if among and 2 * len(among) >= len(given) and not (sided and worded):
        yield Ambiguity(f"{listing(among[:3])} is both a heading and an item.", hints.NO_HEADER)


def _suspect(found: Iterable[str], why: str, *ways: Hint | None) -> Objections:
    if names := list(found):
        yield Suspicion(f"{listing(names, 3)} {why}.", *ways)


def _bare(name: str) -> str:
    """A name without its punctuation, and in letters of the usual width."""
    return _PUNCTUATION.sub("", normalize("NFKC", name))


def _names(reading: Reading) -> Objections:
    """Object to one name in several spellings, and to items that look like games' results."""
    profile, items = reading.profile, reading.profile.items
    brackets = Hint("numbers in brackets are no part of names", drop_brackets=True)
    variants = _variants(profile, [BRACKETED.sub("", name) for name in items])
    yield from _suspect(variants, "seem to be one name, with a count or a label on it", brackets)
    if variants := _variants(profile, list(map(_bare, items))):
        yield Remark(f"{listing(variants)} are taken as different names.")
    if reading.layout == "long" and len(profile.counts) <= _MOST_JUDGES:
        spelled: dict[str, str] = {}
        pairs = ((spelled.setdefault(_bare(name), name), name) for name in profile.judge_names())
        if pair := next((pair for pair in pairs if pair[0] != pair[1]), None):
            yield Remark(f"{listing(pair)} are taken as different judges.")
    results = [name for name in items if reading.columns and re.fullmatch(r"\d ?[-–:] ?\d", name)]
    # Ranges such as 1-2 may be the items, with a few others like "none".
    fewest = {"orders": 2, "matches": 0}.get(reading.layout, len(items))
    if fewest < len(items) - len(results) < 2 * len(results):
        yield from _suspect(results, "seem to be results of games, and not names")


def _listed_names(profile: Profile, tabular: bool) -> Objections:
    """Object to listed items that look like fillers, punctuation, two names, or stray numbers."""
    items, uses = np.array(profile.items, object), profile.ranked_by
    markers = [name for name in items if tabular and MARKER.fullmatch(name.lower())]
    markers += [name for name in items if FILLER.fullmatch(name.lower()) and _last(profile, name)]
    yield from _suspect(markers, "may be no item", hints.unranked(markers))
    unpaired = (
        s
        for s in items
        if s.count("[") + s.count("{") != s.count("]") + s.count("}") or s.startswith("('")
    )
    cut = [*unpaired, *(name for name in items if name in "=>&*.?")]
    void = hints.unranked(cut) if len(cut) < 4 else None
    yield from _suspect(cut if tabular else [], "seems to be punctuation, and not a name", void)
    place = {name.casefold(): at for at, name in enumerate(items)}
    joined = [items[at] for key, at in place.items() if _joins(profile, key, place)]
    void = Hint("such cells are void", missing=joined) if tabular and len(joined) < 10 else None
    # Ties among many items would join many pairs. One frequent pair is a name: Trinidad & Tobago.
    if len(joined) == 1 and min(len(items) / 2, uses[items == joined[0]][0]) >= 10:
        yield Remark(f'{listing(joined)} is taken as one name. Write a tie as "A = B".')
    else:
        yield from _suspect(joined, 'joins two other names. Write a tie as "A = B"', void)
    stuck = _variants(profile, [s if (s := _STUCK.sub("", key)) in place else key for key in place])
    yield from _suspect(stuck, "seem to be one name, with a count or a label on it")
    rows = [name for name in items[uses == 1] if re.search(r"\S[,;\t|]\S", name)]
    if 2 * len(rows) > len(items) > 3:
        yield from _suspect(rows, "seem to be cells of a table", *hints.DELIMITERS)
    numbers = np.array([name.replace(".", "").isdecimal() for name in items])
    few = 0 < numbers.mean() < 0.5 and len(items) < 100
    if few and 2 * uses[numbers].max() <= np.median(uses[~numbers]):
        yield from _suspect(items[numbers], "is a number among names")


def _together(profile: Profile, items: list[int]) -> bool:
    """Whether some judge ranks two of these items, which shows that they are different."""
    return profile.among(list(set(items))).comparisons > 0


def _last(profile: Profile, name: str) -> bool:
    """Whether no judge ranks anything behind this item, and some judge leaves it out."""
    (rows, items, levels), own = profile.entries, np.zeros(len(profile.counts))
    mine = items == profile.items.index(name)
    own[rows[mine]] = levels[mine]
    return not own.all() and not ((own[rows] > 0) & (levels > own[rows])).any()


def _variants(profile: Profile, stems: list[str]) -> list[str]:
    """Find names that seem to be spellings of one: equal ``stems``, and never ranked together."""
    groups: dict[str, list[int]] = {}
    for at, stem in enumerate(stems):
        groups.setdefault(name_key(stem), []).append(at)
    alike = [group for group in groups.values() if len(group) > 1][:20]
    apart = next((group for group in alike if not _together(profile, group)), [])
    return [profile.items[at] for at in apart]


def _joins(profile: Profile, key: str, place: dict[str, int]) -> bool:
    """Whether the name ``key`` seems to join two others. ``place`` maps folded names to indices."""
    uses, own = profile.ranked_by, place[key]
    for joint in _JOINT.finditer(key):
        left, mark, right = key[: joint.start()], joint[0], key[joint.end() :]
        parts = [place[part] for part in (left, right.split(mark)[0]) if part in place]
        if left != right and parts and mark != " " and right + mark + left in place:
            return True
        rarer = len(parts) == 2 and uses[parts].min() >= uses[own]
        # Bars and semicolons are hardly ever part of a name. Spaces, hyphens and colons are.
        if mark in (" ", "-", "_", ": "):
            rarer = rarer and right in place and len(place) < 100
        elif rarer and uses[parts].max() > uses[own]:
            return True
        suspect = rarer or (parts and re.search("[|;=\n]", mark))
        if suspect and not any(_together(profile, [own, part]) for part in parts):
            return True
    return False


def _directions(reading: Reading, options: Keywords) -> Objections:
    """Object to scores that run against a heading's arrow, or opposite to the other judges'."""
    profile, labels, lower = reading.profile, reading.profile.judge_names(), set(reading.lower)

    def turning(judges: list[str]) -> Hint:
        low = [label for label in labels if (label in lower) != (label in judges)]
        if len(low) in (0, len(labels)):
            return (hints.LOW if low else hints.HIGH).then(Hint("", lower_is_better=None))
        typed = low if "," in "".join(low) else ",".join(low)
        return Hint("lower is better there and only there", best="high", lower_is_better=typed)

    arrows = {label: headings.stated_direction(label) for label in labels}
    against = [label for label in labels if arrows[label] == ("high" if label in lower else "low")]
    # Rows are mostly people, who do disagree, and on few items may do so wholly by chance.
    board = reading.layout == "scores" and any(role == "judge" for _, role in reading.columns)
    telling = board or (len(labels) <= 30 and len(profile.items) >= 5 and not profile.sparse)
    if against:
        objection = Ambiguity if options["lower_is_better"] is None else Caution
        yield objection(f"{listing(against)} would be read against the arrow.", turning(against))
    elif telling and (found := numbering.opposite_judges(profile.ranks, labels)):
        against = [labels[at] for at in found]
        cause = f"{listing(against)} {'run' if against[1:] else 'runs'} nearly opposite"
        yield Remark(f"{cause} to the others.", turning(against))
