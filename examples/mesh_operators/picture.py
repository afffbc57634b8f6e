"""Draws the result of each operator on the mesh."""

import textwrap
import warnings
from pathlib import Path

import numpy as np
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.figure import Figure

from mesh_operators.mesh import Mesh
from mesh_operators.polygons import MISSING
from mesh_operators.surface import Array, Indices, Plane

MOST_POLYGONS = 100_000  # smaller cells are drawn as dots, which is much faster
MOST_OUTLINES = 8_000


def draw(path: Path, title: str, caption: str, mesh: Mesh, results: dict[str, Array]) -> None:
    present = mesh.cell_edges != MISSING
    slope = np.hypot(results["gradient_normal"], results["gradient_tangential"])
    fields = {
        "Size of the gradient of p": np.mean(slope[mesh.cell_edges], axis=1, where=present),
        "Laplacian of p": np.where(mesh.inland, results["laplacian"], np.nan),
        "Curl of the wind": results["curl"],
        "Divergence of the wind": results["divergence"],
    }
    outlines = _chart(mesh, np.where(present, mesh.cell_vertices, mesh.cell_vertices[:, :1]), mesh.centres)
    coasts = _chart(mesh, mesh.edge_vertices[mesh.coast], mesh.midpoints[mesh.coast])
    low, high = outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))
    cells = np.arange(len(outlines))
    flat = isinstance(mesh.surface, Plane)
    if not flat and high[0] - low[0] > 360:
        # Cells that cross the map's seam show at both ends.
        low[0], high[0] = -180, 180
        seam = np.nonzero(np.abs(outlines[..., 0]).max(axis=1) > 180)[0]
        images = outlines[seam] - np.sign(outlines[seam, :, :1].mean(axis=1, keepdims=True)) * [360, 0]
        outlines, cells = np.concatenate([outlines, images]), np.concatenate([cells, seam])

    shape = float(np.clip((high - low)[1] / (high - low)[0], 0.3, 1.0))
    figure = Figure(figsize=(11, 1.5 + 8.6 * shape), layout="constrained")
    figure.suptitle(textwrap.fill(title, 100), fontsize=13, parse_math=False)
    figure.supxlabel(caption, fontsize=9, color="0.35")
    panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
    for panel, (name, values) in zip(panels, fields.items(), strict=True):
        shown: Collection
        if len(cells) > MOST_POLYGONS:
            shown = panel.scatter(*outlines[:, 0].T, s=4, marker="s", linewidths=0)
        else:
            lines = "#0003" if len(cells) <= MOST_OUTLINES else "face"
            shown = panel.add_collection(PolyCollection(list(outlines), edgecolors=lines, linewidths=0.3))
        top = float(np.quantile(np.abs(np.nan_to_num(values)), 0.99)) or 1
        colours, bottom = ("viridis", 0.0) if panel is panels[0] else ("RdBu_r", -top)
        shown.set(array=values[cells], cmap=colours, clim=(bottom, top), rasterized=True)
        panel.add_collection(LineCollection(list(coasts), colors="0.1", linewidths=0.6))
        panel.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), facecolor="0.85")
        panel.set_title(name, loc="left", fontsize=10)
        panel.tick_params(labelsize=8, length=2)
        if not flat:
            panel.xaxis.set_major_formatter("{x:g}°")
            panel.yaxis.set_major_formatter("{x:g}°")
        figure.colorbar(shown, pad=0.02).ax.tick_params(labelsize=8)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a file's name may be in any script
        figure.savefig(path, dpi=100, format=path.suffix[1:].lower())


def _chart(mesh: Mesh, vertices: Indices, centres: Array) -> Array:
    """Map coordinates of each row of `vertices`, on the same side of any seam as its centre."""
    points = centres[:, None] + mesh.surface.chord(centres[:, None], mesh.points[vertices])
    if isinstance(mesh.surface, Plane):
        return points[..., :2]
    everywhere, middle, corners = (part[..., 0] + 1j * part[..., 1] for part in (mesh.centres, centres, points))
    longitude = np.angle(middle, deg=True)
    if np.ptp(np.angle(everywhere) % (2 * np.pi)) < np.ptp(np.angle(everywhere)) - 1:  # a region on the date line
        longitude %= 360
    longitude = longitude[:, None] + np.angle(corners * middle.conj()[:, None], deg=True)
    return np.stack([longitude, np.degrees(np.arctan2(points[..., 2], np.abs(corners)))], axis=-1)
