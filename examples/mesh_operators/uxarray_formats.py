"""Reads SCRIP, ESMF, Exodus, GEOS and FESOM2 meshes through uxarray.

uxarray takes every mesh for a sphere of polygons, with clean attributes. So it gets only the variables that it needs,
already decoded, and the files on which it would go wrong are sorted out here.
"""

import re
from collections.abc import Callable

import numpy as np
import xarray as xr
from common.cf import attribute, decode
from common.driver import Refusal

from mesh_operators.polygons import MISSING, Polygons, from_corner_points, refuse_cells
from mesh_operators.surface import Array, Indices, Plane, Sphere, norm
from mesh_operators.variables import (
    angular_points,
    cartesian_points,
    degrees,
    indices,
    is_spherical,
    number,
    place,
    variable,
)


def _scrip(dataset: xr.Dataset) -> Polygons:
    cells = "grid_size", "grid_corners"
    given = {f"grid_corner_{axis}": _angle(dataset, f"grid_corner_{axis}", cells) for axis in ("lon", "lat")}
    # uxarray knows the format by these, whose values play no part in the mesh.
    unused = dict.fromkeys(["grid_center_lon", "grid_center_lat", "grid_imask"], given["grid_corner_lon"][:, 0])
    points, corners = _through_uxarray(xr.Dataset(given | unused), "grid_corner_lon")
    return from_corner_points(points[corners], "grid_corner_lon")


def _geos(dataset: xr.Dataset) -> Polygons:
    given = {name: _angle(dataset, name, ("nf", "YCdim", "XCdim")) for name in ("corner_lons", "corner_lats")}
    return Polygons(Sphere(), *_through_uxarray(xr.Dataset(given), "corner_lons"), "corner_lons")


def _fesom2(dataset: xr.Dataset) -> Polygons:
    given = {name: _angle(dataset, name, ("ncells",)) for name in ("lon", "lat")}
    given["triag_nodes"] = xr.Variable(("ntriags", "three"), decode(variable(dataset, "triag_nodes", 2)))
    return Polygons(Sphere(), *_through_uxarray(xr.Dataset(given), "triag_nodes"), "triag_nodes")


def _esmf(dataset: xr.Dataset) -> Polygons:
    nodes, counts = variable(dataset, "nodeCoords", 2), np.nan_to_num(decode(variable(dataset, "numElementConn", 1)))
    if nodes.shape[1] != 2:
        raise Refusal(f"nodeCoords has {nodes.shape[1]} coordinates for a node, but a mesh of a surface has 2")
    stored = variable(dataset, "elementConn", 1 if dataset["elementConn"].ndim == 1 else 2)
    table = decode(stored)
    if table.ndim == 1:  # The rows follow one another, without padding.
        if counts.sum() != table.size:
            raise Refusal(f"elementConn has {table.size} entries, but numElementConn counts {counts.sum():g}")
        counted = np.arange(counts.max()) < counts[:, None]
        table = np.full(counted.shape, np.nan)
        table[counted] = decode(stored)
    given = {
        "nodeCoords": (("nodeCount", "coordDim"), np.zeros(nodes.shape), {"units": "degrees"}),  # It reads no others.
        "elementConn": (("elementCount", "maxNodePElement"), table, {"start_index": number(stored, "start_index", 1)}),
        "numElementConn": ("elementCount", counts),
    }
    _, corners = _through_uxarray(xr.Dataset(given), "elementConn", base=int(number(stored, "start_index", 1)))
    refuse_cells((corners != MISSING).sum(axis=1) < counts, "elementConn", "has fewer corners than numElementConn")
    units = {"units": attribute(nodes, "units") or "degrees"}
    axes = (xr.DataArray(axis, name="nodeCoords", attrs=units) for axis in decode(nodes).T)
    return Polygons(*place(*axes), corners, "elementConn")


def _exodus(dataset: xr.Dataset) -> Polygons:
    if "coord" in dataset:
        points = cartesian_points(*variable(dataset, "coord", 2)[:3])
    else:
        points = cartesian_points(*(variable(dataset, f"coord{a}", 1) for a in "xyz"[: 2 + ("coordz" in dataset)]))
    given = {"coord": xr.Variable(("num_dim", "num_nodes"), np.ones(points.T.shape))}  # It would project a plane.
    for name in (str(name) for name in dataset.variables if re.fullmatch(r"connect\d+", str(name))):
        kind = attribute(dataset[name], "elem_type")
        if kind and not kind.startswith(("tri", "quad", "shell")):
            raise Refusal(f"{name} holds {kind.upper()} elements, but a mesh of a surface has TRI, QUAD or SHELL ones")
        block = np.nan_to_num(decode(variable(dataset, name, 2)))
        given[name] = xr.Variable((f"num_el_in_{name}", f"num_nod_per_el_{name}"), block)
    corners = _without_side_nodes(points, _through_uxarray(xr.Dataset(given), "connect")[1])
    if is_spherical(points):
        return Polygons(Sphere(), Sphere().project(points), corners, "connect")
    if np.ptp(points[:, 2]) > 1e-6 * np.ptp(points[:, :2], axis=0).max():
        raise Refusal("its nodes lie neither on a sphere about the origin nor on a plane of constant z")
    return Polygons(Plane(), points * [1, 1, 0], corners, "connect")


def _without_side_nodes(points: Array, corners: Indices) -> Indices:
    """A quadratic element lists its corners, then a node half way along each side, and perhaps its centre.

    Its type does not tell: uxarray writes a hexagon as a TRI6.
    """
    for sides in 3, 4:
        rows = np.flatnonzero(np.isin((corners != MISSING).sum(axis=1), [2 * sides, 2 * sides + 1]))
        if rows.size:
            start, middle = points[corners[rows, :sides]], points[corners[rows, sides : 2 * sides]]
            end = np.roll(start, -1, axis=1)
            corners[rows[(norm(middle - (start + end) / 2) < norm(end - start) / 3).all(axis=1)], sides:] = MISSING
    return corners


def _angle(dataset: xr.Dataset, name: str, dimensions: tuple[str, ...]) -> xr.Variable:
    stored = variable(dataset, name, len(dimensions))
    ordered = stored.transpose(*dimensions) if set(stored.dims) == set(dimensions) else stored
    return xr.Variable(dimensions, degrees(ordered, "degrees", check_range="lat" in name))


def _through_uxarray(dataset: xr.Dataset, table: str, base: int = 1) -> tuple[Array, Indices]:
    """The nodes on the sphere, and the cells' corners. `table` and its `base` are for messages."""
    import uxarray as ux  # It takes seconds, which the other formats are spared.

    grid = ux.Grid.from_dataset(dataset)
    faces = grid.face_node_connectivity.values
    as_in_file = np.where(faces == ux.INT_FILL_VALUE, np.nan, faces.astype(float) + base)
    corners = indices(xr.DataArray(as_in_file, name=table, attrs={"_FillValue": ux.INT_FILL_VALUE}), base, grid.n_node)
    return angular_points(grid.node_lon, grid.node_lat, "degrees"), corners


# Each format's reader, by a variable that marks it.
READERS: dict[str, Callable[[xr.Dataset], Polygons]] = {
    "grid_corner_lon": _scrip,
    "elementConn": _esmf,
    "connect1": _exodus,
    "corner_lons": _geos,
    "triag_nodes": _fesom2,
}
