import csv
import math
import shutil
import subprocess
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import kemeny
from kemeny import plot
from kemeny.bench import compare
from kemeny.bench.figures import mean_excess_at, performance_ratios
from kemeny.bench.measurements import Measurements
from kemeny.bench.runs import Row
from kemeny.bench.significance import cliques, critical_difference, holm


def run(instance, method, distance, seconds=1.0, status="feasible", seed=0, **more):
    return Row(instance, method, seed, distance, 0, status, seconds, **more)


def compared(rows, **criteria):
    return compare([row.record() for row in rows], **criteria)


def of_distances(distances):
    return compared(
        run(f"i{instance}", f"m{method}", distance + noise, seed=seed)
        for instance, row in enumerate(distances)
        for method, distance in enumerate(row)
        for seed, noise in enumerate((-1, 1))
    )


def test_the_tests_are_scipys_on_the_means_of_seeds():
    distances = np.random.default_rng(0).integers(100, 200, (12, 3)) + np.array([0, 5, 120])
    comparison = of_distances(distances.tolist())
    assert f"p = {stats.friedmanchisquare(*distances.T).pvalue:.3g}" in str(comparison)
    ranks = stats.rankdata(distances, axis=1).mean(axis=0)
    assert [one["mean_rank"] for one in comparison] == pytest.approx(ranks)
    assert [one["better"] for one in comparison.tests] == [None, "m0", "m1"]
    assert (comparison.tests[1]["p"], comparison.tests[1]["holm_p"]) == (2 / 2**12, 6 / 2**12)


def test_equal_instances_have_no_say_in_the_winner():
    # m0 loses 28 times by little (ranks 406) and wins 22 times by more (ranks 869).
    lost, won = ([[10_000 + by, 10_000] for by in part] for part in (range(1, 29), range(29, 51)))
    (test,) = of_distances(lost + [pair[::-1] for pair in won] + [[10_000] * 2] * 100).tests
    assert (test["wins"], test["losses"], test["better"]) == (22, 28, "m0")


def test_the_winner_in_a_file_with_few_columns(data):
    assert compare(data / "faults/wilcoxon-runs.csv").tests[0]["better"] == "A"


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_critical_difference():
    # For two methods Nemenyi's q is the normal quantile.
    assert critical_difference(16, 2) == pytest.approx(1.96 / 4, abs=1e-4)
    assert cliques(np.array([1, 1.5, 2, 2.4, 4, 6, 6]), 1.1) == [(0, 2), (1, 3), (5, 6)]


@pytest.mark.parametrize(
    ("distances", "says"),
    [([[5, 5, 5]] * 8, "are equal"), ([[5, 6, 7]] * 2, "Too few"), ([[5]] * 8, "one method")],
)
def test_where_no_test_applies_a_sentence_says_so(distances, says):
    text = str(of_distances(distances))
    assert says in text
    assert "nan" not in text


def test_other_conditions_are_kept_apart():
    first = run("i", "fast", 10, time_limit=1, threads=1)
    changes = [{}, {"seed": 1}, {"options": "starts=2"}, {"time_limit": 5}, {"threads": 2}]
    summary = compared(replace(first, **change) for change in changes).summary
    assert [(one["method"], one["runs"]) for one in summary] == [
        ("fast (1 s, 1 thread)", 2),
        ("fast[starts=2] (1 s, 1 thread)", 1),
        ("fast (5 s, 1 thread)", 1),
        ("fast (1 s, 2 threads)", 1),
    ]


def test_runs_with_and_without_the_shuffle_are_kept_apart():
    rows = [run("i", "a", 10), run("i", "a", 12, shuffled=True), run("i", "b", 11, shuffled=True)]
    names = [one["method"] for one in compared(rows)]
    assert names == ["a (not shuffled)", "a (shuffled)", "b (shuffled)"]


def test_the_best_mean_and_deviation_over_seeds():
    distances = {"i": (100, 110, 120), "j": (210, 210, 210)}
    comparison = compared(
        run(name, "a", distance, seed=seed, best_known=own[0] // 100 * 100)
        for name, own in distances.items()
        for seed, distance in enumerate(own)
    )
    figures = ("best_distance", "mean_distance", "sd_distance")
    assert [comparison.per_instance[0][key] for key in figures] == [100, 110, 10]
    figures = [comparison.summary[0][f"{key}_excess"] for key in ("best", "mean", "sd")]
    assert figures == pytest.approx([0.025, 0.075, 0.05])
    lines = [line.split() for line in comparison.render(per_instance=True).splitlines()]
    assert ["i", "a", "3", "*100", "*110", "10"] in lines


def test_in_older_files_a_users_method_is_exact_only_past_the_pair_bound():
    def proved(instance, method, bound):
        return replace(run(instance, method, bound, status="optimal"), lower_bound=bound)

    rows = [proved("easy", name, 5) for name in ("borda", "lucky", "sure")]
    assert Measurements([*rows, proved("hard", "sure", 9)]).exact == ["sure"]


def test_a_made_label_does_not_pool_with_a_typed_one():
    set_so, typed = (run("i", name, 10, options="starts=2") for name in ("fast", "fast[starts=2]"))
    assert len(compared([run("i", "fast", 10), set_so, typed]).summary) == 3


def test_an_instance_under_both_its_names_is_one():
    name = "preflib-00002-00000001.soi-last"
    records = compared([run(name, "a", 1389), run(f"{name}-strict", "b", 1400)]).per_instance
    assert {(one["instance"], one["best_known"]) for one in records} == {(f"{name}-strict", 1389)}


def test_excess_is_a_share_of_the_best_and_undefined_above_zero():
    comparison = compared([run("i", "a", 300, best_known=100), run("zero", "a", 4, best_known=0)])
    (summary,) = comparison
    assert (summary["mean_excess"], summary["mean_gap"]) == (2, pytest.approx((2 / 3 + 1) / 2))
    assert "leaves out 1 run" in str(comparison)


def test_large_whole_distances_are_told_apart():
    summary = compared([run("i", "a", 10**14), run("i", "b", 10**14 + 1)]).summary
    assert [one["reached_best"] for one in summary] == [1, 0]


def test_what_traces_measure():
    early = run("i", "early", 100, 9, time_limit=10, trace=((1, 200, 0), (3, 125, 0), (4, 100, 0)))
    late = run("i", "late", 100, 8, time_limit=10, trace=((8, 100, 0),))
    never = run("i", "never", 110, 0.1, time_limit=10, trace=((0.1, 110, 0),))
    failed = run("i", "failed", None, status="failed", time_limit=10)
    measured = Measurements([early, late, never, failed])
    integrals = [1 + 2 * 0.5 + 1 * 0.2, 8, 0.1 + 9.9 / 11, 10]
    assert list(map(measured.integral, measured.rows)) == pytest.approx(integrals)
    assert [measured.seconds_to_reach(early, target) for target in (0, 0.25, 1)] == [4, 3, 1]
    # The profile goes by when a value was reached, and not by when the run ended.
    ratios = performance_ratios(measured.rows, lambda row: measured.seconds_to_reach(row, 0))
    assert [float(own[0]) for own in ratios.values()] == [1, 2, math.inf, math.inf]
    curve = mean_excess_at(measured, [early, never], np.array([0.05, 0.5, 3, 5]))
    assert curve == pytest.approx([np.nan, 0.55, 0.175, 0.05], nan_ok=True)


def test_the_shifted_mean_is_for_exact_methods_and_counts_no_proof_as_the_limit():
    rows = [run("i", "cbc", 5, 1, "optimal", time_limit=7), run("j", "cbc", 5, 2, time_limit=7)]
    summary = compared([*rows, run("i", "quick", 5, 1, "optimal")]).summary
    assert [one["shifted_mean_seconds"] for one in summary] == [pytest.approx(2 * 2 - 1), None]


ODD = "my_m&th#d[α=1 50%]"


def pairwise_runs():
    return [
        run(name, method, distance, value=1000 - distance // 2, items=50)
        for name in ("lolib-be75eec", "lolib-p40-01", *(f"[x]/$a_{at}^~" for at in range(45)))
        for method, distance in (("auto", 20), (ODD, 24), *((f"m{at}", 30) for at in range(9)))
    ]


def test_the_tables_by_instance_and_class():
    comparison = compared(pairwise_runs())
    markdown = comparison.render("markdown", per_instance=True)
    lines = [[cell.strip() for cell in line.split("|")[1:6]] for line in markdown.splitlines()]
    assert ["lolib-p40-01", "50", "20", "**20**", "24"] in lines
    assert ["lolib-p40-01", "50", "990", "**990**", "988"] in lines
    classes = {one["suite"]: one["instances"] for one in comparison.per_class}
    assert classes == {"io": 1, "randb": 1, "[x]": 45}
    _, second, *_ = csv.DictReader(comparison.render("csv", per_instance=True).splitlines())
    assert (second["method"], second["mean_value"], second["mean_excess"]) == (ODD, "988", "0.2")


def test_the_quickest_is_not_one_that_gave_up():
    rows = [run("i", "cbc", 5, 1), run("i", "auto", 5, 2, "optimal")]
    text = compared(rows, by="seconds").render(per_instance=True)
    assert "1.0000 (open)  *2.0000" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(tmp_path):
    tables = compared(pairwise_runs()).render("latex", per_instance=True)
    assert r"\textbf{990}" in tables
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{tables}\n\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"Overfull" not in done.stdout


def test_frames_compare_as_their_records_do():
    rows = [
        run("i", "a", 10, trace=((0.5, 12, 0), (1.0, 10, 0))),
        run("i", "b", None, 1.0, "failed"),
    ]
    records = [row.record() for row in rows]
    expected = compare(records).summary
    assert compare(pd.DataFrame(records)).summary == expected
    assert compare(pl.DataFrame(records, strict=False)).summary == expected
    assert pd.DataFrame(compare(records))["failed"].tolist() == [0, 1]


def test_figures_even_of_a_method_whose_runs_all_failed(cli, file, tmp_path, monkeypatch):
    def quickly(ax, path):
        """TrueType fonts take longer to embed than a figure to draw, so only one gets them."""
        with matplotlib.rc_context({} if path.stem == "mean-ranks" else {"pdf.fonttype": 3}):
            plot.save(ax, path)

    monkeypatch.setattr("kemeny.bench.figures.save", quickly)
    runs = "instance,method,seed,distance,status,seconds,items\ni,auto,0,,failed,1,4\n"
    path = file(runs + "i,_$b$,0,7,feasible,1,4\n")
    cli("compare", path, "--plots", tmp_path / "figures", "--plot-format", "pdf")
    starts = [path.read_bytes()[:4] for path in (tmp_path / "figures").iterdir()]
    assert starts == [b"%PDF"] * 9
    assert b"/CIDFontType2" in (tmp_path / "figures/mean-ranks.pdf").read_bytes()


def test_an_error_names_the_keyword_or_the_flag(cli, file):
    path = file("instance,method,seed,distance,status,seconds\ni,a,0,1,feasible,1\n")
    with pytest.raises(kemeny.KemenyError, match=r"^target= must"):
        compare(path, target=-1)
    assert cli("compare", path, "--target", -1, code=2).err.startswith("--target must")


def test_long_names_leave_room_for_the_figures_in_latex():
    slow, quick = "aco-acs[alpha=1 beta=1 rho=0.1]", "aco-acs[alpha=2 beta=1 rho=0.1]"
    rows = [run(f"i{at}", m, d + at) for at in range(8) for m, d in ((slow, 20), (quick, 10))]
    tables = compared(rows).render("latex")
    assert f"aco-acs (1) is {slow}." in tables
    assert r"aco-acs (1) & \textbf{aco-acs (2)} & 0 & 8 & 0.00781 & 0.00781 \\" in tables
