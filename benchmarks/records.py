"""How close `local` and `auto` come to the published records of xLOLIB and EXIOBASE."""

import argparse

import numpy as np

import kemeny
from benchmarks.common import add_selection, header, row, selected, warm_up

METHODS = {"local": {"method": "local", "options": {"patience": 0}}, "auto": {}}


def shortfall(entry, **settings):
    """Percent below the record, in the sum above the diagonal that the literature maximises."""
    profile = kemeny.instances.load(entry)
    result = kemeny.solve(profile, **settings)
    ranks = np.array(result.ranks, float)
    value = profile.wins[ranks[:, None] < ranks].sum()
    assert 2 * (entry.literature["value"] - value) == result.distance - entry.literature["distance"]
    return 100 * (1 - value / entry.literature["value"])


def main(arguments):
    warm_up()
    methods, seeds = arguments.methods.split(","), range(arguments.seeds)
    limits = {"time_limit": arguments.time_limit, "threads": arguments.threads}
    header("instance", *methods)
    table = []
    for _, entry in selected(arguments):
        runs = [[shortfall(entry, seed=s, **METHODS[m], **limits) for s in seeds] for m in methods]
        table.append(np.mean(runs, axis=1))
        row(entry.name, *(f"{value:.3f}%" for value in table[-1]))
    row("mean", *(f"{value:.3f}%" for value in np.mean(table, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser, "xlolib", sample=6)
    parser.add_argument("--methods", default="local,auto")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--threads", type=int)
    main(parser.parse_args())
