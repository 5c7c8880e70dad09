"""`verify`: hand the user's data and a certificate to the checker."""

import gzip
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from kemeny.certificate.certifying import require_exact
from kemeny.certificate.checker import costs as counting
from kemeny.certificate.checker.check import Proved, check
from kemeny.certificate.checker.text import Invalid, Number, OtherProblem
from kemeny.defaults import costs_from, definition
from kemeny.io.objects import as_profile
from kemeny.options import DEFINITION, WEIGHTING, given_of, takes, with_defaults
from kemeny.problem.problem import Problem
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing, number, printable
from kemeny.weights import permuted_weighting, placed_penalties

_GZIP = b"\x1f\x8b"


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
    """

    valid: bool
    distance: float | None = None
    lower_bound: float | None = None
    status: Literal["optimal", "feasible"] | None = None
    ranking: Ranking | None = None
    reason: str | None = None
    _ties: bool = field(default=True, kw_only=True, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The attributes, with ``reason`` only if the certificate is not valid.
        """
        return {
            "valid": self.valid,
            "distance": self.distance,
            "lower_bound": self.lower_bound,
            "status": self.status,
            "ranking": None if self.ranking is None else list(self.ranking),
        } | ({} if self.valid else {"reason": self.reason})

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        if self.distance is None or self.lower_bound is None:
            return f"The certificate is NOT valid. {self.reason}"
        if not self.ranking:
            return "The certificate is valid, but it ranks nothing: no two items were compared."
        unplaced = f"\nUnplaced: {listing(self.ranking.unplaced, 50)}." * bool(
            self.ranking.unplaced
        )
        none = "no ranking" if self._ties else "no ranking without ties"
        proved = (
            f"It is optimal: {none} has a smaller distance."
            if self.status == "optimal"
            else f"It is not proved optimal, but {none} is below {number(self.lower_bound)}."
        )
        return (
            f"The certificate is valid.\nRanking: {printable(str(self.ranking))}{unplaced}\n"
            f"Its distance is {number(self.distance)}. {proved}"
        )


@takes(DEFINITION)
def verify(profile: Any, certificate: str | os.PathLike[str], **keywords: Any) -> Verification:
    """Check a certificate against the data, with no solver and in exact arithmetic.

    The keywords must define the same problem as they did for `solve`.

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
    if isinstance(profile, Problem):
        items, costs, ties = _stated(profile, keywords)
    else:
        items, costs, ties = _counted(as_profile(profile), keywords)
    try:
        proved = _checked(Path(certificate), costs, len(items), ties)
    except OtherProblem as fault:
        advice = "Are the data and the options those that it was made with?"
        return Verification(False, reason=f"{_sentence(fault)} {advice}")
    except Invalid as fault:
        return Verification(False, reason=_sentence(fault))
    except counting.Irrational:
        raise KemenyError(
            "No certificate is about these weights: a geometric mean is irrational."
        ) from None
    return Verification(
        True,
        _plain(proved.distance),
        _plain(proved.lower_bound),
        "optimal" if proved.lower_bound == proved.distance and any(proved.ranks) else "feasible",
        Ranking(items, tuple(rank or None for rank in proved.ranks)),
        _ties=ties,
    )


def _checked(path: Path, costs: counting.Costs, size: int, ties: bool) -> Proved:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            return check(stream, costs, size, ties)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise Invalid("the compressed file is damaged or cut short") from None
    except OSError as error:
        raise KemenyError(f"Cannot read {printable(str(path))}: {error.strerror}.") from None


def _counted(
    profile: Profile, keywords: Mapping[str, Any]
) -> tuple[tuple[str, ...], counting.Costs, bool]:
    """The items, the costs as the checker counts them, and whether ties are allowed."""
    asked, size = definition(profile, keywords), len(profile.items)
    weighting = given_of(WEIGHTING, asked)
    # Only for its messages about bad options: the checker takes nothing from it.
    placed_penalties(profile, asked["unranked"], **weighting)
    votes, unit = counting.ballots(
        _rows(profile.levels), profile.counts.tolist(), profile.weights.tolist()
    )
    if profile.wins is None:
        costs = counting.Costs(counting.ballot_pairs(votes, size, asked["unranked"]), unit)
    else:
        costs = counting.pairwise_costs(_rows(profile.wins))
    if isinstance(weighting.get("weights"), str):
        weighting["weights"] = counting.frequency_weights(votes, size)
    given = with_defaults(WEIGHTING, permuted_weighting(weighting, profile.items, np.arange(size)))
    if given["weights"] is not None:
        weights = [float(weight) for weight in given["weights"]]
        costs = counting.with_item_weights(costs, weights, given["combine"])
    elif given["penalties"] is not None:
        costs = counting.with_penalties(costs, _rows(given["penalties"]))
    elif given["item_groups"] is not None:
        groups = [str(group) for group in given["item_groups"]]
        costs = counting.with_groups(costs, groups, float(given["within"]), float(given["between"]))
    return profile.items, costs, bool(asked["ties"])


def _stated(
    given: Problem, keywords: Mapping[str, Any]
) -> tuple[tuple[str, ...], counting.Costs, bool]:
    """The same for a problem without judges, whose costs are its data."""
    costs = costs_from(given, keywords)
    require_exact(costs)
    problem = costs.problem
    pairs = counting.stated_pairs(_rows(problem.before), _rows(problem.tie))
    return costs.profile.items, counting.Costs(pairs, problem.unit, problem.offset), problem.ties


def _rows(matrix: Array) -> list[Any]:
    """Rows that hold Python's own numbers, without a copy."""
    return [row.data for row in matrix]


def _plain(value: Number) -> float:
    return value.numerator if value.denominator == 1 else float(value)


def _sentence(fault: Invalid) -> str:
    return f"{str(fault)[0].upper()}{str(fault)[1:]}."
