"""Reads one horizontal slice of the eastward and northward wind from one or two NetCDF files."""

import warnings
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xarray as xr
from axes import find_axes
from common.cf import attribute, decode
from common.driver import Refusal
from common.netcdf_file import open_netcdf
from conventions import EASTWARD, NORTHWARD, find_wind, in_pascals, to_metres_per_second
from numpy.typing import NDArray
from sphere import SAME_ANGLE, Array, Winds, arrange

# No wind reaches this, so such a value is an undeclared marker.
NOT_A_WIND = 9999.0


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    u_name: str | None = None
    v_name: str | None = None
    indices: dict[str, int] = field(default_factory=dict)  # along dimensions other than longitude and latitude
    missing_is_calm: bool = False
    stride: int = 1


@dataclass(frozen=True)
class Reading:
    winds: Winds
    u_max: float  # m/s, before any thinning
    source: str


@dataclass(frozen=True)
class Label:
    value: str
    units: str
    pascals: float | None


@dataclass(frozen=True)
class Slice:
    name: str
    longitude: Array
    latitude: Array
    values: Array  # m/s, indexed [latitude, longitude]; NaN where missing
    indices: dict[str, int]
    coordinates: dict[str, Label]  # the scalars that place the slice, such as its time and level


def read_winds(request: Request) -> Reading:
    paths = list({path.resolve(): path for path in request.paths}.values())
    # xarray warns of oddities that are either harmless here or refused below.
    with warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        files = {path: stack.enter_context(open_netcdf(path)) for path in paths}
        found = find_wind(files, EASTWARD, request.u_name), find_wind(files, NORTHWARD, request.v_name)
        if found[0] == found[1]:
            raise Refusal(f"{found[0][1]} cannot be both components of the wind; check --u and --v")
        u, v = (_read_slice(path, files[path], name, request.indices) for path, name in found)

    indices = u.indices | v.indices
    for dimension in request.indices.keys() - indices.keys():
        others = ", ".join(indices) or "none"
        raise Refusal(f"--index: '{dimension}' is not one of the winds' other dimensions ({others})")
    for part in u, v:
        _check_missing(part, request.missing_is_calm)
    _check_same_place(u, v)

    east, north = (_arranged(part, request.stride) for part in (u, v))
    if not (_same_axis(east.longitude, north.longitude) and _same_axis(east.latitude, north.latitude)):
        raise Refusal(
            f"{u.name} and {v.name} are on different grids ({_extent(u)} against {_extent(v)}); "
            "interpolate them to one grid, or choose other variables with --u and --v"
        )
    file_names = " and ".join(dict.fromkeys(path.name for path, _ in found))
    details = ", ".join([u.name, v.name, *(f"{dimension} index {index}" for dimension, index in indices.items())])
    winds = Winds(east.longitude, east.latitude, east.periodic, east.u, north.v)
    return Reading(winds, float(np.nanmax(u.values)), f"the winds of {file_names} ({details})")


def _read_slice(path: Path, dataset: xr.Dataset, name: str, wanted: dict[str, int]) -> Slice:
    wind = dataset[name]
    for dimension, size in wind.sizes.items():
        if size == 0:
            raise Refusal(f"{name} in {path} holds no data: its dimension '{dimension}' is empty")
    if not np.issubdtype(wind.dtype, np.number):
        raise Refusal(f"{name} in {path} does not hold numbers; choose other variables with --u and --v")
    longitude, latitude = find_axes(dataset, wind)
    horizontal = latitude.dims + longitude.dims
    indices = {str(other): wanted.get(str(other), 0) for other in wind.dims if other not in horizontal}
    for other, index in indices.items():
        if index >= wind.sizes[other]:
            raise Refusal(f"--index {other}={index} is out of range: {name} has 0 to {wind.sizes[other] - 1}")
    factor = to_metres_per_second(wind)

    try:
        stored = wind.isel(indices).transpose(*horizontal).load()
        values = decode(stored)
        # CF lets an axis have no missing values, and shifting longitudes by a turn leaves their valid range behind.
        lon, lat = (decode(axis, check_range=False) for axis in (longitude, latitude))
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise Refusal(f"cannot decode {name} in {path}, which may be damaged: {error}") from error
    if not (np.abs(np.append(lon, lat)) < NOT_A_WIND).all():
        raise Refusal(f"the longitudes or latitudes of {name} in {path} have missing values")
    values[_is_unwritten(stored) | (np.abs(values) >= NOT_A_WIND)] = np.nan
    coordinates = {str(key): _label(value) for key, value in stored.coords.items() if value.ndim == 0}
    return Slice(name, lon, lat, factor * values, indices, coordinates)


def _label(scalar: xr.DataArray) -> Label:
    """A time becomes a date if it can, since two files may count from different origins."""
    try:
        decoded = xr.decode_cf(xr.Dataset({"scalar": scalar.variable}), decode_timedelta=False)["scalar"]
    except (ImportError, OverflowError, TypeError, ValueError):
        decoded = scalar
    value = decoded.dt.strftime("%Y-%m-%d %H:%M").item() if hasattr(decoded, "dt") else decoded.item()
    text = f"{value:.7g}" if isinstance(value, int | float) else str(value)
    return Label(text, attribute(decoded, "units"), in_pascals(decoded))


def _is_unwritten(stored: xr.DataArray) -> NDArray[np.bool_]:
    """NetCDF's default fill value for integers can also be a packed wind, but not along a whole row or column."""
    if stored.dtype.kind not in "iu" or stored.dtype.itemsize == 1 or "_FillValue" in stored.attrs:
        return np.zeros(stored.shape, bool)
    bounds = np.iinfo(stored.dtype)
    filled = stored.to_numpy() == (bounds.min + 1 if bounds.min else bounds.max)
    return np.asarray(filled.all(axis=0, keepdims=True) | filled.all(axis=1, keepdims=True))


def _check_missing(part: Slice, is_calm: bool) -> None:
    count = int(np.isnan(part.values).sum())
    other_slice = f"choose another slice with --index DIM=N (DIM: {', '.join(part.indices)})"
    if count == part.values.size:
        advice = other_slice if part.indices else "choose other variables with --u and --v"
        raise Refusal(f"{part.name} has only missing values in this slice; {advice}")
    if count and not is_calm:
        raise Refusal(
            f"{part.name} has missing values at {count} of {part.values.size} points; "
            f"treat them as calm air with --missing calm{', or ' + other_slice if part.indices else ''}"
        )


def _check_same_place(u: Slice, v: Slice) -> None:
    differences = [
        f"{name} is {ours.value} and {theirs.value}"
        for name, ours in u.coordinates.items()
        if (theirs := v.coordinates.get(name)) and ours.units == theirs.units and ours.value != theirs.value
    ]
    # Two files can give a level under different names and in different units.
    east, north = ({label.pascals for label in part.coordinates.values() if label.pascals} for part in (u, v))
    if east and north and not east & north:
        differences.append(f"pressure is {min(east):g} and {min(north):g} Pa")
    if differences:
        raise Refusal(
            f"{u.name} and {v.name} do not match: their {differences[0]}; give --winds files of the same time and level"
        )


def _arranged(part: Slice, stride: int) -> Winds:
    values = np.nan_to_num(part.values)
    return arrange(part.longitude, part.latitude, values, values, stride)


def _same_axis(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool(np.abs(a - b).max() <= SAME_ANGLE)


def _extent(part: Slice) -> str:
    lon, lat = part.longitude, part.latitude
    return f"{lon.size} x {lat.size} points from {lon[0]:g} E, {lat[0]:g} N"
