"""Recognises winds, depths and their units by what centres call them."""

import re
from dataclasses import dataclass
from pathlib import Path

import xarray as xr
from cf_xarray.units import units as cf_units

from common.cf import attribute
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
DEPTH = Component("depth", "--h", standard_names="(?!)", names="h", long_names="(?!)")  # known by its name alone


def find_variable(
    files: dict[Path, xr.Dataset], component: Component, chosen: str | None, option: str
) -> tuple[Path, str]:
    """The file and the name of the one variable that is `component`, or is called `chosen`. `option` gave the files."""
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
        raise Refusal(f"both files hold {found[0][1]}, so the {component.label} is ambiguous; give {option} only one")
    cause = f"cannot identify the {component.label}" if chosen is None else f"there is no variable '{chosen}'"
    among = ", ".join(name for (_, name), variable in variables.items() if variable.ndim >= 2) or "none"
    second_file = f", or give {option} a second file" if len(files) == 1 else ""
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


def to_metres_per_second(wind: xr.DataArray) -> float:
    """The factor from the units of `wind`. A wind without units is taken to be in m/s."""
    units = attribute(wind, "units")
    text = re.sub(r"^ms\b", "m s", units)  # a wind's "ms-1" is not per millisecond
    try:
        return float(cf_units.Quantity(1.0, text or "m/s").m_as("m/s"))
    except Exception as error:  # Pint lets the errors of its tokenizer and parser through
        written = wind.attrs.get("units", units)
        raise Refusal(
            f"{wind.name} has the units '{written}', which are not a known speed; "
            "convert it to m/s, or choose other variables with --u and --v"
        ) from error


def to_metres(depth: xr.DataArray) -> float:
    """The factor from the units of `depth`. A depth without units is taken to be in metres."""
    units = attribute(depth, "units")
    try:
        return float(cf_units.Quantity(1.0, "m" if units in ("", "gpm") else units).m_as("m"))
    except Exception as error:  # as above
        raise Refusal(
            f"{depth.name} has the units '{depth.attrs.get('units', units)}', which are not a known length; "
            "convert it to metres, or choose another variable with --h"
        ) from error


def in_pascals(scalar: xr.DataArray) -> float | None:
    """Its value to six digits, if it is a pressure."""
    units = str(scalar.attrs.get("units", "")).strip()
    try:
        quantity = cf_units.Quantity(float(scalar), "hPa" if units.lower() in ("mb", "hpa") else units)
        return float(f"{quantity.m_as('Pa'):.6g}")
    except Exception:  # as above
        return None
