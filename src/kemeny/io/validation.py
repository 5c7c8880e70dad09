"""The check on every reading, whichever layout made it and whether options or evidence chose it.

A reading is accepted only if it accounts for the file. `check_table` asks that of a candidate's
columns and numbers, and `check_profile` of the names and judges that it gave. In ``strict`` mode,
in which hints are tried, every objection stops the reading.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from unicodedata import normalize

import numpy as np

from kemeny.io import headings, numbering
from kemeny.io.candidate import Candidate, choosing
from kemeny.io.cells import BRACKETED, FILLER, MARKER
from kemeny.io.hints import DELIMITERS, NO_HEADER, AmbiguousInput, Severity, Suggestion, unranked
from kemeny.io.reading import Reading
from kemeny.io.table import Column, titled
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number

Objections = Iterator[AmbiguousInput]
_JOINT = re.compile(r"\W+(?:(?:and|or|vs)\W+)?|_")
# A count, a weight, a rating, a tag or a comment that has stuck to a name.
_STUCK = re.compile(
    r"(?:.*(?:\|\||[:,;])\s*|\d+ ?[x×*] ?|1[.)] )(.+)|(.+?)\s*(?:[*^/:] ?\d+|[,;]\s*\d+| #.*)"
)
_PUNCTUATION = re.compile(r"(?<!\d)[.,;:'’\"“”!]|[.,;]$|(?<=[^\W\d])[-–_ ]+(?=[^\W\d])")
_MOST_NAMES = 100_000


def check_table(candidate: Candidate, strict: bool) -> None:
    """Refuse, or warn of, a candidate that does not account for its table."""
    general = (check(candidate) for check in (_ranked_columns, _other_columns, _ranks))
    found = chain(_widths(candidate), candidate.objections(), *general)
    _enforce(found, candidate.options, candidate.layout, strict)


def check_profile(reading: Reading, options: Keywords, strict: bool) -> None:
    """Refuse, or warn of, a profile that is unlikely to be what its source means."""
    if reading.declared:
        return
    general = (check(reading) for check in (_headings_as_names, _names, _comparisons))
    _enforce(chain(*general, _directions(reading, options)), options, reading.layout, strict)
    profile = reading.profile
    if strict and not profile.pairwise and profile.take(slice(10_000)).entries.levels.max() < 2:
        raise AmbiguousInput("no judge puts any item ahead of another.")


def _enforce(found: Iterable[AmbiguousInput], options: Keywords, layout: str, strict: bool) -> None:
    stated = options["layout"] or options["best"] or options["columns"] is not None
    for objection in found:
        cause, ways = str(objection), objection.suggestions
        if objection.severity is Severity.ALWAYS or (
            strict and objection.severity is not Severity.NEVER
        ):
            raise objection
        if objection.severity is Severity.IF_GUESSED and not stated:
            raise AmbiguousInput(
                f"{cause} (To read it as it is, pass {spell(layout=layout)}.)", *ways
            )
        advice = f" If {ways[0].meaning}, pass {spell(**ways[0].options)}." if ways else ""
        warnings.warn(cause[0].upper() + cause[1:] + advice, KemenyWarning, stacklevel=2)


def _widths(candidate: Candidate) -> Objections:
    """The header must be as wide as the rows, or else each cell may be under the wrong heading."""
    table, first = candidate.table, candidate.columns[0]
    if not table.has_header or candidate.layout not in ("ranks", "scores"):
        return
    last = [column for column in table.used if column.name][-1]
    short = table.width is not None and table.width <= last and not last.headed("remark")
    # A spreadsheet pads short rows, which leaves "Voter" over ranks and the last item over none.
    padded = first == 0 and first.headed("judge") and not last.codes.any()
    severity = Severity.IF_HINTED if candidate.evidence.selected else Severity.ALWAYS
    if (short and (last in candidate.columns or first == 0)) or padded:
        cause = f"every row has fewer cells than the header, which ends at {last}."
        yield AmbiguousInput(
            f"{cause} Each cell may be under the wrong heading.", severity=severity
        )
    for column in candidate.columns:
        if column > last and column.codes.all() and len(column.codes) > 1:
            cause = f"every row has more cells than the header, which ends at {last}."
            yield AmbiguousInput(f"{cause} If the first column names the rows, give it a heading.")
        if not column.name and candidate.role == "item":
            named = [other for other in candidate.columns if other.name]
            cause = f"row {table.rows[(column.codes != 0).argmax()]}, {column} has no header."
            yield AmbiguousInput(cause, choosing(named, "it is no item") if named else None)


def _ranked_columns(candidate: Candidate) -> Objections:
    """A column that numbers, sums up or describes the rows is neither an item nor a judge."""
    columns, judges = candidate.columns, candidate.role == "judge"
    if candidate.layout not in ("ranks", "scores") or not (judges or candidate.best):
        return
    if (
        len(
            serial := [c for c in columns if c.headed("serial") and c.distinct and len(c.codes) > 3]
        )
        == 1
    ):
        rest = [column for column in columns if column not in serial]
        yield AmbiguousInput(
            f"{serial[0]} only numbers the rows.", choosing(rest, "it is left out")
        )
    if candidate.evidence.selected:
        return
    lower = candidate.table.select(candidate.options["lower_is_better"]) if judges else []
    odd = sorted(set(_summaries(candidate)) - set(lower))
    kept = [column for column in columns if column not in odd]
    doubtful = [c for c in kept if c.headed("doubtful") and c not in lower]
    doubtful = doubtful if len(kept) - len(doubtful) > 1 else []
    likely = [column for column in kept if column not in doubtful]
    # Ranks beside scores repeat them, and what stands before an average mostly describes the rows.
    scores = [c for c in likely if c.headed("score") and any(other.headed("rank") for other in odd)]
    choices = [one for one in (scores, [c for c in likely if odd and c > odd[-1]]) if len(one) > 1]
    choices += [likely, kept, sorted(likely + [c for c in odd if c.words == "time"])]
    ways = [choosing(one, f"the {candidate.role}s are {titled(one, 3)}") for one in choices if one]
    for column in (
        c
        for c in candidate.others
        if judges and c.worded and c.figures and not c.headed("background")
    ):
        yield AmbiguousInput(
            f"{column} may be a judge, but holds cells like {listing(column.names[:1])}.",
            choosing(sorted([*likely, column]), "such a cell counts as its first number"),
            *map(Suggestion(f"cells like {listing(column.names[:1])} are left out").then, ways),
        )
    if (odd and kept) or doubtful:
        cause = (
            f"{titled(odd or doubtful, 8)} may sum up the {candidate.role}s or describe the rows."
        )
        yield AmbiguousInput(
            cause, *ways, severity=Severity.ALWAYS if odd and kept else Severity.IF_HINTED
        )


def _summaries(candidate: Candidate) -> Iterator[Column]:
    """The columns that are headed like a total or a description, or that are the others' sum."""
    columns, sample = candidate.columns, candidate.table.sample
    if candidate.role == "judge":
        odd = [column for column in columns if column.headed("summary", "description")]
        # One column that ends in "average" is that of the others. Alone, "Max" may be a judge.
        means = [c for c in columns if re.fullmatch(r".* (ave|avg|average|mean)", c.words)]
        extremes = [c for c in columns if c.words in ("best", "worst", "min", "max")]
        odd += (means if len(means) == 1 else []) + (extremes if len(extremes) > 1 else [])
        odd += [
            c for c in columns if c.headed("rank") and any(one.headed("score") for one in columns)
        ]
    else:  # "Rank" may be an item, unless its numbers rank the rows.
        ends = (c for c in (columns[0], columns[-1]) if c.headed("summary") and c.words != "score")
        odd = [
            c
            for c in ends
            if c.words != "rank" or (np.ptp(c.sample) and numbering.well_formed(c.sample[None])[0])
        ]
    yield from odd
    rest = [column for column in columns if column not in odd]
    for column in (rest[0], rest[-1]) if len(rest) > 3 else ():
        parts = sample[:, [other for other in rest if other != column]]
        errors = np.minimum(
            abs(column.sample - parts.sum(axis=1)), abs(column.sample - parts.mean(axis=1))
        )
        # A mean is rounded, and must be far closer than the parts are to each other.
        if (errors < np.ptp(parts, axis=1) / 50).sum() >= max(
            4, 0.9 * (np.ptp(parts, axis=1) > 0).sum()
        ):
            yield column


def _other_columns(candidate: Candidate) -> Objections:
    """A column is not set aside unasked if it may count the rows, or bear on the ranking."""
    evidence, others = candidate.evidence, candidate.others
    if evidence.selected or candidate.role in ("judge", "list"):
        return
    without = candidate.choice()
    for column in others:
        if column.weighs and (column.values != 1).any():
            yield evidence.unaccounted(column, "may weigh or count the rows", without)
        if column.headed(*candidate.bearing):
            cause = f"{column} may bear on the ranking, but would be set aside."
            yield AmbiguousInput(cause, Suggestion("it has no bearing", **without.options))
    if candidate.layout == "orders" and len(others) == 1 and not others[0].headed("background"):
        values, orders = others[0].sample, candidate.table.head[:, candidate.columns]
        whole = ((values >= 1) & (values % 1 == 0)).all() and values.max() > 1
        if whole and (np.diff(values) <= 0).any() and len(np.unique(orders, axis=0)) == len(orders):
            yield evidence.unaccounted(others[0], "may count the orders, which all differ", without)


def _ranks(candidate: Candidate) -> Objections:
    """What is taken for ranks must look like ranks, and not like marks, codes or ticks."""
    if (found := candidate.ranks()) is None:
        return
    values, most, cell = found
    misfit = numbering.no_rank(values, most)
    if misfit is None or (
        misfit.why == numbering.RATINGS and "rank" in candidate.columns[0].question.lower()
    ):
        return
    if (
        len(candidate.columns) > 2
        and candidate.role == "item"
        and np.isin(np.nan_to_num(values), (0, 1)).all()
    ):
        # Headings with numbers in them are likely a mark for each candidate at each rank.
        plain = not any(re.search(r"\d\D+\d|rank|choice", c.words) for c in candidate.columns)
        approval = Suggestion("1 is an approval", layout="scores", best="high")
        yield AmbiguousInput("the cells are 0/1 marks, not ranks.", approval if plain else None)
    ways = candidate.as_scores()
    codes = numbering.unranked_codes(values[:: 1 + len(values) // 2000], most or np.inf)
    if values.shape[1] == 1 and values[misfit.row, 0] % 1 == 0:
        codes = [values[misfit.row, 0]]
    if codes:
        low = [way for way in ways if way.options.get("best") == "low" and codes == [0]]
        marker = unranked([number(float(code)) for code in codes])
        # Where every judge has one 0, the ranks more likely start from 0.
        from_zero = len(values) > 2 and numbering.share(numbering.strict, values[:2000] + 1) == 1
        matrix = [way for way in ways if way.options.get("layout") == "pairwise"]
        ways = [*matrix, *low, marker] if from_zero else [*matrix, marker, *low]
    yield AmbiguousInput(f"{cell(misfit.row, misfit.column)} {misfit.why}.", *ways)


def _headings_as_names(reading: Reading) -> Objections:
    """If the headings over the names are themselves among the names, the first row is data."""
    sides = ("position", "side", "winner", "loser", "item name" if reading.layout == "long" else "")
    given = [name for name, role in reading.columns if role in sides and name]
    whole = [name for name, role in reading.columns if role == "order"]
    items = set(map(name_key, reading.profile.items[:_MOST_NAMES])) if given or whole else set()
    for name in whole:
        parts = (
            name.split()
            if items.issuperset(map(name_key, name.split()))
            else re.split("[>=;,|]", name)
        )
        given += (part.strip(" []'\"") for part in parts)
    among = [name for name in given if name_key(name) in items and not headings.position(name)]
    # Sides are often headed A and B, which may also be two of the names.
    sided = reading.layout != "orders" and set(map(name_key, given)) == {"a", "b"}
    worded = any(re.search(r"[^\W\d]", name) for name, role in reading.columns if role not in sides)
    if among and 2 * len(among) >= len(given) and not (sided and worded):
        yield AmbiguousInput(f"{listing(among[:3])} is both a heading and an item.", NO_HEADER)


def _names(reading: Reading) -> Objections:
    """The items must look like names of one kind, each spelled in one way."""
    profile, tabular = reading.profile, bool(reading.columns)
    if reading.layout in ("ranks", "scores") or len(profile.items) > _MOST_NAMES:
        return
    items, uses = (
        profile.items,
        np.ones(len(profile.items)) if profile.pairwise else profile.ranked_by,
    )

    def suspect(found: Iterable[str], why: str, *ways: Suggestion | None) -> Objections:
        if names := list(found):
            yield AmbiguousInput(f"{listing(names, 3)} {why}.", *ways, severity=Severity.IF_GUESSED)

    brackets = Suggestion("numbers in brackets are no part of names", drop_brackets=True)
    variants = _variants(profile, [BRACKETED.sub("", name) for name in items])
    yield from suspect(
        variants,
        "seem to be one name, with a count or a label on it",
        brackets if tabular else None,
    )
    if spellings := _variants(
        profile, [_PUNCTUATION.sub("", normalize("NFKC", name)) for name in items]
    ):
        yield AmbiguousInput(
            f"{listing(spellings)} are taken as different names.", severity=Severity.NEVER
        )
    results = [name for name in items if tabular and re.fullmatch(r"\d ?[-–:] ?\d", name)]
    # Ranges such as 1-2 may be the items, with a few others like "none".
    if (
        {"orders": 2, "matches": 0}.get(reading.layout, np.inf)
        < len(items) - len(results)
        < 2 * len(results)
    ):
        yield from suspect(results, "seem to be results of games, and not names")
    if reading.layout not in ("orders", "long"):
        return
    markers = [
        n
        for at, n in enumerate(items)
        if (tabular and MARKER.fullmatch(n.lower()))
        or (FILLER.fullmatch(n.lower()) and _ends_orders(profile, at))
    ]
    yield from suspect(markers, "may be no item", unranked(markers))
    cut = (
        n
        for n in items
        if n in "=>&*.?" or n.count("[") != n.count("]") or n.count("{") != n.count("}")
    )
    yield from suspect(cut if tabular else [], "seems to be punctuation, and not a name")
    joined, stuck = _composites(profile)
    void = (
        Suggestion("such cells are void", missing=joined) if tabular and len(joined) < 10 else None
    )
    yield from suspect(joined, 'joins two other names. Write a tie as "A = B"', void)
    yield from suspect(stuck, "seems to be another name, with a count or a label on it")
    for mark in ",;\t|":
        rows = [
            name for name, times in zip(items, uses, strict=True) if mark in name and times == 1
        ]
        yield from suspect(
            rows if 2 * len(rows) > len(items) > 3 else [],
            "seem to be cells of a table",
            *DELIMITERS,
        )
    numbers = np.array([bool(re.fullmatch(r"[\d.]+", name)) for name in items])
    if (
        0 < numbers.mean() < 0.5
        and len(items) < 100
        and 2 * uses[numbers].max() <= np.median(uses[~numbers])
    ):
        yield from suspect(np.array(items)[numbers], "is a number among names")


def _together(profile: Profile, items: list[int]) -> bool:
    """Whether some judge compares two of these items, as with real names that are alike."""
    among = profile.among(items)
    return bool(len(among.arcs.tails) if profile.pairwise else among.lengths.max() > 1)


def _ends_orders(profile: Profile, item: int) -> bool:
    """Whether an item is last wherever it stands, and is not on every ballot."""
    rows, items, levels = profile.entries
    own = np.zeros(len(profile.counts), levels.dtype)
    own[rows[items == item]] = levels[items == item]
    return not own.all() and not ((own[rows] > 0) & (levels > own[rows])).any()


def _variants(profile: Profile, stems: list[str]) -> list[str]:
    """The first names that have the same stem, and are never compared."""
    groups: dict[str, list[int]] = {}
    for at, stem in enumerate(stems):
        groups.setdefault(name_key(stem), []).append(at)
    alike = [group for group in groups.values() if len(group) > 1][:20]
    return next(
        ([profile.items[at] for at in one] for one in alike if not _together(profile, one)), []
    )


def _composites(profile: Profile) -> tuple[list[str], list[str]]:
    """The names that join others by any separator, and those that are another with some syntax."""
    place = {name.casefold(): at for at, name in enumerate(profile.items)}
    uses, joined, stuck = profile.ranked_by, list[str](), list[str]()
    for key, at in place.items():
        for joint in _JOINT.finditer(key) if len(joined) < 20 else ():
            left, mark, right = key[: joint.start()], joint[0], key[joint.end() :]
            parts = [place[part] for part in (left, right, right.split(mark)[0]) if part in place]
            rarer = all(uses[part] >= uses[at] for part in parts)
            if re.search("[|;=]", mark):  # These are hardly ever part of a name.
                found = right + mark + left in place or any(
                    not _together(profile, [at, part]) for part in parts
                )
            elif mark in " -_":  # These often are, as in the names of fused genes.
                found = (
                    left in place
                    and right in place
                    and rarer
                    and len(place) < 100
                    and not any(_together(profile, [at, part]) for part in parts)
                )
            else:
                found = right + mark + left in place and left != right and bool(parts)
            both = left in place and len(parts) > 1 and mark not in " -_" and rarer
            if (
                left
                and right
                and (
                    found
                    or (
                        both
                        and (uses[parts].max() > uses[at] or not _together(profile, [at, parts[0]]))
                    )
                )
            ):
                joined.append(profile.items[at])
                break
        match = None if stuck else _STUCK.fullmatch(key)
        if (
            match
            and (plain := match[1] or match[2]) in place
            and not _together(profile, [at, place[plain]])
        ):
            stuck.append(profile.items[at])
    return joined, stuck


def _comparisons(reading: Reading) -> Objections:
    """Something must be compared, and names must recur."""
    profile, cause = reading.profile, ""
    if profile.pairwise:
        cause = (
            "nothing is compared with anything."
            if len(profile.items) > 1 and not profile.comparisons
            else ""
        )
    elif reading.columns and len(profile.items) > 1 and profile.lengths.max() < 2:
        cause = "no judge ranks two items, so nothing is compared with anything."
    elif (
        reading.columns
        and reading.layout == "orders"
        and len(profile.counts) > 2
        and (profile.ranked_by == 1).mean() > 0.95
    ):
        cause = "nearly every name is seen only once, so these may be no rankings."
    if cause:
        yield AmbiguousInput(cause, severity=Severity.IF_GUESSED)


def _directions(reading: Reading, options: Keywords) -> Objections:
    """Scores must run as their judges' headings say, and not against the other judges'."""
    profile, in_columns = reading.profile, any(role == "judge" for _, role in reading.columns)
    if profile.kind != "scores" or profile.labels is None or len(profile.counts) > 300:
        return
    labels, lower = profile.judge_names(), set(reading.lower)
    stated = {label: headings.stated_direction(label) for label in labels}

    def turning(judges: list[str]) -> Suggestion:
        exceptions = [label for label in labels if (label in lower) != (label in judges)]
        if len(exceptions) in (0, len(labels)):
            return Suggestion("so", best="low" if exceptions else "high", lower_is_better=None)
        typed = exceptions if any("," in label for label in exceptions) else ",".join(exceptions)
        return Suggestion(
            "lower is better there and higher elsewhere", best="high", lower_is_better=typed
        )

    if wrong := [
        label for label, best in stated.items() if best and (best == "low") != (label in lower)
    ]:
        said = options["lower_is_better"] is not None
        cause = f"{listing(wrong)} would be read against the arrow in the heading."
        yield AmbiguousInput(
            cause, turning(wrong), severity=Severity.IF_HINTED if said else Severity.ALWAYS
        )
        return
    # Rows are mostly people, who do disagree, and on few items may do so wholly by chance.
    telling = (in_columns or (len(labels) <= 30 and len(profile.items) >= 5)) and not profile.sparse
    if telling and (found := numbering.opposite_judges(profile.ranks, labels)):
        opposite = [labels[at] for at in found]
        cause = f"the scores of {listing(opposite)} run nearly opposite to the other judges'."
        yield AmbiguousInput(cause, turning(opposite), severity=Severity.NEVER)
