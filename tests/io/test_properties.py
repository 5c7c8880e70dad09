import contextlib
import unicodedata
import warnings
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kemeny
from kemeny import Profile
from tests.io.test_read import SHAPES
from tests.oracle import cases

AWKWARD = [
    "id",
    "Wk",
    "1st",
    "1",
    "2",
    "=1+1",
    "'=x",
    "-",
    "NA",
    "a: b",
    "(count)",
    "(weight)",
    "x;y",
    "A > B",
    '"q"',
    "Q [a]",
    "Q [b]",
    "#",
    "[red]",
    "é",
    "winner",
    "loser",
]
plain_text = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
names = st.lists(
    st.sampled_from(AWKWARD) | plain_text.map(lambda text: unicodedata.normalize("NFC", text)),
    min_size=4,
    max_size=4,
    unique=True,
)
MORE = settings(max_examples=2 * settings().max_examples)


@MORE
@given(case=cases(4), items=names, bare=st.booleans())
def test_csv_reads_back_the_same(tmp_path, case, items, bare):
    rows = range(len(case.ranks))
    about = {"weights": case.votes, "labels": [items[at % 4] for at in rows]}
    about |= {"counts": [at + 1 for at in rows], "columns": {items[0]: [items[1]] * len(rows)}}
    profile = Profile.from_ranks(case.ranks, items, **{} if bare else about)
    kemeny.write(profile, tmp_path / "out.csv")
    again = kemeny.read(tmp_path / "out.csv")
    assert (again.items, again.dropped) == (profile.items, profile.dropped)
    for name in ("levels", "counts", "weights"):
        assert getattr(again, name).tolist() == getattr(profile, name).tolist()
    if not bare:
        assert again.judge_names() == profile.judge_names()
        assert list(again.columns[items[0]]) == list(profile.columns[items[0]])


@MORE
@given(case=cases(4), items=names)
def test_preflib_reads_back_the_same(tmp_path, case, items):
    profile = Profile.from_ranks(case.ranks, items, counts=range(1, len(case.ranks) + 1))
    kemeny.write(profile, tmp_path / "out.toi")
    again = kemeny.read(tmp_path / "out.toi")
    assert again.items == profile.items
    assert sorted(again.levels.repeat(again.counts, 0).tolist()) == sorted(
        profile.levels.repeat(profile.counts, 0).tolist()
    )


def test_a_pairwise_matrix_reads_back_the_same(tmp_path):
    profile = Profile.from_pairwise([[0, 0.1, 3], [2, 0, 0], [1e-7, 5, 0]], ["1", "2", "3"])
    kemeny.write(profile, tmp_path / "out.csv")
    assert kemeny.read(tmp_path / "out.csv").wins.tolist() == profile.wins.tolist()


def test_a_plain_profile_is_a_plain_table_with_formulas_as_text(tmp_path):
    kemeny.write(Profile.from_ranks([[2, 1]], ["=1+1", "B"]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "'=1+1,B\n2,1\n"


def test_a_format_that_would_lose_something_is_refused(file):
    path, tied = file("kept", "out.soc"), Profile.from_ranks([[1, 1, None]])
    for profile, cause in (
        (tied, r"Use \.toi"),
        (replace(tied, weights=tied.weights / 2), "judge weights"),
    ):
        with pytest.raises(kemeny.KemenyError, match=cause):
            kemeny.write(profile, path)
    assert [one.read_text() for one in path.parent.iterdir()] == ["kept"]


PIECES = [
    *',;\t\n\r">=:[]{}#- ',
    *"0123ab",
    "1st",
    "1e999",
    "²",
    "\0",
    "(count)",
    "judge,item,rank",
    "winner,loser",
    "\n0\n",
]
texts = [content for content, _ in SHAPES.values() if isinstance(content, str)]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
damaged = st.builds(
    lambda text, at, cut, extra: text[: at % len(text)] + extra[:6] + text[at % len(text) + cut :],
    st.sampled_from(texts),
    st.integers(0, 999),
    st.sampled_from([0, 1, 2, 9, 999]),
    soup,
)
hints = st.sampled_from(
    [{}, {}, {"header": False}, {"items_in_rows": True}, {"columns": "1-2"}, {"counts": 1}]
    + [{"layout": layout} for layout in ("ranks", "orders", "scores", "long", "pairwise")]
)


@settings(max_examples=8 * settings().max_examples)
@given(
    text=st.text() | soup | damaged,
    hints=hints,
    suffix=st.sampled_from(["csv"] * 4 + ["soi", "blt", "json"]),
)
def test_any_text_gives_a_profile_or_our_own_error(file, text, hints, suffix):
    path = file(text, f"input.{suffix}")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", kemeny.KemenyWarning)
        with contextlib.suppress(kemeny.KemenyError):
            profile = kemeny.read(path, **hints)
            assert profile.levels.shape == (len(profile.counts), len(profile.items))
        for key in ("weights", "penalties", "item_groups"):
            with contextlib.suppress(kemeny.KemenyError):
                assert kemeny.score([["a", "b"]], "a > b", **{key: path}).distance == 0
    path.unlink()  # Writing over a file makes the disk sync.
