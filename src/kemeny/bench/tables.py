"""The tables of a comparison: which figures they show, to how many digits, and which is best."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from operator import itemgetter

from kemeny.bench.measurements import CRITERIA, Measurements, Record
from kemeny.bench.significance import FEWEST_INSTANCES, friedman
from kemeny.printing import Best, Section, Table
from kemeny.utils.text import counted, number

# In LaTeX, a method's name of more characters than the first is cut to the second.
_LONGEST_NAME = 20
_LONGEST_STEM = 15
# The heading and the format of each figure.
_COLUMNS = {
    "runs": ("runs", "d"),
    "instances": ("instances", "d"),
    "failed": ("failed", "d"),
    "reached_best": ("reached best", ".1%"),
    "proved": ("proved", ".1%"),
    "best_excess": ("best excess", ".3%"),
    "mean_excess": ("mean excess", ".3%"),
    "sd_excess": ("sd excess", ".3%"),
    "worst_excess": ("worst excess", ".3%"),
    "mean_gap": ("mean gap", ".3%"),
    "mean_seconds": ("mean seconds", ".4f"),
    "shifted_mean_seconds": ("shifted mean", ".4f"),
    "primal_integral": ("primal integral", ".4f"),
    "mean_rank": ("mean rank", ".2f"),
}
_JUDGED_BY = {
    "gap": "mean_excess",
    "excess": "mean_excess",
    "seconds": "mean_seconds",
    "integral": "primal_integral",
}


def overview(summary: list[Record]) -> Table:
    """A row for each method."""
    columns = _shown(summary, list(_COLUMNS))
    rows = [[one["method"], *(_cell(one, key) for key in columns)] for one in summary]
    header = ["method", *(_COLUMNS[key][0] for key in columns)]
    return Table([header, *rows], "<" + ">" * len(columns))


def remarks(measured: Measurements, shift: float) -> str:
    """The notes under the overview, which explain its figures."""
    text = []
    if measured.exact:
        text.append(
            f"The shifted mean is geometric, with a shift of {shift:g} s, and counts a run without "
            "a proof as its time limit."
        )
    if len({(row.instance, row.method) for row in measured.rows}) < len(measured.rows):
        text.append("The best and the standard deviation (sd) are over each instance's seeds.")
    done = [row for row in measured.rows if row.distance is not None]
    if undefined := sum(math.isinf(measured.excess(row)) for row in done):
        text.append(
            f"The excess leaves out {counted(undefined, 'run')} above a best known distance of 0."
        )
    return " ".join(text)


def classes(records: list[Record], by: str) -> list[Section]:
    """A row for each class and method, with the best of each class marked."""
    left_out = ["runs", "worst_excess", "mean_gap"]
    left_out += [] if any(one["failed"] for one in records) else ["failed"]
    columns = _shown(records, [key for key in _COLUMNS if key not in left_out])
    judged, rows = _JUDGED_BY[by], []
    for suite, members in groupby(records, key=itemgetter("suite")):
        own = list(members)
        for one, best in zip(own, _marked(own, judged, lambda r: _cell(r, judged)), strict=True):
            cells = (best if key == judged else _cell(one, key) for key in columns)
            rows.append([suite, one["method"], *cells])
    header = ["class", "method", *(_COLUMNS[key][0] for key in columns)]
    return ["By class:", Table([header, *rows], "<<" + ">" * len(columns), keys=2)]


def instances(records: list[Record], methods: list[str], by: str) -> list[Section]:
    """The tables by instance: means, LOLIB values, and the spread over the seeds."""
    sections: list[Section]
    if by in ("seconds", "integral"):
        judged = _JUDGED_BY[by]
        title = f"Mean {CRITERIA[by]} by instance, in seconds:"
        sections = [title, _wide(records, methods, judged, lambda one: _cell(one, judged))]
    else:
        table = _wide(records, methods, "mean_distance", partial(_amount, "mean_distance"))
        sections = ["Mean distance by instance:", table]
    if pairwise := [one for one in records if one["best_known_value"] is not None]:
        title = "Mean LOLIB value by instance (the sum above the diagonal; more is better):"
        table = _wide(pairwise, methods, "mean_distance", partial(_amount, "mean_value"), "_value")
        sections += [title, table]
    if any(one["runs"] > 1 for one in records):
        sections += ["Distance over the seeds:", _over_seeds(records, "distance")]
        if pairwise:
            sections += ["LOLIB value over the seeds:", _over_seeds(pairwise, "value")]
    return sections


def _over_seeds(records: list[Record], quantity: str) -> Table:
    """The best, mean and standard deviation of the distance or value, by instance and method."""
    rows = []
    for instance, members in groupby(records, key=itemgetter("instance")):
        own = list(members)
        best, mean = (
            _marked(own, f"{figure}_distance", partial(_amount, f"{figure}_{quantity}"))
            for figure in ("best", "mean")
        )
        for one, *cells in zip(own, best, mean, strict=True):
            runs = str(one["runs"] - one["failed"])
            rows.append([instance, one["method"], runs, *cells, _amount(f"sd_{quantity}", one)])
    return Table([["instance", "method", "runs", "best", "mean", "sd"], *rows], "<<>>>>", keys=2)


def _wide(
    records: list[Record],
    methods: list[str],
    judged: str,
    cell: Callable[[Record], str],
    known: str = "",
) -> Table:
    """A table with a row per instance and a column per method, each cell from ``cell(record)``.

    In each row, the cell whose record is least in the field ``judged`` is marked as best.

    ``known`` is "_value" to show the best known LOLIB value, and not the distance.
    """
    rows = []
    for instance, members in groupby(records, key=itemgetter("instance")):
        own = list(members)
        marked = _marked(own, judged, lambda one: cell(one) + _caveat(one, judged))
        cells = dict(zip(map(itemgetter("method"), own), marked, strict=True))
        about = (_amount(key, own[0]) for key in ("items", f"best_known{known}"))
        rows.append([instance, *about, *(cells.get(method, "-") for method in methods)])
    header = ["instance", "items", "best known", *methods]
    return Table([header, *rows], "<" + ">" * (len(header) - 1))


def _caveat(one: Record, judged: str) -> str:
    """A remark if some runs failed or, where times are compared, ended without a proof."""
    if one["failed"]:
        return f" ({one['failed']} failed)"
    unproved = one["shifted_mean_seconds"] is not None and one["proved"] < 1
    return " (open)" if judged == "mean_seconds" and unproved else ""


def _marked(records: list[Record], judged: str, cell: Callable[[Record], str]) -> list[str]:
    """Each record's ``cell``, marked if least in the field ``judged`` and free of any caveat."""
    figures = [
        math.inf if one[judged] is None or _caveat(one, judged) else one[judged] for one in records
    ]
    least = min(figures)
    marked = (least < math.inf and math.isclose(one, least, rel_tol=1e-14) for one in figures)
    return [
        Best(cell(one)) if best else cell(one) for one, best in zip(records, marked, strict=True)
    ]


def _amount(key: str, one: Record) -> str:
    """A record's distance or value as text."""
    value = one[key]
    if value is None or isinstance(value, int):
        return "-" if value is None else number(value)
    return f"{value:.1f}" if value >= 1000 else f"{value:.5g}"


def _shown(records: list[Record], keys: list[str]) -> list[str]:
    """The columns that have a figure. With one seed, the best is the mean and is left out."""
    if all(one["sd_excess"] is None for one in records):
        keys = [key for key in keys if key != "best_excess"]
    return [key for key in keys if any(one.get(key) is not None for one in records)]


def _cell(one: Record, key: str) -> str:
    return "-" if one[key] is None else format(one[key], _COLUMNS[key][1])


def tests(measured: Measurements, pairs: list[Record], *, narrow: bool) -> list[Section]:
    """Friedman's test, and Wilcoxon's for each pair; or why there is none.

    A ``narrow`` table marks the better method, and has no column that names it again.
    """
    means, by = measured.means, CRITERIA[measured.by]
    sample = counted(len(means), "instance")
    if len(measured.methods) < 2:
        return ["There is only one method, so there is nothing to test."]
    if len(means) < FEWEST_INSTANCES:
        need = f"all methods ran on {sample}, and the tests need {FEWEST_INSTANCES}"
        return [f"Too few instances to test: {need}."]
    if (means == means[:, :1]).all():
        return [f"All methods are equal in {by} on all {sample}, so no test is needed."]
    text = (
        f"Friedman's test needs three methods or more. These are compared on {by}, over {sample}."
    )
    if outcome := friedman(means):
        text = (
            f"Friedman's test on {by}, over {sample}: χ² = {outcome[0]:.2f}, p = {outcome[1]:.3g}."
        )
    rows = [["first", "second", "wins", "losses", "p", "Holm p", "better at 5%"]]
    for one in pairs:
        verdict = one["better"] or ("neither" if one["wins"] or one["losses"] else "all equal")
        figures = [str(one["wins"]), str(one["losses"]), f"{one['p']:.3g}", f"{one['holm_p']:.3g}"]
        rows.append([one["first"], one["second"], *figures, verdict])
    title = "Wilcoxon's signed-rank tests, with Holm's correction:"
    if narrow:
        body = [
            [*(Best(name) if name == one["better"] else name for name in row[:2]), *row[2:-1]]
            for one, row in zip(pairs, rows[1:], strict=True)
        ]
        title = f"{title[:-1]}. A method in bold is the better at 5%:"
        return [text, title, Table([rows[0][:-1], *body], "<<>>>>", keys=2)]
    return [text, title, Table(rows, "<<>>>><", keys=2)]


def with_short_names(sections: list[Section], methods: list[str]) -> list[Section]:
    """Shorten the methods' long names so that the tables fit a page, and add a key to them."""
    long = [name for name in methods if len(name) > _LONGEST_NAME]
    stems = {name: re.split(r"\[| \(", name)[0].split(":")[-1][:_LONGEST_STEM] for name in long}
    labels = (f"({at})" for at in count(1) if not any(f"({at})" in name for name in methods))
    short = {name: f"{stems[name]} {next(labels)}" for name in long}

    def renamed(table: Table) -> Table:
        # The cell's type says whether it is marked as the best.
        rows = [[type(cell)(short.get(cell, cell)) for cell in row] for row in table.cells()]
        return replace(table, rows=rows)

    first, *rest = (renamed(one) if isinstance(one, Table) else one for one in sections)
    return [first, *(f"{label} is {name}." for name, label in short.items()), *rest]
