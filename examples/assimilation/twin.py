"""A twin experiment: observations of a known run, and the 4D-Var analysis that they give from a wrong first guess."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize

Array = NDArray[np.float64]  # A state has u, v and p, each indexed [y, x].

STATIONS = 12  # Along each side.
OBSERVING_TIMES = 6
OBSERVATION_ERROR = 0.03  # As a share of the first guess's.


def as_state(field: object) -> Array:
    stacked = np.asarray(field).T
    return np.array(stacked.reshape(3, -1, stacked.shape[1]), order="C")


@dataclass(frozen=True)
class Experiment:
    window: Any  # The compiled model's.
    truth: Array
    guess: Array
    errors: Array  # The size of the guess's, for each variable.
    is_observed: NDArray[np.bool_]

    def smoothed(self, control: Array) -> Array:
        """The square root of the background errors' covariance. It is symmetric, and so its own adjoint."""
        width = self.truth.shape[1] / 16
        smooth = gaussian_filter(control.reshape(self.truth.shape), (0, width, width), mode="wrap")
        return np.ascontiguousarray(2 * np.sqrt(np.pi) * width * self.errors * smooth)

    def cost_and_gradient(self, control: Array) -> tuple[float, Array]:
        misfit, gradient = self.window.cost_and_gradient(self.guess + self.smoothed(control))
        return misfit + control @ control / 2, control + self.smoothed(as_state(gradient)).ravel()


def set_up(window: Any, steps: int) -> Experiment:
    """The truth has the model's vortices and a hill of pressure. The guess lacks the hill, and shifts the vortices."""
    vortices = as_state(window.initial_state())
    size = vortices.shape[1]
    y, x = (np.indices((size, size)) + 0.5) / size
    truth = vortices.copy()
    truth[2] += 150 * np.exp(-((x - 0.4) ** 2 + (y - 0.55) ** 2) / 0.15**2)
    guess = np.roll(vortices, (size // 12, -size // 8), (1, 2))
    errors = np.sqrt(np.mean((guess - truth) ** 2, (1, 2), keepdims=True))
    is_station = np.arange(size) % max(size // STATIONS, 2) == 0
    is_observed = np.outer(is_station, is_station)
    window.observe(truth, is_observed / (OBSERVATION_ERROR * errors) ** 2, max(steps // OBSERVING_TIMES, 1))
    return Experiment(window, truth, guess, errors, is_observed)


def analyse(experiment: Experiment, iterations: int) -> tuple[Array, list[float]]:
    """The analysis, and the cost before the first iteration and after each."""
    start = np.zeros(experiment.truth.size)
    costs = [experiment.cost_and_gradient(start)[0]]
    found = minimize(
        experiment.cost_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: costs.append(float(intermediate_result.fun)),
        options={"maxiter": iterations},
    )
    return experiment.guess + experiment.smoothed(found.x), costs
