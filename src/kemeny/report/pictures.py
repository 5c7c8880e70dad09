"""The page's figures, as addresses that hold them."""

import base64
import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kemeny import plot
from kemeny.plot.canvas import drawn_items, render
from kemeny.plot.diagram import INCHES_PER_NAME

if TYPE_CHECKING:
    from kemeny.report.page import Report

_MOST_DRAWN_IN_DIAGRAM = 25
_WIDTH = 8


def pictures(report: "Report") -> dict[str, str]:
    """The figures that the report has the analyses for, by name."""
    size, top = len(drawn_items(report.result, report.top)), {"top": report.top}
    height = max(2, plot.height_for(size))
    figures = {"majority": _picture(plot.majority, report.agreement, min(max(4, height), 10), top)}
    if report.result.judges is not None:
        figures["agreement"] = _picture(plot.agreement, report.agreement, 2.6, {})
    if report.bootstrap is not None:
        figures["intervals"] = _picture(plot.intervals, report.bootstrap, height, top)
    if report.groups is not None:
        figures["groups"] = _picture(plot.groups, report.groups, height + 1, top)
    if report.optima and len(report.optima.rankings) > 1 and size <= _MOST_DRAWN_IN_DIAGRAM:
        figures["optima"] = _picture(_roomy_diagram, report.optima, 1 + 0.5 * size, top)
    return figures


def _roomy_diagram(optima: Any, ax: Axes, top: int | None) -> Axes:
    """The common order, as wide as its widest layer needs, so that no name hides another."""
    left, right = plot.common_order(optima, ax, top=top).get_xlim()
    cast(Figure, ax.figure).set_figwidth(max(_WIDTH, INCHES_PER_NAME * (right - left)))
    return ax


def _picture(draw: Callable[..., Axes], subject: Any, height: float, top: dict[str, Any]) -> str:
    figure, svg = Figure(figsize=(_WIDTH, height), layout="constrained"), io.BytesIO()
    draw(subject, figure.subplots(), **top)
    render(figure, svg, "svg", dpi=110, bbox_inches="tight")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
