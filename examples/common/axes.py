"""Finds the longitude and the latitude of a wind, and refuses grids whose axes only look like them."""

import re

import numpy as np
import xarray as xr

from common.cf import attribute, roles
from common.driver import Refusal

ADVICE = "interpolate the winds to a longitude-latitude grid first"
GEOGRAPHIC = "latitude_longitude"  # the grid_mapping_name of true longitudes and latitudes
SPELLINGS = {"longitude": ("(nav_|x)?long?", "e(ast)?"), "latitude": ("(nav_|x)?lat", "n(orth)?")}  # names and units


def find_axes(dataset: xr.Dataset, wind: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray]:
    """The longitude and the latitude of `wind`, each along a dimension of its own."""
    related = [dataset[name] for name in dataset.variables if set(dataset[name].dims) <= set(wind.dims)]
    if any(_is_rotated(variable) for variable in related if variable.ndim == 1):
        raise Refusal(f"{wind.name} is on a rotated-pole grid; {ADVICE}")
    longitude, latitude = (_find_axis(dataset, wind, related, label) for label in SPELLINGS)
    if longitude.dims == latitude.dims:
        raise Refusal(f"{wind.name} is on an unstructured grid; {ADVICE}")
    return longitude, latitude


def _is_rotated(axis: xr.DataArray) -> bool:
    described = attribute(axis, "standard_name") in ("grid_latitude", "grid_longitude")
    return described or axis.name == "rlat" or "rotated" in attribute(axis, "long_name").split()


def _find_axis(dataset: xr.Dataset, wind: xr.DataArray, related: list[xr.DataArray], label: str) -> xr.DataArray:
    names, side = SPELLINGS[label]
    candidates = [
        variable
        for variable in related
        if label in (*roles(variable), attribute(variable, "standard_name"), attribute(variable, "long_name"))
        or re.fullmatch(f"degrees?[ _]?{side}", attribute(variable, "units"))
        or re.fullmatch(f"{label}s?|{names}s?", str(variable.name).lower())
    ]
    axis = min((each for each in candidates if each.ndim == 1), key=lambda a: a.name not in wind.dims, default=None)
    _check_mappings(dataset, wind, axis)
    if axis is None:
        if any(each.ndim > 1 for each in candidates):
            raise Refusal(f"{wind.name} is on a curvilinear grid, with a two-dimensional {label}; {ADVICE}")
        raise Refusal(f"{wind.name} has no {label} axis among its dimensions ({', '.join(map(str, wind.dims))})")
    units = attribute(axis, "units")
    if units and not units.startswith("deg"):
        raise Refusal(f"the {label} of {wind.name} is in '{units}', not in degrees")
    if not np.issubdtype(axis.dtype, np.number):
        raise Refusal(f"the {label} of {wind.name} does not hold numbers")
    return axis


def _check_mappings(dataset: xr.Dataset, wind: xr.DataArray, axis: xr.DataArray | None) -> None:
    """Refuses an axis, or the lack of one, that a grid mapping puts elsewhere than on true longitudes and latitudes."""
    is_declared = axis is not None and bool(roles(axis) & SPELLINGS.keys())
    mappings = _grid_mappings(wind)
    if not mappings and not is_declared:  # Tools that rewrite a variable can lose its attribute.
        mappings = {str(name): [] for name in dataset.variables if "grid_mapping_name" in dataset[name].attrs}
    for name, coordinates in mappings.items():
        if axis is not None and coordinates and axis.name not in coordinates:
            continue
        kind = attribute(dataset[name], "grid_mapping_name") if name in dataset.variables else ""
        if kind.startswith("rotated"):
            raise Refusal(f"{wind.name} is on a rotated-pole grid; {ADVICE}")
        if kind not in ("", GEOGRAPHIC):
            raise Refusal(f"{wind.name} is on a projected grid ({kind}); {ADVICE}")
        if not kind and axis is not None and not is_declared:
            raise Refusal(
                f"the file does not describe {name}, the grid_mapping of {wind.name}, so {axis.name} may be rotated; "
                "if it is not, give the axes the units degrees_east and degrees_north"
            )


def _grid_mappings(wind: xr.DataArray) -> dict[str, list[str]]:
    """Each mapping's coordinates, from "crs: x y other: lon lat"; a plain "crs" lists none, and holds for all.

    xarray drops these lists, and cf-xarray pairs them with their mappings only through pyproj.
    """
    plain, *extended = re.split(r"([^\s:]+)\s*:", str(wind.attrs.get("grid_mapping", "")))
    listed = {name: text.split() for name, text in zip(extended[::2], extended[1::2], strict=True)}
    return {name: [] for name in plain.split()} | listed
