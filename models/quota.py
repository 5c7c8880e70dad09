"""Places and quotas, written out plainly. See quota.md beside this file.

Run it on a file of rankings, with the items numbered from 1:
python models/quota.py FILE --places ITEM FIRST LAST --quota LEAST MOST TOP ITEM ITEM ...
"""

from itertools import permutations

import pulp

if __package__:
    from models import ordering
else:
    import ordering


def solve(before, tie, ties=True, places=(), quotas=()):
    """The least cost and its ranks, or None if no ranking meets the demands.

    A place is (item, first, last), and a quota is (least, most, k, items).
    """
    size = len(before)
    model, x = ordering.ranking_model(size, ties)
    model += (cost := ordering.distance(x, before, tie))
    for item, first, last in places:
        others = [other for other in range(size) if other != item]
        model += pulp.lpSum(x[other, item] for other in others) >= first - 1
        model += pulp.lpSum(x[item, other] for other in others) >= size - last
    for number, (least, most, k, group) in enumerate(quotas):
        y = [model.add_variable(f"y_{number}_{i}", cat="Binary") for i in range(size)]
        model += pulp.lpSum(y) == k
        for i, j in permutations(range(size), 2):
            model += y[i] - y[j] <= x[i, j]
        model += pulp.lpSum(y[i] for i in group) >= least
        model += pulp.lpSum(y[i] for i in group) <= most
    ranks = ordering.solved_ranks(model, x, size)
    return None if ranks is None else (cost.value(), ranks)


if __name__ == "__main__":
    from costs import command_line, read_costs

    parser = command_line()
    parser.add_argument("--no-ties", action="store_true")
    parser.add_argument("--places", nargs=3, type=int, action="append", default=[])
    parser.add_argument("--quota", nargs="+", type=int, action="append", default=[])
    given = parser.parse_args()
    places = [(item - 1, first, last) for item, first, last in given.places]
    quotas = [(*numbers[:3], [item - 1 for item in numbers[3:]]) for numbers in given.quota]
    answer = solve(*read_costs(given.file, given.unranked), not given.no_ties, places, quotas)
    print("No ranking meets these." if answer is None else f"{answer[0]:g} {answer[1]}")
