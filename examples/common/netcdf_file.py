"""Opens NetCDF files through xarray, and refuses those that would yield wrong numbers without an error. Writes them."""

import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import xarray as xr

from common.driver import Refusal

# Values stay as stored, since valid ranges apply before unpacking. No time axis is decoded: an index needs none.
AS_STORED: dict[str, Any] = {"mask_and_scale": False, "decode_times": False, "decode_timedelta": False}


@contextmanager
def open_netcdf(path: Path) -> Iterator[xr.Dataset]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
            signature = file.read(4)
        except OSError as error:
            raise Refusal(f"cannot read {path}: {error.strerror}") from error
        if signature.startswith(b"PK"):
            raise Refusal(f"{path} is a zip archive; unzip it first")
        if signature.startswith(b"\x1f\x8b"):
            raise Refusal(f"{path} is compressed with gzip; unpack it first")
        if signature == b"GRIB":
            raise Refusal(f"{path} is GRIB, not NetCDF; convert it first")
        if not signature:
            raise Refusal(f"{path} is empty")

        # From disk, the NetCDF library reads zeros past the end of a classic file. SciPy's reader checks the length
        # of the two older classic formats, and the library checks that of the third when it reads from memory.
        try:
            if signature in (b"CDF\x01", b"CDF\x02"):
                dataset = stack.enter_context(xr.open_dataset(path.resolve(), engine="scipy", **AS_STORED))
            elif signature == b"CDF\x05":
                memory = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                dataset = stack.enter_context(xr.open_dataset(memory, engine="netcdf4", **AS_STORED))
                for variable in dataset.variables.values():
                    variable[(slice(-1, None),) * variable.ndim].load()
            else:
                dataset = stack.enter_context(xr.open_dataset(path.resolve(), **AS_STORED))
        except (OSError, ValueError, IndexError, KeyError, TypeError, RuntimeError) as error:
            if signature[:3] not in (b"CDF", b"\x89HD"):
                raise Refusal(f"{path} is not a NetCDF file") from error
            raise Refusal(f"{path} is truncated or damaged; fetch it again (the reader says: {error})") from error
        yield dataset


def write_netcdf(path: Path, dataset: xr.Dataset, report: dict[str, Any]) -> None:
    """The report becomes the file's attributes."""
    dataset = dataset.assign_attrs(Conventions="CF-1.8", **report)
    try:
        dataset.to_netcdf(path, engine="netcdf4", encoding={name: {"_FillValue": None} for name in dataset.variables})
    except RuntimeError as error:
        raise Refusal(f"cannot write {path}: {error}") from error
