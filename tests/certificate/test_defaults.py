"""Certificates without flags. The release 552ba45 wrote those in stored/."""

from pathlib import Path

import numpy as np
import pytest

import kemeny

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("data", "reading", "distance"), [("scores.csv", ["--best", "high"], 39), ("lists.txt", [], 6)]
)
def test_a_stored_certificate_verifies_and_says_under_which_rules(cli, data, reading, distance):
    command = ("verify", STORED / data, (STORED / data).with_suffix(".vipr"), *reading)
    said = cli(*command, "--json").json
    assert (said["distance"], said["status"]) == (distance, "optimal")
    assert (said["unranked"], said["ties"], said["provisional"]) == ("ignore", True, [])
    assert "the rule ignore for unranked items, and ties allowed" in cli(*command).out
    cli(*command, "--unranked", "below", code=1)


def test_a_strict_consensus_without_its_provisional_item(tmp_path):
    profile, path = kemeny.read(STORED / "scores.csv", best="high"), tmp_path / "proof.vipr"
    result = kemeny.solve(profile, certificate=path)
    checked = kemeny.verify(profile, path)
    assert (checked.status, checked.ties, checked.provisional) == ("optimal", False, ("yew",))
    assert (checked.distance, checked.ranking) == (result.distance, result.ranking)
    assert not kemeny.verify(profile, path, unranked="ignore")


@pytest.mark.parametrize("kind", ["arcs", "lists"])
def test_sparse_data(kind, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "proof.vipr"
    lists = np.array([rng.choice(300, 3, replace=False) for _ in range(260)])
    if kind == "arcs":
        profile = kemeny.Profile.from_arcs(lists[:, :2].ravel(), lists[:, 1:].ravel())
    else:
        profile = kemeny.Profile.from_orders(lists.tolist())
    options = {"unranked": "ignore", "weights": rng.integers(1, 4, len(profile.items))}
    result = kemeny.solve(profile, certificate=path, **options)
    checked = kemeny.verify(profile, path, **options)
    assert (checked.status, checked.distance) == ("optimal", result.distance)
    assert result.distance == kemeny.solve(profile, **options).distance > 0
    assert not kemeny.verify(profile, path, unranked="ignore")
