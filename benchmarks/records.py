"""How close `local` and `auto` come to the published xLOLIB records in 10 s."""

import argparse

import numpy as np

import kemeny
from benchmarks.common import header, row, warm_up


def shortfall(entry, seed, **settings):
    """Percent below the record, in the sum above the diagonal that the literature maximises."""
    profile = kemeny.instances.load(entry)
    result = kemeny.solve(profile, time_limit=10, seed=seed, **settings)
    ranks = np.array(result.ranks, float)
    value = profile.wins[ranks[:, None] < ranks].sum()
    assert 2 * (entry.literature["value"] - value) == result.distance - entry.literature["distance"]
    return 100 * (1 - value / entry.literature["value"])


def main(seeds):
    warm_up()
    header("instance", "local", "auto")
    table = []
    for entry in kemeny.instances.entries("xlolib"):
        runs = ({"method": "local", "options": {"patience": 0}}, {})
        table.append(
            [np.mean([shortfall(entry, seed, **run) for seed in range(seeds)]) for run in runs]
        )
        row(entry.name, *(f"{value:.3f}%" for value in table[-1]))
    row("mean", *(f"{value:.3f}%" for value in np.mean(table, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    main(parser.parse_args().seeds)
