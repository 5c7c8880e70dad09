"""False proofs, each of which gets past all the checker's rules but one; and broken files."""

import ast
import gzip
import sys
from pathlib import Path

import pytest

import kemeny
from kemeny.certificate import checker
from kemeny.certificate.checker import vipr
from tests.certificate.searches import viprchk_accepts

# Each order has two of the three judges behind it. The best distance is 8, and tying all is 9.
CYCLE = ["A > B > C", "B > C > A", "C > A > B"]
# Worked out by hand. Rows 0 to 5 are bounds, row 6 is the rest, and row 7 the cycle.
HEAD = """VER 1.0
VAR 7 s1_2 s2_3 s1_3 rest rank1 rank2 rank3
INT 3 0 1 2
OBJ min 4 0 -2 1 -2 2 2 3 1
CON 8 7
a G 0 1 0 1  b L 1 1 0 1  c G 0 1 1 1  d L 1 1 1 1  e G 0 1 2 1  f L 1 1 2 1
rest G 10 1 3 1
cycle G -1 3 0 -1 1 -1 2 1
RTP range 8 8
SOL 1 ranking 7 0 1 1 1 2 1 3 10 4 1 5 2 6 3
"""
LAST = "bound G 8 OBJ { lin 2 6 1 7 2 } -1\n"
PROOF = f"{HEAD}DER 1\n{LAST}"
# A > C > B has the distance 10. It is not optimal, so every proof that it is must fail.
WORSE = HEAD.replace("8 8", "10 10").replace(
    "7 0 1 1 1 2 1 3 10 4 1 5 2 6 3", "6 0 1 2 1 3 10 4 1 5 3 6 2"
)
FROM_ABSURD = "bound G 10 OBJ {{ lin 1 {} 1 }}"


@pytest.fixture
def verify(file):
    return lambda proof, profile=CYCLE, **options: kemeny.verify(
        profile, file(proof, "proof.vipr"), **options
    )


def test_a_proof_by_hand(verify, file):
    assert viprchk_accepts(file(PROOF))
    assert verify(PROOF).to_dict() == {
        "unranked": "ignore",
        "ties": True,
        "provisional": [],
        "valid": True,
        "distance": 8,
        "lower_bound": 8,
        "status": "optimal",
        "ranking": [["A"], ["B"], ["C"]],
    }
    weaker = verify(f"{WORSE}DER 1\n{LAST}".replace("10 10", "7.5 10"))
    assert (weaker.distance, weaker.lower_bound, weaker.status) == (10, 7.5, "feasible")
    assert verify(gzip.compress(PROOF.replace("\n", "\r\n").encode()))


def cases(low, high, left="1 0 1"):
    """Two assumptions, each absurd by a bound of the first variable, and their union."""
    return [
        f"low L {low} {left} {{ asm }}",
        f"high G {high} {left} {{ asm }}",
        "x G 1 0 { lin 2 8 -1 0 1 }",
        "y G 1 0 { lin 2 9 1 1 -1 }",
        "z G 1 0 { uns 10 8 11 9 }",
    ]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "not its bound"),
        (["bound G 8 OBJ { lin 2 6 1 7 2 }"], "not its bound"),
        (["bound G 10 OBJ { lin 2 6 1 7 2 }"], "do not give"),
        (["bound G 10 OBJ { lin 1 6 1 }"], "do not give"),
        (["bound G 10 OBJ { lin 0 }"], "do not give"),
        (["bound G 10 OBJ { lin 1 8 1 }"], "below 8"),
        (["bound G 10 OBJ { lin 1 -1 1 }"], "whole number"),
        (["bound G 10 OBJ { sol }"], "expected asm"),
        (["bound G 10 OBJ { asm }"], "rests on an assumption"),
        (["x G 1 0 { asm }", FROM_ABSURD.format(8)], "rests on an assumption"),
        (["x G 1 0 { lin 2 0 -1 1 1 }"], "do not give"),
        (["bound G 10 OBJ { lin 4 6 1 0 -2 2 -2 4 2 }"], "opposite ways"),
        (["x G 1 1 0 1 { lin 1 1 1 }"], "do not give"),
        (["x E 0 1 0 1 { lin 1 0 1 }"], "do not give"),
        (["x G 0 3 0 -1/2 1 -1/2 2 1/2 { rnd 1 7 1/2 }"], "need not be a whole"),
        (["x G 10 1 3 1 { rnd 1 6 1 }"], "need not be a whole"),
        (["x E 1/2 1 0 1 { asm }", "y E 0 1 0 1 { rnd 1 8 1 }"], "rounds an equation"),
        (cases(-1, 2), "do not cover"),
        ([*cases(-1, 2)[:4], "z G 1 0 { uns 10 8 10 8 }"], "do not cover"),
        (["a L 1/2 1 0 1 { asm }", "b G 3/2 1 0 1 { asm }", "c G 1 0 { uns 8 8 9 9 }"], "cover"),
        (["a L 0 1 0 1/2 { asm }", "b G 1 1 0 1/2 { asm }", "c G 1 0 { uns 8 8 9 9 }"], "cover"),
        (["a L 0 1 3 1 { asm }", "b G 1 1 3 1 { asm }", "c G 1 0 { uns 8 8 9 9 }"], "cover"),
        (["a L 0 1 0 1 { asm }", "b G 1 1 1 1 { asm }", "c G 1 0 { uns 8 8 9 9 }"], "cover"),
        ([*cases(-1, 0)[:3], "z G 1 0 { uns 10 8 9 9 }"], "not proved in both"),
        ([*cases(-1, 0)[:3], "z G 1 0 { uns 9 9 10 8 }"], "not proved in both"),
        ([*cases(-1, 0)[:3], "z G 1 0 { uns 10 8 10 9 }", FROM_ABSURD.format(11)], "rests on"),
    ],
)
def test_false_steps(verify, steps, reason):
    proof = f"{WORSE}DER {len(steps)}\n" + "".join(f"{step} -1\n" for step in steps)
    assert reason in verify(proof).reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("VER 1.0", "VER 2.0", "Expected '1.0'"),
        ("s1_3", "s1_2", "there twice"),
        ("s1_3", "s2_1", "row 7"),
        ("s1_3", "w1_3", "row 7"),
        ("s1_2 s2_3 s1_3", "w1_2 w2_3 w1_3", "wrong set of variables"),
        ("s1_3", "s1_1", "with itself"),
        ("s1_3", "s1_4", "item 4"),
        ("s1_3", "x", "no meaning"),
        ("INT 3 0 1 2", "INT 4 0 1 2 3", "rest of the distance"),
        ("min", "max", "Expected 'min'"),
        ("2 2 3 1\n", "2 2 3 2\n", "objective is not"),
        ("0 -2 1 -2", "0 -2 0 -2", "index twice"),
        ("a G 0", "a G 1", "row 0"),
        ("a G 0", "a E 0", "row 0"),
        ("b L 1", "b L 0", "row 1"),
        ("a G 0 1 0 1", "a G 0 1 0 -1", "row 0"),
        ("a G 0 1 0 1", "a G 0 1 4 1", "row 0"),
        ("a G 0 1 0 1", "a G 1 0", "row 0"),
        ("a G 0 1 0 1", "a G 11 1 3 1", "objective is not"),
        ("rest G 10", "rest L 10", "row 6"),
        ("cycle G -1", "cycle G 0", "row 7"),
        ("cycle G -1", "cycle L -1", "row 7"),
        ("G -1 3 0 -1 1 -1 2 1", "G -1 2 0 -1 1 -1", "row 7"),
        ("G -1 3 0 -1 1 -1 2 1", "G -1 3 0 -2 1 -2 2 1", "row 7"),
        ("range 8 8", "range 8 7", "has the distance 8"),
        ("range 8 8", "range 9 8", "not its bound"),
        ("range 8 8", "infeas", "Expected 'range'"),
        ("range 8 8", "range 8 1e999999999", "Expected a number"),
        ("range 8 8", "range 8 8/0", "Expected a number"),
        ("4 1 5 2 6 3", "4 2 5 1 6 3", "not its ranking"),
        ("4 1 5 2 6 3", "4 1 5 2 6 4", "do not run"),
        ("4 1 5 2 6 3", "4 0 5 1 6 2", "leaves out item 1"),
        ("4 1 5 2 6 3", "4 1 5 1 6 1", "has the distance 9"),
        ("3 10 4", "3 9 4", "breaks a row"),
        ("3 10 4", "3 11 4", "does not have its ranking's distance"),
        ("} -1\n", "} -1\nmore\n", "goes on"),
    ],
)
def test_false_programs(verify, old, new, reason):
    assert PROOF.count(old) == 1
    assert reason.lower() in verify(PROOF.replace(old, new)).reason.lower()


def test_a_strict_variable_needs_its_lemma(verify):
    # Every strict order costs 3 more than before, and tying all costs 9 as before.
    profile = [*CYCLE, "A = B = C"]
    proof = PROOF.replace("G 10", "G 13").replace("3 10", "3 13").replace("8 8", "11 11")
    proof = proof.replace("G 8", "G 11")
    assert verify(proof, profile, ties=False).status == "optimal"
    assert "items 1 and 2 may be tied" in verify(proof, profile).reason


def test_a_cycle_of_weak_variables_may_be_one_tie(verify):
    proof = "VER 1.0 VAR 3 w1_2 w2_3 w3_1 INT 0 OBJ min 0 CON 1 0 cycle G 1 3 0 1 1 1 2 1"
    assert "Row 0" in verify(proof).reason


def test_a_tied_ranking_does_not_solve_a_strict_problem(verify):
    proof = PROOF.replace("4 1 5 2 6 3", "4 1 5 1 6 2")
    assert verify(proof).distance is None
    assert "allows none" in verify(proof, ties=False).reason


def test_every_cut_off_file(verify):
    profile = kemeny.Profile.from_orders(CYCLE)
    for whole in (PROOF.strip().encode(), gzip.compress(PROOF.encode())):
        assert not any(verify(whole[:end], profile) for end in range(len(whole)))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "ends too soon"),
        (b"\xff\xfe\x1b[2J\x00", r"found '\xff\xfe\x1b[2J\x00'"),
        (b"\x1f\x8b" + bytes(50), "damaged"),
        (gzip.compress(PROOF.encode(), mtime=0)[:-8] + bytes(8), "damaged"),
        (b"VER 1.0 VAR 99999999999999", "below 30,000,000"),
        (b"VER 1.0 VAR " + b"9" * 5000, "200 characters"),
        (gzip.compress(bytes(10**6), mtime=0), "200 characters"),
        (gzip.compress(b"\n" * 10**6, mtime=0), "blanks"),
        (gzip.compress(b"%\n" * 10**6, mtime=0), "Expected 'VER'"),
        (gzip.compress(b"%" * 10**6, mtime=0), "comment"),
        (PROOF.replace("8 8", f"1/{3**300} 1/{2**500}").encode(), "denominators"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files(verify, content, reason):
    verification = verify(content)
    assert reason in verification.reason
    assert not verification


def test_memory_is_limited(verify, monkeypatch):
    monkeypatch.setattr(vipr, "MOST_KEPT", 20)
    assert "past the limit of 20" in verify(PROOF).reason


@pytest.mark.parametrize("block", [7, 8, 9])
def test_words_across_blocks(verify, monkeypatch, block):
    monkeypatch.setattr(vipr, "_BLOCK", block)
    assert verify(PROOF.strip())


def test_the_checker_imports_only_the_standard_library():
    imported = {
        getattr(node, "module", name.name)
        for path in Path(checker.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in node.names
    }
    outside = {name.split(".")[0] for name in imported if not name.startswith(checker.__name__)}
    assert "fractions" in outside <= sys.stdlib_module_names
