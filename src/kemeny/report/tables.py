"""The rows of the page's tables. Names stand in tables, where a browser never cuts them off."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.analysis import Agreement, Bootstrap, Groups, Rules
from kemeny.analysis.intervals import span_text
from kemeny.analysis.listing import places_of, shown_items
from kemeny.analysis.study import listed
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array

Row = dict[str, Any]

_ALL_SHOWN_UP_TO = 60
_SHOWN_OF_MORE = 30
_MOST_COMPARED = 10
_EVEN = 0.9


def main_items(result: Result, top: int | None) -> list[int]:
    """The items of the main view, best first. Only a tie too long to read is cut."""
    placed = len(result.items) - len(result.unplaced)
    wanted = top or (_ALL_SHOWN_UP_TO if placed <= _ALL_SHOWN_UP_TO else _SHOWN_OF_MORE)
    with_ties = shown_items(result, wanted)
    return with_ties if len(with_ties) <= max(wanted, _ALL_SHOWN_UP_TO) else with_ties[:wanted]


def ranking_rows(result: Result, sampled: Bootstrap | None) -> list[Row]:
    """Every placed item, best first. Bars are in percent of the width of all the positions."""
    places, items, ranked_by = places_of(result), result.items, result.ranked_by
    order, sizes = shown_items(result, len(items)), Counter(places)
    uneven, flagged = len(set(ranked_by or ())) > 1, set(result.little_evidence)
    rows = []
    for item in order:
        place = places[item] or 0
        row = {"position": place, "tied": sizes[place] > 1, "item": items[item]}
        row["ranked_by"] = ranked_by[item] if ranked_by and uneven else None
        row["flagged"] = items[item] in flagged
        if sampled is not None and len(sampled.positions):
            best, worst = interval = sampled.intervals[item] or (place, place)
            row |= {"span": span_text(interval), "first": sampled.first[item]}
            bar = (best - 1, worst - best + 1, place - 0.5)
            row["bar"] = [round(100 * length / len(order), 2) for length in bar]
        rows.append(row)
    return rows


def head_to_head(agreed: Agreement, shown: list[int]) -> list[Row]:
    """Among the leading items: the share that prefers the row's to the column's, or None.

    Each share comes with the number that it is a share of, if those numbers are uneven.
    """
    leaders, items = shown[:_MOST_COMPARED], agreed.result.items
    if len(leaders) < 2:
        return []
    shares = listed(agreed.majority[np.ix_(leaders, leaders)])
    bases = _times_ordered(agreed.result, np.array(leaders))
    if bases.min(where=bases > 0, initial=np.inf) >= _EVEN * bases.max():
        bases[:] = 0
    return [
        {"item": items[item], "cells": list(zip(own, map(_count, of), strict=True))}
        for item, own, of in zip(leaders, shares, bases.tolist(), strict=True)
    ]


def _times_ordered(result: Result, items: Array) -> Array:
    """For each pair, how many judges prefer one of the two, whatever their weights."""
    profile = result.profile
    unweighted = replace(profile, weights=(profile.weights > 0).astype(float))
    counts, back = tally(unweighted, result.unranked, np.sort(items)), items.argsort().argsort()
    times: Array = counts.tie[np.ix_(back, back)] * float(counts.unit)
    return times


def _count(times: float) -> str:
    return "" if not times else f"{times:,.0f}" if times >= 100 else f"{times:.3g}"


def rule_rows(result: Result, compared: Rules | None, shown: list[int]) -> list[Row]:
    """The leading items, and any other that some rule puts first, with their place by each rule."""
    if compared is None:
        return []
    ranks, places = [rule.ranks for rule in compared.rules], places_of(result)
    winners = {own.index(1) for own in ranks if 1 in own} - set(shown[:_MOST_COMPARED])
    chosen = shown[:_MOST_COMPARED] + sorted(winners, key=lambda item: (places[item] or 0, item))
    columns = ranks if compared.rules[0].ranking == result.ranking else [places, *ranks]
    return [
        {"item": result.items[item], "cells": [own[item] for own in columns]} for item in chosen
    ]


def group_rows(compared: Groups | None, shown: list[int]) -> list[Row]:
    """Each item's position overall, and in each group with its interval."""
    if compared is None:
        return []
    overall, items = places_of(compared.result), compared.result.items
    columns = [
        (places_of(own), compared.intervals.get(name, [None] * len(items)))
        for name, own in compared.groups.items()
    ]
    return [
        {
            "item": items[item],
            "position": overall[item],
            "cells": [(places[item], span_text(spans[item])) for places, spans in columns],
        }
        for item in shown
    ]
