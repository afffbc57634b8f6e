"""Reads one horizontal slice of the eastward and northward wind, and of a depth, from NetCDF files."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from common.axes import find_axes
from common.cf import attribute, decode
from common.conventions import DEPTH, EASTWARD, NORTHWARD, find_variable, in_pascals, to_metres, to_metres_per_second
from common.driver import Refusal
from common.netcdf_file import open_netcdf
from common.sphere import SAME_ANGLE, Array, Winds, arrange

# No wind reaches this, so such a value is an undeclared marker.
NOT_A_WIND = 9999.0


@dataclass(frozen=True)
class Quantity:
    factor: Callable[[xr.DataArray], float]  # to SI units
    marker: float  # a value of this size or more is missing
    advice: str


WIND = Quantity(to_metres_per_second, NOT_A_WIND, "choose other variables with --u and --v")
LENGTH = Quantity(to_metres, 1e9, "choose another variable with --h")


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    u_name: str | None = None
    v_name: str | None = None
    indices: dict[str, int] = field(default_factory=dict)  # along dimensions other than longitude and latitude
    missing_is_calm: bool = False
    stride: int = 1
    h_name: str | None = None
    option: str = "--winds"  # that gave the paths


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
    values: Array  # in SI units, indexed [latitude, longitude]; NaN where missing
    indices: dict[str, int]
    coordinates: dict[str, Label]  # the scalars that place the slice, such as its time and level


def read_winds(request: Request) -> Reading:
    (u, v), source = read_slices(request)
    east, north = (_arranged(part, request.stride) for part in (u, v))
    winds = Winds(east.longitude, east.latitude, east.periodic, east.u, north.v)
    return Reading(winds, float(np.nanmax(u.values)), f"the winds of {source}")


def read_slices(request: Request, with_depth: bool = False) -> tuple[list[Slice], str]:
    """The two winds and then the depth, in the order of the files' own axes, and words for where they are from."""
    paths = list({path.resolve(): path for path in request.paths}.values())
    wanted = [(EASTWARD, request.u_name), (NORTHWARD, request.v_name), (DEPTH, request.h_name)][: 2 + with_depth]
    # xarray warns of oddities that are either harmless here or refused below.
    with warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        files = {path: stack.enter_context(open_netcdf(path)) for path in paths}
        found = [find_variable(files, component, chosen, request.option) for component, chosen in wanted]
        if found[0] == found[1]:
            raise Refusal(f"{found[0][1]} cannot be both components of the wind; check --u and --v")
        slices = [
            _read_slice(path, files[path], name, request.indices, quantity)
            for (path, name), quantity in zip(found, (WIND, WIND, LENGTH), strict=False)
        ]

    u, v, *depths = slices
    indices = {dimension: index for part in slices for dimension, index in part.indices.items()}
    for dimension in request.indices.keys() - indices.keys():
        others = ", ".join(indices) or "none"
        raise Refusal(f"--index: '{dimension}' is not one of the winds' other dimensions ({others})")
    for part in u, v:
        _check_missing(part, request.missing_is_calm)
    for depth in depths:
        _check_depth(depth)
    for part in v, *depths:
        _check_same_place(u, part, request.option)
    _check_same_grid(u, v)

    file_names = " and ".join(dict.fromkeys(path.name for path, _ in found))
    details = [part.name for part in slices] + [f"{dimension} index {index}" for dimension, index in indices.items()]
    return slices, f"{file_names} ({', '.join(details)})"


def _read_slice(path: Path, dataset: xr.Dataset, name: str, wanted: dict[str, int], quantity: Quantity) -> Slice:
    variable = dataset[name]
    for dimension, size in variable.sizes.items():
        if size == 0:
            raise Refusal(f"{name} in {path} holds no data: its dimension '{dimension}' is empty")
    if not np.issubdtype(variable.dtype, np.number):
        raise Refusal(f"{name} in {path} does not hold numbers; {quantity.advice}")
    longitude, latitude = find_axes(dataset, variable)
    horizontal = latitude.dims + longitude.dims
    indices = {str(other): wanted.get(str(other), 0) for other in variable.dims if other not in horizontal}
    for other, index in indices.items():
        if index >= variable.sizes[other]:
            raise Refusal(f"--index {other}={index} is out of range: {name} has 0 to {variable.sizes[other] - 1}")
    factor = quantity.factor(variable)

    try:
        stored = variable.isel(indices).transpose(*horizontal).load()
        values = decode(stored)
        # CF lets an axis have no missing values, and shifting longitudes by a turn leaves their valid range behind.
        lon, lat = (decode(axis, check_range=False) for axis in (longitude, latitude))
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise Refusal(f"cannot decode {name} in {path}, which may be damaged: {error}") from error
    if not (np.abs(np.append(lon, lat)) < NOT_A_WIND).all():
        raise Refusal(f"the longitudes or latitudes of {name} in {path} have missing values")
    values[_is_unwritten(stored) | (np.abs(values) >= quantity.marker)] = np.nan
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
        advice = other_slice if part.indices else WIND.advice
        raise Refusal(f"{part.name} has only missing values in this slice; {advice}")
    if count and not is_calm:
        raise Refusal(
            f"{part.name} has missing values at {count} of {part.values.size} points; "
            f"treat them as calm air with --missing calm{', or ' + other_slice if part.indices else ''}"
        )


def _check_depth(depth: Slice) -> None:
    size = depth.values.size
    if count := int(np.isnan(depth.values).sum()):
        raise Refusal(f"{depth.name} has missing values at {count} of {size} points; a depth is needed everywhere")
    if count := int((depth.values <= 0).sum()):
        raise Refusal(
            f"{depth.name} is not positive at {count} of {size} points, down to {depth.values.min():g} m; "
            "it must be the whole depth of the fluid"
        )


def _check_same_grid(u: Slice, v: Slice) -> None:
    east, north = _arranged(u, 1), _arranged(v, 1)
    if not (_same_axis(east.longitude, north.longitude) and _same_axis(east.latitude, north.latitude)):
        raise Refusal(
            f"{u.name} and {v.name} are on different grids ({_extent(u)} against {_extent(v)}); "
            f"interpolate them to one grid, or {WIND.advice}"
        )


def _check_same_place(u: Slice, v: Slice, option: str) -> None:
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
            f"{u.name} and {v.name} do not match: their {differences[0]}; "
            f"give {option} files of the same time and level"
        )


def _arranged(part: Slice, stride: int) -> Winds:
    values = np.nan_to_num(part.values)
    return arrange(part.longitude, part.latitude, values, values, stride)


def _same_axis(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool(np.abs(a - b).max() <= SAME_ANGLE)


def _extent(part: Slice) -> str:
    lon, lat = part.longitude, part.latitude
    return f"{lon.size} x {lat.size} points from {lon[0]:g} E, {lat[0]:g} N"
