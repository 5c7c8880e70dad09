"""A report's analyses, and the page that shows them."""

import base64
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import jinja2
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kemeny import plot
from kemeny.analysis import Agreement, Bootstrap, Groups, Optima, Rules
from kemeny.analysis.intervals import span_text
from kemeny.analysis.study import group_numbers, listed, pair_votes, places_in
from kemeny.plot import canvas
from kemeny.plot.canvas import legible
from kemeny.plot.charts import INCHES_PER_NAME
from kemeny.printing import Best, Section, Table, render
from kemeny.report import sentences
from kemeny.result import Result
from kemeny.utils.files import write_bytes

Row = dict[str, Any]

_ALL_SHOWN_UP_TO = 60
_SHOWN_OF_MORE = 30
_MOST_COMPARED = 10
_MOST_DRAWN_IN_DIAGRAM = 25
# Head-to-head shares show their numbers of judges, unless the least is this near the largest.
_EVEN = 0.9
_INCHES_WIDE = 8


@dataclass(frozen=True)
class Report:
    """The analyses of a page. All of them are about the same consensus, ``result``.

    Attributes
    ----------
    title
        The page's heading.
    result
        The consensus.
    agreement
        The judges and the majorities, compared with the consensus.
    optima
        The equally good rankings; None for a heuristic, under places or quotas, and past 200 items.
    bootstrap
        The intervals; None without samples, and for pairwise input.
    groups
        The comparison of groups, if one was asked for.
    terms
        The weights and constraints, in sentences.
    rules
        What other rules say; None if there was nothing to rank, or no time.
    top
        How many items the page shows before the rest is folded away; None leaves that to the page.
    """

    title: str
    result: Result
    agreement: Agreement
    optima: Optima | None
    bootstrap: Bootstrap | None
    groups: Groups | None
    terms: list[str]
    rules: Rules | None
    top: int | None

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints: the keys of all the analyses on the page."""
        merged: dict[str, Any] = {}
        for part in (self.agreement, self.optima, self.groups, self.bootstrap):
            merged |= {} if part is None else part.to_dict()
        return merged | ({} if self.rules is None else {"rules": self.rules.to_dict()["rules"]})

    def html(self) -> str:
        """The page, as a whole HTML document. It loads nothing, and every name is escaped."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("kemeny.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: legible(value) if type(value) is str else value,
            lstrip_blocks=True,
        )
        environment.filters |= {
            "percent": sentences.percent,
            "named": sentences.named,
            "thousands": "{:,}".format,
            "rendered": _rendered,
        }
        result, shown, sampled = self.result, self._main_items(), self.bootstrap
        return environment.get_template("page.html").render(
            vars(self),
            noun=sentences.noun(result),
            answer=sentences.answer(result),
            decision=sentences.decision(sampled, self.agreement),
            firmness=sentences.firmness(
                self.agreement, self.optima, sampled, self.rules, self.groups
            ),
            cautions=sentences.cautions(result),
            room_left=sentences.room_left(result),
            technical=sentences.technical(result),
            shown=len(shown),
            rows=_ranking_rows(result, sampled),
            provisional=result._provisional_sections(),
            duels=_head_to_head(self.agreement, shown[:_MOST_COMPARED]),
            tables=self._tables(shown),
            figures=self._figures(),
        )

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file.

        Parameters
        ----------
        path
            Its name, which should end in ``.html``.

        Raises
        ------
        KemenyError
            If the file cannot be written.
        """
        write_bytes(path, self.html().encode())

    def _main_items(self) -> list[int]:
        """The items of the main view, best first. Only a tie too long to read is cut."""
        few = len(self.result.order) <= _ALL_SHOWN_UP_TO
        wanted = self.top or (_ALL_SHOWN_UP_TO if few else _SHOWN_OF_MORE)
        with_ties = canvas.drawn_items(self.result, wanted)
        return with_ties if len(with_ties) <= max(wanted, _ALL_SHOWN_UP_TO) else with_ties[:wanted]

    def _tables(self, shown: list[int]) -> dict[str, Table]:
        """The plain tables that the report has the analyses for, by name."""
        tables = {}
        if found := self.agreement._significant_rows():
            titles = ("Position", "Item", "On lists", "p-value", "q-value")
            tables["significant"] = Table([titles, *found], "><>>>").head(_ALL_SHOWN_UP_TO)
        if self.rules is not None:
            tables["rules"] = _rules_table(self.result, self.rules, shown[:_MOST_COMPARED])
        if self.groups is not None:
            header, *rows = self.groups._table_for("page")
            rows = [("Item", *header[1:]), *(rows[item] for item in shown)]
            tables["groups"] = Table(rows, "<" + ">" * (len(header) - 1))
            tables["differences"] = self.groups._differences_table("Share who prefer")
        if self.rules is not None and self.rules.rules[-1].ratings is not None:
            tables["ratings"] = _ratings_table(self.result, self.rules, shown)
        return tables

    def _figures(self) -> dict[str, str]:
        """The figures that the report has the analyses for, by name."""
        size, top = len(canvas.drawn_items(self.result, self.top)), self.top
        height, sampled = max(2, canvas.height_for(size)), self.bootstrap
        figures = {
            "majority": _picture(plot.majority, self.agreement, min(max(4, height), 10), top=top)
        }
        if self.result.judges is not None:
            figures["agreement"] = _picture(plot.agreement, self.agreement, 2.6)
        if sampled is not None:
            figures["intervals"] = _picture(plot.intervals, sampled, height, top=top)
        if sampled is not None and sampled.shortlist_size is not None:
            # The items far below the cutoff would only add empty rows.
            drawn = sampled.shortlist_size + min(max(sampled.shortlist_size, 12), _SHOWN_OF_MORE)
            inches = max(2, canvas.height_for(len(canvas.drawn_items(self.result, drawn))))
            figures["shortlist"] = _picture(plot.shortlist, sampled, inches, top=drawn)
        if self.groups is not None:
            figures["groups"] = _picture(plot.groups, self.groups, height + 1, top=top)
        if self.optima and len(self.optima.rankings) > 1 and size <= _MOST_DRAWN_IN_DIAGRAM:
            figures["optima"] = _picture(_wide_diagram, self.optima, 1 + 0.5 * size, top=top)
        return figures


def _ranking_rows(result: Result, sampled: Bootstrap | None) -> list[Row]:
    """Every placed item, best first. Bars are in percent of the width of all the positions."""
    places, items, ranked_by = result.places, result.items, result.ranked_by
    groups, tied = group_numbers(result), result._standings.tied()
    uneven, flagged = len(set(ranked_by or ())) > 1, set(result.little_evidence)
    sizes, several, rows = np.bincount(groups), groups.max(initial=0) > 1, []
    first = None if sampled is None or not len(sampled.positions) else sampled.first
    for item in canvas.drawn_items(result, None):
        place = places[item] or 0
        row = {"position": place, "tied": tied[item], "item": items[item]}
        row["group"] = groups[item] if several else None
        row["ranked_by"] = ranked_by[item] if ranked_by and uneven else None
        row["flagged"] = items[item] in flagged
        if sampled is not None and first is not None:
            best, worst = interval = sampled.intervals[item] or (place, place)
            row |= {"span": span_text(interval), "first": first[item]}
            bar = (best - 1, worst - best + 1, place - 0.5)
            row["bar"] = [round(100 * length / sizes[groups[item]], 2) for length in bar]
        rows.append(row)
    return rows


def _head_to_head(agreed: Agreement, leaders: list[int]) -> list[Row]:
    """A row for each of the ``leaders``, with the share that prefers it to each of the others.

    If the numbers of judges behind the shares are uneven, each share comes with its number.
    """
    result, profile = agreed.result, agreed.result.profile.among(leaders)
    ahead = pair_votes(profile, result.unranked, np.arange(len(leaders)), power=0)[0]
    judges = ahead + ahead.T
    if judges.min(where=judges > 0, initial=np.inf) >= _EVEN * judges.max(initial=0):
        judges[:] = 0
    shares, places = listed(agreed.majority[np.ix_(leaders, leaders)]), result.places
    return [
        {"item": name, "place": places[item], "cells": list(zip(own, map(_count, of), strict=True))}
        for item, name, own, of in zip(leaders, profile.items, shares, judges.tolist(), strict=True)
    ]


def _count(times: float) -> str:
    return "" if not times else f"{times:,.0f}" if times >= 100 else f"{times:.3g}"


def _rules_table(result: Result, compared: Rules, leaders: list[int]) -> Table:
    """These items, and any other that some rule puts first, with their position by each rule."""
    rankings = {rule.name: rule.ranking for rule in compared.rules}
    if compared.rules[0].ranking != result.ranking:
        rankings = {"This report": result.ranking} | rankings
    columns, names, places = places_in(result, list(rankings.values())), result.items, result.places
    winners = {own.index(1) for own in columns if 1 in own} - set(leaders)
    rows: list[Sequence[object]] = [("Item", *rankings)]
    for item in leaders + sorted(winners, key=lambda item: (places[item] or 0, item)):
        rows.append((names[item], *(Best("1") if own[item] == 1 else own[item] for own in columns)))
    if compared.rules[0].held_out is not None:
        shares = {rule.name: f"{rule.held_out:.1%}" for rule in compared.rules}
        rows.append(("Unseen preferences predicted", *map(shares.get, rankings)))
    return Table(rows, "<" + ">" * len(rankings))


def _ratings_table(result: Result, compared: Rules, shown: list[int]) -> Table:
    """These items by rating, within any groups."""
    ratings, groups = compared._rounded_ratings(), group_numbers(result)
    names, places = result.items, result.places
    rows: list[Sequence[object]] = [("Item", "Position", "Rating", "Could be")]
    for item in sorted(shown, key=lambda item: (groups[item], -(ratings[item][0] or 0))):
        rating, low, high = ratings[item]
        rows.append((names[item], places[item], rating, f"{low} to {high}"))
    return Table(rows, "<>>>")


def _rendered(section: Section) -> Markup:
    """A table as HTML, in which `render` has escaped every cell."""
    return Markup('<div class="wide">{}</div>').format(Markup(legible(render([section], "html"))))


def _wide_diagram(optima: Any, ax: Axes, top: int | None) -> Axes:
    """The common order, as wide as its widest layer needs, so that no name hides another."""
    left, right = plot.common_order(optima, ax, top=top).get_xlim()
    cast(Figure, ax.figure).set_figwidth(max(_INCHES_WIDE, INCHES_PER_NAME * (right - left)))
    return ax


def _picture(draw: Callable[..., Axes], subject: Any, height: float, **keywords: Any) -> str:
    """A figure as a data: address."""
    figure, svg = Figure(figsize=(_INCHES_WIDE, height), layout="constrained"), io.BytesIO()
    draw(subject, figure.subplots(), **keywords)
    canvas.render(figure, svg, "svg", dpi=110, bbox_inches="tight")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
