"""Fair consensus on generated shortlists, on one thread: proportions, and pairwise parity.

python -m benchmarks.fair [--short] [--seed N] [--time-limit SECONDS] [--plain-limit SECONDS]
"""

import argparse
import time

import numpy as np
import pulp

import kemeny
from benchmarks.common import header, in_own_process, row, warm_up
from models import costs, proportion

PARITY = 0.1


def shortlist(size, seed):
    """15 judges who mark every third item down by one standard deviation, and that group."""
    rng, in_group = np.random.default_rng(seed), np.arange(size) % 3 == 0
    scores = rng.normal(size=size) - in_group + rng.normal(size=(15, size))
    return kemeny.Profile.from_ranks((-scores).argsort(axis=1).argsort(axis=1) + 1), in_group


def require_fair(result, in_group):
    size, held = len(in_group), in_group[np.argsort(result.ranks)].cumsum()
    assert len(set(result.ranks)) == size
    assert (np.abs(size * held - in_group.sum() * np.arange(1, size + 1)) < size).all()


def figures(result):
    gap = "proved" if result.status == "optimal" else f"{result.gap:.2%}"
    return f"{result.distance:,}", f"{result.lower_bound:,}", gap, f"{result.seconds:.1f}"


def plain_script(started, profile, in_group):
    before, tie = costs.costs(profile.ranks.tolist(), profile.counts.tolist())
    started()
    began = time.perf_counter()
    distance, _ = proportion.solve(before, tie, [np.flatnonzero(in_group).tolist()])
    return distance, time.perf_counter() - began


def beside_plain_script(result, profile, in_group, limit):
    """The script's time, and its ratio to ours. Its answer must lie within our bounds."""
    answer, _ = in_own_process(plain_script, profile, in_group, limit=limit)
    if answer is not None:
        assert result.lower_bound <= answer[0] <= result.distance
    over, seconds = ("", answer[1]) if answer else ("over ", limit)
    ratio = f"{over}{seconds / result.seconds:.0f}" if result.status == "optimal" else ""
    return f"{over}{seconds:.1f}", ratio


def proportions(sizes, given):
    header("Items", "Stated as", "Distance", "Bound", "Gap", "s", "Plain script, s", "Ratio")
    for size in sizes:
        profile, in_group = shortlist(size, given.seed)
        names, count = ",".join(np.array(profile.items)[in_group]), in_group.sum()
        limit = given.time_limit * (4 if size > 100 else 1)
        search = {"threads": 1, "time_limit": limit}
        result = kemeny.solve(profile, require=f"{names} in proportion", **search)
        require_fair(result, in_group)
        plain = ("", "")
        if size <= 40 and given.plain_limit:
            plain = beside_plain_script(result, profile, in_group, given.plain_limit)
        row(f"{size:,}", "a proportion", *figures(result), *plain)
        if size > 100:
            continue
        quotas = [f"at least {k * count // size} of {names} in top {k}" for k in range(1, size)]
        quotas += [f"at most {-(-k * count // size)} of {names} in top {k}" for k in range(1, size)]
        by_quotas = kemeny.solve(profile, require=quotas, **search)
        require_fair(by_quotas, in_group)
        assert max(result.lower_bound, by_quotas.lower_bound) <= min(
            result.distance, by_quotas.distance
        )
        row(f"{size:,}", "quotas", *figures(by_quotas), "", "")


def pairwise_parity(size, given):
    """The model of docs/modelling.md: the groups' shares of the mixed pairs differ by little."""
    profile, in_group = shortlist(size, given.seed)
    model, items = kemeny.Model(profile, ties=False), np.array(profile.items)
    mixed = [(a, b) for a in items[in_group] for b in items[~in_group]]
    lead = pulp.lpSum(model.ahead(a, b) - model.ahead(b, a) for a, b in mixed) / len(mixed)
    model.add(lead <= PARITY)
    model.add(lead >= -PARITY)
    result = model.solve(threads=1, time_limit=4 * given.time_limit)
    ranks = np.array(result.ranks)
    assert abs(np.sign(ranks[in_group, None] - ranks[~in_group]).mean()) <= PARITY
    header("Items", "Pairwise parity within", "Distance", "Bound", "Gap", "s")
    row(size, PARITY, *figures(result))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="small instances only")
    parser.add_argument("--seed", type=int, default=0, help="of the generated judges")
    parser.add_argument("--time-limit", type=float, default=15, help="four times this past 100")
    parser.add_argument("--plain-limit", type=float, default=15, help="for the plain script")
    given = parser.parse_args()
    warm_up()
    proportions([10] if given.short else [20, 40, 100, 1000], given)
    pairwise_parity(10 if given.short else 100, given)


if __name__ == "__main__":
    main()
