"""Small wind files for the tests."""

import numpy as np
import pytest
import xarray as xr

LONGITUDE = np.arange(0.0, 360, 10)
LATITUDE = np.arange(-90.0, 91, 10)


def wavy(lon, lat):
    """Divergent winds with no symmetry that could hide a flipped or shifted axis."""
    return (20 + 9 * np.sin(lon + 1) + 7 * np.sin(lat)) * np.cos(lat), (3 + 8 * np.cos(2 * lon + lat)) * np.cos(lat)


def winds(longitude=LONGITUDE, latitude=LATITUDE, flow=wavy):
    """A CF dataset of `flow`, which takes radians."""
    lon, lat = np.meshgrid(np.radians(np.asarray(longitude) % 360), np.radians(latitude))
    u, v = (part + np.zeros(lon.shape) for part in flow(lon, lat))
    return xr.Dataset(
        {
            "u": (("lat", "lon"), u, {"standard_name": "eastward_wind", "units": "m s-1"}),
            "v": (("lat", "lon"), v, {"standard_name": "northward_wind", "units": "m s-1"}),
        },
        coords={"lon": ("lon", longitude, {"units": "degrees_east"}), "lat": ("lat", latitude, {"units": "degrees_N"})},
    )


def write(dataset, path, format="NETCDF3_64BIT", **options):
    """SciPy writes the default format, so most tests need no NetCDF library."""
    engine = "scipy" if format in ("NETCDF3_64BIT", "NETCDF3_CLASSIC") else "netcdf4"
    if engine == "netcdf4":
        pytest.importorskip("netCDF4")
    dataset.to_netcdf(path, format=format, engine=engine, **options)
    return path
