"""The weak model, written out plainly. See README.md beside this file.

Run it on a file of rankings: python models/weak.py FILE
"""

from itertools import combinations, permutations

import pulp


def solve(before, tie):
    """The least cost and its ranks, given the costs of i ahead of j and of tying them."""
    items = range(len(before))
    model = pulp.LpProblem("weak", pulp.LpMinimize)
    x = {(i, j): model.add_variable(f"x_{i}_{j}", cat="Binary") for i, j in permutations(items, 2)}
    t = {(i, j): model.add_variable(f"t_{i}_{j}", cat="Binary") for i, j in combinations(items, 2)}
    terms = [(before[i][j], v) for (i, j), v in x.items()]
    terms += [(tie[i][j], v) for (i, j), v in t.items()]
    model += pulp.lpSum(cost * v for cost, v in terms)
    for i, j in t:
        model += x[i, j] + x[j, i] + t[i, j] == 1
    for i, j, k in permutations(items, 3):
        model += x[i, k] <= x[i, j] + x[j, k]
    model.solve(pulp.COIN_CMD(path=pulp.PULP_CBC_CMD.pulp_cbc_path, msg=False))
    assert model.sol_status == pulp.LpSolutionOptimal

    ranks = [1 + sum(round(x[i, j].value()) for i in items if i != j) for j in items]
    return sum(cost * round(v.value()) for cost, v in terms), ranks


if __name__ == "__main__":
    from costs import command_line, read_costs

    given = command_line().parse_args()
    print(*solve(*read_costs(given.file, given.unranked)))
