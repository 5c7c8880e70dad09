"""Moved to kemeny.cli.analysing."""

from kemeny.cli.analysing import distance as distance
