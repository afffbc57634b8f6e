import json
import subprocess
import sys

import mesh_files as files
import numpy as np
import pytest
from conftest import built
from matplotlib.image import imread
from mesh_operators import main, picture
from mesh_operators.model import RESULTS, run_model
from mesh_operators.reader import read_mesh

COUNTS = "cells", "edges", "vertices", "boundary_edges"
ERRORS = "gradient_error", "divergence_error", "curl_error", "laplacian_error"


@pytest.fixture
def driver(tmp_path, capfd, monkeypatch):
    """Runs the driver in this process, on a dataset if given one; returns its report and the saved arrays."""
    outputs = "--picture", tmp_path / "picture.png", "--save", tmp_path / "saved.npz"

    def run(*arguments, mesh=None, draw=False):
        monkeypatch.setattr(main, "draw", picture.draw if draw else lambda *_: None)
        if mesh is not None:
            mesh.to_netcdf(tmp_path / "mesh.nc")
            arguments = "--mesh", tmp_path / "mesh.nc", *arguments
        common = "--model", built("mesh_operators"), "--json", "--steps", 0, *outputs
        status = main.main(list(map(str, [*common, *arguments])))
        out, err = capfd.readouterr()
        assert status == 0, err
        report = json.loads(out, parse_constant=pytest.fail)
        assert report["curl_of_gradient"] < 1e-14
        with np.load(tmp_path / "saved.npz") as saved:
            return report | dict(saved)

    return run


def test_the_stencils_match_numpy_on_a_polygon_of_several_batches(backend, tmp_path):
    files.flat(*files.wheel(70)).to_netcdf(tmp_path / "wheel.nc")
    mesh = read_mesh(tmp_path / "wheel.nc")
    sizes = {"p_cell": 71, "p_vertex": 140, "noise": 140, "wind_normal": 210, "wind_tangential": 210}
    given = {name: np.random.default_rng(n).normal(size=size) for n, (name, size) in enumerate(sizes.items())}
    mesh.centres[:, :2] += np.random.default_rng(9).uniform(-0.02, 0.02, (71, 2))  # skews every edge
    _, found = run_model(built("mesh_operators"), mesh, given, backend, 2)

    def difference(values, table):
        return values[table[:, 1]] - values[table[:, 0]]

    def contour(u):
        total = np.zeros(72)  # a missing cell's share goes to the last
        np.add.at(total, mesh.edge_cells, np.outer(u * mesh.length, [1, -1]))
        return total[:-1] / mesh.area

    steps = np.stack([difference(mesh.centres, mesh.edge_cells), difference(mesh.points, mesh.edge_vertices)], axis=1)
    rises = np.stack([difference(given["p_cell"], mesh.edge_cells), difference(given["p_vertex"], mesh.edge_vertices)])
    gradient = (np.linalg.pinv(steps) @ rises.T[..., None])[..., 0]
    across = np.where(mesh.coast, 0, np.sum(gradient * mesh.normals, axis=1))
    expected = {
        "gradient_normal": across,
        "gradient_tangential": rises[1] / mesh.length,
        "divergence": contour(given["wind_normal"]),
        "curl": contour(given["wind_tangential"]),
        "laplacian": contour(across),
        "noise_gradient": difference(given["noise"], mesh.edge_vertices) / mesh.length,
        "noise_curl": 0,
    }
    for name in RESULTS:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-10, atol=1e-11, err_msg=name)


@pytest.mark.parametrize("other", ["openmp", "checked", "cuda", "checked-cuda"])
def test_every_backend_gives_the_same_bits(driver, other, has_gpu, monkeypatch):
    if "cuda" in other and not has_gpu:
        pytest.skip("there is no GPU")
    monkeypatch.setenv("ISOTACH_STOP_AT_NAN", "1")
    lon, lat, cells = files.globe(13)
    expected, found = (driver("--backend", name, mesh=files.ugrid(lon, lat, cells[7:-40])) for name in ("naive", other))
    assert found["backend"] == other
    assert all(found[name].tobytes() == expected[name].tobytes() for name in RESULTS)


def periodic(n):
    return files.mpas(*files.torus(n), on_a_sphere="NO", x_period=1.0 * n, y_period=2.0 * n)


@pytest.mark.parametrize(
    ("refine", "converging"),
    [
        pytest.param(lambda run, n: run("--size", 1250 * n * n), ERRORS, id="built-in"),
        pytest.param(lambda run, n: run(mesh=files.ugrid(*files.globe(25 * n))), ERRORS, id="longitude-latitude"),
        pytest.param(lambda run, n: run(mesh=periodic(25 * n)), ERRORS, id="periodic"),
        pytest.param(
            lambda run, n: run(mesh=files.ugrid(*files.random_triangles(626 * n * n))), ERRORS[:3], id="random"
        ),
    ],
)
def test_the_errors_fall_under_refinement(driver, refine, converging):
    coarse, fine = refine(driver, 1), refine(driver, 2)
    assert fine["cells"] >= 5000 and fine["boundary_edges"] == 0
    for name in converging:
        assert fine[name] < min(0.6 * coarse[name], 0.05), name


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mesh.QU.1920km.151026.nc", [162, 480, 320, 0]),
        ("icon_grid_0001_R19B08_crop.nc", [45, 79, 35, 23]),
        ("triangular_grid_ICON.nc", [20480, 30720, 10242, 0]),
        ("fesom.mesh.diag.nc", [5839, 8986, 3140, 455]),
    ],
)
def test_real_meshes(driver, data, name, counts):
    report = driver("--mesh", data / "meshes" / name)
    assert [report[key] for key in COUNTS] == counts
    assert max(report[key] for key in ERRORS[:3]) < 0.1 and report["laplacian_error"] < 0.12


def test_a_mesh_with_no_interior_is_drawn_and_has_no_errors(driver):
    report = driver(mesh=files.flat([0, 1, 0], [0, 0, 1], [[0, 1, 2]]), draw=True)
    assert [report[key] for key in COUNTS + ERRORS] == [1, 3, 3, 3, None, None, None, None]
    assert imread(report["picture"]).std() > 0


def test_a_large_mesh_is_drawn_as_dots(driver, monkeypatch):
    monkeypatch.setattr(picture, "MOST_POLYGONS", 100)
    assert imread(driver("--size", 200, draw=True)["picture"]).std() > 0


def test_the_command_draws_its_own_sphere_in_the_working_folder(tmp_path):
    command = [sys.executable, main.__file__, "--model", built("mesh_operators"), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert [report[key] for key in COUNTS] == [6000, 17994, 11996, 0]
    assert report["seconds_per_step"] > 0 and report["picture"] == str(tmp_path / "mesh_operators.png")
    assert imread(report["picture"]).std() > 0.1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--mesh", "absent.nc"], "cannot read absent.nc"),
        (["--mesh", __file__], "not a NetCDF file"),
        (["--mesh", "a.nc", "--size", "20"], "not allowed with"),
        (["--mesh", "a.nc", "--save", "a.nc"], "would overwrite"),
        (["--size", "3"], "from 12"),
    ],
)
def test_bad_options_give_one_line(arguments, cause, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status = main.main(["--model", "no-model", *arguments])
    out, err = capfd.readouterr()
    assert (status, out, err.count("\n")) == (1, "", 1) and cause in err
    assert not list(tmp_path.iterdir())
