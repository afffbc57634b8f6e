"""Writes the edges of an ICON grid as a raw file for `run.py --mesh`, which then needs no NetCDF library.

The file holds two 32-bit vertex numbers from 0 for each edge. Only the coordinates of the cells' corners are read.
Vertices and edges are numbered as they first appear among the cells, which keeps the locality of the cells' order.
With --cells it holds three for each cell instead, for the variable PERFTESTS_CELLS of the suite dynamics.
"""

import argparse
from pathlib import Path

import numpy as np
import xarray
from numpy.typing import NDArray
from scipy.spatial import KDTree

SAME_POINT = 1e-6
"""In radii of the sphere: above the rounding of coordinates in float, and 6 m on the Earth."""


def merged_corners(longitudes: NDArray[np.float64], latitudes: NDArray[np.float64]) -> NDArray[np.intp]:
    """The vertex at each corner of each cell, from angles in radians."""
    ring = np.cos(latitudes)
    points = np.stack([ring * np.cos(longitudes), ring * np.sin(longitudes), np.sin(latitudes)], -1).reshape(-1, 3)
    first_copies = [min(copies) for copies in KDTree(points).query_ball_point(points, SAME_POINT)]
    return np.unique(first_copies, return_inverse=True)[1].reshape(longitudes.shape)


def edges_of(cells: NDArray[np.intp]) -> NDArray[np.int32]:
    sides = np.sort(np.stack([cells, np.roll(cells, -1, axis=1)], -1).reshape(-1, 2), axis=1)
    first_copies = np.unique(sides, axis=0, return_index=True)[1]
    return sides[np.sort(first_copies)].astype(np.int32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="a NetCDF file with clon_vertices and clat_vertices, in radians")
    parser.add_argument("output", type=Path)
    parser.add_argument("--cells", action="store_true", help="write the corners of the cells, and not the edges")
    options = parser.parse_args()
    try:
        with xarray.open_dataset(options.grid, decode_times=False) as grid:
            cells = merged_corners(
                *(grid[name].to_numpy().astype(float) for name in ("clon_vertices", "clat_vertices"))
            )
        edges = edges_of(cells)
        (cells.astype(np.int32) if options.cells else edges).tofile(options.output)
    except (OSError, ValueError, KeyError) as error:
        raise SystemExit(f"cannot convert {options.grid}: {error}") from error
    print(f"{len(cells)} cells, {len(edges)} edges, {cells.max() + 1} vertices")


if __name__ == "__main__":
    main()
