import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot

import kemeny
from kemeny import Profile, analysis, generate, plot, report

NAMES = ["<script>alert(1)</script>", '"><img src=x>', r"$\frac{$", "{{ 7*7 }} 日本"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data.strip())


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a page's time, and its words do not depend on it."""
    monkeypatch.setattr("kemeny.report.page._picture", lambda *arguments, **keywords: "")


def test_names_stay_text_and_nothing_is_loaded():
    profile = generate.uniform(8, NAMES, seed=2)
    html = report.build(
        profile, title=NAMES[0], samples=20, shortlist=2, group_by=NAMES[:2] * 4
    ).html()
    page = Page(html)
    assert not page.tags & {"script", "link", "iframe"}
    assert set(NAMES) <= set(page.text)
    assert not re.search(r"https?:|url\(", html)
    assert len(page.sources) == 6
    for source in page.sources:
        kind, _, content = source.partition(",")
        assert kind == "data:image/svg+xml;base64"
        assert not any(
            e.tag.endswith("script")
            for e in ElementTree.fromstring(base64.b64decode(content)).iter()
        )


@pytest.mark.parametrize(
    ("profile", "settings", "says"),
    [
        (Profile.from_ranks([[1, 2, 3]] * 2), {}, "This is the only optimum."),
        (Profile.from_ranks([[1, 2], [2, 1]]), {}, "There are 3 optima."),
        (Profile.from_scores([[3, 2, 9]] + [[3, 2, None]] * 8), {}, "too few results to rank: “C”"),
        (["A > B", "C > D"], {}, "2 groups that nobody compared"),
        (Profile.from_pairwise([[0, 2], [1, 0]]), {}, "these comparisons"),
        (generate.uniform(5, 12), {"method": "borda"}, "Not proved optimal."),
        (Profile.from_ranks([[1, 2, 3]]), {"require": "C>A"}, "Required: C&gt;A."),
        (Profile.from_ranks([[1, 2, 3]]), {"require": "C in 1"}, "“C” comes first"),
    ],
)
def test_the_page_says_what_is_known(profile, settings, says, no_figures):
    assert says in report.build(profile, samples=5, **settings).html()


def test_a_page_with_one_item_or_nothing_to_rank():
    assert "Proved optimal." in report.build(Profile.from_ranks([[1]]), samples=5).html()
    assert (
        "Unplaced"
        in report.build([["A"], ["B"]], samples=20, shortlist=1, unranked="ignore").html()
    )


def test_figures_show_the_results():
    profile = Profile.from_orders(["C>A>B"] * 3 + ["A>C>B"])
    heat = plot.majority(analysis.agreement(profile))
    assert [label.get_text()[0] for label in heat.get_yticklabels()] == ["C", "A", "B"]
    assert heat.images[0].get_array()[0].tolist() == [None, 0.75, 1]
    assert [bar.get_width() for bar in plot.gaps(kemeny.solve(profile)).patches] == [1 / 3, 2 / 3]
    sampled = analysis.bootstrap(["A>B>C>D", "A>C>B>D"] * 9, samples=20, shortlist=2)
    legend = [text.get_text() for text in plot.shortlist(sampled).get_legend().get_texts()]
    assert legend == ["cutoff after 2", "surely in (1)", "open (2)", "surely out (1)"]
    pyplot.close("all")


def main_view(html):
    return " ".join(filter(None, Page(re.sub(r"(?s)<(details|style)>.*?</\1>", "", html)).text))


def test_the_page_opens_with_the_answer_in_plain_words(no_figures):
    long = "An item whose name goes on " + "and on " * 20 + "to its end"
    orders = [[long, "B", "C"]] * 30 + [["C", "B", long]]
    profile = Profile.from_orders(orders, labels=[f"id{at}" for at in range(31)])
    text = main_view(report.build(profile, samples=30).html())
    assert f"“{long}” comes first, followed by “B” and “C”. First place is firm" in text
    assert "Bradley–Terry" in text
    assert not re.search(r"[α-ω…]|\btau\b|id30", text)


def test_the_page_doubts_what_is_doubtful(no_figures):
    text = main_view(report.build(["A>B"] * 6 + ["B>A"] * 5, samples=30).html())
    assert "“B” could also be first" in text
    assert "agree no more than chance" in text


def test_the_rest_is_folded_away(no_figures):
    html = report.build(["one>two>three>four>five"], samples=0, top=3).html()
    assert "four" in html
    assert "four" not in main_view(html)


def test_any_name_gives_valid_pictures(tmp_path):
    page = report.build([["a\ufffeb", "東京"], ["東京", "a\ufffeb"]], samples=5)
    for source in Page(page.html()).sources:
        ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
    plot.save(plot.intervals(page.bootstrap), tmp_path / "figure.svg")
    texts = set(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert {r"a\ufffeb", "東京"} <= texts
    pyplot.close("all")


def test_a_character_that_no_font_has_is_reported(tmp_path):
    ax = plot.gaps(kemeny.solve([["\U0010fffd", "B", "C"]]), top=2)
    assert len(ax.get_yticklabels()) == 2
    with pytest.warns(kemeny.KemenyWarning, match="No installed font"):
        plot.save(ax, tmp_path / "figure.png")
    pyplot.close("all")


def test_a_share_of_few_games_says_of_how_many(no_figures):
    games = ["A>B"] * 40 + ["B>A"] * 10 + ["B>C"] * 2 + ["C=B"]
    profile = Profile.from_orders(games, items=["C", "A", "B"])
    text = main_view(report.build(profile, samples=0).html())
    assert "1 A 80% of 50 2 B 20% of 50 100% of 2 3 C 0% of 2" in text
    assert "% of 3 " not in main_view(report.build(["A>B>C"] * 3, samples=0).html())


def test_a_strict_consensus_is_itself_the_column_of_kemeny(no_figures):
    cycle = ["A>B>C", "B>C>A", "C>A>B"]
    page = report.build(cycle, samples=0, start="B>C>A")
    assert page.rules.rules[0].ranking == page.result.ranking
    assert "This report" not in page.html()
    assert "This report" in report.build(["A=B>C"] * 2, samples=0).html()


def test_the_page_gives_the_decision(no_figures):
    orders = ["A > B > C", "A > B > D"] * 10
    text = main_view(report.build(orders, samples=20, shortlist=2, universe=100).html())
    assert "For a top 2, take “A” and “B”. 4 of the 100 items stood higher" in text
    assert "Surely out: “C” and “D”." in text


def test_games_get_ratings_and_say_what_was_drawn_together(no_figures):
    raters = {"rater": list(range(44))}
    games = Profile.from_orders(
        ["A>B"] * 20 + ["B>A"] * 2 + ["B>C"] * 20 + ["C>B"] * 2, columns=raters
    )
    text = main_view(report.build(games, samples=20, resample_by="rater").html())
    # Odds of 10 to 1 are 400 points, of which the prior may take one.
    assert re.search(r"Could be A 1 (1399|1400) \d+ to \d+ B 2 1000 ", text)
    assert "same “rater” are drawn together" in text


def test_a_first_place_that_equal_optima_dispute_is_not_stated_alone(no_figures):
    wins = Profile.from_pairwise([[0, 1, 3], [1, 0, 3], [0, 0, 0]])
    text = main_view(report.build(wins, ties=False).html())
    first, rival = re.search(r"“(.)” comes first.* have “(.)” in first place", text).groups()
    assert {first, rival} == {"A", "B"}
    assert "in first place" not in main_view(report.build(["A>B>C"], samples=0).html())


def test_the_diagram_is_as_wide_as_its_names_need(monkeypatch):
    for other in ("majority", "agreement"):
        monkeypatch.setattr(plot, other, lambda agreed, ax, **keywords: ax.set_axis_off())
    orders = [list("ABCDEFGH"), list("HGFEDCBA")]
    picture = Page(report.build(orders, samples=0).html()).sources[-1]
    svg = ElementTree.fromstring(base64.b64decode(picture.partition(",")[2]))
    places = sorted(float(text.get("x")) for text in svg.iter() if ". " in (text.text or ""))
    assert len(places) == 8
    assert min(np.diff(places)) > 130  # points, which 24 letters take


def test_no_judge_is_named_or_quoted_even_in_the_details(file, no_figures):
    path = file("drink,Alice,Bob,Cat\nTea,3,1,1\nMilk,2,2,2\nGin,1,3,3\n")
    html = report.build(kemeny.read(path, items_in_rows=True), samples=0).html()
    assert "Read 3 judges × 3 items." in html
    assert not re.search(r"\bAlice\b|Gin &gt; Milk", re.sub(r'src="[^"]*"', "", html))


def test_many_intervals_are_drawn_as_one_outline():
    sampled = analysis.bootstrap(generate.mallows(9, 61, 0.3), samples=5, ties=False)
    (outline,) = plot.intervals(sampled).patches
    ends, _, starts = outline.get_data()
    spans = [sampled.intervals[item] for item in np.argsort(sampled.result.ranks)]
    assert list(zip(starts + 0.25, ends - 0.25, strict=True)) == spans
    pyplot.close("all")
