"""Benchmark methods against the optimum and each other: `run` them, then `compare` the runs."""

import importlib
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from kemeny.bench.benchmark import run
    from kemeny.bench.comparing import Comparison, compare

__all__ = ["Comparison", "compare", "run"]

TableFormat = Literal["table", "markdown", "csv", "latex"]
PlotFormat = Literal["png", "svg", "pdf"]


def __getattr__(name: str) -> Any:
    # The command line imports this package at every start, so the rest loads when it is used.
    if name in __all__:
        module = "benchmark" if name == "run" else "comparing"
        return getattr(importlib.import_module(f"kemeny.bench.{module}"), name)
    raise AttributeError(f"module 'kemeny.bench' has no attribute {name!r}")
