"""The Bradley–Terry model, fitted by maximum likelihood.

Item i beats j with probability 1 / (1 + exp(s_j − s_i)).
A tie counts as half a win each way. An unbeaten item would have no finite strength, so every item
also has one draw with an imaginary opponent of strength 0. That draw weighs `PRIOR` times as much
as the comparisons of the least compared pair, so the unit of the weights has no effect.
"""

import warnings

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.voting import ranking_by_score
from kemeny.utils import clock
from kemeny.utils.arrays import Array, blocks, transposed
from kemeny.utils.errors import KemenyWarning

PRIOR = 0.01
# A prior lighter than this, beside the heaviest pair, would be lost in rounding.
_LIGHTEST_PRIOR = 1e-9
# Strengths that are closer than this are equal but for the error of the fit.
_SAME_STRENGTH = 1e-7
_MOST_STEPS = 200
# Past this size, Newton steps use conjugate gradients and the fit keeps to the time limit.
_FEW_ITEMS = 300


def bradley_terry(problem: Problem, run: Run) -> Solution:
    """Rank items by their most likely strength."""
    before = (problem.unrounded or (problem.before,))[0]
    fitted = strengths(transposed(before).astype(float), run)
    return Solution(ranking_by_score(problem, fitted, _SAME_STRENGTH))


def strengths(wins: Array, run: Run, prior: float = PRIOR) -> Array:
    """The strengths under which these wins of i over j are most likely, by Newton's method."""
    games, fitted = wins + wins.T, np.zeros(len(wins))
    if not games.any():
        return fitted
    prior = max(prior * games.min(where=games > 0, initial=np.inf), _LIGHTEST_PRIOR * games.max())
    hessian = np.empty_like(games)
    loss, gradient = _evaluate(fitted, wins, games, prior, hessian)
    for _ in range(_MOST_STEPS):
        step = _newton_step(hessian, gradient)
        # The loss is convex, so a short enough step lowers it.
        while True:
            trial, slope = _evaluate(fitted + step, wins, games, prior, hessian)
            if trial <= loss * (1 + 1e-13):
                break
            step /= 2
        fitted, loss, gradient = fitted + step, trial, slope
        if np.ptp(step) < _SAME_STRENGTH / 10:
            break
        if len(wins) > _FEW_ITEMS and run.expired():
            message = "The Bradley–Terry fit was stopped early, so its order is approximate."
            warnings.warn(message, KemenyWarning, stacklevel=2)
            break
    return fitted


def _evaluate(
    at: Array, wins: Array, games: Array, prior: float, hessian: Array
) -> tuple[float, Array]:
    """Minus the log-likelihood of the strengths ``at``, and its gradient. Fills ``hessian`` too."""
    surprise, chance, variance = _logistic(at)
    loss, gradient = prior * (surprise + at / 2).sum(), prior * (chance - 0.5)
    # The floor keeps the matrix regular where an item is far from all its opponents.
    diagonal = prior * np.maximum(variance, 1e-6)
    for rows in blocks(len(at), 32 * len(at)):
        surprise, chance, variance = _logistic(at[rows, None] - at)
        loss += np.vdot(wins[rows], surprise)
        gradient[rows] += (games[rows] * chance - wins[rows]).sum(axis=1)
        hessian[rows] = -games[rows] * variance
    np.fill_diagonal(hessian, diagonal - hessian.sum(axis=1))
    return float(loss), gradient


def _logistic(lead: Array) -> tuple[Array, Array, Array]:
    """−log p, p and p(1 − p), for the chance p of winning with this lead in strength."""
    odds = np.exp(-np.minimum(np.abs(lead), 100))
    favourite = 1 / (1 + odds)
    outsider = odds * favourite
    chance = np.where(lead > 0, favourite, outsider)
    return np.log1p(odds) + np.maximum(-lead, 0), chance, favourite * outsider


def _newton_step(hessian: Array, gradient: Array) -> Array:
    if len(gradient) <= _FEW_ITEMS:
        return np.linalg.solve(hessian, -gradient)
    with clock.paused():
        from scipy.sparse import diags
        from scipy.sparse.linalg import cg
    step: Array = cg(hessian, -gradient, rtol=1e-3, maxiter=300, M=diags(1 / hessian.diagonal()))[0]
    return step
