"""Finds the vertices that a file has more than once, as along the seams between its patches."""

import numpy as np
from scipy.spatial import KDTree

from mesh_operators.surface import Array, Indices, Plane, Surface, norm

# Copies of a point differ by up to the rounding of 2 pi, or of a coordinate of size 1, in float32.
ANGLE_ROUNDING = 2e-6
LENGTH_ROUNDING = 3e-7


def repeated_vertices(
    surface: Surface, points: Array, cell: Indices, start: Indices, end: Indices
) -> tuple[Indices, Indices]:
    """Pairs of vertices at one place, of which at least one is on a coast. Cells' sides run from `start` to `end`."""
    keys = np.minimum(start, end) * len(points) + np.maximum(start, end)
    _, first, sharing = np.unique(keys, return_index=True, return_counts=True)
    coastal = np.union1d(start[first[sharing == 1]], end[first[sharing == 1]])
    if coastal.size == 0:
        return coastal, coastal

    # Fine or thin cells can have distinct corners within that rounding, but not within 1% of their width.
    rows = np.flatnonzero(np.diff(cell, prepend=-1))
    back, ahead = (surface.chord(points[start[rows]][cell], points[vertex]) for vertex in (start, end))
    width = 2 * norm(np.add.reduceat(np.cross(back, ahead), rows)) / np.add.reduceat(norm(ahead - back), rows)
    used, periods, rounding = np.unique(start), None, ANGLE_ROUNDING
    if isinstance(surface, Plane):
        periods, rounding = np.array([*surface.periods, 0.0]), LENGTH_ROUNDING * np.abs(points[used]).max()
        points = points.copy()
        for axis in np.flatnonzero(periods):
            points[:, axis] = points[:, axis] % periods[axis] % periods[axis]  # once can round up to the period
    reach = np.full(len(points), rounding)
    np.minimum.at(reach, start, width[cell] / 100)

    near = KDTree(points[used], boxsize=periods).query_ball_point(points[coastal], reach[coastal])
    these, those = np.repeat(coastal, [len(each) for each in near]), used[np.concatenate(near).astype(np.int64)]
    mutual = norm(surface.chord(points[these], points[those])) <= reach[those]
    return these[mutual], those[mutual]
