"""Finds the runs at which a history moves to another level and stays there."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

_LEAST_TO_JUDGE_NOISE = 6
_LEAST_FOR_WIDE_MEDIANS = 12
_MEDIAN_DIFFERENCE = 0.954
"""Of two normal values, in standard deviations."""
_LEAST_NOISE = 0.003


def _noise(logarithms: NDArray[np.float64], errors: Sequence[float]) -> float | None:
    """Successive runs show the noise, since few of them lie across a step. A short history has only its samples."""
    estimates = [float(np.median(errors))] if len(errors) else []
    if len(logarithms) >= _LEAST_TO_JUDGE_NOISE:
        estimates.append(float(np.median(np.abs(np.diff(logarithms)))) / _MEDIAN_DIFFERENCE)
    return max(_LEAST_NOISE, *estimates) if estimates else None


def _without_spikes(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Running medians. The last value stays, so that a new step shows at once."""
    smooth = values.copy()
    smooth[1:-1] = np.median([values[:-2], values[1:-1], values[2:]], axis=0)
    if len(values) >= _LEAST_FOR_WIDE_MEDIANS:
        smooth[2:-2] = np.median(sliding_window_view(values, 5), axis=1)
        smooth[:2] = smooth[2]
    return smooth


def _partition(values: NDArray[np.float64], penalty: float) -> list[int]:
    """The bounds of the levels that make the squared error, plus a penalty for each level, least."""
    sums = np.concatenate([[0], np.cumsum(values - values.mean())])
    inverse_lengths = 1 / np.arange(len(values), 0, -1)
    gains, starts = np.zeros(len(sums)), [0] * len(sums)
    for end in range(1, len(sums)):
        choices = gains[:end] + (sums[end] - sums[:end]) ** 2 * inverse_lengths[-end:]
        starts[end] = int(choices.argmax())
        gains[end] = choices[starts[end]] - penalty
    bounds = [len(values)]
    while bounds[-1] > 0:
        bounds.append(starts[bounds[-1]])
    return bounds[::-1]


def find_steps(times: Sequence[float], errors: Sequence[float], threshold: float) -> list[tuple[int, float]]:
    """Each step's first index, and its level over the one before. `errors` are relative, of the times that have one."""
    logarithms = np.log(times)
    if len(times) < 2 or (noise := _noise(logarithms, errors)) is None:
        return []
    smooth = _without_spikes(logarithms)
    # The last term allows for how little a short history says about its noise.
    bounds = _partition(smooth / noise, 12 + 3 * math.log(len(times)) + 60 / max(len(times), _LEAST_TO_JUDGE_NOISE))
    levels = [float(np.median(smooth[start:end])) for start, end in pairwise(bounds)]
    changes = zip(bounds[1:-1], np.diff(levels), strict=True)
    return [(start, math.exp(change)) for start, change in changes if abs(change) > math.log1p(threshold / 100)]
