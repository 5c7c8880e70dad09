"""Tables with a row for each judge and item."""

import re
from typing import Any

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.profile import Profile
from kemeny.formats.cells import name_key, usual_spellings
from kemeny.formats.headings import ITEM, looks_like_weights, refuse_weights
from kemeny.formats.hints import Hints
from kemeny.formats.judges import Judges, amounts, with_reading
from kemeny.formats.plausible import doubt_about_ranks
from kemeny.formats.table import Table
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing, unguard_formula

_SUFFIX = r"(?:[ _]?(?:id|name))?"
_RANK = r"rank(?:ing)?|position|place|order|preference"
_SCORE = r"score|rating|points"
_ROLES = (
    rf"(?:judge|voter|respondent|rater|user|participant|assessor|expert|reviewer|task){_SUFFIX}",
    ITEM,
    rf"{_RANK}|{_SCORE}|value",
)


def columns_by_role(table: Table, patterns: tuple[str, ...]) -> list[int] | None:
    """The one column whose heading fits each pattern, if each has exactly one."""
    keys = [name_key(name) for name in table.names]
    found = [[at for at, key in enumerate(keys) if re.fullmatch(role, key)] for role in patterns]
    return [one[0] for one in found] if all(len(one) == 1 for one in found) else None


def is_long(table: Table, chosen: list[int]) -> bool:
    """Whether the headings are those of judge, item and value, and judges have several rows."""
    roles = columns_by_role(table, _ROLES)
    if roles is None or chosen not in ([], roles):
        return False
    return len(np.unique(table.codes[:, roles[0]])) < len(table.codes)


def coded_names(table: Table, columns: list[int], *, by_name: bool) -> tuple[Array, list[str]]:
    """The cells as indices into their distinct names, sorted or in order of appearance."""
    cells = table.codes[:, columns]
    if not cells.all():
        row, at = np.argwhere(cells == 0)[0]
        raise KemenyError(f"{table.place(row, columns[at])}: the name is missing.")
    codes, firsts, inverse, uses = np.unique(cells, True, True, True)
    texts = [unguard_formula(table.vocabulary.texts[code]) for code in codes]
    spellings = usual_spellings(zip(texts, uses.tolist(), strict=True))
    appearing = dict.fromkeys(spellings[name_key(texts[at])] for at in firsts.argsort())
    names = sorted(appearing) if by_name else list(appearing)
    index = {name.casefold(): at for at, name in enumerate(names)}
    return np.array([index[name_key(text)] for text in texts])[inverse.reshape(cells.shape)], names


def read_long(table: Table, hints: Hints) -> Profile:
    """Rows of judge, item, and rank or score."""
    roles = Judges(table, hints)
    free = [at for at in roles.free if table.codes[:, at].any()]
    columns = table.select(hints.columns, "--columns") or columns_by_role(table, _ROLES) or free
    if len(columns) != 3:
        raise KemenyError(
            "the long layout needs three columns. Name them with --columns JUDGE,ITEM,VALUE."
        )
    if hints.columns is None:
        for at in free:
            if at not in columns and looks_like_weights(table, at):
                raise refuse_weights(table, at, columns)
    judge, labels = coded_names(table, columns[:1], by_name=False)
    item, items = coded_names(table, columns[1:2], by_name=True)
    require_size(len(labels), len(items))
    cells = judge[:, 0] * len(items) + item[:, 0]
    given = table.values(columns[2:], ", or pass it to --missing if it means unranked")[:, 0]
    first = np.unique(cells, return_index=True)[1]
    if len(first) < len(cells) and hints.repeats != "first":
        row = np.setdiff1d(np.arange(len(cells)), first)[0]
        raise KemenyError(
            f"row {table.rows[row]}: {listing([items[item[row, 0]]])} is ranked twice by "
            f"{listing([labels[judge[row, 0]]])}. Fix the row, or pass --repeats first."
        )
    values = np.full((len(labels), len(items)), np.nan, given.dtype)
    values.ravel()[cells[first]] = given[first]

    rows = {"labels": labels, **_by_judge(table, roles, judge[:, 0], columns)}
    heading = name_key(table.names[columns[2]])
    where = "judge, item and {} in columns {}, {} and {}"
    places = [at + 1 for at in columns]
    if hints.best or re.fullmatch(_SCORE, heading):
        best = hints.best or "high"
        profile = Profile.from_scores(values, items, best=best, **rows)
        return with_reading(
            profile, f"{where.format('score', *places)}, {best}er is better", table.notes
        )
    if doubt := doubt_about_ranks(values, None if re.fullmatch(_RANK, heading) else len(items)):
        row = int((cells == doubt[0] * len(items) + doubt[1]).argmax())
        raise KemenyError(
            f"{table.place(row, columns[2])}: {table.text(row, columns[2])} does not look like a "
            "rank. Pass --best high or --best low, or --missing if it means unranked."
        )
    profile = Profile.from_ranks(values, items, **rows)
    return with_reading(profile, f"{where.format('rank', *places)}, 1 is best", table.notes)


def _by_judge(table: Table, roles: Judges, judge: Array, used: list[int]) -> dict[str, Any]:
    """The weights, counts and other columns that are the same on all of a judge's rows."""
    first = np.unique(judge, return_index=True)[1]
    rows: dict[str, Any] = {}
    for key, column in (("weights", roles.weights), ("counts", roles.counts)):
        if column is not None:
            values = amounts(table, column, whole=key == "counts")
            if (differs := values != values[first][judge]).any():
                where = table.place(int(differs.argmax()), column)
                raise KemenyError(f"{where}: this judge has another value on an earlier row.")
            rows[key] = values[first]
            table.notes.append(f"{key} in {listing([table.heading(column)])}")
    others = set(range(table.width)) - {*used, roles.weights, roles.counts}
    rest = [at for at in sorted(others) if table.codes[:, at].any()]
    if rest:
        table.notes.append(f"set aside {listing(map(table.heading, rest), 3)}")
    kept = [at for at in rest if (table.codes[first, at][judge] == table.codes[:, at]).all()]
    names = roles.headings(kept)
    return rows | {
        "columns": {n: table.texts(at)[first] for n, at in zip(names, kept, strict=True)}
    }
