"""Hold methods against the optimum and against each other: `run` them, then `compare` the runs."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kemeny.bench.comparing import Comparison, compare
    from kemeny.bench.running import run

__all__ = ["Comparison", "compare", "run"]


def __getattr__(name: str) -> Any:
    # The command line imports this package's options at every start, and should pay for no more.
    if name in __all__:
        module = "running" if name == "run" else "comparing"
        return getattr(importlib.import_module(f"kemeny.bench.{module}"), name)
    raise AttributeError(f"module 'kemeny.bench' has no attribute {name!r}")
