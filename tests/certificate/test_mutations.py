"""Change one thing in a certificate that has cuts and branches, or in its data."""

import io
import re
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

import kemeny
from kemeny.certificate.checker.check import check
from kemeny.certificate.checker.vipr import Invalid
from kemeny.certificate.verifying import _counted
from kemeny.definition import define
from kemeny.problem.costs import build_costs
from tests.certificate.searches import certify, viprchk_accepts
from tests.oracle import Case


def content(lines):
    return "".join(f"{' '.join(words)}\n" for words in lines).encode()


class Subject:
    def __init__(self, case, path):
        self.case, self.path, self.profile = case, path, case.profile
        self.lines = [line.split() for line in path.read_text().splitlines() if line[0] != "%"]
        costs = _counted(define(self.profile, case.options))
        self.costs = costs._replace(pairs=list(costs.pairs))

    def verify(self, lines):
        self.path.write_bytes(content(lines))
        return kemeny.verify(self.profile, self.path, **self.case.options)

    def accepts(self, lines):
        """The verdict of the checker alone, which spares thousands of files and recounts."""
        try:
            check(io.BytesIO(content(lines)), self.costs, len(self.profile.items), self.case.ties)
        except Invalid:
            return False
        return True

    def line(self, word):
        return next(at for at, words in enumerate(self.lines) if words[:1] == [word])

    def survivors(self, places):
        """The changes of a number by 1, at these lines and words, that are not rejected."""
        assert self.accepts(self.lines)
        assert places
        found = []
        for line, word in places:
            for change in (-1, 1):
                words = list(self.lines[line])
                words[word] = str(Fraction(words[word]) + change)
                if self.accepts([*self.lines[:line], words, *self.lines[line + 1 :]]):
                    found.append((line, word, change))
        return found


@pytest.fixture(scope="module", params=[False, True], ids=["strict", "weak"])
def subject(request, tmp_path_factory):
    """The first generated case whose proof of optimality has a cut and a branch."""
    path, weak = tmp_path_factory.mktemp("proof") / "proof.vipr", request.param
    for seed in count():
        rng = np.random.default_rng(seed)
        ranks = rng.integers(1, 4, (5, 5)) if weak else [np.roll(range(1, 6), k) for k in range(5)]
        ranks = np.array(ranks).tolist()
        case = Case(ranks, [1, 1.5, 1, 2, 1], weak, "ignore", {})
        problem = build_costs(case.profile, ties=weak).problem
        best = np.array(min(case.optima()[1]))
        if problem.cost(best) > problem.pair_bound:
            proved = certify(path, problem, best, seed, share=0.8 if weak else 0.4) == problem.cost(
                best
            )
            if proved and "{ rnd" in path.read_text() and path.read_text().count("{ uns") > 1:
                assert viprchk_accepts(path)
                return Subject(case, path)
        assert seed < 300


def test_a_changed_multiplier(subject):
    places = [
        (at, word)
        for at, words in enumerate(subject.lines)
        if {"lin", "rnd"} & set(words)
        for word in range(words.index("{") + 4, words.index("}"), 2)
    ]
    assert not subject.survivors(places)


def test_a_changed_row(subject):
    rows = range(subject.line("CON") + 1, subject.line("RTP"))
    places = [(at, word) for at in rows for word in range(2, len(subject.lines[at]))]
    # A bound that no step uses may move to another variable, where it is just as true.
    for line, word, _ in subject.survivors(places):
        assert (subject.lines[line][3], word) == ("1", 4)
        used = {
            index
            for words in subject.lines
            if {"lin", "rnd"} & set(words)
            for index in words[words.index("{") + 3 : words.index("}") : 2]
        }
        assert str(line - rows[0]) not in used


def test_a_stronger_claim(subject):
    steps = range(subject.line("DER") + 1, len(subject.lines))
    places = [(at, 2) for at in steps if subject.lines[at][3] != "0"]
    assert not subject.survivors(places)


@pytest.mark.parametrize(("section", "below"), [("OBJ", 1), ("SOL", 1)])
def test_a_changed_objective_or_ranking(subject, section, below):
    line = subject.line(section) + below
    places = [(line, at) for at, word in enumerate(subject.lines[line]) if word != "ranking"]
    assert not subject.survivors(places)


def test_a_changed_range(subject):
    line = subject.line("RTP")
    assert subject.survivors([(line, 2), (line, 3)]) == [(line, 2, -1)]


def test_a_dropped_branch(subject):
    for at, words in enumerate(subject.lines):
        if "uns" in words:
            start = words.index("uns")
            for kept in (words[start + 1], words[start + 3]):
                shortcut = [*words[:start], "lin", "1", kept, "1", "}", "-1"]
                verification = subject.verify(
                    [*subject.lines[:at], shortcut, *subject.lines[at + 1 :]]
                )
                assert "rests on an assumption" in verification.reason


def test_a_dropped_step_or_a_cut_off_file(subject):
    head, lines = subject.line("DER"), subject.lines
    fewer = [*lines[:head], ["DER", str(int(lines[head][1]) - 1)]]
    for at in range(head + 1, len(lines)):
        assert not subject.accepts([*fewer, *lines[head + 1 : at], *lines[at + 1 :]])
    assert not any(subject.accepts(lines[:end]) for end in range(len(lines)))


def test_slightly_different_data(subject):
    assert subject.verify(subject.lines)
    case, rejected = subject.case, 0
    for judge, item in np.ndindex(5, 5):
        ranks = [list(row) for row in case.ranks]
        ranks[judge][item] = 100 if ranks[judge][item] == 1 else 1
        other = Case(ranks, case.votes, case.ties, case.unranked, {})
        verification = kemeny.verify(other.profile, subject.path, **other.options)
        if verification:
            assert verification.lower_bound == other.optima()[0]
            assert verification.distance == other.distance(verification.ranking.ranks)
        else:
            rejected += 1
            assert re.search("data and the options", verification.reason)
    assert rejected >= 15
