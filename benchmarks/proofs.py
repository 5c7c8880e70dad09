"""Solve every real instance with `auto`, and hold the answer against the known bounds."""

import argparse

import numpy as np

import kemeny
from benchmarks.common import answers, data, header, row, table_hints, warm_up


def subjects():
    """Set, name, profile, options, and the known distance and lower bound."""
    for known in answers("preflib.csv"):
        options = {"ties": known["ties"] == "yes", "unranked": known["unranked"]}
        profile = kemeny.read(data() / "preflib" / known["file"])
        yield "PrefLib", known["file"], profile, options, known["distance"], known["lower_bound"]
    for known in answers("tables.csv"):
        profile = kemeny.read(data() / known["file"], **table_hints(known))
        options = {"unranked": known["unranked"]}
        yield "Tables", known["file"], profile, options, known["distance"], known["lower_bound"]
    for known in answers("lolib.csv"):
        kind, profile = known["file"].split("/")[0], kemeny.read(data() / "lolib" / known["file"])
        bound = known["distance"] if kind == "IO" else 0
        yield f"LOLIB {kind}", known["file"], profile, {"ties": False}, known["distance"], bound


def main(time_limit):
    warm_up()
    times = {}
    header("instance", "unranked", "items", "known", "distance", "bound", "seconds")
    for kind, name, profile, options, distance, bound in subjects():
        limit = min(time_limit, 10) if "xLOLIB" in kind else time_limit
        result = kemeny.solve(profile, time_limit=limit, **options)
        assert result.distance >= int(bound), name
        assert result.lower_bound <= int(distance), name
        times.setdefault(kind, []).append(result.seconds if result.status == "optimal" else np.nan)
        if result.seconds > 1 or result.distance != int(distance) or 0 < int(bound) < int(distance):
            figures = (distance, result.distance, result.lower_bound, f"{result.seconds:.2f}")
            row(name, result.unranked, len(profile.items), *figures)

    header("set", "instances", "proved", "median seconds", "slowest proof")
    for kind, seconds in times.items():
        proved = [value for value in seconds if not np.isnan(value)]
        figures = (f"{np.median(proved):.3f}", f"{max(proved):.2f}") if proved else ("-", "-")
        row(kind, len(seconds), len(proved), *figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=60)
    main(parser.parse_args().time_limit)
