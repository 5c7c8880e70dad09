"""Nápoles et al. (2015): the two examples of η, and both scenarios on a generated survey."""

import numpy as np

import kemeny
from benchmarks.common import header, row
from kemeny import generate
from kemeny.bench import compare
from kemeny.bench.runs import Row, gap
from kemeny.problem.costs import build_costs
from kemeny.solvers.ants import heuristic_information

COLONIES = ("aco-as", "aco-acs", "aco-mmas")
PAPER = {"ties": False, "unranked": "last"}


def survey(judges=14_585, sectors=15):
    """Generated: 17 factors with Plackett–Luce strengths, which each sector varies a little."""
    rng = np.random.default_rng(0)
    strengths, factors = rng.normal(0, 0.7, 17), [f"F{at}" for at in range(1, 18)]
    sizes = rng.multinomial(judges, rng.dirichlet(np.full(sectors, 5)))
    own = np.exp(strengths + rng.normal(0, 0.25, (sectors, 17)))
    return generate.mixture(
        [
            generate.plackett_luce(n, s, items=factors, seed=rng)
            for n, s in zip(sizes, own, strict=True)
        ]
    )


def trials(name, profile, count=10):
    """The proved optimum, and a row for each run of each colony."""
    optimum = kemeny.solve(profile, **PAPER)
    assert optimum.status == "optimal"
    rows = []
    for method in COLONIES:
        for seed in range(count):
            run = kemeny.solve(profile, method=method, seed=seed, **PAPER)
            assert run.distance >= optimum.distance
            rows.append(
                Row(
                    name,
                    method,
                    seed,
                    run.distance,
                    run.lower_bound,
                    run.status,
                    run.seconds,
                    optimum.distance,
                )
            )
    return optimum, rows


def main():
    for table in (1, 2):
        problem = build_costs(kemeny.instances.load(f"napoles-table-{table}"), **PAPER).problem
        print(f"Example {table}: eta_12 = {heuristic_information(problem)[0, 1]:.3f}")
    full = survey()
    for title, profile in (
        ("Top 5", generate.top_k(full, 5)),
        ("Free length", generate.free_length(full)),
    ):
        sector = profile.columns["group"]
        rows = [
            r
            for at in np.unique(sector)
            for r in trials(f"sector {at}", profile.take(sector == at))[1]
        ]
        comparison = compare(run.record() for run in rows)
        print(f"\n## {title}, by sector\n")
        print(comparison.render("markdown"))

        optimum, rows = trials("all", profile)
        header("all respondents", "best gap of 10", "mean gap")
        for method in COLONIES:
            gaps = [gap(r.distance, optimum.distance) for r in rows if r.method == method]
            row(method, f"{min(gaps):.3%}", f"{np.mean(gaps):.3%}")
        print(
            f"\nOptimum: {optimum.ranking}\n"
            f"H = {optimum.h:.4f}, delta = {np.round(optimum.delta, 3).tolist()}"
        )


if __name__ == "__main__":
    main()
