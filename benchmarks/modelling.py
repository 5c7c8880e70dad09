"""Time a quota and the worst judge, beside the plain scripts that give CBC every row.

python -m benchmarks.modelling [--short] [--plain-limit SECONDS]
"""

import argparse
import time

import kemeny
from benchmarks.common import header, in_own_process, row, warm_up
from kemeny import generate
from models import costs, quota, worst

WEB_SEARCH = "preflib-00011-00000003.soc"


def plain_quota(started, profile, demand):
    before, tie = costs.costs(profile.ranks.tolist(), profile.counts.tolist())
    started()
    began = time.perf_counter()
    distance, _ = quota.solve(before, tie, ties=False, quotas=[demand])
    return (distance, distance), time.perf_counter() - began


def plain_worst(started, profile, ties):
    judges = [costs.costs([ranks], [1]) for ranks in profile.ranks.tolist()]
    started()
    began = time.perf_counter()
    most, total, _ = worst.solve(judges, profile.counts.tolist(), ties)
    return (most, total), time.perf_counter() - began


def compare(label, result, limit, plain, *arguments):
    """One row of a table. The script's answer, if it has one in time, must be ours."""
    answer, _ = in_own_process(plain, *arguments, limit=limit) if limit else (None, None)
    proved = result.status == "optimal"
    if answer is not None:
        values, seconds = answer
        assert result.lower_bound <= values[0] <= result.objective_value, (label, values)
        assert not proved or values == (result.objective_value, result.distance), (label, values)
    over = "" if answer else "over "
    seconds = seconds if answer else limit
    row(
        label,
        result.objective_value if proved else f"{result.lower_bound} to {result.objective_value}",
        f"{result.seconds:.1f}" if proved else "not proved",
        f"{over}{seconds:.1f}" if limit else "",
        f"{over}{seconds / result.seconds:.0f}" if proved and limit else "",
    )


def quotas(profile, plain_limit):
    """Quotas for items that the consensus puts far from the top, so that they bind."""
    size = len(profile.items)
    order = [item for (item,) in kemeny.solve(profile, ties=False).ranking]
    header(f"Quota on {size} items", "Distance", "`auto`, s", "Plain script, s", "Ratio")
    for least, line, group, limit in [
        (3, size // 10 + 1, order[size // 2 : 7 * size // 10], plain_limit),
        (size // 12, size // 5, order[2 * size // 5 :: 3], 0),
    ]:
        names = ",".join(f'"{name}"' for name in group)
        result = kemeny.solve(profile, require=f"at least {least} of {names} in top {line}")
        assert result.constraint_cost > 0
        demand = (least, len(group), line, [profile.items.index(name) for name in group])
        label = f"{least} of {len(group)} in the top {line}"
        compare(label, result, limit, plain_quota, profile, demand)


def worst_judges(size, plain_limit):
    header(f"10 generated judges × {size} items", "Worst", "`auto`, s", "Plain script, s", "Ratio")
    for name, profile in [
        ("Mallows, φ = 0.7", generate.mallows(10, size, 0.7, seed=1)),
        ("uniform", generate.uniform(10, size, seed=1)),
    ]:
        for ties in (False, True):
            result = kemeny.solve(profile, objective="worst", ties=ties)
            label = f"{name}, {'with' if ties else 'without'} ties"
            compare(label, result, plain_limit, plain_worst, profile, ties)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="small generated instances")
    parser.add_argument("--plain-limit", type=float, default=100, help="for the quota's script")
    given = parser.parse_args()
    warm_up()
    profile = generate.mallows(5, 20, 0.7) if given.short else kemeny.instances.load(WEB_SEARCH)
    quotas(profile, given.plain_limit)
    worst_judges(6 if given.short else 30, given.plain_limit / 5)


if __name__ == "__main__":
    main()
