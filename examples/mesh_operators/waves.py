"""Smooth fields whose derivatives are known on any surface."""

from dataclasses import dataclass

import numpy as np

from mesh_operators.surface import Array, Plane, Surface, dot


@dataclass(frozen=True)
class Wave:
    """sin(k . (x - origin) + phase), restricted to a surface."""

    surface: Surface
    origin: Array
    k: Array
    phase: float

    def angle(self, points: Array) -> Array:
        return (points - self.origin) @ self.k + self.phase

    def value(self, points: Array) -> Array:
        return np.sin(self.angle(points))

    def gradient(self, points: Array) -> Array:
        up = self.surface.up(points)
        return np.cos(self.angle(points))[:, None] * (self.k - (up @ self.k)[:, None] * up)

    def laplacian(self, points: Array) -> Array:
        rise, angle = self.surface.up(points) @ self.k, self.angle(points)
        return np.asarray(
            (rise**2 - self.k @ self.k) * np.sin(angle) - 2 * self.surface.curvature * rise * np.cos(angle)
        )


def fit_waves(surface: Surface, points: Array) -> tuple[Wave, Wave]:
    """A potential and a stream function, with about one wavelength across the mesh, or exactly one in a period."""
    scale = np.full(3, 4 / np.ptp(points, axis=0).max())
    counts = np.array([[1, -1, 1], [1, 1, -0.5]])
    if isinstance(surface, Plane):
        scale[:2] = [2 * np.pi / period if period else scale[2] for period in surface.periods]
    origin = points.mean(axis=0)
    return Wave(surface, origin, counts[0] * scale, 0.5), Wave(surface, origin, counts[1] * scale, 2.0)


def wind(potential: Wave, stream: Wave, points: Array, directions: Array) -> Array:
    """A component of the wind whose divergence and curl are the Laplacians of `potential` and `stream`."""
    return dot(potential.gradient(points) + np.cross(stream.surface.up(points), stream.gradient(points)), directions)
