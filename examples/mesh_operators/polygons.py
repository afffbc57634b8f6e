"""Cells as lists of corners, which is all that is taken from a file, and the repair of their harmless quirks."""

from dataclasses import dataclass, replace

import numpy as np
from common.driver import Refusal
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import SphericalVoronoi

from mesh_operators.seams import repeated_vertices
from mesh_operators.surface import Array, Indices, Sphere, Surface, norm, on_sphere

Mask = NDArray[np.bool_]
MISSING = -1


@dataclass(frozen=True)
class Polygons:
    surface: Surface
    points: Array
    corners: Indices  # [cell, slot], from 0 or MISSING, in either winding
    table: str  # what messages call `corners`
    most_edges: int | None = None  # the number of edges that the file declares


def refuse_cells(wrong: Mask, table: str, fault: str) -> None:
    if wrong.any():
        others = f", as do {wrong.sum() - 1} more" if wrong.sum() > 1 else ""
        raise Refusal(f"cell {wrong.argmax()} (from 0) of {table} {fault}{others}")


def following(corners: Indices) -> Indices:
    """The next corner round each cell. MISSING must come last in each row."""
    shifted = np.roll(corners, -1, axis=1)
    return np.where(corners == MISSING, MISSING, np.where(shifted == MISSING, corners[:, :1], shifted))


def sides(corners: Indices) -> tuple[Indices, Indices, Indices]:
    """The cell, the start and the end of each side of each cell."""
    present = corners != MISSING
    return np.nonzero(present)[0], corners[present], following(corners)[present]


def from_corner_points(points: Array, table: str) -> Polygons:
    """Finds the vertices of cells that each have their own corners on the sphere, indexed [cell, slot] or NaN."""
    present = np.isfinite(norm(points))
    refuse_cells(~(present[:, 0] & (present.sum(axis=1) >= 3)), table, "has corners whose coordinates are missing")
    corners = np.full(present.shape, MISSING)
    distinct, corners[present] = np.unique(points[present], axis=0, return_inverse=True)
    return Polygons(Sphere(), distinct, corners, table)


def spiral_sphere(cells: int) -> Polygons:
    """The Voronoi cells of a Fibonacci spiral: irregular hexagons, with some pentagons and heptagons."""
    n = np.arange(cells) + 0.5
    voronoi = SphericalVoronoi(on_sphere(np.pi * (3 - np.sqrt(5)) * n, np.arcsin(1 - 2 * n / cells)))
    voronoi.sort_vertices_of_regions()
    counts = np.array([len(region) for region in voronoi.regions])
    corners = np.full((cells, counts.max()), MISSING)
    corners[np.arange(counts.max()) < counts[:, None]] = np.concatenate(voronoi.regions)
    return Polygons(Sphere(), voronoi.vertices, corners, "the built-in sphere")


def tidy(polygons: Polygons) -> Polygons:
    """Drops padding, unused vertices and sides of no length, as at a pole, and merges repeated vertices.

    MISSING then comes last in each row.
    """
    table, corners = polygons.table, _pack(polygons.corners)
    if corners.size == 0:
        raise Refusal(f"{table} holds no cells")
    present, ahead = corners != MISSING, following(corners)
    unplaced = ~np.isfinite(norm(polygons.points))
    refuse_cells((unplaced[corners] & present).any(axis=1), table, "has a corner whose coordinates are missing")

    lengths = np.zeros(corners.shape)
    lengths[present] = norm(polygons.surface.chord(polygons.points[corners[present]], polygons.points[ahead[present]]))
    collapsed = present & (lengths <= 1e-5 * lengths.max(axis=1, keepdims=True))
    polygons = _merge(replace(polygons, corners=corners), corners[collapsed], ahead[collapsed])
    polygons = _merge(polygons, *repeated_vertices(polygons.surface, polygons.points, *sides(polygons.corners)))

    corners = polygons.corners
    present, ordered = corners != MISSING, np.sort(corners, axis=1)
    repeats = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != MISSING)
    refuse_cells(repeats.any(axis=1), table, "passes through one vertex twice")
    used, corners[present] = np.unique(corners[present], return_inverse=True)
    return replace(polygons, points=polygons.points[used], corners=corners)


def _pack(corners: Indices) -> Indices:
    absent = corners == MISSING
    packed = np.take_along_axis(corners, np.argsort(absent, axis=1, kind="stable"), axis=1)
    return packed[:, : (~absent).sum(axis=1).max(initial=0)]


def _merge(polygons: Polygons, these: Indices, those: Indices) -> Polygons:
    """Makes one vertex of each pair, and drops the sides that then have no length."""
    count = len(polygons.points)
    _, group = connected_components(coo_array((np.ones(len(these)), (these, those)), (count, count)), directed=False)
    first = np.unique(group, return_index=True)[1]
    corners = np.where(polygons.corners == MISSING, MISSING, first[group[polygons.corners]])
    corners = _pack(np.where(corners == following(corners), MISSING, corners))
    refuse_cells((corners != MISSING).sum(axis=1) < 3, polygons.table, "has fewer than three distinct corners")
    return replace(polygons, corners=corners)
