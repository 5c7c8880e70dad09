"""Runs summed up as records: by method, by class of instances, and by instance."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from kemeny.bench.measurements import Measurements
from kemeny.bench.runs import Row
from kemeny.bench.significance import mean_ranks

Record = dict[str, Any]

# Released programs read the first columns of the summary by position, so the rank stays ninth.
_BEFORE_THE_RANK = 8


def by_method(measured: Measurements, shift: float) -> list[Record]:
    """A record for each method."""
    records = []
    for method, rank in zip(measured.methods, mean_ranks(measured.means).tolist(), strict=True):
        cells = [("method", method), *_figures(measured, measured.of(method), shift).items()]
        cells.insert(_BEFORE_THE_RANK, ("mean_rank", None if math.isnan(rank) else rank))
        records.append(dict(cells))
    return records


def by_class(measured: Measurements, shift: float) -> list[Record]:
    """A record for each class and each method that ran on it."""
    classes = defaultdict(list)
    for row in measured.rows:
        classes[row.suite].append(row)
    return [
        {"suite": suite, "method": method, "instances": len({row.instance for row in own})}
        | _figures(measured, own, shift)
        for suite, rows in classes.items()
        for method in measured.methods
        if (own := measured.of(method, rows))
    ]


def by_instance(measured: Measurements, shift: float) -> list[Record]:
    """A record for each instance and each method that ran on it."""
    records = []
    for instance, rows in measured.by_instance.items():
        best = measured.best[instance]
        # A value and half its distance add up to the same in every run.
        totals = (
            row.value + (row.distance - best) / 2
            for row in rows
            if row.value is not None and row.distance is not None
        )
        about: Record = {"instance": instance, "suite": rows[0].suite, "items": rows[0].items}
        about |= {"best_known": _whole(best), "best_known_value": _whole(next(totals, None))}
        for method in measured.methods:
            if own := measured.of(method, rows):
                distances = [row.distance for row in own if row.distance is not None]
                found = {
                    "mean_distance": _whole(_mean(distances)),
                    "mean_value": _whole(_mean(row.value for row in own)),
                    "best_distance": min(distances, default=None),
                }
                records.append(about | {"method": method} | found | _figures(measured, own, shift))
    return records


def _figures(measured: Measurements, rows: list[Row], shift: float) -> Record:
    """Shares, the integral and the shifted mean are of all runs; the rest leave out failed ones."""
    done = [row for row in rows if row.distance is not None]
    gaps = [measured.gap(row) for row in done]
    excesses = [above for row in done if math.isfinite(above := measured.excess(row))]
    exact = rows[0].method in measured.exact
    return {
        "runs": len(rows),
        "failed": len(rows) - len(done),
        "reached_best": gaps.count(0) / len(rows),
        "proved": sum(row.status == "optimal" for row in done) / len(rows),
        "mean_gap": _mean(gaps),
        "worst_gap": max(gaps, default=None),
        "mean_seconds": _mean(row.seconds for row in done),
        "mean_excess": _mean(excesses),
        "worst_excess": max(excesses, default=None),
        "primal_integral": _mean(map(measured.integral, rows)),
        "shifted_mean_seconds": measured.shifted_mean(rows, shift) if exact else None,
    }


def _mean(values: Iterable[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return fmean(given) if given else None


def _whole(value: float | None) -> float | None:
    if value is None or math.isinf(value):
        return None
    return int(value) if value % 1 == 0 else value
