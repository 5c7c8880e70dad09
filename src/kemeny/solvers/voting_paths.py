"""Schulze's rule and ranked pairs."""

from kemeny.solvers.voting import MOST_ITEMS, ranked_pairs, schulze

__all__ = ["MOST_ITEMS", "ranked_pairs", "schulze"]
