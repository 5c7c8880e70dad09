"""Moved to kemeny.cli.analysing."""

from kemeny.cli.analysing import explain, rules

COMMANDS = (explain, rules)
