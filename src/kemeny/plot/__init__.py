"""Figures of a consensus. Each function draws on given or new axes, and returns them."""

from kemeny.plot.canvas import save
from kemeny.plot.charts import agreement, common_order, gaps, groups, intervals, majority, shortlist

__all__ = [
    "agreement",
    "common_order",
    "gaps",
    "groups",
    "intervals",
    "majority",
    "save",
    "shortlist",
]
