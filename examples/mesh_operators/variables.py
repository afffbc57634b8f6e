"""Turns a file's variables, as stored, into points and zero-based tables."""

import numpy as np
import xarray as xr
from common.driver import Refusal

from mesh_operators.polygons import MISSING, Indices
from mesh_operators.surface import Array, on_sphere

UNWRITTEN = 1e36  # NetCDF's default fill value for reals is larger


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
    values = table.values
    fills = [number(table, name, 0) for name in ("_FillValue", "missing_value") if name in table.attrs]
    customary = np.isin(values, [-1, base - 1]) | (values <= -999)
    absent = np.isnan(values) | (np.isin(values, fills) if np.isfinite(fills).any() else customary)
    wrong = ~absent & ((values < base) | (values >= base + vertices) | (values != np.round(values)))
    if wrong.any():
        cell, slot = np.argwhere(wrong)[0]
        raise Refusal(
            f"cell {cell} (from 0) of {table.name} has the index {values[cell, slot]}, which is out of range: "
            f"the vertices are numbered {base} to {base + vertices - 1}"
        )
    return np.where(absent, MISSING, np.where(absent, base, values).astype(np.int64) - base)


def is_angle(coordinate: xr.DataArray) -> bool:
    units = str(coordinate.attrs.get("units", "")).lower()
    return units.startswith(("deg", "rad")) if units else _mentions(coordinate, "lon") or _mentions(coordinate, "lat")


def cartesian_points(*axes: xr.DataArray) -> Array:
    values = _values(*axes)
    return np.stack(values + [np.zeros_like(values[0])] * (3 - len(axes)), axis=-1)


def angular_points(first: xr.DataArray, second: xr.DataArray, default_units: str) -> Array:
    """Longitude comes first, unless the attributes or names say otherwise."""
    axes = (second, first) if _mentions(first, "lat") and not _mentions(first, "lon") else (first, second)
    units = [str(axis.attrs.get("units") or default_units) for axis in axes]
    longitude, latitude = (
        values if name.lower().startswith("rad") else np.radians(values)
        for values, name in zip(_values(*axes), units, strict=True)
    )
    if (np.abs(latitude) > np.pi / 2 + 1e-6).any():
        raise Refusal(f"{axes[1].name} holds latitudes beyond the poles, if its units are {units[1]}")
    return on_sphere(longitude, latitude)


def _mentions(coordinate: xr.DataArray, word: str) -> bool:
    direction = {"lon": "east", "lat": "north"}[word]
    name = str(coordinate.attrs.get("standard_name") or coordinate.name).lower()
    return word in name or direction in str(coordinate.attrs.get("units", "")).lower()


def _values(*axes: xr.DataArray) -> list[Array]:
    """Unpacked, with NaN for what is missing."""
    if len({axis.shape for axis in axes}) > 1:
        raise Refusal("the coordinates differ in size: " + ", ".join(f"{axis.name} {axis.shape}" for axis in axes))
    stored = (xr.Dataset({"axis": axis.variable}) for axis in axes)
    values = (xr.decode_cf(one, decode_times=False)["axis"].values.astype(np.float64) for one in stored)
    return [np.where(np.abs(one) < UNWRITTEN, one, np.nan) for one in values]
