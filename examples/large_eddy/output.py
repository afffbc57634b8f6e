"""The final fields of the large-eddy example, as a NetCDF file and as a picture. In both, z and w point up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from common.sphere import Array
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

WINDS = {"u": ("z", "y", "x_face"), "v": ("z", "y_face", "x"), "w": ("z_face", "y", "x")}
WATER = "vapour", "liquid", "ice", "rain", "snow"
SPECTRAL_ENERGIES = {0: 0.125, 4: 0.121508, 8: 0.098290, 12: 0.054442, 16: 0.032513}  # by time, on 512^3 points


@dataclass(frozen=True)
class Dump:
    folder: Path
    size: int
    spacing: float
    is_cloud: bool
    is_section: bool

    @property
    def title(self) -> str:
        return "A cloud from a warm bubble" if self.is_cloud else "The Taylor-Green vortex"

    @property
    def row(self) -> int:
        """The j of the model's --section."""
        return self.size // (2 if self.is_cloud else 8)

    def series(self, name: str) -> Array:
        return np.fromfile(self.folder / f"{name}.bin", "<f8")

    def field(self, name: str, rows: slice = slice(None)) -> Array:
        """Indexed [z, y, x], with each wind on its cell's lower face."""
        values = np.memmap(self.folder / f"{name}.bin", "<f8", "r").reshape(self.size, -1, self.size)[::-1, rows]
        # The model has w downwards, on the upper faces. The top's is also the bottom's: zero, or a periodic copy.
        return np.asarray(0 - np.roll(values, 1, axis=0) if name == "w" else values)

    def plane(self, name: str) -> Array:
        row = 0 if self.is_section else self.row
        return self.field(name, slice(row, row + 1))[:, 0]


def save(path: Path, report: dict[str, Any], dump: Dump) -> None:
    import xarray as xr
    from common.netcdf_file import write_netcdf

    def described(text: str, units: str) -> dict[str, str]:
        return {"long_name": text, "units": units if dump.is_cloud else "1"}

    dataset = xr.Dataset(attrs={"title": dump.title})
    for axis in "xyz":
        cells = np.array([dump.row]) if axis == "y" and dump.is_section else np.arange(dump.size)
        role = {"axis": axis.upper()} | ({"positive": "up"} if axis == "z" else {})
        for name, offset, place in (axis, 0.5, "centres"), (f"{axis}_face", 0.0, "lower faces"):
            attributes = described(f"{axis} of the cells' {place}", "m") | role
            dataset.coords[name] = name, (cells + offset) * dump.spacing, attributes
    dataset.coords["time"] = "time", dump.series("times"), described("time since the start", "s")
    dataset["energy"] = "time", dump.series("energies"), described("mean kinetic energy", "m2 s-2")
    for (name, dimensions), axis in zip(WINDS.items(), "xyz", strict=True):
        dataset[name] = dimensions, dump.field(name), described(f"wind along {axis}", "m s-1")
    if dump.is_cloud:
        dataset["theta"] = ("z", "y", "x"), dump.field("theta"), described("potential temperature", "K")
        for name in WATER:
            dataset[name] = ("z", "y", "x"), dump.field(name), described(f"mass fraction of {name}", "kg kg-1")
    write_netcdf(path, dataset, report)


def draw(path: Path, report: dict[str, Any], dump: Dump) -> None:
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    (_draw_cloud if dump.is_cloud else _draw_vortex)(left, right, dump)
    figure.suptitle(f"{dump.title}, at t = {report['time']:.4g}{' s' if dump.is_cloud else ''}")
    caption = "{size}³ cells,  {steps} steps on {backend},  at most {cycles} cycles in a solve"
    caption += ",  mean rain {rain:.2g} mm" if dump.is_cloud else ""
    figure.supxlabel(caption.format(**report), fontsize=9, color="0.35")
    figure.savefig(path, dpi=100, format=path.suffix[1:].lower())


def _show(panel: Axes, dump: Dump, values: Array, label: str, **colours: Any) -> None:
    side, units = (dump.size * dump.spacing / 1000, " (km)") if dump.is_cloud else (dump.size * dump.spacing, "")
    image = panel.imshow(values, origin="lower", extent=(0, side, 0, side), interpolation="nearest", **colours)
    panel.set(xlabel=f"x{units}", ylabel=f"z{units}")
    panel.figure.colorbar(image, label=label, pad=0.02)


def _centred(dump: Dump, name: str, axis: int) -> Array:
    faces = dump.plane(name)
    return (faces + np.roll(faces, -1, axis)) / 2


def _draw_cloud(left: Axes, right: Axes, dump: Dump) -> None:
    cloud, falling = (1e3 * (dump.plane(a) + dump.plane(b)) for a, b in (("liquid", "ice"), ("rain", "snow")))
    _show(left, dump, cloud, "cloud liquid and ice (g/kg)", cmap="Blues", norm=LogNorm(1e-2, 10))
    if falling.max() > 0.01:
        centres = (np.arange(dump.size) + 0.5) * dump.spacing / 1000
        lines = left.contour(centres, centres, falling, [0.01, 0.1, 1], colors="darkorange", linewidths=0.9)
        left.clabel(lines, fmt="%g", fontsize=8)
        left.set_title("Lines: rain and snow (g/kg)", loc="left", fontsize=10)
    w = _centred(dump, "w", axis=0)
    most = np.abs(w).max() or 1
    _show(right, dump, w, "upward wind (m/s)", cmap="RdBu_r", vmin=-most, vmax=most)


def _draw_vortex(left: Axes, right: Axes, dump: Dump) -> None:
    u, w = dump.plane("u"), dump.plane("w")
    corners = (u - np.roll(u, 1, axis=0) - w + np.roll(w, 1, axis=1)) / dump.spacing
    edges = corners + np.roll(corners, -1, axis=0)
    spin = (edges + np.roll(edges, -1, axis=1)) / 4
    most = np.abs(spin).max() or 1
    label = f"vorticity along y, at y = {(dump.row + 0.5) * dump.spacing:.2f}"
    _show(left, dump, spin, label, cmap="RdBu_r", vmin=-most, vmax=most)

    times = dump.series("times")
    right.plot(times, dump.series("energies"), label="this run")
    known = [point for point in SPECTRAL_ENERGIES.items() if point[0] <= times[-1]]
    right.plot(*zip(*known, strict=True), "o", color="0.2", label="a spectral solution on 512³ points")
    right.set(xlabel="t", ylabel="mean kinetic energy", ylim=(0, 0.13))
    right.legend(loc="lower left", frameon=False)
