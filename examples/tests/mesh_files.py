"""Small meshes, and datasets that hold them as the files of each format do."""

from itertools import groupby, pairwise

import numpy as np
import xarray as xr
from scipy.spatial import ConvexHull


def pad(cells, fill=-1):
    """A table of the cells. `fill` may be a function of the cell."""
    width = max(map(len, cells))
    return np.array([[*cell, *[fill(cell) if callable(fill) else fill] * (width - len(cell))] for cell in cells])


def globe(rows, merged_poles=True):
    """Longitudes and latitudes in degrees, and the cells of a regular grid: quadrilaterals, and triangles at a pole."""
    lon, lat = np.meshgrid(np.arange(2 * rows) * 180 / rows, np.linspace(-90, 90, rows + 1))
    number = np.arange(lon.size).reshape(lon.shape)
    if merged_poles:
        number[[0, -1]] = number[[0, -1], :1]
    east = np.roll(number, -1, axis=1)
    quads = np.stack([number[:-1], east[:-1], east[1:], number[1:]], axis=-1).reshape(-1, 4)
    return lon.ravel(), lat.ravel(), [list(dict.fromkeys(quad)) for quad in quads.tolist()]


def random_triangles(vertices):
    """A sphere of triangles of every shape, in both windings."""
    points = np.random.default_rng(1).normal(size=(vertices, 3))
    x, y, z = (points / np.linalg.norm(points, axis=1, keepdims=True)).T
    cells = ConvexHull(np.stack([x, y, z], axis=1)).simplices.tolist()
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(z)), cells


def cubed_sphere(n):
    """The longitudes and latitudes [panel, row, column] of six panels of n x n cells, each with its own rim."""
    a, b = np.meshgrid(*[np.tan(np.linspace(-np.pi / 4, np.pi / 4, n + 1))] * 2)
    panels = [np.roll([side + 0 * a, a, b], axis, axis=0) for axis in range(3) for side in (-1, 1)]
    x, y, z = np.moveaxis(panels, 1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def patches(x, y):
    """Nodes and cells from coordinates [patch, row, column]. No two patches share a node."""
    n = np.arange(np.size(x)).reshape(np.shape(x))
    quads = np.stack([n[:, :-1, :-1], n[:, :-1, 1:], n[:, 1:, 1:], n[:, 1:, :-1]], axis=-1)
    return np.ravel(x), np.ravel(y), quads.reshape(-1, 4).tolist()


def unshared(x, y, cells):
    """Each cell gets nodes of its own."""
    nodes, starts = np.concatenate(cells), np.cumsum([0, *map(len, cells)])
    return np.array(x)[nodes], np.array(y)[nodes], [list(range(*ends)) for ends in pairwise(starts)]


def cartesian(lon, lat):
    lon, lat = np.radians([lon, lat])
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def torus(n):
    """Triangles on a plane that repeats after n and 2 n."""
    x, y = np.meshgrid(np.arange(n, dtype=float), 2.0 * np.arange(n))
    here = np.arange(n * n).reshape(n, n)
    east, north, far = np.roll(here, -1, 1), np.roll(here, -1, 0), np.roll(here, (-1, -1), (0, 1))
    return x.ravel(), y.ravel(), np.stack([here, east, far, here, far, north], axis=-1).reshape(-1, 3).tolist()


def wheel(sides):
    """A polygon in a ring of quadrilaterals."""
    rim = np.exp(2j * np.pi * np.arange(sides) / sides)
    points = np.concatenate([rim, 1.5 * rim])
    ring = [[n, n + sides, (n + 1) % sides + sides, (n + 1) % sides] for n in range(sides)]
    return points.real, points.imag, [list(range(sides)), *ring]


def ugrid(x, y, cells, units=("degrees_east", "degrees_north"), **attributes):
    """`cells` is a list, or a table to store as it is with `attributes`."""
    if isinstance(cells, list):
        cells, attributes = pad(cells), {"_FillValue": -1}
    topology = {"cf_role": "mesh_topology", "node_coordinates": "x y", "face_node_connectivity": "faces"}
    return xr.Dataset(
        {
            "mesh": ((), 0, topology),
            "x": ("node", np.array(x, float), {"units": units[0]}),
            "y": ("node", np.array(y, float), {"units": units[1]}),
            "faces": (("face", "corner"), cells, attributes),
        }
    )


def flat(x, y, cells):
    return ugrid(x, y, cells, ("m", "m"))


def mpas(x, y, cells, fill=-1, **attributes):
    planar = attributes.get("on_a_sphere", "YES").startswith("NO")
    places = {"xVertex": x, "yVertex": y} if planar else {"lonVertex": np.radians(x), "latVertex": np.radians(y)}
    tables = {
        "verticesOnCell": (("nCells", "maxEdges"), pad(cells, fill) + 1),
        "nEdgesOnCell": ("nCells", list(map(len, cells))),
    }
    return xr.Dataset(tables | {name: ("nVertices", values) for name, values in places.items()}, attrs=attributes)


def icon(x, y, cells, **attributes):
    places = {"vlon": np.radians(x), "vlat": np.radians(y), "cartesian_x_vertices": x, "cartesian_y_vertices": y}
    table = {"vertex_of_cell": (("nv", "cell"), pad(cells).T + 1)}
    return xr.Dataset(table | {name: ("vertex", values) for name, values in places.items()}, attrs=attributes)


def bounds(lon, lat, cells):
    """Corner coordinates alone, in float32, with the longitudes of every other cell a turn further on."""
    table = pad(cells, lambda cell: cell[-1])
    turns = 360 * (np.arange(len(table))[:, None] % 2 - 1)
    dataset = xr.Dataset()
    for name, corners in ("clon", lon[table] + turns), ("clat", lat[table]):
        dataset[f"{name}_bnds"] = ("ncells", "vertices"), np.radians(corners).astype(np.float32)
        dataset[name] = "ncells", np.radians(corners[:, 0]), {"units": "radian", "bounds": f"{name}_bnds"}
    return dataset


def scrip(lon, lat, cells, units="degrees"):
    table = pad(cells, lambda cell: cell[-1])
    dataset = xr.Dataset({"grid_dims": ("grid_rank", [len(table)]), "grid_imask": ("grid_size", [1] * len(table))})
    for name, angles in ("lon", lon), ("lat", lat):
        corners = (angles if units == "degrees" else np.radians(angles))[table]
        dataset[f"grid_corner_{name}"] = ("grid_size", "grid_corners"), corners, {"units": units}
        dataset[f"grid_center_{name}"] = "grid_size", corners.mean(axis=1), {"units": units}
    return dataset


def esmf(x, y, cells, units="degrees", start_index=1, is_ragged=False):
    table = ("elementCount", "maxNodePElement"), pad(cells, -1 - start_index) + start_index
    if is_ragged:
        table = "connectionCount", np.concatenate(cells) + start_index
    return xr.Dataset(
        {
            "nodeCoords": (("nodeCount", "coordDim"), np.transpose([x, y]), {"units": units}),
            "elementConn": (*table, {"_FillValue": -1} | ({} if start_index == 1 else {"start_index": start_index})),
            "numElementConn": ("elementCount", np.int8([len(cell) for cell in cells])),
        }
    )


def exodus(points, cells, kind="SHELL", is_split=False):
    """Each run of cells with one number of nodes is a block."""
    dataset = xr.Dataset({"coord": (("num_dim", "num_nodes"), np.array(points, float))})
    if is_split:
        dataset = xr.Dataset({f"coord{a}": axis for a, axis in zip("xyz", dataset["coord"], strict=False)})
    for n, (_, block) in enumerate(groupby(cells, len), 1):
        dimensions = f"num_el_in_blk{n}", f"num_nod_per_el{n}"
        dataset[f"connect{n}"] = dimensions, np.int32(list(block)) + 1, {"elem_type": kind}
    return dataset


def geos(lon, lat):
    dimensions = "nf", "YCdim", "XCdim"
    corners = {"corner_lons": (lon % 360, "degrees_east"), "corner_lats": (lat, "degrees_north")}
    return xr.Dataset({name: (dimensions, angles, {"units": units}) for name, (angles, units) in corners.items()})


def fesom2(lon, lat, cells):
    table = ("ntriags", "Three"), np.array(cells) + 1
    return xr.Dataset({"lon": ("ncells", lon), "lat": ("ncells", lat), "triag_nodes": table})
