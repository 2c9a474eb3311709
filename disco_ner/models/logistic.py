"""Logistic regression with a prior, for the few weights that turn evidence into a score."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def regression(features: Floats, right: Sequence[bool], prior: Floats) -> Floats:
    """The weights that best tell which rows are `right`, drawn towards `prior`."""
    from scipy.optimize import minimize  # prediction should not wait for it

    truth = np.array(right)

    def objective(weights: Floats) -> tuple[float, Floats]:
        logits, drift = features @ weights, weights - prior
        loss = (np.logaddexp(0, logits) - truth * logits).sum() + drift @ drift / 2
        return loss, features.T @ (sigmoid(logits) - truth) + drift

    return minimize(objective, prior, jac=True, tol=1e-8).x


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
