"""A report's analyses, and the page that shows them."""

import os
from dataclasses import dataclass
from typing import Any

import jinja2

from kemeny.analysis import Agreement, Bootstrap, Groups, Optima, Rules
from kemeny.plot.lettering import legible
from kemeny.report import sentences, tables
from kemeny.report.pictures import pictures
from kemeny.result import Result
from kemeny.utils.files import write_bytes


@dataclass(frozen=True)
class Report:
    """The analyses of a page. All of them speak of the one consensus ``result``.

    Attributes
    ----------
    title
        The page's heading.
    result
        The consensus.
    agreement
        The judges and the majorities, held against it.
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
    rules: Rules | None = None
    top: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The keys of all the analyses on the page.
        """
        merged: dict[str, Any] = {}
        for part in (self.agreement, self.optima, self.groups, self.bootstrap):
            merged |= {} if part is None else part.to_dict()
        return merged | ({} if self.rules is None else {"rules": self.rules.to_dict()["rules"]})

    def html(self) -> str:
        """The page. It loads nothing, and every name in it is escaped.

        Returns
        -------
        str
            A whole HTML document.
        """
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("kemeny.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: legible(value) if type(value) is str else value,
            lstrip_blocks=True,
        )
        environment.filters |= {"percent": sentences.percent, "thousands": "{:,}".format}
        shown = tables.main_items(self.result, self.top)
        return environment.get_template("page.html").render(
            vars(self),
            noun=sentences.noun(self.result),
            answer=sentences.answer(self.result),
            firmness=sentences.firmness(self),
            cautions=sentences.cautions(self.result),
            room_left=sentences.room_left(self.result),
            technical=sentences.technical(self.result),
            shown=len(shown),
            rows=tables.ranking_rows(self.result, self.bootstrap),
            duels=tables.head_to_head(self.agreement, shown),
            rule_rows=tables.rule_rows(self.result, self.rules, shown),
            group_rows=tables.group_rows(self.groups, shown),
            figures=pictures(self),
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
