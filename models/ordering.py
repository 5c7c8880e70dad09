"""What the constrained models share: the variables and rows of weak.py or strict.py."""

from itertools import combinations, permutations

import pulp


def ranking_model(size, ties):
    """A model with every transitivity row, and x[i, j]: 1 if item i is strictly ahead of item j."""
    items, model, x = range(size), pulp.LpProblem("ranking", pulp.LpMinimize), {}
    for i, j in combinations(items, 2):
        x[i, j] = model.add_variable(f"x_{i}_{j}", cat="Binary")
        x[j, i] = model.add_variable(f"x_{j}_{i}", cat="Binary") if ties else 1 - x[i, j]
        if ties:
            model += x[i, j] + x[j, i] <= 1
    for i, j, k in permutations(items, 3):
        # Without ties, the three rotations of a triple give one row.
        if ties or j < min(i, k):
            model += x[i, k] <= x[i, j] + x[j, k]
    return model, x


def distance(x, before, tie):
    """The cost of the ranking, as an expression."""
    return pulp.lpSum(
        before[i][j] * x[i, j] + before[j][i] * x[j, i] + tie[i][j] * (1 - x[i, j] - x[j, i])
        for i, j in combinations(range(len(before)), 2)
    )


def solved_ranks(model, x, size):
    """Solve with CBC, and give each item's position; None if there is no ranking."""
    model.solve(pulp.COIN_CMD(path=pulp.PULP_CBC_CMD.pulp_cbc_path, msg=False))
    if model.status == pulp.LpStatusInfeasible:
        return None
    assert model.sol_status == pulp.LpSolutionOptimal
    items = range(size)
    return [1 + sum(round(x[i, j].value()) for i in items if i != j) for j in items]
