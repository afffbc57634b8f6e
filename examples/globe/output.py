"""The final fields of the globe example, as a NetCDF file and as a picture."""

import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from common.sphere import DAY, Array, midpoints, unit_vector
from matplotlib.figure import Figure
from scipy.spatial import KDTree

ATTRIBUTES = {
    "h": {"long_name": "height of the free surface", "units": "m"},
    "u": {"standard_name": "eastward_wind", "units": "m s-1"},
    "v": {"standard_name": "northward_wind", "units": "m s-1"},
    "vorticity": {"standard_name": "atmosphere_upward_relative_vorticity", "units": "s-1"},
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
}
PIXELS = 800  # round the equator


def read_dump(folder: Path, size: int) -> dict[str, Array]:
    return {name: np.fromfile(folder / f"{name}.bin", "<f8").reshape(6, size, size) for name in ATTRIBUTES}


def save(path: Path, title: str, report: dict[str, Any], fields: dict[str, Array]) -> None:
    import xarray as xr
    from common.netcdf_file import write_netcdf

    variables = {name: (("panel", "j", "i"), values, ATTRIBUTES[name]) for name, values in fields.items()}
    time = (), report["steps"] * report["dt"], {"long_name": "time since the start", "units": "s"}
    dataset = xr.Dataset(variables, {"time": time}, {"title": title})
    write_netcdf(path, dataset.set_coords(["lon", "lat"]), report)


def draw(path: Path, title: str, report: dict[str, Any], fields: dict[str, Array]) -> None:
    """A pixel shows the cell that is nearest to it."""
    stride = max(1, 2 * report["size"] // PIXELS)
    cells = {name: values[:, ::stride, ::stride].ravel() for name, values in fields.items()}
    lon, lat = midpoints(np.linspace(0, 360, PIXELS + 1)), midpoints(np.linspace(-90, 90, PIXELS // 2 + 1))
    _, nearest = KDTree(unit_vector(cells["lon"], cells["lat"])).query(unit_vector(lon, lat[:, np.newaxis]))

    figure = Figure(figsize=(9, 8.2), layout="constrained")
    panels = figure.subplots(2, sharex=True)
    spin = 1e5 * np.abs(cells["vorticity"]).max() or 1
    shown: list[tuple[str, Array, dict[str, Any]]] = [
        ("height of the surface (m)", cells["h"], {"cmap": "viridis"}),
        ("relative vorticity (10⁻⁵/s)", 1e5 * cells["vorticity"], {"cmap": "RdBu_r", "vmin": -spin, "vmax": spin}),
    ]
    for panel, (label, values, colours) in zip(panels, shown, strict=True):
        image = panel.imshow(
            values[nearest], origin="lower", extent=(0, 360, -90, 90), interpolation="nearest", **colours
        )
        panel.set(ylabel="latitude (°N)", xticks=range(0, 361, 60), yticks=range(-90, 91, 30))
        figure.colorbar(image, label=label, shrink=0.9, pad=0.02)
    panels[1].set_xlabel("longitude (°E)")
    days = report["steps"] * report["dt"] / DAY
    figure.suptitle(textwrap.fill(f"{title}, on day {days:.3g}", 90), parse_math=False)
    caption = "6 x {size} x {size} cells,  {steps} steps of {dt:.4g} s on {backend},  mass drift {mass_drift:.1g}"
    figure.supxlabel(caption.format(**report), fontsize=9, color="0.35")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a file's name may be in any script
        figure.savefig(path, dpi=100, format=path.suffix[1:].lower())
