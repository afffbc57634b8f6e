"""Winds on the corners of a longitude-latitude grid, in one arrangement whatever the file's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from common.driver import Refusal

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

RADIUS = 6.37122e6  # m
DAY = 86400.0  # s
SAME_ANGLE = 1e-4  # degrees: a few roundings of a float32 longitude


@dataclass(frozen=True)
class Winds:
    """Both axes ascend, in degrees. A periodic grid ends with its first column again, 360 degrees on."""

    longitude: Array
    latitude: Array
    periodic: bool
    u: Array  # m/s, indexed [latitude, longitude]
    v: Array

    def areas(self) -> Array:
        """The area of each cell on the unit sphere."""
        return np.outer(np.diff(np.sin(np.radians(self.latitude))), np.diff(np.radians(self.longitude)))

    def centres(self) -> Array:
        """The unit vector of each cell's centre, indexed [latitude, longitude, component]."""
        return unit_vector(midpoints(self.longitude)[np.newaxis, :], midpoints(self.latitude)[:, np.newaxis])


def midpoints(axis: Array) -> Array:
    return (axis[1:] + axis[:-1]) / 2


def unit_vector(longitude: Array | float, latitude: Array | float) -> Array:
    lon, lat = np.broadcast_arrays(np.radians(longitude), np.radians(latitude))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def arrange(longitude: Array, latitude: Array, u: Array, v: Array, stride: int = 1) -> Winds:
    """Orders published winds, so that equivalent files give equal results, and keeps every `stride`-th point."""
    longitude, columns, periodic = order_longitudes(longitude)
    latitude, rows = order_latitudes(latitude, close_poles=periodic)
    keep_x, keep_y = _thinned(len(columns), stride), _thinned(len(rows), stride)
    points = np.ix_(rows[keep_y], columns[keep_x])
    return Winds(longitude[keep_x], latitude[keep_y], periodic, u[points], v[points])


def _thinned(count: int, stride: int) -> Indices:
    """Keeps both ends, and so the poles, the edges and the repeated column."""
    if stride > 1 and 2 * stride >= count:
        raise Refusal(f"--stride {stride} leaves too few of the {count} points along an axis")
    return np.append(np.arange(0, count - 1, stride), count - 1)


def order_longitudes(published: Array) -> tuple[Array, Indices, bool]:
    """A global grid starts at the date line; a regional one starts after its gap, wherever that lies."""
    wrapped = (published + 180 + SAME_ANGLE) % 360 - 180 - SAME_ANGLE
    wrapped = published - 360 * np.round((published - wrapped) / 360)  # the same, without its rounding errors
    columns = np.argsort(wrapped, kind="stable")
    gaps = np.diff(wrapped[columns], append=wrapped[columns[0]] + 360)
    columns, gaps = columns[gaps > SAME_ANGLE], gaps[gaps > SAME_ANGLE]
    if len(columns) < 2:
        raise Refusal("the winds have only one longitude; a grid needs at least two")
    second_widest, widest = np.sort(gaps)[-2:]
    periodic = bool(widest < 1.5 * second_widest)
    columns = np.append(columns, columns[0]) if periodic else np.roll(columns, -1 - int(np.argmax(gaps)))
    longitude = wrapped[columns]
    longitude[1:][longitude[1:] <= longitude[0]] += 360
    return longitude, columns, periodic


def order_latitudes(published: Array, close_poles: bool) -> tuple[Array, Indices]:
    """Extends a global grid that stops within one spacing of a pole, with the winds of its last row."""
    rows = np.argsort(published)
    latitude = published[rows]
    if len(rows) < 2:
        raise Refusal("the winds have only one latitude; a grid needs at least two")
    if np.abs(latitude).max() > 90 + SAME_ANGLE:
        raise Refusal(f"the latitudes run from {latitude[0]:g} to {latitude[-1]:g}, which is beyond a pole")
    if np.diff(latitude).min() <= SAME_ANGLE:
        raise Refusal("the winds have the same latitude twice")
    for end, neighbour, pole in (0, 1, -90.0), (-1, -2, 90.0):
        gap = abs(pole - latitude[end]) / abs(latitude[end] - latitude[neighbour])
        if abs(pole - latitude[end]) <= SAME_ANGLE or (close_poles and gap < 0.1):
            latitude[end] = pole  # a sliver of a cell would only shorten the step
        elif close_poles and gap < 1.05:
            at = 0 if end == 0 else len(rows)
            latitude, rows = np.insert(latitude, at, pole), np.insert(rows, at, rows[end])
    return latitude, rows
