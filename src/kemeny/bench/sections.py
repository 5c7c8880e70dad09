"""The tables of a comparison: which figures they show, to how many digits, and which is best."""

import math
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

from kemeny.bench.measurements import Measurements
from kemeny.bench.rendering import Best, Section
from kemeny.bench.significance import FEWEST_INSTANCES, friedman
from kemeny.bench.summaries import Record
from kemeny.utils.text import counted, number

MEASURES = {"gap": "gap", "excess": "excess", "seconds": "time", "integral": "primal integral"}

# The heading and the format of each figure.
_COLUMNS = {
    "runs": ("runs", "d"),
    "instances": ("instances", "d"),
    "failed": ("failed", "d"),
    "reached_best": ("reached best", ".1%"),
    "proved": ("proved", ".1%"),
    "mean_excess": ("mean excess", ".3%"),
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


def overview(summary: list[Record]) -> Section:
    """A row for each method."""
    columns = _shown(summary, list(_COLUMNS))
    rows = [[one["method"], *(_cell(one, key) for key in columns)] for one in summary]
    header = ["method", *(_COLUMNS[key][0] for key in columns)]
    return Section([], [header, *rows], "<" + ">" * len(columns))


def remarks(measured: Measurements, shift: float) -> Section:
    """What a reader needs to know of the overview's figures."""
    text = []
    if measured.exact:
        text.append(
            f"The shifted mean is geometric, with a shift of {shift:g} s, and counts a run without "
            "a proof as its time limit."
        )
    done = [row for row in measured.rows if row.distance is not None]
    if undefined := sum(math.isinf(measured.excess(row)) for row in done):
        text.append(
            f"The excess leaves out {counted(undefined, 'run')} above a best known distance of 0."
        )
    return Section([" ".join(text)] if text else [])


def classes(records: list[Record], by: str) -> Section:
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
    return Section(["By class:"], [header, *rows], "<<" + ">" * len(columns), keys=2)


def instances(records: list[Record], methods: list[str], by: str) -> list[Section]:
    """A row for each instance and a column for each method, with the best of each row marked."""
    if by in ("seconds", "integral"):
        judged = _JUDGED_BY[by]
        title = f"Mean {MEASURES[by]} by instance, in seconds:"
        tables = [_wide(title, records, methods, judged, lambda one: _cell(one, judged))]
    else:
        title = "Mean distance by instance:"
        tables = [_wide(title, records, methods, "mean_distance", _amount("mean_distance"))]
    if pairwise := [one for one in records if one["best_known_value"] is not None]:
        title = "Mean LOLIB value by instance (the sum above the diagonal; more is better):"
        table = _wide(title, pairwise, methods, "mean_distance", _amount("mean_value"), "_value")
        tables.append(table)
    return tables


def _wide(
    title: str,
    records: list[Record],
    methods: list[str],
    judged: str,
    cell: Callable[[Record], str],
    known: str = "",
) -> Section:
    rows = []
    for instance, members in groupby(records, key=itemgetter("instance")):
        own = list(members)
        marked = _marked(own, judged, lambda one: cell(one) + _caveat(one, judged))
        cells = dict(zip(map(itemgetter("method"), own), marked, strict=True))
        about = (_amount(key)(own[0]) for key in ("items", f"best_known{known}"))
        rows.append([instance, *about, *(cells.get(method, "-") for method in methods)])
    header = ["instance", "items", "best known", *methods]
    return Section([title], [header, *rows], "<" + ">" * (len(header) - 1))


def _caveat(one: Record, judged: str) -> str:
    if one["failed"]:
        return f" ({one['failed']} failed)"
    return " (open)" * (judged == "mean_seconds" and _left_open(one))


def _left_open(one: Record) -> bool:
    return one["shifted_mean_seconds"] is not None and one["proved"] < 1


def _marked(records: list[Record], judged: str, cell: Callable[[Record], str]) -> list[str]:
    """Each record's cell. A method that failed, or stopped short of a proof, is not the best."""
    figures = [
        math.inf
        if one[judged] is None or one["failed"] or (judged == "mean_seconds" and _left_open(one))
        else one[judged]
        for one in records
    ]
    least = min(figures)
    return [
        Best(cell(one))
        if math.isclose(figure, least, rel_tol=1e-14) and figure < math.inf
        else cell(one)
        for one, figure in zip(records, figures, strict=True)
    ]


def _amount(key: str) -> Callable[[Record], str]:
    def cell(one: Record) -> str:
        value = one[key]
        if value is None or isinstance(value, int):
            return "-" if value is None else number(value)
        return f"{value:.1f}" if value >= 1000 else f"{value:.5g}"

    return cell


def _shown(records: list[Record], keys: list[str]) -> list[str]:
    return [key for key in keys if any(one.get(key) is not None for one in records)]


def _cell(one: Record, key: str) -> str:
    return "-" if one[key] is None else format(one[key], _COLUMNS[key][1])


def tests(measured: Measurements, pairs: list[Record], *, narrow: bool) -> Section:
    """Friedman's test, and Wilcoxon's for each pair; or why there is none.

    A ``narrow`` table marks the better method, and has no column that names it again.
    """
    means, by = measured.means, MEASURES[measured.by]
    count = counted(len(means), "instance")
    if len(measured.methods) < 2:
        return Section(["There is only one method, so there is nothing to test."])
    if len(means) < FEWEST_INSTANCES:
        need = f"all methods ran on {count}, and the tests need {FEWEST_INSTANCES}"
        return Section([f"Too few instances to test: {need}."])
    if (means == means[:, :1]).all():
        return Section([f"All methods are equal in {by} on all {count}, so no test is needed."])
    text = f"Friedman's test needs three methods or more. These are compared on {by}, over {count}."
    if outcome := friedman(means):
        text = (
            f"Friedman's test on {by}, over {count}: χ² = {outcome[0]:.2f}, p = {outcome[1]:.3g}."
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
        return Section([text, title], [rows[0][:-1], *body], "<<>>>>", keys=2)
    return Section([text, title], rows, "<<>>>><", keys=2)
