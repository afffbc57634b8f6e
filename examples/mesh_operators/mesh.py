"""The edges, neighbour tables and geometry of a mesh, all derived from its cells' corners."""

from dataclasses import dataclass

import numpy as np
from common.driver import Refusal

from mesh_operators.polygons import MISSING, Mask, Polygons, refuse_cells, sides, tidy
from mesh_operators.surface import Array, Indices, Sphere, Surface, dot, norm, unit


@dataclass(frozen=True)
class Mesh:
    """An edge's tangent runs from its first vertex to its second, with its first cell on the left. Its normal points
    to the right, where the second cell is MISSING at a coast."""

    surface: Surface
    points: Array  # of the vertices
    cell_vertices: Indices  # [cell, slot]
    cell_edges: Indices  # [cell, slot]
    edge_vertices: Indices  # [edge, 2]
    edge_cells: Indices  # [edge, 2]
    sign: Array  # [cell, slot]: 1 where the edge's normal points out, and so its tangent anticlockwise; else -1
    centres: Array  # the cells' centroids
    area: Array
    midpoints: Array
    tangents: Array
    normals: Array
    length: Array

    @property
    def coast(self) -> Mask:
        """The edges with one cell."""
        return np.asarray(self.edge_cells[:, 1] == MISSING)

    @property
    def inland(self) -> Mask:
        """The cells with no edge on a coast."""
        return ~np.isin(np.arange(len(self.area)), self.edge_cells[self.coast, 0])

    def spacing(self) -> tuple[Array, Array]:
        """The step from each edge's first centre to its second, or to a coast, along the normal and the tangent."""
        left, right = (self.surface.chord(self.midpoints, self.centres[cells]) for cells in self.edge_cells.T)
        step = np.where(self.coast[:, None], -left, right - left)
        return dot(step, self.normals), dot(step, self.tangents)


def make_mesh(polygons: Polygons) -> Mesh:
    polygons = tidy(polygons)
    surface, points, corners = polygons.surface, polygons.points, polygons.corners
    # From here on, arrays have an entry for each side of each cell.
    present = corners != MISSING
    cell, start, end = sides(corners)
    signed_area, centres = _measure_cells(polygons, cell, start, end)
    start, end = np.where(signed_area[cell] > 0, [start, end], [end, start])

    keys = np.minimum(start, end) * len(points) + np.maximum(start, end)
    _, first, edge, sharing = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    second = first[edge] != np.arange(len(edge))
    for wrong, fault in (
        (sharing[edge] > 2, "share one edge, which can have only two cells"),
        (second & (start == start[first[edge]]), "overlap: they lie on the same side of the edge that they share"),
    ):
        if wrong.any():
            cells = ", ".join(map(str, cell[edge == edge[wrong.argmax()]][:8]))
            raise Refusal(f"cells {cells} (from 0) of {polygons.table} {fault}")
    if polygons.most_edges is not None and len(first) > polygons.most_edges:
        raise Refusal(f"the cells of {polygons.table} have {len(first)} edges, but the file has {polygons.most_edges}")

    edge_cells = np.stack([cell[first], np.full(len(first), MISSING)], axis=1)
    edge_cells[edge[second], 1] = cell[second]
    cell_edges, sign = np.full(corners.shape, MISSING), np.zeros(corners.shape)
    cell_edges[present], sign[present] = edge, np.where(second, -1, 1)
    chords = surface.chord(points[start[first]], points[end[first]])
    midpoints = surface.project(points[start[first]] + chords / 2)
    mesh = Mesh(
        surface=surface,
        points=points,
        cell_vertices=corners,
        cell_edges=cell_edges,
        edge_vertices=np.stack([start[first], end[first]], axis=1),
        edge_cells=edge_cells,
        sign=sign,
        centres=centres,
        area=np.abs(signed_area),
        midpoints=midpoints,
        tangents=unit(chords),
        normals=np.cross(unit(chords), surface.up(midpoints)),
        length=surface.length(chords),
    )
    _refuse_cracks(mesh, polygons.table)
    return mesh


def _refuse_cracks(mesh: Mesh, table: str) -> None:
    """Coasts that leave no room for land are seams: their nodes differ by more than rounding, or hang on a side."""
    land, coasts = 4 * np.pi - mesh.area.sum(), mesh.length[mesh.coast]
    if isinstance(mesh.surface, Sphere) and coasts.size and land < 0.01 * np.sum(coasts**2):
        fault = (
            "has a side that no other cell shares, though the cells cover the sphere and their nodes should coincide"
        )
        refuse_cells(~mesh.inland, table, fault)


def _measure_cells(polygons: Polygons, cell: Indices, start: Indices, end: Indices) -> tuple[Array, Array]:
    """Areas, negative if clockwise, and centroids. Both are sums over a fan of triangles from the corners' mean."""
    surface, points = polygons.surface, polygons.points
    rows = np.flatnonzero(np.diff(cell, prepend=-1))
    origin = points[start[rows]]
    offsets = np.add.reduceat(surface.chord(origin[cell], points[start]), rows)
    apex = surface.project(origin + offsets / np.bincount(cell)[:, None])
    first, second = (surface.chord(apex[cell], points[vertex]) for vertex in (start, end))
    parts = surface.area(apex[cell], first, second)
    area, perimeter = np.add.reduceat(parts, rows), np.add.reduceat(norm(second - first), rows)
    refuse_cells(np.abs(area) <= 1e-12 * perimeter**2, polygons.table, "has no area")
    moment = np.add.reduceat(parts[:, None] * (first + second) / 3, rows)
    return area, surface.project(apex + moment / area[:, None])
