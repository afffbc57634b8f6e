"""Small meshes, and datasets that hold them as UGRID, MPAS and ICON files do."""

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
