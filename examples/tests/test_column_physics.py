"""The example against plain loops that solve the same equations by other means."""

import functools
import json
import math
import subprocess

import numpy as np
import pytest
from conftest import built

DT, GRAVITY, WARMING = 120, 9.81, 2.5e6 / 1004
KELVIN = np.arange(150, 330)
TABLE = 610.78 * np.exp(17.27 * (KELVIN - 273.15) / (KELVIN - 35.85))


def run(*arguments):
    return subprocess.run([built("column_physics"), *map(str, arguments)], capture_output=True, text=True)


def simulate(backend, size, levels, steps, folder):
    """The report, and the fields with the column as their last index."""
    done = run("--backend", backend, "--size", size, "--levels", levels, "--steps", steps, "--dump", folder, "--json")
    assert done.returncode == 0, done.stderr
    fields = {path.stem: np.fromfile(path, "<f8").reshape(-1, size * size) for path in folder.glob("*.bin")}
    fields["water"] = fields["water"].reshape(3, levels, -1)
    return json.loads(done.stdout), fields


def condense(t, q, target, middle):
    """Saturation is linear between the table's entries, so the inverse of t + WARMING q_sat(t) is another table."""
    for n in range(len(t)):
        t[n] += (target[n] - t[n]) * DT / 3600
        saturated = np.interp(t[n] + WARMING * q[0, n], KELVIN + WARMING * 0.622 * TABLE / middle[n], KELVIN)
        condensed = max((saturated - t[n]) / WARMING, -q[1, n])
        converted = max(q[1, n] + condensed - 5e-4, 0) * DT / 1000
        t[n] += WARMING * condensed
        q[:, n] += -condensed, condensed - converted, converted


def fall(rain, t, middle, mass):
    """Returns the rain that lands, and the number of sub-steps."""
    density = middle / (287 * t)
    courant = density * 14.34 * (density * rain) ** 0.1346 * np.sqrt(1.15 / density) * DT / mass
    landed, count = 0, math.ceil(courant.max() / 0.9)
    for _ in range(count):
        flux = np.append(0, rain * mass * courant / count)
        rain -= np.diff(flux) / mass
        landed += flux[-1]
    return landed, count


def diffusion_matrix(mass):
    matrix = np.diag(mass)
    for n in range(len(mass) - 1):
        matrix[n : n + 2, n : n + 2] += 20 * DT / mass[n : n + 2].mean() * np.array([[1, -1], [-1, 1]])
    return np.linalg.inv(matrix) * mass


def plain_column(p, t, target, q, steps):
    t, q, ground, count = t.copy(), q.copy(), 0, 0
    middle, mass = (p[1:] + p[:-1]) / 2, np.diff(p) / GRAVITY
    mixing = diffusion_matrix(mass)
    for _ in range(steps):
        condense(t, q, target, middle)
        landed, count = fall(q[2], t, middle, mass)
        ground += landed
        q = q @ mixing.T
    above = np.append(0, np.cumsum(q.sum(axis=0) * mass))
    layers = np.diff(np.interp(5000 * np.arange(22), p, above))
    return {"temperature": t, "water": q, "ground": [ground], "path": above[-1:], "layers": layers, "substeps": count}


@pytest.fixture(scope="module")
def plain_loops(tmp_path_factory):
    @functools.cache
    def solve(size, levels, steps):
        _, start = simulate("naive", size, levels, 0, tmp_path_factory.mktemp("start"))
        names = "pressure", "temperature", "target", "water"
        columns = [plain_column(*(start[name][..., n] for name in names), steps) for n in range(size * size)]
        return {name: np.stack([column[name] for column in columns], axis=-1) for name in columns[0]}

    return solve


@pytest.mark.parametrize(("size", "levels"), [(1, 1), (3, 2), (5, 37)])
def test_matches_plain_loops(backend, plain_loops, tmp_path, size, levels):
    report, fields = simulate(backend, size, levels, 30, tmp_path)
    expected = plain_loops(size, levels, 30)
    for name in "temperature", "water", "ground", "path", "layers":
        np.testing.assert_allclose(fields[name], expected[name], rtol=1e-10, atol=1e-13, equal_nan=False, err_msg=name)
    assert (report["substeps_min"], report["substeps_max"]) == (expected["substeps"].min(), expected["substeps"].max())


def test_conserves_water_while_it_rains_on_the_hill(backend, tmp_path):
    report, fields = simulate(backend, 19, 40, 90, tmp_path)
    assert abs(report["water_drift"]) < 1e-14 and abs(report["remap_drift"]) < 1e-14
    assert report["rain_max"] > 1 and fields["water"].min() >= 0
    assert report["substeps_min"] == 0 and report["substeps_max"] > 2
    _, start = simulate(backend, 19, 40, 0, tmp_path)
    np.testing.assert_allclose(fields["layers"].sum(axis=0) + fields["ground"][0], start["path"][0], rtol=1e-13)


@pytest.mark.parametrize(
    "arguments",
    [["--levels", "0"], ["--size", "0"], ["--size", "65536", "--levels", "10000"], ["--dump", ""]],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in done.stderr
