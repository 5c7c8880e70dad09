"""The rows of the page's tables. Names stand in tables, where a browser never cuts them off."""

from collections import Counter
from typing import Any

import numpy as np

from kemeny.analysis import Agreement, Bootstrap, Groups, Rules
from kemeny.analysis.intervals import span_text
from kemeny.analysis.listing import places_of, shown_items
from kemeny.api.result import Result

Row = dict[str, Any]

_ALL_SHOWN_UP_TO = 60
_SHOWN_OF_MORE = 30
_MOST_COMPARED = 10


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
    """Among the leading items: the share that prefers the row's to the column's, or None."""
    leaders, items = shown[:_MOST_COMPARED], agreed.result.items
    shares = agreed.majority[np.ix_(leaders, leaders)].tolist()
    return [
        {"item": items[item], "shares": [None if np.isnan(share) else share for share in row]}
        for item, row in zip(leaders, shares, strict=True)
    ]


def rule_rows(result: Result, compared: Rules | None, shown: list[int]) -> list[Row]:
    """The leading items, and any other that some rule puts first, with their place by each rule."""
    if compared is None:
        return []
    ranks, places = [rule.ranks for rule in compared.rules], places_of(result)
    winners = {own.index(1) for own in ranks if 1 in own} - set(shown[:_MOST_COMPARED])
    chosen = shown[:_MOST_COMPARED] + sorted(winners, key=lambda item: (places[item] or 0, item))
    return [
        {"item": result.items[item], "cells": [places[item], *(own[item] for own in ranks)]}
        for item in chosen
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
