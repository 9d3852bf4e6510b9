"""Bradley-Terry ratings on the Elo scale."""

import math

import numpy as np

from chicago_lab.statistics.intervals import Z95

ELO = 400 / math.log(10)

# Each pair that met starts with half a win each way, which keeps every rating finite.
_PRIOR_WINS = 0.5


def _laplacian(weights: np.ndarray) -> np.ndarray:
    return np.diag(weights.sum(axis=1)) - weights


def _chances(strengths: np.ndarray) -> np.ndarray:
    return (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2


def _inverse(laplacian: np.ndarray) -> np.ndarray:
    """The inverse among ratings that sum to zero."""
    return np.linalg.inv(laplacian + 1 / len(laplacian)) - 1 / len(laplacian)


def _fit(wins: np.ndarray) -> np.ndarray:
    """Newton's method, with steps cut short so that lopsided results cannot make it overshoot."""
    meetings, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(200):
        chances = _chances(strengths)
        slope = (wins - meetings * chances).sum(axis=1)
        step = _inverse(_laplacian(meetings * chances * chances.T)) @ slope
        strengths += step / max(1.0, np.ptp(step))
        if np.ptp(step) < 1e-9:
            break
    return strengths


def bradley_terry(
    wins: np.ndarray, products: np.ndarray, deals: int, met: np.ndarray, anchor: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each entrant's rating, and half the width of its 95% interval.

    `wins[i, j]` counts the seats of j that i beat, and `met` marks the pairs that shared a table.
    `products` sums, over the deals, the outer product of each deal's flattened `wins`. It gives a
    sandwich estimate, which holds although games share deals and even if the model is wrong.

    Zero is the `anchor`, or else the mean of the field. That mean weights each entrant by how
    much is known of it, so that one which never wins does not widen everyone's interval.
    """
    count = len(wins)
    padded = wins + _PRIOR_WINS * met
    strengths = _fit(padded)
    chances = _chances(strengths)
    information = _laplacian((padded + padded.T) * chances * chances.T)

    # What one more win of i over j adds to each entrant's likelihood equation.
    each = np.eye(count)
    effect = ((each[:, :, None] - each[:, None, :]) * chances.T).reshape(count, -1)
    total = effect @ wins.ravel()
    spread = effect @ products @ effect.T - np.outer(total, total) / deals
    # Few deals show little of their own spread, so a few deals' worth is added to it.
    spread += Z95**2 / deals * information + _laplacian(met.astype(float))

    weights = np.diag(information) / np.trace(information) if anchor is None else each[anchor]
    centred = (each - weights) @ _inverse(information)
    variances = np.maximum(np.diag(centred @ spread @ centred.T), 0)
    return ELO * (strengths - weights @ strengths), ELO * Z95 * np.sqrt(variances)
