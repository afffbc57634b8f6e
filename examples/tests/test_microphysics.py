"""The cloud scheme against its plain loops and its budget, and the reading of columns."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import built

SWITCHES = "ice_supersaturation", "power_law_rain", "given_aerosol", "riming", "variable_speeds"
NAMES = "PT", "PQ", "PAP", "PAPH", "PA", "PVERVEL", "PCLV"
LEVELS, COUNT = 12, 5


def run(*arguments):
    return subprocess.run([built("microphysics"), *map(str, arguments)], capture_output=True, text=True)


def simulate(*arguments):
    done = run("--json", *arguments)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert abs(report["water_drift"]) < 1e-12 and report["reference_error"] < 1e-11
    return report


def refusal(*arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


def write(folder, **arrays):
    for name, values in arrays.items():
        values.astype("<f8").tofile(folder / f"input_{name}.dat")


def read(folder, name):
    return np.fromfile(folder / f"input_{name}.dat", "<f8").reshape(-1, COUNT)


@pytest.fixture
def columns(tmp_path):
    random = np.random.default_rng(1)
    half = np.linspace(0, 1, LEVELS + 1)[:, None] * random.uniform(9e4, 1e5, COUNT)
    p = (half[1:] + half[:-1]) / 2
    t = np.maximum(random.uniform(265, 295, COUNT) * (p / 1e5) ** 0.19, 210)
    q = random.uniform(0.5, 1.1, p.shape) * 380 * np.exp(17.5 * (t - 273) / (t - 32)) / p
    cover, omega = random.uniform(-1, 1, (2, *p.shape))
    condensate = random.uniform(-1e-6, 5e-5, (5, *p.shape))
    write(tmp_path, PT=t, PQ=q, PAP=p, PAPH=half, PA=cover.clip(0), PVERVEL=omega, PCLV=condensate)
    return tmp_path


@pytest.mark.parametrize(("size", "levels", "steps"), [(37, 61, 5), (1, 1, 2), (9, 20, 300)])
def test_its_own_columns(backend, size, levels, steps):
    assert simulate("--backend", backend, "--size", size, "--levels", levels, "--steps", steps)["precipitation"] > 0


def test_real_columns(backend, data):
    report = simulate("--backend", backend, "--columns", data / "columns")
    assert (report["size"], report["levels"]) == (100, 137) and 0.01 < report["precipitation"] < 1


def test_each_switch_changes_the_result():
    options = [[], *(["--off", name] for name in SWITCHES), ["--off", ",".join(SWITCHES)]]
    assert len({simulate("--size", 19, "--levels", 40, *off)["precipitation"] for off in options}) == len(options)


def test_every_backend_dumps_the_same_bytes(backend, tmp_path):
    def dump(name):
        simulate("--backend", name, "--size", 21, "--levels", 33, "--dump", tmp_path / name)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert dump(backend) == dump("naive")


def test_each_column_keeps_its_water(backend, columns):
    report = simulate("--backend", backend, "--columns", columns, "--size", 2 * COUNT, "--dump", columns / "out")
    water = np.fromfile(columns / "out" / "water.bin").reshape(5, LEVELS, 2, COUNT)
    fallen = np.fromfile(columns / "out" / "fallen.bin").reshape(2, COUNT)
    mass = np.diff(read(columns, "PAPH"), axis=0) / 9.80665
    before = read(columns, "PQ") + read(columns, "PCLV").reshape(5, LEVELS, COUNT)[:4].sum(0)
    np.testing.assert_array_equal(water[:, :, 0], water[:, :, 1])
    np.testing.assert_allclose((water[:, :, 0] * mass).sum((0, 1)) + fallen[0], (before * mass).sum(0), rtol=1e-13)
    assert water.min() > -1e-18 and report["precipitation"] == pytest.approx(fallen.mean())


def test_dry_air_stays_dry(columns):
    write(columns, PQ=np.zeros((LEVELS, COUNT)), PCLV=np.zeros((5, LEVELS, COUNT)))
    assert simulate("--columns", columns)["precipitation"] == 0


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("lost", "cause"), [(None, "No such file"), (3, "is cut"), (8, "cut"), (8 * COUNT, "cut")])
def test_a_missing_or_cut_file_is_named(columns, name, lost, cause):
    path = columns / f"input_{name}.dat"
    if lost:
        path.write_bytes(path.read_bytes()[:-lost])
    else:
        path.unlink()
    message = refusal("--columns", columns)
    assert str(path) in message and cause in message


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("PT", lambda values: values[:0], "is empty"),
        ("PT", lambda values: values - 273, "SI units"),
        ("PT", lambda values: values.byteswap(), "little-endian"),
        ("PQ", lambda values: values * np.nan, "nan on level 0 of column 0"),
        ("PA", lambda values: np.tile(values, 2), "misshapen"),
        ("PCLV", lambda values: values[: 4 * LEVELS], "five species"),
        ("PAPH", lambda values: values[::-1], "from the top down"),
        ("PAPH", lambda values: values.T, "misshapen"),
    ],
)
def test_a_misshapen_file_is_named(columns, name, change, cause):
    write(columns, **{name: change(read(columns, name))})
    message = refusal("--columns", columns)
    assert f"input_{name}.dat" in message and cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--size", 0], "--size"),
        (["--size", 10**7, "--levels", 10**4], "memory"),
        (["--off", "rain"], "riming"),
        (["--backend", "checked"], "openmp"),
        (["--columns", "nowhere"], "nowhere"),
        (["--columns", "nowhere", "--levels", 3], "--levels"),
    ],
)
def test_bad_options(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("shape", [["--size", "16"], ["--size", "1", "--levels", "1", "--steps", "0"]])
def test_the_driver_draws(shape, tmp_path):
    driver = Path(__file__).parents[1] / "microphysics" / "main.py"
    command = [sys.executable, driver, "--model", built("microphysics"), "--json", *shape]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    assert Path(json.loads(done.stdout)["picture"]).read_bytes().startswith(b"\x89PNG")
