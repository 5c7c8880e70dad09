"""The ranking that leaves no judge far off, written out plainly. See worst.md beside this file.

Run it on a file of rankings: python models/worst.py FILE
"""

import pulp

if __package__:
    from models import ordering
else:
    import ordering


def solve(judges, counts, ties=True):
    """The worst distance, the total and the ranks, given each judge's (before, tie) costs."""
    size = len(judges[0][0])
    model, x = ordering.ranking_model(size, ties)
    distances = [ordering.distance(x, before, tie) for before, tie in judges]
    worst = model.add_variable("worst", 0)
    for distance in distances:
        model += distance <= worst
    model.setObjective(worst)
    ordering.solved_ranks(model, x, size)

    worst.upBound = max(distance.value() for distance in distances) + 1e-6
    total = pulp.lpSum(count * distance for count, distance in zip(counts, distances, strict=True))
    model.setObjective(total)
    ranks = ordering.solved_ranks(model, x, size)
    return max(distance.value() for distance in distances), total.value(), ranks


if __name__ == "__main__":
    from costs import command_line, costs

    import kemeny

    parser = command_line()
    parser.add_argument("--no-ties", action="store_true")
    given = parser.parse_args()
    profile = kemeny.read(given.file)
    profile = profile.take(profile.counts > 0)
    judges = [costs([row], [1], given.unranked) for row in profile.ranks.tolist()]
    worst, total, ranks = solve(judges, profile.counts.tolist(), not given.no_ties)
    print(f"{worst:g} {total:g} {ranks}")
