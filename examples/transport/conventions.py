"""Recognises winds, their axes and their units by what centres call them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr
from cf_xarray.units import units as cf_units
from common.driver import Refusal


@dataclass(frozen=True)
class Component:
    label: str
    option: str
    standard_names: str  # this and the following are regular expressions, matched in lower case
    names: str
    long_names: str


def _component(letter: str, direction: str, axis: str, adjective: str) -> Component:
    return Component(
        label=f"{direction} wind",
        option=f"--{letter}",
        standard_names=f"(grid_)?{direction}_wind|{axis}_wind",
        names=rf"{letter}(_?wind|wnd|a|as|grd(_.*|prs|10m)?|\d+m?)?|\d+{letter}|{direction}_wind",
        long_names=rf".*\b({direction}|{adjective}|{letter})[ _-](component[ _]of[ _]|near-surface )?wind( component)?"
        r"( (at|on) .*)?",
    )


EASTWARD = _component("u", "eastward", "x", "zonal")
NORTHWARD = _component("v", "northward", "y", "meridional")


def attribute(variable: xr.DataArray, name: str) -> str:
    """A text attribute in lower case, or "" if there is none."""
    return str(variable.attrs.get(name, "")).strip().lower()


def find_wind(files: dict[Path, xr.Dataset], component: Component, chosen: str | None) -> tuple[Path, str]:
    """The file and the name of the one variable that is `component`, or of the one called `chosen`."""
    variables = {(path, str(name)): data[name] for path, data in files.items() for name in data.data_vars}
    if chosen is not None:
        found = [key for key in variables if key[1] == chosen]
    else:
        ranks = {key: _likelihood(variable, component) for key, variable in variables.items() if variable.ndim > 0}
        best = max(ranks.values(), default=0)
        found = [key for key, rank in ranks.items() if rank == best > 0]

    if len(found) == 1:
        return found[0]
    if len({name for _, name in found}) > 1:
        candidates = ", ".join(name for _, name in found)
        raise Refusal(f"the {component.label} is ambiguous: {candidates}; choose one with {component.option} NAME")
    if found:
        raise Refusal(f"both files hold {found[0][1]}, so the {component.label} is ambiguous; give --winds only one")
    cause = f"cannot identify the {component.label}" if chosen is None else f"there is no variable '{chosen}'"
    among = ", ".join(name for (_, name), variable in variables.items() if variable.ndim >= 2) or "none"
    second_file = ", or give --winds a second file" if len(files) == 1 else ""
    raise Refusal(
        f"{cause} in {' and '.join(map(str, files))} (variables: {among}); "
        f"name it with {component.option} NAME{second_file}"
    )


def _likelihood(variable: xr.DataArray, component: Component) -> int:
    standard_name = attribute(variable, "standard_name")
    if re.fullmatch(component.standard_names, standard_name):
        return 3
    if re.fullmatch(component.names, str(variable.name).lower()):
        return 3 if standard_name in ("", "unknown") else 2  # ERA5 writes "unknown" for its 10 m winds
    return 1 if re.fullmatch(component.long_names, attribute(variable, "long_name")) else 0


def find_axes(dataset: xr.Dataset, wind: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray]:
    """The longitude and the latitude of `wind`, each along a dimension of its own."""
    advice = "interpolate the winds to a longitude-latitude grid first"
    related = [dataset[name] for name in dataset.variables if set(dataset[name].dims) <= set(wind.dims)]
    mapping = str(wind.attrs.get("grid_mapping", ""))
    projection = attribute(dataset[mapping], "grid_mapping_name") if mapping in dataset.variables else ""
    if projection.startswith("rotated") or any(
        attribute(variable, "standard_name") == "grid_latitude" or variable.name == "rlat" for variable in related
    ):
        raise Refusal(f"{wind.name} is on a rotated-pole grid; {advice}")
    if projection not in ("", "latitude_longitude"):
        raise Refusal(f"{wind.name} is on a projected grid ({projection}); {advice}")

    axes = []
    for label, names, side in ("longitude", "(nav_|x)?long?", "e(ast)?"), ("latitude", "(nav_|x)?lat", "n(orth)?"):
        candidates = [
            variable
            for variable in related
            if re.fullmatch(f"degrees?[ _]?{side}", attribute(variable, "units"))
            or label in (attribute(variable, "standard_name"), attribute(variable, "long_name"))
            or re.fullmatch(f"{label}s?|{names}s?", str(variable.name).lower())
        ]
        lines = sorted((axis for axis in candidates if axis.ndim == 1), key=lambda axis: axis.name not in wind.dims)
        if not lines and any(axis.ndim > 1 for axis in candidates):
            raise Refusal(f"{wind.name} is on a curvilinear grid, with a two-dimensional {label}; {advice}")
        if not lines:
            raise Refusal(f"{wind.name} has no {label} axis among its dimensions ({', '.join(map(str, wind.dims))})")
        units = attribute(lines[0], "units")
        if units and not units.startswith("deg"):
            raise Refusal(f"the {label} of {wind.name} is in '{units}', not in degrees")
        if not np.issubdtype(lines[0].dtype, np.number):
            raise Refusal(f"the {label} of {wind.name} does not hold numbers")
        axes.append(lines[0])
    if axes[0].dims == axes[1].dims:
        raise Refusal(f"{wind.name} is on an unstructured grid; {advice}")
    return axes[0], axes[1]


def to_metres_per_second(wind: xr.DataArray) -> float:
    """The factor from the units of `wind`. A wind without units is taken to be in m/s."""
    text = re.sub(r"^ms\b", "m s", attribute(wind, "units"))  # a wind's "ms-1" is not per millisecond
    try:
        return float(cf_units.Quantity(1.0, text or "m/s").m_as("m/s"))
    except Exception as error:  # Pint lets the errors of its tokenizer and parser through
        raise Refusal(
            f"{wind.name} has the units '{wind.attrs['units']}', which are not a known speed; "
            "convert it to m/s, or choose other variables with --u and --v"
        ) from error
