"""Takes the depth and the winds from a global longitude-latitude grid to any points, by bicubic splines."""

import argparse
from dataclasses import dataclass

import numpy as np
from common.driver import Refusal
from common.sphere import Array, order_latitudes, order_longitudes
from common.wind_reader import Request, Slice, read_slices
from scipy.interpolate import CubicSpline, RectBivariateSpline

# Points beyond each pole and each end of the longitudes. The effect of a spline's end falls 3.7 times with each.
OVERLAP = 16


@dataclass(frozen=True)
class Initial:
    splines: list[RectBivariateSpline]  # of the depth and the two winds, by latitude and longitude
    source: str

    def at(self, longitude: Array, latitude: Array) -> list[Array]:
        h, u, v = (spline.ev(latitude, (longitude + 180) % 360 - 180) for spline in self.splines)
        if h.min() <= 0:
            raise Refusal(f"the depth is too rough: between the file's points it falls to {h.min():g} m; smooth it")
        return [h, u, v]


def read_initial(options: argparse.Namespace) -> Initial:
    indices, is_calm = dict(options.index or []), options.missing == "calm"
    request = Request(options.initial, options.u, options.v, indices, is_calm, h_name=options.h, option="--initial")
    (u, v, h), source = read_slices(request, with_depth=True)
    return Initial([_spline(h, parity=1), _spline(u, parity=-1), _spline(v, parity=-1)], source)


def _spline(part: Slice, parity: int) -> RectBivariateSpline:
    """A meridian goes on over a pole as the opposite one. East and north turn round there, so winds have parity -1."""
    longitude, latitude, values = _global_grid(part)
    along_rows = CubicSpline(longitude, values, axis=1, bc_type="periodic")
    beyond = np.arange(-OVERLAP, longitude.size + OVERLAP)
    turns, columns = np.divmod(beyond, longitude.size - 1)
    longitude = longitude[columns] + 360 * turns

    # A row on a pole, or nearly so, is its own image.
    rows = np.flatnonzero(90 - np.abs(latitude) > 0.1 * np.diff(latitude).min())
    south, north = rows[:OVERLAP][::-1], rows[-OVERLAP:][::-1]
    opposite = parity * along_rows(longitude + 180)
    return RectBivariateSpline(
        np.concatenate([-180 - latitude[south], latitude, 180 - latitude[north]]),
        longitude,
        np.concatenate([opposite[south], values[:, columns], opposite[north]]),
    )


def _global_grid(part: Slice) -> tuple[Array, Array, Array]:
    """Both axes ascend, and the first column is also the last."""
    longitude, columns, periodic = order_longitudes(part.longitude)
    latitude, rows = order_latitudes(part.latitude, close_poles=False)
    closed, _ = order_latitudes(part.latitude, close_poles=True)
    if not periodic or longitude.size < 5:
        raise Refusal(
            f"{part.name} is not global: its {part.longitude.size} longitudes run from "
            f"{part.longitude[columns[0]]:g} to {part.longitude[columns[-1 - periodic]]:g}, and must circle the globe"
        )
    if np.ptp(closed) < 180 or latitude.size < 3:
        raise Refusal(
            f"{part.name} is not global: its {latitude.size} latitudes run from {latitude[0]:g} to {latitude[-1]:g}, "
            "and must come within one spacing of each pole"
        )
    return longitude, latitude, np.nan_to_num(part.values)[np.ix_(rows, columns)]
