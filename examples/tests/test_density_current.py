import functools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

DRIVER = Path(__file__).parents[1] / "density_current" / "main.py"
G, CP, CV, K = 9.81, 1004, 717, 75


@pytest.fixture
def model(density_current_model):
    return lambda *words: subprocess.run([density_current_model, *map(str, words)], capture_output=True, text=True)


@pytest.fixture
def driver(density_current_model, tmp_path):
    line = [sys.executable, DRIVER, "--model", density_current_model]
    return lambda *words: subprocess.run([*line, *words], capture_output=True, text=True, cwd=tmp_path)


@functools.cache
def reference(rows, steps, dt):
    """The same scheme without walls: on a periodic domain that holds the model's and its three mirror images."""
    dx = 6400 / rows
    z, x = np.meshgrid(*((np.arange(2 * n) + 0.5) * dx for n in (rows, 4 * rows)), indexing="ij")
    up = np.sign(6400 - z)
    z, x = np.minimum(z, 12800 - z), np.minimum(x, 51200 - x)
    exner = 1 - G * z / (300 * CP)

    def at(q, n, axis):
        return np.roll(q, -n, axis)

    def on_faces(q, axis):
        return (q + at(q, -1, axis)) / 2

    def on_cells(q, axis):
        return (q + at(q, 1, axis)) / 2

    def carried(q, u, w):
        weights = dict(zip(range(-3, 3), np.array([-2, 15, -60, 20, 30, -3]) / (60 * dx), strict=True))
        return sum(
            np.maximum(side * wind, 0) * weight * at(q, side * n, axis)
            for axis, wind in enumerate((w, u))
            for side in (1, -1)
            for n, weight in weights.items()
        )

    def diffused(q):
        return K * sum(at(q, n, axis) - q for n in (1, -1) for axis in (0, 1)) / dx**2

    def tendencies(u, w, theta, p):
        push_w, push_u = (-CP * on_faces(300 + theta, axis) * (p - at(p, -1, axis)) / dx for axis in (0, 1))
        centred = on_cells(u, 1), on_cells(w, 0)
        expansion = (at(u, 1, 1) - u + at(w, 1, 0) - w) / dx - diffused(theta) / (300 + theta)
        return np.array(
            [
                push_u + diffused(u) - carried(u, u, on_faces(centred[1], 1)),
                push_w + diffused(w) - carried(w, on_faces(centred[0], 0), w) + on_faces(up * G * theta / 300, 0),
                diffused(theta) - carried(theta, *centred),
                up * centred[1] * G / (300 * CP) - 287 / CV * (exner + p) * expansion - carried(p, *centred),
            ]
        )

    state = np.zeros((4, *x.shape))
    state[2] = -7.5 * (1 + np.cos(np.pi * np.minimum(np.hypot(x / 4000, (z - 3000) / 2000), 1))) / exner
    for _ in range(steps):
        guess = state
        for share in 3, 2, 1:
            guess = state + dt / share * tendencies(*guess)
        state = guess
    u, w, theta, p = state[:, : rows + 1, : 4 * rows + 1]
    return {"u": u[:-1], "w": w[:, :-1], "theta": theta[:-1, :-1], "p": p[:-1, :-1]}


@pytest.mark.parametrize(("rows", "steps"), [(4, 30), (11, 300)])
def test_matches_numpy_without_walls(model, backend, tmp_path, rows, steps):
    run = model("--backend", backend, "--dx", 6400 / rows, "--steps", steps, "--dump", tmp_path, "--json")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    expected = reference(rows, steps, report["dt"])
    for name, values in expected.items():
        found = np.fromfile(tmp_path / f"{name}.bin", "<f8").reshape(values.shape)
        np.testing.assert_allclose(found, values, rtol=0, atol=1e-10 * np.abs(values).max())
    for key in "theta_min", "u_max", "u_min", "w_max", "w_min":
        name, extreme = key.split("_")
        assert report[key] == pytest.approx(getattr(np, extreme)(expected[name]), abs=1e-8)
    ground = expected["theta"][0]
    if steps < 100:  # the bubble is still falling
        assert report["front"] == 0
    else:
        centres = (np.arange(4 * rows) + 0.5) * report["dx"]
        assert np.interp(report["front"], centres, ground) == pytest.approx(-1)
        assert (ground[centres > report["front"]] > -1).all()


def test_the_default_run_is_near_the_paper_and_drawn(driver, has_gpu, tmp_path):
    run = driver("--json")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["backend"] == ("cuda" if has_gpu else "openmp")
    assert report["steps"] * report["dt"] == pytest.approx(900)
    paper = {"u_max": 36.46, "u_min": -15.19, "w_max": 12.93, "w_min": -15.95}
    assert {key: report[key] for key in paper} == pytest.approx(paper, rel=0.02)
    assert report["theta_min"] == pytest.approx(-9.77, abs=0.15)
    assert report["front"] == pytest.approx(15537, abs=250)
    assert Path(report["picture"]) == tmp_path / "density_current.png"
    assert imread(report["picture"]).std() > 0.05


def test_the_start_is_drawn_on_the_nearest_grid_that_fits(driver, tmp_path):
    run = driver("--dx", "1500", "--steps", "0", "--picture", "a b.svg", "--dump", "fields")
    assert run.returncode == 0 and "Warning" not in run.stderr, run.stderr
    assert ["dx", "1600"] in map(str.split, run.stdout.splitlines())
    assert (tmp_path / "a b.svg").exists() and (tmp_path / "fields" / "theta.bin").exists()


@pytest.mark.parametrize(
    "arguments",
    [*(["--dx", value] for value in ("0", "-50", "1", "1e9", "nan", "fine", "")), ["--steps", "-1"], ["--dump", ""]],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(model, arguments):
    run = model(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in run.stderr


@pytest.mark.parametrize("arguments", [["--dx", "0"], ["--picture", "no/folder.png"]], ids=" ".join)
def test_the_driver_refuses_in_one_line_and_writes_nothing(driver, tmp_path, arguments):
    run = driver(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in run.stderr and not list(tmp_path.iterdir())
