"""Draws the winds and three snapshots of the tracer."""

import textwrap
import warnings
from pathlib import Path

import numpy as np
from common.sphere import DAY, Array, Winds
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator
from scipy.interpolate import RegularGridInterpolator


def draw(path: Path, title: str, caption: str, winds: Winds, snapshots: list[tuple[float, Array]]) -> None:
    shape = float(np.clip(np.ptp(winds.latitude) / np.ptp(winds.longitude), 0.3, 1.0))
    figure = Figure(figsize=(11, 1.5 + 9.4 * shape), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
    figure.suptitle(textwrap.fill(title, 100), fontsize=13, parse_math=False)
    figure.supxlabel(caption, fontsize=9, color="0.35", parse_math=False)

    _draw_winds(panels[0], winds)
    # Converging winds pile the tracer up in small spots, which should not set the scale.
    top = max(snapshots[0][1].max(), *(np.quantile(tracer, 0.998) for _, tracer in snapshots))
    for panel, (time, tracer) in zip(panels[1:], snapshots, strict=True):
        mesh = panel.pcolormesh(
            winds.longitude, winds.latitude, tracer, cmap="magma", vmin=0, vmax=top, rasterized=True
        )
        panel.set_title(f"Tracer {_when(time)}", loc="left", fontsize=10)
    is_clipped = any(tracer.max() > top for _, tracer in snapshots)
    figure.colorbar(
        mesh, ax=panels[1::2], label="tracer density", aspect=40, pad=0.02, extend="max" if is_clipped else "neither"
    )
    for panel in panels:
        _label_axes(panel, winds)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a file's name may be in any script
        figure.savefig(path, dpi=100, format=path.suffix[1:].lower())


def _draw_winds(panel: Axes, winds: Winds) -> None:
    speed = np.hypot(winds.u, winds.v)
    fastest = float(speed.max())
    panel.set_title(f"Winds at the start, up to {fastest:.3g} m/s", loc="left", fontsize=10)
    top = 1.5 * fastest or 1
    panel.pcolormesh(
        winds.longitude, winds.latitude, speed, cmap="Blues", shading="gouraud", vmin=0, vmax=top, rasterized=True
    )
    # Streamlines need even spacing, and the wind in degrees of longitude and latitude.
    lon, lat = (np.linspace(axis[0], axis[-1], 122)[1:-1] for axis in (winds.longitude, winds.latitude))
    points = tuple(np.meshgrid(lat, lon, indexing="ij"))
    u, v = (RegularGridInterpolator((winds.latitude, winds.longitude), part)(points) for part in (winds.u, winds.v))
    if fastest > 0:
        eastward = u / np.cos(np.radians(points[0]))
        panel.streamplot(lon, lat, eastward, v, color="0.25", linewidth=0.5, arrowsize=0.6, density=0.9)


def _label_axes(panel: Axes, winds: Winds) -> None:
    panel.set(xlim=winds.longitude[[0, -1]], ylim=winds.latitude[[0, -1]])
    panel.xaxis.set_major_locator(MultipleLocator(60) if winds.periodic else MaxNLocator(6))
    panel.yaxis.set_major_locator(MultipleLocator(30) if np.ptp(winds.latitude) > 100 else MaxNLocator(5))
    panel.xaxis.set_major_formatter(FuncFormatter(lambda x, _: _degrees((x + 180) % 360 - 180, "W", "E")))
    panel.yaxis.set_major_formatter(FuncFormatter(lambda y, _: _degrees(y, "S", "N")))
    panel.tick_params(labelsize=8, length=2)


def _degrees(angle: float, negative: str, positive: str) -> str:
    side = "" if abs(angle) in (0, 180) else negative if angle < 0 else positive
    return f"{abs(angle):g}°{side}"


def _when(time: float) -> str:
    if time == 0:
        return "at the start"
    length, unit = (DAY, "days") if time >= 1.5 * DAY else (3600, "hours") if time >= 5400 else (60, "minutes")
    return f"after {time / length:.3g} {unit}"
