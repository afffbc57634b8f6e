import sys

import mesh_files as files
import numpy as np
import pytest
import xarray as xr
from common.driver import Refusal, guarded_main
from mesh_operators.reader import read_mesh

LON, LAT, CELLS = GLOBE = files.globe(6)
TABLE = files.pad(CELLS)
CUBE = files.cubed_sphere(4)
SQUARE = [0, 1, 1, 0, 0.5, 0.5], [0, 0, 1, 1, -1, 0]


@pytest.fixture
def read(tmp_path):
    def run(dataset, **options):
        dataset.to_netcdf(tmp_path / "mesh.nc", **options)
        return read_mesh(tmp_path / "mesh.nc")

    return run


def counts(mesh):
    return len(mesh.area), len(mesh.length), len(mesh.points), mesh.coast.sum()


def described(dataset, **attributes):
    dataset["mesh"].attrs |= attributes
    return dataset


def changed(dataset, name, index, value):
    dataset = dataset.copy(deep=True)
    dataset[name].values[index] = value
    return dataset


def cartesian_mpas():
    dataset = files.mpas(*GLOBE)
    lon, lat = dataset["lonVertex"], dataset["latVertex"]
    places = {"xVertex": np.cos(lat) * np.cos(lon), "yVertex": np.cos(lat) * np.sin(lon), "zVertex": np.sin(lat)}
    return dataset.drop_vars(["lonVertex", "latVertex"]).assign({name: 6371e3 * x for name, x in places.items()})


def unitless(dataset, x, y, x_attributes=(), y_attributes=()):
    dataset["x"].attrs, dataset["y"].attrs = x_attributes, y_attributes
    return described(dataset.rename(x=x, y=y), node_coordinates=f"{x} {y}")


def cartesian_ugrid():
    x, y, z = 6371e3 * files.cartesian(LON, LAT)
    return described(files.flat(x, y, CELLS).assign(z=("node", z, {"units": "m"})), node_coordinates="x y z")


def unsigned_table():
    table = np.where(TABLE < 0, 255, TABLE + 100).astype(np.uint8).view(np.int8)
    attributes = {"_Unsigned": "true", "_FillValue": np.int8(-1), "valid_range": np.int8([0, -2])}
    return files.ugrid(np.append([0] * 100, LON), np.append([0] * 100, LAT), table, **attributes)


def curvilinear():
    dataset = xr.Dataset()
    for name, angles, side in ("longitude", LON, "east"), ("latitude", LAT, "north"):
        corners = angles[files.pad(files.globe(6, merged_poles=False)[2])].reshape(6, 12, 4)
        dataset[f"vertices_{name}"] = ("j", "i", "vertices"), corners
        dataset[name] = ("j", "i"), corners[..., 0], {"units": f"degrees_{side}", "bounds": f"vertices_{name}"}
    return dataset


SPELLINGS = {
    "plain": files.ugrid(*GLOBE),
    "one-based": files.ugrid(LON, LAT, TABLE + 1, start_index=1, _FillValue=0),
    "start_index as text": files.ugrid(LON, LAT, TABLE + 1, start_index="1"),
    "undeclared fill": files.ugrid(LON, LAT, TABLE),
    "large fill": files.ugrid(LON, LAT, files.pad(CELLS, 999999), _FillValue=999999),
    "least fill": files.ugrid(LON, LAT, files.pad(CELLS, -(2**63)), _FillValue=-(2**63)),
    "unsigned": files.ugrid(LON, LAT, TABLE.astype(np.uint32), _FillValue=np.uint32(2**32 - 1)),
    "reals": files.ugrid(LON, LAT, files.pad(CELLS, np.nan)),
    "last corner repeated": files.ugrid(LON, LAT, files.pad(CELLS, lambda cell: cell[-1])),
    "closed rings": files.ugrid(LON, LAT, [[*cell, cell[0]] for cell in CELLS]),
    "mixed winding": files.ugrid(LON, LAT, [cell[:: 1 if n % 3 else -1] for n, cell in enumerate(CELLS)]),
    "many nodes at a pole": files.ugrid(*files.globe(6, merged_poles=False)),
    "transposed": described(files.ugrid(*GLOBE).transpose(), face_dimension="face"),
    "transposed in silence": files.ugrid(*GLOBE).transpose(),
    "latitude first": described(files.ugrid(*GLOBE), node_coordinates="y x"),
    "radians": files.ugrid(np.radians(LON), np.radians(LAT), CELLS, ("rad", "rad")),
    "after a network": xr.Dataset({"rivers": ((), 0, {"cf_role": "mesh_topology"})}).merge(files.ugrid(*GLOBE)),
    "mpas": files.mpas(*GLOBE),
    "mpas with stale slots": files.mpas(*GLOBE, fill=len(LON)),
    "mpas without angles": cartesian_mpas(),
    "icon": files.icon(*GLOBE),
    "bounds": files.bounds(*GLOBE),
    "bounds of a curvilinear grid": curvilinear(),
    "topology as a coordinate": files.ugrid(*GLOBE).set_coords("mesh"),
    "cartesian": cartesian_ugrid(),
    "unsigned by attribute": unsigned_table(),
    "angles by standard name": unitless(files.ugrid(*GLOBE), "a", "b", {"standard_name": "longitude"}),
    "angles by long name": unitless(
        files.ugrid(*GLOBE), "a", "b", {"long_name": "Longitude"}, {"long_name": "node lat"}
    ),
    "angles by whole words": unitless(files.ugrid(*GLOBE), "flat_mesh_lon", "nodeLatitude"),
    "angles by their difference": unitless(files.ugrid(*GLOBE), "vlon", "vlat"),
    "no node shared": files.ugrid(*files.unshared(*GLOBE)),
    "mpas with no node shared": files.mpas(*files.unshared(*GLOBE)),
    "icon with no node shared": files.icon(*files.unshared(*GLOBE)),
    "scrip": files.scrip(*GLOBE),
    "scrip in radians": files.scrip(*GLOBE, units="radians"),
    "scrip transposed": files.scrip(*GLOBE).transpose(),
    "scrip of corners alone": files.scrip(*GLOBE)[["grid_corner_lon", "grid_corner_lat"]],
    "esmf": files.esmf(*GLOBE),
    "esmf from 0": files.esmf(*GLOBE, start_index=0),
    "esmf without padding": files.esmf(*GLOBE, is_ragged=True),
    "esmf in radians": files.esmf(np.radians(LON), np.radians(LAT), CELLS, units="radians"),
    "exodus": files.exodus(files.cartesian(LON, LAT), CELLS),
    "exodus in metres, by axis": files.exodus(6371e3 * files.cartesian(LON, LAT), CELLS, is_split=True),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_sphere(read, name):
    mesh = read(SPELLINGS[name])
    assert counts(mesh) == (72, 132, 62, 0)
    assert mesh.area.sum() == pytest.approx(4 * np.pi, rel=1e-6)
    np.testing.assert_allclose(mesh.centres, read(SPELLINGS["plain"]).centres, atol=1e-6)
    assert (mesh.spacing()[0] > 0).all()


@pytest.mark.parametrize("name", ["scrip", "esmf", "exodus", "unsigned by attribute", "cartesian"])
def test_the_classic_format_gives_the_same_sphere(read, name):
    assert counts(read(SPELLINGS[name], format="NETCDF3_64BIT")) == (72, 132, 62, 0)


@pytest.mark.parametrize("kind", ["ugrid", "esmf", "exodus"])
def test_what_uxarray_writes_is_read(read, kind):
    ux = pytest.importorskip("uxarray")
    table = np.where(TABLE < 0, ux.INT_FILL_VALUE, TABLE)
    mesh = read(ux.Grid.from_topology(LON, LAT, table, fill_value=ux.INT_FILL_VALUE).to_xarray(kind))
    assert counts(mesh) == (72, 132, 62, 0)
    assert mesh.area.sum() == pytest.approx(4 * np.pi)


def test_only_its_formats_need_uxarray(read, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uxarray", None)
    assert counts(read(SPELLINGS["plain"])) == (72, 132, 62, 0)
    assert guarded_main("example", lambda: read(SPELLINGS["scrip"])) == 1
    assert capsys.readouterr().err == "example: this needs the Python package uxarray; install it with pip\n"


def test_fesom2_triangles(read):
    triangles = files.random_triangles(20)
    np.testing.assert_allclose(read(files.fesom2(*triangles)).area, read(files.ugrid(*triangles)).area)


def noisy(angles, size):
    return angles + np.random.default_rng(1).uniform(-size, size, angles.shape)


@pytest.mark.parametrize(
    "dataset",
    [
        files.ugrid(*files.patches(*CUBE)),
        files.ugrid(*files.patches(CUBE[0] + 360 * np.arange(-3, 3)[:, None, None], CUBE[1])),
        files.ugrid(*files.patches(noisy(CUBE[0], 3e-5), CUBE[1])),
        files.esmf(*files.patches(*CUBE)),
        files.geos(*CUBE),
        files.geos(*np.float32(CUBE)),
    ],
)
def test_the_panels_of_a_cubed_sphere_are_joined(read, dataset):
    mesh = read(dataset)
    assert counts(mesh) == (96, 192, 98, 0)
    assert mesh.area.sum() == pytest.approx(4 * np.pi)


def two_squares(gap):
    x, y = np.meshgrid([0.0, 1, 2], [0.0, 1, 2])
    return files.patches([x, x + 2 + gap], [y, y])


@pytest.mark.parametrize(("gap", "expected"), [(0, (8, 22, 15, 12)), (1e-7, (8, 22, 15, 12)), (1e-3, (8, 24, 18, 16))])
@pytest.mark.parametrize("write", [files.flat, files.ugrid])
def test_patches_are_joined_but_not_across_a_narrow_channel(read, write, gap, expected):
    assert counts(read(write(*two_squares(gap)))) == expected


def test_cells_finer_than_rounding_stay_apart(read):
    x, y, cells = two_squares(0)
    assert counts(read(files.ugrid(100 + 1e-5 * x, 1e-5 * y, cells))) == (8, 22, 15, 12)


def test_a_periodic_plane_may_repeat_its_rim(read):
    x, y, cells = files.patches(*np.array(np.meshgrid(np.arange(5.0), np.arange(5.0)))[:, None])
    assert counts(read(files.mpas(x, y, cells, on_a_sphere="NO", x_period=4.0, y_period=4.0))) == (16, 32, 16, 0)


def test_a_sphere_with_one_cell_of_land_keeps_its_coast(read):
    lon, lat, cells = files.patches(*CUBE)
    assert counts(read(files.ugrid(lon, lat, cells[1:]))) == (95, 192, 98, 4)


X, Y, QUADS = PLANE = two_squares(0)
PROJECTED = {"standard_name": "projection_x_coordinate"}
PLANES = {
    "flat_node": unitless(files.flat(*PLANE), "flat_node_x", "flat_node_y"),
    "along and plateau": unitless(files.flat(*PLANE), "along_shore", "plateau"),
    "projected": unitless(files.flat(*PLANE), "lon", "lat", PROJECTED),
    "lengths named as angles": unitless(files.flat(*PLANE), "lon", "lat", {"units": "km"}, {"units": "km"}),
    "with depths": described(files.flat(*PLANE).assign(z=("node", X * Y)), node_coordinates="x y z"),
    "esmf": files.esmf(*PLANE, units="km"),
    "exodus": files.exodus([X, Y], QUADS, "QUAD4"),
    "exodus at a height": files.exodus([X, Y, 0 * X + 5], QUADS, is_split=True),
}


@pytest.mark.parametrize("name", PLANES)
def test_a_plane_is_not_taken_for_a_sphere(read, name):
    mesh = read(PLANES[name])
    assert counts(mesh) == (8, 22, 15, 12)
    np.testing.assert_allclose(mesh.area, 1)


def test_a_quadratic_element_has_only_its_corners(read):
    points = [0, 2, 2, 0, 1, 2, 1, 0, 1], [0, 0, 2, 2, 0, 1, 2, 1, 1]
    mesh = read(files.exodus(points, [list(range(9))], "QUAD9"))
    assert (counts(mesh), *mesh.area) == ((1, 4, 4, 4), 4)


def test_a_table_that_can_only_be_one_based_needs_no_start_index(read):
    lon, lat, cells = files.random_triangles(20)
    assert counts(read(files.ugrid(lon, lat, np.array(cells) + 1))) == (36, 54, 20, 0)


@pytest.mark.parametrize(
    "dataset",
    [
        files.mpas(*files.torus(5), on_a_sphere="NO    ", is_periodic="YES", x_period=5.0, y_period=10.0),
        files.icon(*files.torus(5), grid_geometry=2, domain_length=5.0, domain_height=10.0),
    ],
)
def test_periodic_planes_are_closed(read, dataset):
    mesh = read(dataset)
    assert counts(mesh) == (50, 75, 25, 0)
    np.testing.assert_allclose(mesh.area, 1)


def test_a_concave_cell_has_its_area_and_centroid(read):
    mesh = read(files.flat([2, 1, 1, 0, 0, 2], [1, 1, 2, 2, 0, 0], [list(range(6))]))
    np.testing.assert_allclose([*mesh.area, *mesh.centres[0]], [3, 5 / 6, 5 / 6, 0])


def test_a_side_that_is_negligible_in_one_cell_leaves_its_smaller_neighbour_too(read):
    x, y = [0, 1e-6, 1, -1, 0.01, -0.01], [0, 0, 1, 1, -0.01, -0.01]
    assert counts(read(files.flat(x, y, [[0, 1, 2, 3], [1, 0, 5, 4]]))) == (2, 6, 5, 6)


FAULTS = {
    "holds no mesh": xr.Dataset({"u": (("lat", "lon"), np.ones((3, 4)))}),
    "names no face_node_connectivity": xr.Dataset({"rivers": ((), 0, {"cf_role": "mesh_topology"})}),
    "variable faces, which is absent": files.ugrid(*GLOBE).drop_vars("faces"),
    "must name two": described(files.ugrid(*GLOBE), node_coordinates="x"),
    "faces is empty": files.ugrid(*GLOBE).isel(face=slice(0)),
    "faces must be a 2-dimensional": files.ugrid(*GLOBE).isel(corner=0),
    "differ in size": files.ugrid(*GLOBE).assign(y=("other", LAT[1:])),
    "start_index of faces is 2": files.ugrid(LON, LAT, TABLE, start_index=2),
    "start_index is 'one'": files.ugrid(LON, LAT, TABLE, start_index="one"),
    "cell 20 .* faces has the index 84, .* 0 to 83": changed(files.ugrid(*GLOBE), "faces", (20, 1), 84),
    "has the index -7": changed(files.ugrid(*GLOBE), "faces", (20, 1), -7),
    "verticesOnCell has the index -7": changed(files.mpas(*GLOBE), "verticesOnCell", (20, 1), -7),
    "vertex_of_cell has the index 85": changed(files.icon(*GLOBE), "vertex_of_cell", (0, 0), 85),
    "coordinates are missing": changed(files.ugrid(*GLOBE), "x", 30, np.nan),
    "beyond the poles": files.ugrid(LON, LAT, CELLS, ("radians", "radians")),
    "fewer slots than its nEdgesOnCell": changed(files.mpas(*GLOBE), "nEdgesOnCell", 3, 5),
    "fewer corners than": changed(files.mpas(*GLOBE), "nEdgesOnCell", 3, 4),
    "133 edges, but the file has 132": changed(files.mpas(*GLOBE), "nEdgesOnCell", 20, 3).assign(nEdges=range(132)),
    "fewer than three distinct": files.flat(*SQUARE, [[0, 1, 2], [0, 2, 2]]),
    "one vertex twice": files.flat(*SQUARE, [[0, 1, 2, 0, 3, 4]]),
    "has no area": files.flat(*SQUARE, [[0, 5, 1]]),
    "cells 0, 1, 2 .* only two cells": files.flat(*SQUARE, [[0, 1, 2], [0, 1, 3], [0, 1, 4]]),
    "cells 0, 1 .* overlap": files.flat(*SQUARE, [[0, 1, 2], [1, 0, 3]]),
    "nodes should coincide": files.ugrid(*files.patches(noisy(CUBE[0], 1e-2), CUBE[1])),
    "both must be angles": files.ugrid(*GLOBE, ("degrees_east", "m")),
    "grid_corner_lat, which is absent": files.scrip(*GLOBE).drop_vars("grid_corner_lat"),
    "grid_corner_lon has corners whose": changed(files.scrip(*GLOBE), "grid_corner_lat", 5, np.nan),
    "elementConn has the index 85": changed(files.esmf(*GLOBE), "elementConn", (20, 1), 85),
    "fewer corners than numElementConn": changed(files.esmf(*GLOBE), "numElementConn", 3, 4),
    "numElementConn counts 265": changed(files.esmf(*GLOBE, is_ragged=True), "numElementConn", 3, 4),
    "connect has the index 99": changed(files.exodus([X, Y], QUADS), "connect1", (0, 0), 99),
    "holds TETRA elements": files.exodus([X, Y, X * Y], QUADS, "TETRA"),
    "neither on a sphere": files.exodus([X, Y, X * Y], QUADS),
    "corner_lons has a corner whose": changed(files.geos(*CUBE), "corner_lats", (0, 1, 1), np.nan),
    "clon_bnds has corners whose": changed(files.bounds(*GLOBE), "clat_bnds", 5, np.nan),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_names_the_file_and_the_cause(read, cause):
    with pytest.raises(Refusal, match=f"mesh.nc: .*{cause}"):
        read(FAULTS[cause])


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_truncated_file_is_refused(read, kind, tmp_path):
    read(files.mpas(*GLOBE), format=kind)
    (tmp_path / "cut.nc").write_bytes((tmp_path / "mesh.nc").read_bytes()[:-200])
    with pytest.raises(Refusal, match="truncated"):
        read_mesh(tmp_path / "cut.nc")


def test_the_geometry_agrees_with_what_the_real_files_store(data):
    for name, area, length, radius in (
        ("mesh.QU.1920km.151026.nc", "areaCell", "dvEdge", 1),
        ("icon_grid_0001_R19B08_crop.nc", "cell_area", "edge_length", 6371229),
    ):
        mesh = read_mesh(data / "meshes" / name)
        with xr.open_dataset(data / "meshes" / name) as stored:
            np.testing.assert_allclose(mesh.area * radius**2, stored[area], rtol=1e-6)
            np.testing.assert_allclose(np.sort(mesh.length) * radius, np.sort(stored[length]), rtol=1e-6)


@pytest.mark.parametrize("name", ["fesom.mesh.diag.nc", "mesh.QU.1920km.151026.nc", "icon_grid_0001_R19B08_crop.nc"])
def test_a_real_mesh_is_joined_again_from_its_cells(read, data, name):
    mesh = read_mesh(data / "meshes" / name)
    x, y, z = mesh.points.T
    cells = [row[row >= 0] for row in mesh.cell_vertices]
    lon, lat, cells = files.unshared(np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(z)), cells)
    for write in files.ugrid, files.scrip, files.esmf:
        again = read(write(lon, lat, cells))
        assert counts(again) == counts(mesh)
        np.testing.assert_allclose(again.area, mesh.area, rtol=1e-6)
