"""`verify`: hand the user's data and a certificate to the checker."""

import gzip
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from kemeny.certificate.checker import costs as counting
from kemeny.certificate.checker.check import check
from kemeny.certificate.checker.vipr import Invalid, Number, OtherProblem
from kemeny.definition import Definition, define
from kemeny.io.reader import as_profile
from kemeny.options import DEFINITION, WEIGHTING, takes, with_defaults
from kemeny.problem.defaults import UnclearOmissions
from kemeny.problem.problem import Problem
from kemeny.ranking import Ranking
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number, printable
from kemeny.weights import permuted_weighting

_GZIP = b"\x1f\x8b"
# Stored certificates were made under these, unless the user passed others.
_FORMER_DEFAULTS = {"unranked": "ignore", "ties": True}


@dataclass(frozen=True, repr=False)
class Verification:
    """What a certificate proves. It is true if the certificate is valid, and false if not.

    Attributes
    ----------
    valid
        Whether the certificate is about this problem, and every step of it follows.
    distance, ranking
        The certificate's ranking, and its distance as recounted; None if it is not valid.
    lower_bound
        No ranking has a distance below this; None if it is not valid.
    status
        ``optimal`` if the bound is the distance and some item is placed, and otherwise
        ``feasible``; None if it is not valid.
    reason
        Why it is not valid; None if it is.
    unranked, ties, provisional
        The rules under which it is valid, and the names of the items that they leave out.
    """

    valid: bool
    distance: float | None = None
    lower_bound: float | None = None
    status: Literal["optimal", "feasible"] | None = None
    ranking: Ranking | None = None
    reason: str | None = None
    unranked: str | None = None
    ties: bool | None = None
    provisional: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints: the attributes, with ``reason`` only if it is not valid."""
        return {
            "valid": self.valid,
            "distance": self.distance,
            "lower_bound": self.lower_bound,
            "status": self.status,
            "ranking": None if self.ranking is None else list(self.ranking),
            "unranked": self.unranked,
            "ties": self.ties,
            "provisional": list(self.provisional),
        } | ({} if self.valid else {"reason": self.reason})

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        if self.distance is None or self.lower_bound is None:
            return f"The certificate is NOT valid. {self.reason}"
        if not self.ranking:
            return "The certificate is valid, but it ranks nothing: no two items were compared."
        lines = ["The certificate is valid.", f"Ranking: {printable(str(self.ranking))}"]
        provisional = set(self.provisional)
        if unplaced := [name for name in self.ranking.unplaced if name not in provisional]:
            lines.append(f"Unplaced: {listing(unplaced, 50)}.")
        if provisional:
            lines.append(f"Provisional, and so left out: {listing(self.provisional, 50)}.")
        none = "no ranking" if self.ties else "no ranking without ties"
        proved = (
            f"It is optimal: {none} has a smaller distance."
            if self.status == "optimal"
            else f"It is not proved optimal, but {none} is below {number(self.lower_bound)}."
        )
        lines.append(f"Its distance is {number(self.distance)}. {proved}")
        if self.unranked is not None:
            ties = "allowed" if self.ties else "not allowed"
            rule = f"the rule {self.unranked} for unranked items"
            lines.append(f"Checked with {rule}, and ties {ties}.")
        return "\n".join(lines)


@takes(DEFINITION)
def verify(profile: Any, certificate: str | os.PathLike[str], **keywords: Any) -> Verification:
    """Check a certificate against the data, with no solver and in exact arithmetic.

    The keywords must define the same problem as they did for `solve`. Where ``unranked`` or
    ``ties`` is left out and the default does not fit, ``ignore`` with ties is tried as well.

    Parameters
    ----------
    profile
        The judges' rankings or a `Problem`, in any form that `solve` takes.
    certificate
        The file that ``solve(..., certificate=)`` wrote, compressed or not.

    Returns
    -------
    Verification
        What the certificate proves, or why it proves nothing. A broken one raises no error.

    Raises
    ------
    KemenyError
        For bad data or options, for irrational weights, and if the file cannot be opened.
    """
    if not isinstance(certificate, str | os.PathLike):
        raise KemenyError(f"A certificate is given by the name of its file, not {certificate!r}.")
    mismatches = []
    try:
        for definition in _definitions(profile, keywords):
            try:
                return _verification(Path(certificate), definition)
            except OtherProblem as fault:
                mismatches.append(fault)
    except Invalid as fault:
        return Verification(False, reason=_sentence(fault))
    except counting.Irrational:
        raise KemenyError(
            "No certificate is about these weights: a geometric mean is irrational."
        ) from None
    options = f"{spell('unranked')}, {spell('ties')} and the weights"
    advice = f"Are the data and the options ({options}) those that it was made with?"
    return Verification(False, reason=f"{_sentence(mismatches[0])} {advice}")


def _definitions(data: Any, keywords: Mapping[str, Any]) -> Iterator[Definition]:
    """The problems that a certificate may be about: by today's defaults, then by the former."""
    if isinstance(data, Problem):
        yield define(data, keywords)
        return
    profile, given = as_profile(data), {k: v for k, v in keywords.items() if v is not None}
    with suppress(UnclearOmissions):
        yield define(profile, given)
    if not given.keys() >= _FORMER_DEFAULTS.keys():
        yield define(profile, _FORMER_DEFAULTS | given)


def _verification(path: Path, definition: Definition) -> Verification:
    items, provisional = definition.profile.items, definition.provisional.tolist()
    costs = _counted(definition)
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            proved = check(stream, costs, len(items), definition.ties)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise Invalid("the compressed file is damaged or cut short") from None
    except OSError as error:
        raise KemenyError(f"Cannot read {printable(str(path))}: {error.strerror}.") from None
    if any(proved.ranks[item] for item in provisional):
        raise OtherProblem("its ranking holds a provisional item")
    return Verification(
        True,
        _plain(proved.distance),
        _plain(proved.lower_bound),
        "optimal" if proved.lower_bound == proved.distance and any(proved.ranks) else "feasible",
        Ranking(items, tuple(rank or None for rank in proved.ranks)),
        unranked=definition.unranked if definition.problem is None else None,
        ties=definition.ties,
        provisional=tuple(items[item] for item in provisional),
    )


def _counted(definition: Definition) -> counting.PairCosts:
    """The costs, as the checker counts them from the data."""
    if (problem := definition.problem) is not None:
        if problem.rounded:
            raise KemenyError("No certificate is about these costs: they have too many digits.")
        pairs = counting.stated_pairs(_rows(problem.before), _rows(problem.tie))
        return counting.PairCosts(pairs, problem.unit, problem.offset)
    # This call only validates the weights. The checker takes nothing from it.
    definition.penalties()
    profile, weighting = definition.profile, dict(definition.weighting)
    size, by_frequency = len(profile.items), isinstance(weighting.get("weights"), str)
    judges = profile.counts.tolist(), profile.weights.tolist()
    if profile.pairwise and profile.sparse:
        costs = counting.arc_costs(*(part.tolist() for part in profile.arcs))
    elif (wins := profile.wins) is not None:
        costs = counting.pairwise_costs(_rows(wins))
    elif profile.sparse and definition.unranked == "ignore" and not by_frequency:
        entries = zip(*(part.tolist() for part in profile.entries), strict=True)
        costs = counting.list_costs(entries, *judges)
    else:
        votes, unit = counting.ballots(_rows(profile.levels), *judges)
        costs = counting.PairCosts(counting.ballot_pairs(votes, size, definition.unranked), unit)
        if by_frequency:
            weighting["weights"] = counting.frequency_weights(votes, size)
    if len(definition.provisional):
        costs = counting.without(costs, set(definition.provisional.tolist()))
    return _weighted(costs, permuted_weighting(weighting, profile.items, np.arange(size)))


def _weighted(costs: counting.PairCosts, weighting: Mapping[str, Any]) -> counting.PairCosts:
    given = with_defaults(WEIGHTING, weighting)
    if given["weights"] is not None:
        weights = [float(weight) for weight in given["weights"]]
        return counting.with_item_weights(costs, weights, given["combine"])
    if given["penalties"] is not None:
        return counting.with_penalties(costs, _rows(given["penalties"]))
    if given["item_groups"] is not None:
        groups = [str(group) for group in given["item_groups"]]
        return counting.with_groups(costs, groups, float(given["within"]), float(given["between"]))
    return costs


def _rows(matrix: Array) -> list[Any]:
    """The matrix as memory views of rows, which give the checker Python numbers without a copy."""
    return [row.data for row in matrix]


def _plain(value: Number) -> float:
    return value.numerator if value.denominator == 1 else float(value)


def _sentence(fault: Invalid) -> str:
    return f"{str(fault)[0].upper()}{str(fault)[1:]}."
