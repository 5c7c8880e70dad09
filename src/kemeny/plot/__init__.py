"""Figures of a consensus. Each function draws on given or new axes, and returns them."""

from kemeny.plot.canvas import PICTURES as PICTURES
from kemeny.plot.canvas import height_for as height_for
from kemeny.plot.canvas import require_picture as require_picture
from kemeny.plot.canvas import save
from kemeny.plot.charts import agreement, gaps, groups, intervals, majority
from kemeny.plot.diagram import common_order
from kemeny.plot.lettering import label as label

__all__ = ["agreement", "common_order", "gaps", "groups", "intervals", "majority", "save"]
