"""Inputs that vary along every axis, and NumPy's results for the routines of routines.cpp."""

import numpy as np

SENTINEL = -777.0


def noise(*shape):
    """Whole numbers, so that results are exact."""
    return np.random.default_rng(shape).integers(-999, 999, shape).astype(float)


def skewed(u, gain=1.0):
    return gain * (u[:-2, 1:-1] + 2 * u[2:, 1:-1] + 4 * u[1:-1, :-2] + 8 * u[1:-1, 2:])
