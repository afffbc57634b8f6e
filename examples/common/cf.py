"""What the CF conventions say of a variable that was opened as stored: its values, and which coordinate it is."""

import warnings
from typing import Any

import cf_xarray  # noqa: F401  (it registers the accessor `cf`)
import numpy as np
import xarray as xr
from numpy.typing import NDArray

UNWRITTEN = 1e36  # NetCDF's default fill value for reals is larger
STORED_VALUES = "_FillValue", "missing_value", "valid_min", "valid_max", "valid_range"  # attributes of the data's type


def attribute(variable: xr.DataArray, name: str) -> str:
    """A text attribute in lower case, or "" if there is none. Its name may be in any case too."""
    return next((str(text).strip().lower() for key, text in variable.attrs.items() if key.lower() == name), "")


def roles(variable: xr.DataArray) -> set[str]:
    """Which of "longitude", "latitude", "X" and "Y" its attributes say that it is. Its name counts for nothing."""
    described = {key: text.strip() for key, text in variable.attrs.items() if isinstance(text, str)}
    accessor = xr.Dataset(coords={"coordinate": ("coordinate", [], described)}).cf
    return {*accessor.coordinates, *accessor.axes} & {"longitude", "latitude", "X", "Y"}


def decode(stored: xr.DataArray, check_range: bool = True) -> NDArray[np.float64]:
    """Unpacked, with NaN for fill values, for unwritten reals and for what is outside the valid range."""
    raw = _with_true_sign(stored)
    values = np.array(_through_xarray(raw), dtype=np.float64)
    missing = np.abs(values) >= UNWRITTEN
    # xarray applies no valid range.
    for limit, beyond in zip(_valid_range(raw), (np.less, np.greater), strict=True):
        if check_range and limit.dtype.kind in "iuf":
            # CF states limits as stored, but NCEP's packed files have unpacked ones, which their real type betrays.
            missing |= beyond(values if limit.dtype.kind == "f" and raw.dtype.kind != "f" else raw.values, limit)
    return np.where(missing, np.nan, values)


def _through_xarray(variable: xr.Variable) -> NDArray[Any]:
    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):  # as of two fill values
        dataset = xr.Dataset({"values": variable})
        return xr.decode_cf(dataset, decode_times=False, decode_timedelta=False, decode_coords=False)["values"].values


def _valid_range(variable: xr.Variable) -> tuple[NDArray[Any], NDArray[Any]]:
    low, high = np.resize(variable.attrs.get("valid_range", [-np.inf, np.inf]), 2)
    return np.asarray(variable.attrs.get("valid_min", low)), np.asarray(variable.attrs.get("valid_max", high))


def _with_true_sign(stored: xr.DataArray) -> xr.Variable:
    """Classic files lack unsigned types, so they keep such integers as signed ones, and their limits too."""
    variable = xr.Variable(stored.dims, stored.values, stored.attrs)
    if stored.dtype.kind not in "iu":
        return variable
    bounds = np.iinfo(stored.dtype)
    low, high = _valid_range(variable)
    # CF's other way to say so is a valid range that only the unsigned type can hold.
    by_range = high.dtype.kind in "iu" and bounds.max < high <= bounds.max - bounds.min and not -np.inf < low < 0
    unsigned = attribute(stored, "_unsigned") or ("true" if by_range else "")

    def convert(values: NDArray[Any]) -> NDArray[Any]:
        return _through_xarray(xr.Variable([f"{n}" for n in range(values.ndim)], values, {"_Unsigned": unsigned}))

    attributes = {key: value for key, value in stored.attrs.items() if key != "_Unsigned"}
    for key in attributes.keys() & STORED_VALUES:
        value = np.asarray(attributes[key])
        if value.dtype.kind in "iu" and ((bounds.min <= value) & (value <= bounds.max)).all():
            attributes[key] = convert(value.astype(stored.dtype))[()]
    return xr.Variable(stored.dims, convert(stored.values), attributes)
