import json
import sys
from dataclasses import replace
from itertools import combinations

import networkx
import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import KemenyError, Profile
from kemeny.solvers import Problem
from tests.oracle import cases, seeds

GAP = Profile.from_orders(["A > B > C", "B > C > A"], counts=[3, 2])
UNEVEN = Profile.from_orders(["new > A > B > C", "A > B > C"], counts=[1, 9])


@given(case=cases(), seed=seeds)
def test_followed_is_its_definition(case, seed):
    ranks = np.random.default_rng(seed).integers(1, 5, len(case.ranks[0])).tolist()
    scored = kemeny.score(case.profile, ranks, unranked=case.unranked, **case.weighting)
    for result in (scored, case.solve(method="borda")):
        followed = ordered = 0
        for row, vote in case.judges():
            for i, j in combinations(case.placed, 2):
                if case.compares(row, i, j) and row[i] != row[j]:
                    same = np.sign(result.ranks[i] - result.ranks[j]) * np.sign(row[i] - row[j])
                    ordered += vote * case.penalty(i, j)
                    followed += vote * case.penalty(i, j) * (1 + same) / 2
        assert result.followed == (pytest.approx(followed / ordered) if ordered else None)


def test_followed_leads_on_incomplete_data():
    result = kemeny.solve(["A > B", "C > D", "E > F"])
    assert result.summary().startswith("followed 100% of the judges' comparisons")
    assert kemeny.solve(GAP).summary().startswith("distance 8, proved optimal")


def test_pairwise_input_has_followed_and_no_ranked_by():
    result = kemeny.solve(Profile.from_pairwise([[0, 3], [1, 0]]))
    assert (result.followed, result.ranked_by, result.little_evidence) == (0.75, None, [])


def test_excess_is_measured_from_the_bound():
    result = kemeny.solve(GAP, method="borda")
    assert (result.distance, result.lower_bound, result.gap, result.excess) == (10, 8, 0.2, 0.25)
    assert "at most 25% above the optimum" in str(result)


@pytest.mark.parametrize(
    ("value", "bound", "status", "gap", "excess", "printed"),
    [
        (10, 0, "feasible", 1, None, "distance 10, not proved: at most 10 above"),
        (6, 4, "feasible", 1 / 3, 0.5, "objective 6, not proved: at most 50% above"),
        (-2, -5, "feasible", None, None, "at most 3 above"),
        (0, -5, "feasible", None, None, "total distance 10"),
        (-2, -2, "optimal", 0, 0, "objective -2, proved optimal"),
        (4, 4, "feasible", 0, 0, "the total distance is not proved"),
        (4, None, "feasible", None, None, "objective 4, not proved\ntotal distance"),
    ],
)
def test_the_figures_speak_of_the_objective(value, bound, status, gap, excess, printed):
    found = kemeny.solve(GAP, method="borda")
    search = replace(found._search, objective="" if value == found.distance else "objective")
    result = replace(found, objective_value=value, lower_bound=bound, status=status, _search=search)
    answer = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (answer["gap"], answer["excess"]) == (gap, excess)
    assert printed in result.summary()


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
def test_ranked_by_counts_judges_whatever_their_weight_and_the_rule(unranked):
    profile = replace(UNEVEN, weights=np.array([5.0, 0.5]))
    assert kemeny.solve(profile, unranked=unranked).ranked_by == [10, 10, 10, 1]


def test_an_item_that_is_high_on_little_evidence_is_flagged():
    result = kemeny.solve(UNEVEN, unranked="ignore")
    assert result.little_evidence == ["new"]
    for part in ("ranked by", "only 1", 'little evidence: "new"'):
        assert part in str(result)
    assert kemeny.score(UNEVEN, "A > B > C > new", unranked="ignore").little_evidence == []
    assert "ranked by" not in str(kemeny.solve(GAP))


@pytest.mark.parametrize(("top", "shown"), [(1, "A"), (2, "ABC"), (3, "ABC"), (9, "ABCD")])
def test_the_top_never_cuts_a_tie(top, shown, tmp_path):
    result = kemeny.solve(["A > B = C > D"])
    assert "".join(result.to_frame(top)["item"]) == shown
    table = result.to_text(top).split("\n\n")[0]
    assert "".join(filter(str.isupper, table)) == shown
    assert (f"and {4 - len(shown)} more" in table) == (top < 4)
    result.write(tmp_path / "top.csv", top)
    assert len((tmp_path / "top.csv").read_text().splitlines()) == 1 + len(shown)


def test_the_top_is_a_positive_whole_number():
    with pytest.raises(KemenyError, match="top must be a whole number of 1 or more"):
        kemeny.solve(GAP).to_text(0)


def test_a_frame_keeps_unplaced_items_and_whole_ranks():
    frame = kemeny.solve(UNEVEN, unranked="ignore", weights=[1, 0, 1, 1]).to_frame()
    assert frame.to_csv(index=False).split() == [
        *("rank,item,ranked_by", "1,new,1", "2,A,10", "3,C,10", ",B,10")
    ]


def test_a_frame_says_that_it_needs_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        kemeny.solve(GAP).to_frame()


def test_weights_match_names_in_any_letter_case():
    expected = kemeny.solve(GAP, weights=[3, 2, 1])
    assert kemeny.solve(GAP, weights={"c": 1, " b": 2, "a": 3}) == expected
    penalties = {"a": {"b": 6, "c": 3}, "b": {"a": 6, "b": 0, "c": 2}, "c": {"a": 3, "b": 2}}
    assert kemeny.solve(GAP, penalties=penalties) == expected
    with pytest.raises(KemenyError, match='"A" more than once'):
        kemeny.solve(GAP, weights={"A": 1, "a": 2, "B": 1, "C": 1})


def test_bare_costs_are_scored_without_the_figures_of_judges():
    problem = Problem.from_costs([[0, -1], [2, 0]])
    scored = kemeny.score(problem, "A > B")
    assert (scored.distance, scored.tau, scored.followed, scored.ranked_by) == (-1, *[None] * 3)
    assert kemeny.score(Problem.from_costs([[0, -1], [2, 0]], 5), "A = B").distance == 5
    with pytest.raises(KemenyError, match="no costs for them"):
        kemeny.score(problem, "A = B")


def test_gaps_are_shown_on_request_and_never_rounded_to_zero():
    profile = kemeny.Profile.from_pairwise([[0, 9999, 1], [0, 0, 1], [0, 0, 0]])
    assert "B     0.0001\n" in kemeny.solve(profile).to_text(delta=True)
    assert "δ" not in str(kemeny.solve(profile))


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
def test_the_rule_is_in_the_line_on_the_reading(unranked):
    result = kemeny.solve(["A > B", "C > B"], unranked=unranked)
    [line] = [line for line in str(result).splitlines() if "unranked=" in line]
    assert line.startswith("Read ")
    assert line.endswith(f'(unranked="{unranked}").')
    assert "unranked" not in str(kemeny.solve(GAP, unranked=unranked))


NAMES = list("ABCDEFGHIJKL")


@pytest.mark.parametrize(
    ("orders", "keywords", "advice", "remedy"),
    [
        (
            [NAMES[:2], NAMES[2:4], NAMES[4:]] * 2 + [NAMES[:1]] * 9,
            {"unranked": "last"},
            'unranked="below"',
            {"unranked": "below"},
        ),
        ([[NAMES], [NAMES], NAMES], {}, "ties=False", {"ties": False}),
        ([NAMES, NAMES[::-1]], {"method": "borda"}, "ties=False", {"ties": False}),
        ([NAMES], {"levels": 1}, "The constraints", {"levels": None}),
        ([[NAMES]], {"require": "A > B"}, "ties=False", {"ties": False}),
    ],
)
def test_a_large_tie_comes_with_a_remedy_that_works(orders, keywords, advice, remedy):
    [note] = [
        line for line in str(kemeny.solve(orders, **keywords)).splitlines() if "One tie" in line
    ]
    assert advice in note
    assert "One tie" not in str(kemeny.solve(orders, **keywords | remedy))


def test_a_tie_of_few_items_or_of_half_needs_no_note():
    for order in ([NAMES[:9]], [NAMES[:6], *NAMES[6:]]):
        assert "One tie" not in str(kemeny.solve([order]))


def test_the_order_gives_items_back_as_they_were_given():
    assert kemeny.solve(Profile.from_orders([[30, 4, 100]])).order == [30, 4, 100]
    graph = networkx.DiGraph([((0, 1), "b"), ("b", 7)])
    assert kemeny.solve(graph).order == [(0, 1), "b", 7]


def test_a_result_serves_as_a_ranking():
    result = kemeny.solve(GAP)
    assert "A" in result.ranking
    assert kemeny.solve(GAP, start=result) == result
    assert kemeny.score(GAP, result).distance == result.distance


@pytest.mark.parametrize("nodes", [8, 150])
def test_without_the_feedback_arcs_no_cycle_is_left(nodes):
    graph = networkx.gnm_random_graph(nodes, 2 * nodes, seed=1, directed=True)
    result = kemeny.solve(graph)
    assert 0 < 2 * sum(weight for *_, weight in result.feedback_arcs) == result.distance
    graph.remove_edges_from(result.feedback_arcs)
    assert networkx.is_directed_acyclic_graph(graph)


def test_feedback_arcs_go_to_a_file(cli, file, tmp_path):
    games, path = file("winner,loser\na,b\na,b\nb,c\nb,c\nc,a\n"), tmp_path / "arcs.csv"
    cli("solve", games, "--feedback-arcs", path)
    assert path.read_text().split() == ["tail,head,weight", "c,a,1"]
    assert "not for rankings" in cli("solve", "example", "--feedback-arcs", path, code=2).err
