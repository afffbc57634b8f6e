"""Finds the cells' corners in a mesh file. No other table is read.

UGRID, MPAS and ICON are read here, since uxarray knows no periodic plane, needs tables that their files may lack, and
guesses a table's first index from its smallest. It reads the other formats.
"""

from itertools import product
from pathlib import Path

import numpy as np
import xarray as xr
from common.cf import attribute, decode, roles
from common.driver import Refusal
from common.netcdf_file import open_netcdf

from mesh_operators.mesh import Mesh, make_mesh
from mesh_operators.polygons import MISSING, Polygons, from_corner_points, refuse_cells
from mesh_operators.surface import Plane, Sphere, Surface
from mesh_operators.uxarray_formats import READERS
from mesh_operators.variables import angular_points, cartesian_points, indices, number, place, variable

ICON_TORUS = 2  # a value of the attribute grid_geometry


def read_mesh(path: Path) -> Mesh:
    with open_netcdf(path) as dataset:
        try:
            return make_mesh(_find_polygons(dataset))
        except Refusal as refusal:
            raise Refusal(f"{path}: {refusal}") from refusal
        except RuntimeError as error:
            raise Refusal(f"{path} is damaged; fetch it again (the reader says: {error})") from error
        except (TypeError, ValueError) as error:
            raise Refusal(f"{path}: its variables do not fit their format: {error}") from error


def _find_polygons(dataset: xr.Dataset) -> Polygons:
    everything = {str(name): dataset[name] for name in dataset.variables}
    topologies = [each for each in everything.values() if attribute(each, "cf_role") == "mesh_topology"]
    for topology in topologies:
        if "face_node_connectivity" in topology.attrs:
            return _ugrid(dataset, topology)
    if "verticesOnCell" in dataset:
        return _mpas(dataset)
    if "vertex_of_cell" in dataset:
        return _icon(dataset)
    bounded = {name: roles(each) for name, each in everything.items() if "bounds" in each.attrs}
    declared = product(*([name for name in bounded if role in bounded[name]] for role in ("longitude", "latitude")))
    for names in ("clon", "clat"), ("lon", "lat"), *declared:
        bounds = [str(dataset[n].attrs.get("bounds", "")).strip() if n in dataset else f"{n}_vertices" for n in names]
        if all(name in dataset and _holds_corners(dataset[name]) for name in bounds):
            return _cell_bounds(dataset, names, bounds)
    for marker, read in READERS.items():
        if marker in dataset:
            return read(dataset)
    if topologies:
        raise Refusal(f"the UGRID mesh {topologies[0].name} has no cells: it names no face_node_connectivity")
    markers = ", ".join(["verticesOnCell", "vertex_of_cell", *READERS])
    raise Refusal(f"it holds no mesh: no UGRID mesh_topology, no cell bounds, and none of the variables {markers}")


def _ugrid(dataset: xr.Dataset, topology: xr.DataArray) -> Polygons:
    names = str(topology.attrs.get("node_coordinates", "")).split()
    if len(names) < 2:
        raise Refusal(f"the node_coordinates of {topology.name} must name two variables")
    # A third coordinate is a depth, unless the three are those of a sphere.
    third = [dataset[name] for name in names[2:] if len(names) == 3 and name in dataset]
    surface, points = place(*(variable(dataset, name, 1) for name in names[:2]), *third)

    table = variable(dataset, str(topology.attrs["face_node_connectivity"]).strip(), 2)
    if topology.attrs.get("face_dimension") in table.dims:
        table = table.transpose(topology.attrs["face_dimension"], ...)
    elif 3 <= table.shape[0] <= 8 and table.shape[1] > 64:
        table = table.T
    # The default is 0, but a table that runs from 1 to the number of nodes leaves no doubt.
    values = decode(table)
    base = number(table, "start_index", int(len(points) in values and 0 not in values))
    if base not in (0, 1):
        raise Refusal(f"the start_index of {table.name} is {base:g}, not 0 or 1")
    return Polygons(surface, points, indices(table, int(base), len(points)), str(table.name))


def _mpas(dataset: xr.Dataset) -> Polygons:
    surface: Surface = Sphere()
    if str(dataset.attrs.get("on_a_sphere", "YES")).strip().upper().startswith("NO"):
        periodic = str(dataset.attrs.get("is_periodic", "YES")).strip().upper().startswith("YES")
        surface = Plane((number(dataset, "x_period", 0), number(dataset, "y_period", 0))) if periodic else Plane()
        points = cartesian_points(*(variable(dataset, f"{axis}Vertex", 1) for axis in "xy"))
    elif "lonVertex" in dataset:
        points = angular_points(variable(dataset, "lonVertex", 1), variable(dataset, "latVertex", 1), "radians")
    else:
        points = surface.project(cartesian_points(*(variable(dataset, f"{axis}Vertex", 1) for axis in "xyz")))

    table, counts = variable(dataset, "verticesOnCell", 2), variable(dataset, "nEdgesOnCell", 1)
    if counts.dims[0] not in table.dims:
        raise Refusal("nEdgesOnCell and verticesOnCell share no dimension")
    table = table.transpose(*counts.dims, ...)
    sides = decode(counts)
    refuse_cells(sides > table.shape[1], "verticesOnCell", "has fewer slots than its nEdgesOnCell")
    counted = np.arange(table.shape[1]) < sides[:, None]  # the later slots may hold anything
    corners = indices(table.copy(data=np.where(counted, table, 0)), 1, len(points))
    refuse_cells((counted & (corners == MISSING)).any(axis=1), "verticesOnCell", "has fewer corners than nEdgesOnCell")
    return Polygons(surface, points, corners, "verticesOnCell", dataset.sizes.get("nEdges"))


def _icon(dataset: xr.Dataset) -> Polygons:
    surface: Surface = Sphere()
    if number(dataset, "grid_geometry", 1) == ICON_TORUS:
        surface = Plane((number(dataset, "domain_length", 0), number(dataset, "domain_height", 0)))
        points = cartesian_points(*(variable(dataset, f"cartesian_{axis}_vertices", 1) for axis in "xy"))
    else:
        points = angular_points(variable(dataset, "vlon", 1), variable(dataset, "vlat", 1), "radians")
    table = variable(dataset, "vertex_of_cell", 2)
    table = table if table.dims[1] == "nv" else table.T
    return Polygons(surface, points, indices(table, 1, len(points)), "vertex_of_cell", dataset.sizes.get("edge"))


def _holds_corners(bounds: xr.DataArray) -> bool:
    """Of a list of cells or of a curvilinear grid, and not the two ends of intervals along an axis."""
    return bounds.shape[-1] > 2 if bounds.ndim == 3 else bounds.ndim == 2 and min(bounds.shape) != 2


def _cell_bounds(dataset: xr.Dataset, names: tuple[str, ...], bounds: list[str]) -> Polygons:
    """CF's bounds take the units of their coordinate."""
    centre = dataset.get(names[0], xr.DataArray())
    units = attribute(centre, "units") or ("radians" if names[0] == "clon" else "degrees")
    rank = dataset[bounds[0]].ndim
    longitude, latitude = (variable(dataset, name, rank).transpose(*centre.dims, ...) for name in bounds)
    points = angular_points(longitude, latitude, units)
    return from_corner_points(points.reshape(-1, *points.shape[-2:]), bounds[0])
