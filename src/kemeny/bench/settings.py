"""The options of a benchmark and of a comparison."""

from typing import Literal

from kemeny.options import Criterion

Measure = Criterion
Style = Literal["table", "markdown", "csv", "latex"]
PlotFormat = Literal["png", "svg", "pdf"]
