import mesh_files as files
import numpy as np
import pytest
import xarray as xr
from common.driver import Refusal
from mesh_operators.reader import read_mesh

LON, LAT, CELLS = GLOBE = files.globe(6)
TABLE = files.pad(CELLS)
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
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_sphere(read, name):
    mesh = read(SPELLINGS[name])
    assert counts(mesh) == (72, 132, 62, 0)
    assert mesh.area.sum() == pytest.approx(4 * np.pi, rel=1e-6)
    np.testing.assert_allclose(mesh.centres, read(SPELLINGS["plain"]).centres, atol=1e-6)
    assert (mesh.spacing()[0] > 0).all()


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
