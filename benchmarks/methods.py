"""The package's methods against each other on real data, for docs/methods.md.

Each part keeps its runs and figures in a folder, and resumes from there.
"""

import argparse
from pathlib import Path

import kemeny
from benchmarks.common import add_selection, header, row, selected

COLONIES = ("aco-as", "aco-acs", "aco-mmas")
BACKENDS = ("cbc", "scip", "cpsat", "highs")
PARTS = {
    # No run comes near this time limit, so the distances are the same on any machine.
    "heuristics": {
        "methods": [
            *("local", "fast", "quick"),
            *("ranked-pairs", "schulze", "copeland", "bradley-terry", "borda"),
            "mc4",
            *COLONIES,
            *(f"{colony}[alpha=1 beta=1 rho=0.1]" for colony in COLONIES),
        ],
        "defaults": {"suites": "io,soc,top-k", "max_items": 100, "time_limit": 60},
        "by": "excess",
    },
    "exact": {
        "methods": [
            *("auto", "bb"),
            *BACKENDS,
            *(f"{backend}[lazy=false warm_start=false]" for backend in BACKENDS),
        ],
        "defaults": {"suites": "io,soc,top-k", "max_items": 60, "sample": 4, "time_limit": 2},
        "by": "seconds",
    },
}


def excess_by_suite(runs, chosen):
    """The mean excess of each method on each suite, and its share of runs at the best known."""
    columns = {}
    for suite in dict.fromkeys(suite for suite, _ in chosen):
        names = {entry.name for own, entry in chosen if own == suite}
        own = [run for run in runs if run["instance"] in names]
        cells = {
            one["method"]: f"{one['mean_excess']:.2%} ({one['reached_best']:.0%})"
            for one in kemeny.bench.compare(own)
        }
        columns[f"{suite} ({len(names)})"] = cells
    header("method", *columns)
    for method in dict.fromkeys(run["method"] for run in runs):
        row(f"`{method}`", *(cells.get(method, "") for cells in columns.values()))


def main(arguments):
    part, chosen = PARTS[arguments.part], selected(arguments)
    folder = arguments.folder or Path(arguments.part)
    folder.mkdir(parents=True, exist_ok=True)
    runs = kemeny.bench.run(
        [entry for _, entry in chosen],
        part["methods"],
        output=folder / "runs.csv",
        seeds=arguments.seeds,
        time_limit=arguments.time_limit,
    )
    comparison = kemeny.bench.compare(runs, by=part["by"])
    print(comparison.render("markdown"))
    if arguments.part == "heuristics":
        excess_by_suite(runs, chosen)
    comparison.plot(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    for name, part in PARTS.items():
        flags = parts.add_parser(name)
        flags.add_argument("--folder", type=Path, help="by default the part's name")
        flags.add_argument("--seeds", type=int, default=1)
        flags.add_argument("--time-limit", type=float)
        add_selection(flags, min_items=10, **part["defaults"])
    main(parser.parse_args())
