"""Groups in proportion, written out plainly. See proportion.md beside this file.

Run it on a file of rankings, with the items numbered from 1:
python models/proportion.py FILE --group ITEM ITEM ... [--group ITEM ...]
"""

import pulp

if __package__:
    from models import ordering
else:
    import ordering


def solve(before, tie, groups):
    """The least cost and its ranks, or None if no strict order has every group in proportion."""
    size = len(before)
    model, x = ordering.ranking_model(size, ties=False)
    model += (cost := ordering.distance(x, before, tie))
    for item in range(size):
        position = 1 + pulp.lpSum(x[other, item] for other in range(size) if other != item)
        for group in groups:
            members = pulp.lpSum(1 if other == item else x[other, item] for other in group)
            model += size * members - len(group) * position <= size - 1
            model += size * members - len(group) * position >= 1 - size
    ranks = ordering.solved_ranks(model, x, size)
    return None if ranks is None else (cost.value(), ranks)


if __name__ == "__main__":
    from costs import command_line, read_costs

    parser = command_line()
    parser.add_argument("--group", nargs="+", type=int, action="append", required=True)
    given = parser.parse_args()
    groups = [[item - 1 for item in group] for group in given.group]
    answer = solve(*read_costs(given.file, given.unranked), groups)
    print("No ranking meets these." if answer is None else f"{answer[0]:g} {answer[1]}")
