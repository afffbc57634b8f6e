"""The surfaces that a mesh can lie on. Points and vectors are Cartesian, with their three components last."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", a, b))


def norm(a: Array) -> Array:
    return np.sqrt(dot(a, a))


def unit(a: Array) -> Array:
    return a / norm(a)[..., None]


def on_sphere(longitude: Array, latitude: Array) -> Array:
    """The points at these angles, in radians."""
    ring = np.cos(latitude)
    ring = np.where(np.abs(ring) < 1e-7, 0, ring)  # A pole is one point, though float32 misses its latitude.
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)


@dataclass(frozen=True)
class Sphere:
    """The unit sphere, on which edges are arcs of great circles."""

    curvature: ClassVar[float] = 1

    def up(self, points: Array) -> Array:
        return points

    def project(self, points: Array) -> Array:
        return unit(points)

    def chord(self, start: Array, end: Array) -> Array:
        return end - start

    def length(self, chord: Array) -> Array:
        return 2 * np.arcsin(np.minimum(norm(chord) / 2, 1))

    def area(self, apex: Array, first: Array, second: Array) -> Array:
        """Of the triangle between two chords from `apex`; positive if it turns anticlockwise."""
        b, c = apex + first, apex + second
        return 2 * np.arctan2(dot(apex, np.cross(first, second)), 1 + dot(apex, b) + dot(b, c) + dot(c, apex))


@dataclass(frozen=True)
class Plane:
    """The plane z = 0, with the members of a Sphere. It repeats along each axis whose period is not 0."""

    periods: tuple[float, float] = (0, 0)
    curvature: ClassVar[float] = 0

    def up(self, points: Array) -> Array:
        return np.broadcast_to([0.0, 0.0, 1.0], points.shape)

    def project(self, points: Array) -> Array:
        return points

    def chord(self, start: Array, end: Array) -> Array:
        """To the nearest image of `end`."""
        chord = end - start
        for axis, period in enumerate(self.periods):
            if period:
                chord[..., axis] -= period * np.round(chord[..., axis] / period)
        return chord

    def length(self, chord: Array) -> Array:
        return norm(chord)

    def area(self, apex: Array, first: Array, second: Array) -> Array:
        return np.cross(first, second)[..., 2] / 2


Surface = Sphere | Plane
