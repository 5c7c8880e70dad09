import numpy as np
import pytest
from scipy import stats

from kemeny import KemenyError, Profile, generate
from kemeny.analysis import bootstrap

N = None


def test_the_bootstrap_respects_counts():
    sampled = bootstrap(Profile.from_ranks([[1, 2], [2, 1]], counts=[15, 10]), samples=600)
    expected = stats.binom.sf(12, 25, 0.6)
    assert sampled.first.tolist() == pytest.approx([expected, 1 - expected], abs=0.04)
    assert sampled.kept[0, 1] == sampled.kept[1, 0] == pytest.approx(sampled.first[0])
    assert sampled.intervals == [(1, 2), (1, 2)]


def test_equal_optima_are_settled_at_random():
    sampled = bootstrap(Profile.from_ranks([[1, 1, 1, 2]] * 9), samples=400, ties=False)
    assert sampled.first.tolist() == pytest.approx([1 / 3] * 3 + [0], abs=0.06)
    assert sampled.intervals == [(1, 3)] * 3 + [(4, 4)]


@pytest.mark.parametrize(("key", "jobs"), [("weights", 2), ("item_groups", 1), ("penalties", 1)])
def test_the_bootstrap_ignores_jobs_and_the_order_of_rows_and_columns(key, jobs):
    profile, order = generate.top_k(generate.uniform(12, 5), 3), [3, 0, 4, 2, 1]
    values = np.array([1, 9, 2, 9, 0])
    own, moved = (np.add.outer(v, v) if key == "penalties" else v for v in (values, values[order]))
    shuffled = Profile.from_ranks(profile.ranks[::-1, order], [profile.items[at] for at in order])
    first = bootstrap(profile, samples=30, unranked="ignore", **{key: own})
    again = bootstrap(shuffled, samples=30, unranked="ignore", jobs=jobs, **{key: moved})
    np.testing.assert_array_equal(first.positions[:, order], again.positions)


def test_an_ample_budget_changes_nothing():
    profile = generate.uniform(9, 4)
    free, held = (bootstrap(profile, samples=30, budget=budget) for budget in (None, 1e6))
    np.testing.assert_array_equal(free.positions, held.positions)


def test_an_item_that_samples_lack_could_stand_anywhere():
    profile = Profile.from_ranks([[2, 3, 4, 1]] + [[1, 2, 3, N]] * 9)
    sampled = bootstrap(profile, samples=100, unranked="ignore")
    assert sampled.intervals == [(1, 2), (2, 3), (3, 4), (1, 4)]
    assert '"D"' in sampled.cautions()[-1]


def test_items_that_no_chain_of_wins_links_are_not_told_apart():
    profile = Profile.from_orders(["A>C", "C>D", "B>D"], counts=[40] * 3)
    assert bootstrap(profile, samples=100).intervals == [(1, 2), (1, 3), (2, 3), (4, 4)]


def test_a_spent_budget_claims_nothing():
    profile = generate.mallows(30, 4, 0.1)
    sampled = bootstrap(profile, budget=0, shortlist=2)
    assert (sampled.skipped, sampled.intervals) == (1000, [(1, 4)] * 4)
    assert "0 of 1,000 samples fitted" in str(sampled)
    assert sampled.to_dict()["first"] == sampled.to_dict()["in_top"] == [None] * 4
    assert sampled.shortlist == {"in": [], "open": list("ABCD"), "out": []}


@pytest.mark.parametrize(("judges", "phi"), [(12, 0.4), (60, 0.7)])
def test_fewer_samples_never_claim_more(judges, phi):
    profile = generate.mallows(judges, 7, phi)
    spans = np.array([bootstrap(profile, samples=count).intervals for count in (5, 25, 100, 400)])
    assert (np.diff(spans[..., 0], axis=0) >= 0).all()
    assert (np.diff(spans[..., 1], axis=0) <= 0).all()
    assert (spans[0] != spans[-1]).any()


def test_a_clear_majority_on_a_cycle_is_not_enough():
    cycle = Profile.from_orders(["A>B>C", "B>C>A", "C>A>B"], counts=[101, 100, 99])
    assert bootstrap(cycle, samples=25).intervals == [(1, 3)] * 3


def test_a_clear_rating_does_not_settle_a_close_majority():
    # B has by far the better mean rank, but the consensus follows the head-to-head.
    profile = Profile.from_orders(["B>C>D>A", "B>A>C>D", "A>B>C>D"], counts=[40, 62, 98])
    assert bootstrap(profile, samples=150).intervals[:2] == [(1, 2), (1, 2)]


def test_a_required_order_is_sure():
    sampled = bootstrap(["A > B"] * 9, require="B > A", samples=100)
    assert sampled.intervals == [(2, 2), (1, 1)]


def test_the_shortlist_settles_most_items_and_errs_seldom():
    rng, settled = np.random.default_rng(0), 0
    for _ in range(20):
        scores = rng.normal(-np.arange(10), 2.5, (40, 10))
        lists = bootstrap(Profile.from_scores(scores), shortlist=4, samples=20).shortlist
        assert set(lists["in"]) <= set("ABCD")
        assert not set(lists["out"]) & set("ABCD")
        settled += 10 - len(lists["open"])
    assert settled >= 0.6 * 200


def test_the_shortlist_names_the_pair_across_the_cutoff(cli, file, tmp_path):
    path, output = file("16: A > B > C > D\n14: A > C > B > D\n", "x.txt"), tmp_path / "out.csv"
    flags = ("--shortlist", 2, "--samples", 50, "--output", output)
    answer = cli("bootstrap", path, *flags, "--json").json
    assert answer["shortlist"] == {"in": ["A"], "open": ["B", "C"], "out": ["D"]}
    assert answer["next_pairs"] == [["B", "C"]]
    assert (answer["in_top"][::3], sum(answer["in_top"])) == ([1, 0], pytest.approx(2))
    verdicts = [line.rpartition(",")[2] for line in output.read_text().splitlines()]
    assert verdicts == ["shortlist", "in", "open", "open", "out"]


def test_one_raters_games_are_one_judge(cli, file):
    games = ["ann,A,B,A"] * 60 + ["bo,A,B,A"] * 60 + ["cy,A,B,B"] * 30
    path = file("\n".join(["rater,left,right,winner", *games]))
    alone = cli("bootstrap", path, "--samples", 30, "--json").json
    assert (alone["intervals"], alone["first"]) == ([[1, 1], [2, 2]], [1, 0])
    by_rater = cli("bootstrap", path, "--samples", 300, "--resample-by", "Rater", "--json").json
    assert by_rater["intervals"] == [[1, 2], [1, 2]]
    # B wins only if Cy is drawn three times, and draws level if twice.
    assert by_rater["first"][1] == pytest.approx(1 / 27 + 3 / 27, abs=0.05)


def test_a_log_of_winners_and_losers_is_resampled_by_game(file):
    path = file("winner,loser\n" + "fox,elk\n" * 20 + "elk,fox\n")
    sampled = bootstrap(path, samples=20, shortlist=1)
    assert sampled.shortlist == {"in": ["fox"], "open": [], "out": ["elk"]}


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"budget": -1}, "budget"),
        ({"shortlist": 0}, "shortlist"),
        ({"shortlist": 3}, "longer than the 2 items"),
        ({"resample_by": "rater"}, 'no column "rater"'),
        ({"resample_by": "site"}, "one value"),
    ],
)
def test_bad_options(keywords, cause):
    with pytest.raises(KemenyError, match=cause):
        bootstrap(Profile.from_orders(["A > B"] * 2, columns={"site": ["x", "x"]}), **keywords)
