"""Solve instances of the registry with `auto`, and hold each answer against the known bounds."""

import argparse
from collections import defaultdict

import numpy as np

import kemeny
from benchmarks.common import add_selection, check, header, row, selected, warm_up


def main(arguments):
    warm_up()
    outcomes = defaultdict(list)
    print("Those that took over a second, or did not end at the best known distance:")
    header("instance", "items", "best known", "distance", "bound", "seconds")
    for suite, entry in selected(arguments):
        profile = kemeny.instances.load(entry)
        result = kemeny.solve(profile, time_limit=arguments.time_limit, threads=arguments.threads)
        check(entry, result.distance, result.lower_bound)
        proved = result.status == "optimal"
        outcomes[suite].append((proved, result.distance <= entry.best_known, result.seconds))
        if result.seconds > 1 or result.distance != entry.best_known:
            figures = (result.distance, result.lower_bound, f"{result.seconds:.2f}")
            row(entry.name, entry.items, entry.best_known, *figures)

    header("suite", "instances", "proved", "at the best known", "median proof, s", "slowest, s")
    for suite, own in outcomes.items():
        times = [seconds for proved, _, seconds in own if proved]
        figures = (f"{np.median(times):.3f}", f"{max(times):.2f}") if times else ("-", "-")
        row(suite, len(own), len(times), sum(reached for _, reached, _ in own), *figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser, "preflib,io,sgb,mb,arcs,pace")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--threads", type=int)
    main(parser.parse_args())
