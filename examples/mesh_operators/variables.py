"""Turns a file's variables, as stored, into points and zero-based tables."""

import re

import numpy as np
import xarray as xr
from common.cf import attribute, decode, roles
from common.driver import Refusal

from mesh_operators.polygons import MISSING
from mesh_operators.surface import Array, Indices, Plane, Sphere, Surface, norm, on_sphere

ANGLE_WORDS = re.compile("lon(?:gitude|g)?|lat(?:itude)?")


def variable(dataset: xr.Dataset, name: str, rank: int) -> xr.DataArray:
    if name not in dataset.variables:
        raise Refusal(f"the mesh needs the variable {name}, which is absent")
    found = dataset[name]
    if found.ndim != rank or found.dtype.kind not in "iuf":
        raise Refusal(f"{name} must be a {rank}-dimensional array of numbers, not {found.dtype} on {found.dims}")
    if found.size == 0:
        raise Refusal(f"{name} is empty, so there is no mesh")
    return found


def number(owner: xr.Dataset | xr.DataArray, attribute: str, default: float) -> float:
    try:
        return float(np.asarray(owner.attrs.get(attribute, default)).item())
    except ValueError as error:
        raise Refusal(f"the attribute {attribute} is {owner.attrs[attribute]!r}, not a number") from error


def indices(table: xr.DataArray, base: int, vertices: int) -> Indices:
    """A table on [cell, slot]. Unless it declares a fill value, the customary ones are padding."""
    values = decode(table)
    absent = np.isnan(values)
    if not any(np.isfinite(number(table, name, np.nan)) for name in ("_FillValue", "missing_value")):
        absent |= (table.values == -1) | (values == base - 1) | (values <= -999)
    wrong = ~absent & ((values < base) | (values >= base + vertices) | (values != np.round(values)))
    if wrong.any():
        cell, slot = np.argwhere(wrong)[0]
        raise Refusal(
            f"cell {cell} (from 0) of {table.name} has the index {values[cell, slot]:.15g}, which is out of range: "
            f"the vertices are numbered {base} to {base + vertices - 1}"
        )
    return np.where(absent, MISSING, np.where(absent, base, values).astype(np.int64) - base)


def place(*axes: xr.DataArray) -> tuple[Surface, Array]:
    """The surface and the points of two or three coordinates that may be angles or lengths."""
    first, second = axes[:2]
    units = [text for axis in (first, second) if (text := _units(axis))]
    angular = {text.startswith(("deg", "rad")) for text in units}
    if len(angular) > 1:
        raise Refusal(f"{first.name} is in {units[0]} and {second.name} in {units[1]}: both must be angles, or neither")
    if not angular and any(attribute(axis, "standard_name").startswith("projection_") for axis in (first, second)):
        angular = {False}
    if angular == {True} or (not angular and _latitude_among(first, second) is not None):
        return Sphere(), angular_points(first, second, units[0] if units else "degrees")
    if len(axes) == 3 and axes[2].shape == first.shape and is_spherical(points := cartesian_points(*axes)):
        return Sphere(), Sphere().project(points)
    return Plane(), cartesian_points(first, second)


def is_spherical(points: Array) -> bool:
    """Whether they lie at one distance from the origin, and not at one height."""
    points = points[np.isfinite(norm(points))]
    if len(points) == 0:
        return False
    extents = np.ptp(points, axis=0)
    return bool(extents[2] > 0 and np.ptp(norm(points)) < 1e-3 * extents.max())


def cartesian_points(*axes: xr.DataArray) -> Array:
    _check_sizes(*axes)
    values = [decode(axis) for axis in axes]
    return np.stack(values + [np.zeros_like(values[0])] * (3 - len(axes)), axis=-1)


def angular_points(first: xr.DataArray, second: xr.DataArray, default_units: str) -> Array:
    """Longitude comes first, unless the attributes or names say otherwise."""
    _check_sizes(first, second)
    east, north = (second, first) if _latitude_among(first, second) == 0 else (first, second)
    # Any longitude is a place, and shifting them all by a turn leaves their valid range behind.
    longitude = np.radians(degrees(east, default_units, check_range=False))
    latitude = np.radians(degrees(north, default_units))
    if (np.abs(latitude) > np.pi / 2 + 1e-6).any():
        units = _units(north) or default_units
        raise Refusal(f"{north.name} holds latitudes beyond the poles, if its units are {units}")
    return on_sphere(longitude, latitude)


def degrees(angle: xr.DataArray, default_units: str, check_range: bool = True) -> Array:
    units, values = _units(angle) or default_units, decode(angle, check_range)
    if not units.startswith(("deg", "rad")):
        raise Refusal(f"{angle.name} is in '{units}', not in degrees or radians")
    return np.degrees(values) if units.startswith("rad") else values


def _units(axis: xr.DataArray) -> str:
    text = attribute(axis, "units")
    return "" if text in ("1", "-", "none", "unitless") else text


def _latitude_among(*pair: xr.DataArray) -> int | None:
    """Which of two coordinates is a latitude, if they are a longitude and a latitude."""
    for n, axis in enumerate(pair):
        known = roles(axis) | {attribute(axis, "standard_name").removeprefix("grid_")}
        if known & {"latitude", "longitude"}:
            return n if "latitude" in known else 1 - n
    # Names tell by whole words, or where the two differ in those words alone: flat_node_x is no latitude.
    for texts in [str(axis.name) for axis in pair], [str(axis.attrs.get("long_name", "")) for axis in pair]:
        words = [{word[:3] for word in _words(text) if ANGLE_WORDS.fullmatch(word)} for text in texts]
        if {"lon"} in words and {"lat"} in words:
            return words.index({"lat"})
    names = [str(axis.name).lower() for axis in pair]
    counts = [name.count("lat") for name in names]
    if counts[0] != counts[1] and len({ANGLE_WORDS.sub("*", name) for name in names}) == 1:
        return int(np.argmax(counts))
    if all(_units(axis).startswith(("deg", "rad")) for axis in pair) and "Y" in roles(pair[0]):
        return 0
    return None


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", text)]


def _check_sizes(*axes: xr.DataArray) -> None:
    if len({axis.shape for axis in axes}) > 1:
        raise Refusal("the coordinates differ in size: " + ", ".join(f"{axis.name} {axis.shape}" for axis in axes))
