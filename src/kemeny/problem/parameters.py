"""A method's own parameters."""

from kemeny.problem.run import resolve_options

__all__ = ["resolve_options"]
