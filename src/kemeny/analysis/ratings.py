"""Bradley–Terry strengths, with their sampling covariance (docs/analysis.md, "Ratings").

One judge's comparisons are not independent, so the covariance is Huber's sandwich H⁻¹ M H⁻¹. H is
the Hessian of the log-likelihood, and M adds up the outer products of each judge's gradient.
"""

import math
from dataclasses import dataclass

import numpy as np

from kemeny.analysis.study import Study, lists_by_length, pair_votes
from kemeny.measures.distances import BELOW
from kemeny.problem.run import Run
from kemeny.solvers.bradley_terry import PRIOR, strengths
from kemeny.utils.arrays import Array
from kemeny.utils.entries import Entries

_MEAN_RATING = 1000
_POINTS = 400 / math.log(10)
# An item's few judges may agree by luck, which leaves M near zero. So the variance that the model
# itself predicts is added, with the weight of this many judges.
_MODEL_JUDGES = 2


@dataclass(frozen=True)
class Strengths:
    """The fit for the placed items. ``freedom`` is the degrees of freedom of each variance."""

    values: Array
    covariance: Array
    freedom: Array

    def ratings(self) -> Array:
        """The strengths on Elo's scale."""
        return _MEAN_RATING + _POINTS * self.values

    def rating_intervals(self) -> Array:
        """Items × 2: the ends of each rating's 95% interval."""
        from scipy.special import stdtrit

        reach = _POINTS * np.sqrt(self.covariance.diagonal()) * stdtrit(self.freedom, 0.975)
        return np.column_stack([self.ratings() - reach, self.ratings() + reach])

    def p_values(self) -> Array:
        """Items × items: the one-sided p-value for i being stronger than j, by Welch's t-test."""
        from scipy.special import stdtr

        own = self.covariance.diagonal() + 1e-100
        variance = np.maximum(own[:, None] + own - 2 * self.covariance, 1e-100)
        noise = own**2 / self.freedom
        freedom = (own[:, None] + own) ** 2 / (noise[:, None] + noise)
        # The two variances may come from the same judges, so their degrees of freedom do not add.
        freedom = np.minimum(freedom, np.maximum.outer(self.freedom, self.freedom))
        p_values: Array = stdtr(freedom, (self.values - self.values[:, None]) / np.sqrt(variance))
        return p_values


def fit_strengths(
    study: Study, group: Array, units: Array | None, run: Run | None = None, *, linear: bool = False
) -> Strengths:
    """Fit the placed items, with mean 0 in each ``group`` of items that were compared.

    Rows with the same number in ``units`` count as one judge. In pairwise input, each win does.
    The ``linear`` fit is least squares, which on complete rankings is Borda's count. Its variance
    stays small when an item never loses, so it makes the better test.
    """
    from scipy.special import expit

    profile, penalty = study.profile, study.penalties.dense()

    def weighted_wins(power: int) -> Array:
        ahead, tied = pair_votes(profile, study.unranked, study.penalties.kept, power)
        wins: Array = (ahead + tied / 2) * penalty**power
        return wins

    wins, together = weighted_wins(1), group[:, None] == group
    averaging = together / together.sum(axis=1)
    values = np.zeros(len(group))
    if not linear:
        # The rule's prior grows with the games, and would shrink the ratings of a long log.
        game = _least(profile.weights) * _least(penalty)
        values = strengths(wins, run or Run(), PRIOR * min(1, game / _least(wins + wins.T)))
    values -= averaging @ values
    chance = expit(values[:, None] - values)

    def information(won: Array) -> Array:
        pairs = (won + won.T) * chance * chance.T
        laplacian: Array = np.diag(pairs.sum(axis=1)) - pairs
        return laplacian

    # H is singular along each group's mean, which `averaging` fills in and then takes out again.
    hessian = information(wins)
    scale = hessian.diagonal().mean() or 1
    inverse = np.linalg.inv(hessian / scale + averaging + 1e-10 * np.eye(len(group)))
    inverse = (inverse - averaging @ inverse) / scale
    by_model = inverse @ information(weighted_wins(2)) @ inverse
    if linear:
        # One Newton step from equal strengths, along the tangent of the logistic curve.
        values = inverse @ (wins - wins.T).sum(axis=1) / 2
        chance = (2 + values[:, None] - values) / 4
    if profile.pairwise:
        return Strengths(values, by_model, np.full(len(group), 1e6))
    products, judges = _gradient_products(study, chance, units)
    share = np.sqrt(_MODEL_JUDGES / judges)
    covariance = inverse @ products @ inverse + share[:, None] * by_model * share
    return Strengths(values, covariance, np.maximum(judges - 1, 1))


def _least(values: Array) -> float:
    """The least positive value; 1 if there is none."""
    return float(values[values > 0].min()) if values.any() else 1.0


def _gradient_products(study: Study, chance: Array, units: Array | None) -> tuple[Array, Array]:
    """The middle matrix of the sandwich covariance, and each item's effective number of judges.

    The matrix is the sum of the outer products of the judges' gradients.

    That number is 1 / Σ (a judge's share of the item's comparisons)².
    ``chance[i, j]`` is the fitted probability that i beats j.
    """
    from scipy.sparse import csr_array

    profile, penalty, parts = study.profile, study.penalties.dense(), []
    unit, times, row_weights = np.arange(len(profile.counts)), profile.counts, profile.weights
    if units is not None:
        unit, times, row_weights = units, np.ones(units.max() + 1), profile.votes
    if study.unranked == "ignore":
        entries = profile.among(study.penalties.kept).entries
    else:
        entries = Entries.from_table(study.prepared(profile.levels))
    for rows, items, own in lists_by_length(entries):
        cells = items[:, :, None], items[:, None, :]
        left, right = own[:, :, None], own[:, None, :]
        weight = penalty[cells] * ((left != BELOW) | (right != BELOW))
        surprise = (np.sign(right - left) + 1) / 2 - chance[cells]
        sums = np.array([(weight * surprise).sum(axis=2), weight.sum(axis=2)])
        places = np.array([unit[rows].repeat(items.shape[1]), items.ravel()])
        parts.append((places, (sums * row_weights[rows, None]).reshape(2, -1)))
    places, sums = (np.hstack(arrays) for arrays in zip(*parts, strict=True))
    keys, cell = np.unique(places[0] * len(chance) + places[1], return_inverse=True)
    judge, item = np.divmod(keys, len(chance))
    gradient, compared = (np.bincount(cell, own) for own in sums)
    totals = np.bincount(item, times[judge] * compared, len(chance))
    share = compared / np.maximum(totals[item], 1e-300)
    # Correct for leverage: the fit absorbs a judge's share of that judge's own gradient.
    gradient *= np.sqrt(times[judge] / np.maximum(1 - share, 0.1))
    matrix = csr_array((gradient, (judge, item)), shape=(len(times), len(chance)))
    dense = 10 * matrix.nnz > math.prod(matrix.shape)
    products = matrix.T @ matrix.toarray() if dense else (matrix.T @ matrix).toarray()
    squares = np.bincount(item, times[judge] * share**2, len(chance))
    return products, 1 / np.where(squares > 0, squares, 1)
