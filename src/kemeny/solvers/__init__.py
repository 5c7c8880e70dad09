"""The protocol that every method follows, and the built-in methods' options."""

from kemeny.mip.backends import BackendOptions
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.ants import AntOptions
from kemeny.solvers.consrank import BranchOptions, FastOptions
from kemeny.solvers.local import LocalOptions
from kemeny.solvers.voting import ChainOptions, FusionOptions

__all__ = [
    "AntOptions",
    "BackendOptions",
    "BranchOptions",
    "ChainOptions",
    "FastOptions",
    "FusionOptions",
    "LocalOptions",
    "Problem",
    "Run",
    "Solution",
]
