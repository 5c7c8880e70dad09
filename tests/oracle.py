"""The definitions, written out again by brute force, and random problems to hold against them."""

import csv
import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import kemeny
from kemeny.solvers.table import METHODS

ROOT = Path(__file__).parents[1]
CASES = json.loads((ROOT / "tests/cases.json").read_text())
EXACT = [name for name, method in METHODS.items() if method.exact]


def in_turn(names, turn):
    """The methods, with only one of the back ends, which share all but their solver's call."""
    backends = [name for name in names if METHODS[name].backend]
    return [name for name in names if name not in backends] + [backends[turn % len(backends)]]


def brief_options(method):
    """Options that end a heuristic's search early, for tests that do not judge its ranking."""
    if method.startswith("aco"):
        return {"generations": 5}
    return {"local": {"patience": 5}, "fast": {"starts": 2}}.get(method)


def solve_case(case, solve=kemeny.solve, **keywords):
    profile = kemeny.Profile.from_ranks(case["ranks"], weights=case["judge_weights"])
    options = {"weights": case["item_weights"], "ties": case["ties"], "unranked": case["unranked"]}
    return solve(profile, **options | keywords)


def answers(name, keep=lambda row: True):
    """The rows of a table of right answers in KEMENY_DATA, as test parameters."""
    if not os.environ.get("KEMENY_DATA"):
        return [pytest.param(None, id="no-data")]
    with Path(os.environ["KEMENY_DATA"], name).open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if keep(row)]
    return [pytest.param(row, id=f"{row['file']}-{row.get('unranked', '')}") for row in rows]


@cache
def all_rankings(size, ties):
    """As dense ranks: a level for each item, with no level left empty."""
    rows = permutations(range(1, size + 1))
    if ties:
        levels = (product(range(1, count + 1), repeat=size) for count in range(size + 1))
        rows = (row for count, own in enumerate(levels) for row in own if len(set(row)) == count)
    rows = sorted(rows)
    return np.array(rows, int).reshape(len(rows), size)


@cache
def all_points(size, ties):
    """For each i and j, in row i · size + j: whether each of `all_rankings` has i ahead of j."""
    ranks = all_rankings(size, ties).T
    return (ranks[:, None] < ranks).reshape(size**2, -1).astype(float)


@dataclass(frozen=True)
class Case:
    ranks: list
    votes: list
    ties: bool
    unranked: str
    weighting: dict

    @cached_property
    def profile(self):
        return kemeny.Profile.from_ranks(self.ranks, weights=self.votes)

    @property
    def options(self):
        return {"ties": self.ties, "unranked": self.unranked, **self.weighting}

    def solve(self, **keywords):
        return kemeny.solve(self.profile, **self.options | keywords)

    def penalty(self, i, j):
        w = self.weighting
        if "weights" in w:
            a, b = w["weights"][i], w["weights"][j]
            return {"product": a * b, "mean": (a + b) / 2, "geometric": (a * b) ** 0.5}[
                w["combine"]
            ]
        if "item_groups" in w:
            return w["within"] if w["item_groups"][i] == w["item_groups"][j] else w["between"]
        return w["penalties"][i][j] if w else 1

    def judges(self):
        for row, vote in zip(self.ranks, self.votes, strict=True):
            if any(rank is not None for rank in row):
                yield [99 if r is None and self.unranked != "ignore" else r for r in row], vote

    def compares(self, row, i, j):
        """Whether a row of `judges` says anything of this pair."""
        if self.unranked == "below":
            return not row[i] == row[j] == 99
        return None not in (row[i], row[j])

    @cached_property
    def placed(self):
        size = len(self.ranks[0])
        kept = [i for i in range(size) if self.weighting.get("weights", [1] * size)[i]]
        met = {
            item
            for row, _ in self.judges()
            for pair in combinations(kept, 2)
            if self.compares(row, *pair)
            for item in pair
        }
        return kept if len(kept) == 1 else sorted(met)

    @cached_property
    def pair_costs(self):
        """For each pair a < b of the placed items, its cost with a ahead, tied, and behind."""
        table, judges = {}, list(self.judges())
        for (a, i), (b, j) in combinations(enumerate(self.placed), 2):
            said = [
                ((row[i] > row[j]) - (row[i] < row[j]), vote * self.penalty(i, j))
                for row, vote in judges
                if self.compares(row, i, j)
            ]
            table[a, b] = np.array([sum(w * abs(own - s) for s, w in said) for own in (-1, 0, 1)])
        return table

    def distances(self, rankings):
        """For each ranking of the placed items."""
        total = np.zeros(len(rankings))
        for (a, b), costs in self.pair_costs.items():
            total += costs[np.sign(rankings[:, a] - rankings[:, b]).astype(int) + 1]
        return total

    def distance(self, ranks):
        return self.distances(np.array([[ranks[item] for item in self.placed]], int))[0]

    def optima(self, allowed=None):
        """The least distance, and the rankings of the placed items that have it."""
        rankings = all_rankings(len(self.placed), self.ties)
        if allowed is not None:
            rankings = rankings[[allowed(ranks) for ranks in rankings]]
        if not len(rankings):
            return None, set()
        distances = self.distances(rankings)
        best = rankings[distances <= distances.min() * (1 + 1e-13)]
        return distances.min(), set(map(tuple, best.tolist()))


def total_costs(problem, rankings):
    """Each ranking's cost under a problem's matrices."""
    first, second = rankings[:, :, None], rankings[:, None]
    costs = (first < second) * problem.before + (first == second) * np.triu(problem.tie)
    return costs.sum(axis=(1, 2))


def random_case(seed, size=None, complete=False):
    """Ties × unranked × every kind of weight."""
    rng = np.random.default_rng(seed)
    size, judges = size or int(rng.choice([1, 2, 3, 4, 5, 5, 6, 6, 6])), int(rng.integers(1, 8))
    ranks = rng.random((judges, size)).argsort(axis=1) + 1.0
    if rng.random() < 0.6:
        ranks = np.ceil(ranks / rng.integers(1, 4, (judges, 1)))
    if rng.random() < 0.5 and not complete:
        ranks[rng.random(ranks.shape) < rng.choice([0.2, 0.5])] = np.nan
        ranks[0, 0] = 1
    pools = ([1], [1, 2, 7], [0.1, 0.2, 0.3, 1.7], [1 / 3, 2 / 3, 2**0.5], [1, 1000, 10**6])

    def draw(shape):
        return rng.choice(pools[rng.integers(len(pools))], shape)

    weights = draw(size) * ((rng.random(size) < 0.9) | (np.arange(size) == 0) | complete)
    upper = np.triu(draw((size, size)), 1)
    weighting = [
        {},
        {},
        *({"weights": weights.tolist(), "combine": c} for c in ("product", "mean", "geometric")),
        {"penalties": (upper + upper.T).tolist()},
        {"item_groups": rng.integers(3, size=size).tolist(), "within": 0.5, "between": 50},
    ][rng.integers(7)]
    rows = [[None if np.isnan(rank) else int(rank) for rank in row] for row in ranks]
    unranked = str(rng.choice(["ignore", "last", "below"]))
    case = Case(rows, draw(judges).tolist(), bool(rng.random() < 0.65), unranked, weighting)
    # A problem that compares nothing has no optimum, so draw another.
    return case if case.placed else random_case(int(rng.integers(2**32)), size, complete)


seeds = st.integers(0, 2**32 - 1)


def cases(size=None, complete=False):
    return seeds.map(lambda seed: random_case(seed, size, complete))
