"""Solve under constraints, for the worst judge, and for a `Model`. search.py is the entry."""
