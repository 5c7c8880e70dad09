"""The strict model, written out plainly. See README.md beside this file.

Run it on a file of rankings: python models/strict.py FILE
"""

from itertools import combinations

import pulp


def solve(before):
    """The least cost and its ranks, where before[i][j] is the cost of item i ahead of item j."""
    items = range(len(before))
    model = pulp.LpProblem("strict", pulp.LpMinimize)
    x = {(i, j): model.add_variable(f"x_{i}_{j}", cat="Binary") for i, j in combinations(items, 2)}
    model += pulp.lpSum(before[i][j] * v + before[j][i] * (1 - v) for (i, j), v in x.items())
    for i, j, k in combinations(items, 3):
        model += x[i, j] + x[j, k] - x[i, k] >= 0
        model += x[i, j] + x[j, k] - x[i, k] <= 1
    model.solve(pulp.COIN_CMD(path=pulp.PULP_CBC_CMD.pulp_cbc_path, msg=False))
    assert model.sol_status == pulp.LpSolutionOptimal

    ahead = [(i, j) if round(v.value() or 0) else (j, i) for (i, j), v in x.items()]
    ranks = [1 + sum(second == item for _, second in ahead) for item in items]
    return sum(before[i][j] for i, j in ahead), ranks


if __name__ == "__main__":
    from costs import command_line, read_costs

    given = command_line().parse_args()
    print(*solve(read_costs(given.file, given.unranked)[0]))
