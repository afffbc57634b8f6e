"""What the model is asked to do: the built-in reversing flow, or a release of tracer into given winds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from common.sphere import DAY, RADIUS, Array, Winds, unit_vector


@dataclass(frozen=True)
class Problem:
    title: str
    winds: Winds
    start: Array  # the tracer in each cell
    duration: float  # seconds, unless the user chooses
    period: float = 0.0  # if positive, the winds are scaled by cos(pi t / period)
    exact: Callable[[float], Array] | None = None  # the tracer at a time in seconds


def hills(points: Array, centres: list[tuple[float, float]], width: float) -> Array:
    """Gaussian hills of height 1 at (longitude, latitude) `centres`; `width` is their e-folding radius in radians."""
    distances = [np.linalg.norm(points - unit_vector(*centre), axis=-1) for centre in centres]
    return np.asarray(sum(np.exp(-((distance / width) ** 2)) for distance in distances))


def reversing_flow(size: int) -> Problem:
    """Two vortices wind two hills up for six days and unwind them for six more, on 2 `size` x `size` cells.

    Air turns about the y axis, through 90 E on the equator, at the rate `spin` y cos(pi t / period). Since y is
    constant along a path, the exact tracer at any time is the initial one, turned by an angle proportional to y.
    """
    period = 12 * DAY
    spin = 16 / period
    longitude, latitude = np.linspace(-180, 180, 2 * size + 1), np.linspace(-90, 90, size + 1)
    lon, lat = np.meshgrid(np.radians(longitude), np.radians(latitude))
    speed = RADIUS * spin * np.sin(lon) * np.cos(lat)
    u, v = -speed * np.sin(lon) * np.sin(lat), -speed * np.cos(lon)
    u[:, -1], v[:, -1] = u[:, 0], v[:, 0]
    winds = Winds(longitude, latitude, True, u, v)

    def exact(time: float) -> Array:
        x, y, z = np.moveaxis(winds.centres(), -1, 0)
        angle = spin * y * period / np.pi * np.sin(np.pi * time / period)
        origins = np.stack([x * np.cos(angle) - z * np.sin(angle), y, z * np.cos(angle) + x * np.sin(angle)], axis=-1)
        return hills(origins, [(-30, 0), (30, 0)], width=0.4)

    return Problem("the built-in reversing flow", winds, exact(0), period, period, exact)


def release(title: str, winds: Winds) -> Problem:
    """Hills under both jets and in the tropics of a global grid; one hill in the middle of any other."""
    west, east, south, north = winds.longitude[0], winds.longitude[-1], winds.latitude[0], winds.latitude[-1]
    middle = (west + east) / 2, (south + north) / 2
    extent = np.radians(min(north - south, (east - west) * np.cos(np.radians(middle[1]))))
    cell = np.radians(
        max(np.diff(winds.latitude).max(), np.diff(winds.longitude).max() * np.cos(np.radians(middle[1])))
    )
    is_global = winds.periodic and north - south == 180
    centres = [(-120.0, 40.0), (40.0, 35.0), (-130.0, -5.0), (110.0, -5.0), (-40.0, -45.0)] if is_global else [middle]
    start = hills(winds.centres(), centres, width=max(min(extent / 7, 0.22), cell))

    # Stop while most of the tracer is still on a regional grid.
    speed = np.average(np.hypot(winds.u, winds.v)[1:, 1:], weights=start)
    duration = 4 * DAY if is_global or speed == 0 else min(4 * DAY, 0.3 * RADIUS * extent / speed)
    return Problem(title, winds, start, float(duration))
