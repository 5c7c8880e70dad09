"""The protocol that every method follows, and the built-in methods' options."""

from kemeny.model.problem import Problem
from kemeny.solvers.backends.options import BackendOptions
from kemeny.solvers.combinatorial.emond_mason import BranchOptions
from kemeny.solvers.heuristics.ants import AntOptions
from kemeny.solvers.heuristics.local import LocalOptions
from kemeny.solvers.heuristics.quick import FastOptions
from kemeny.solvers.protocol import Run, Solution

__all__ = [
    "AntOptions",
    "BackendOptions",
    "BranchOptions",
    "FastOptions",
    "LocalOptions",
    "Problem",
    "Run",
    "Solution",
]
