import functools
import json
import os
import subprocess

import numpy as np
import pytest
from conftest import built

RADIUS, ROTATION, GRAVITY = 6.37122e6, 7.292e-5, 9.80616
SPEED = 2 * np.pi * RADIUS / (12 * 86400)
ERRORS = {"h_error": 1.96e-4, "u_error": 5.38e-3}  # at level 4


def run(*arguments, **environment):
    command = [built("mesh_shallow_water"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def report(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@functools.cache
def five_days(level):
    """One backend stands for all, since test_backends.py requires the same bits of them."""
    return report("--backend", "naive", "--level", level)


def dumped(folder):
    h, u, cells, edges = (np.fromfile(folder / f"{name}.bin", "<f8") for name in ("h", "u", "cells", "edges"))
    return h, u, cells.reshape(len(h), 4), edges.reshape(len(u), 7)


@pytest.mark.parametrize("level", [2, 3])
def test_errors_at_day_five_converge(level):
    coarse, fine = five_days(level), five_days(level + 1)
    assert coarse["days"] == fine["days"] == 5
    order = {key: np.log(coarse[key] / fine[key]) / np.log(coarse["spacing"] / fine["spacing"]) for key in ERRORS}
    assert order["h_error"] >= 0.4 and order["u_error"] >= 1.3


def test_the_errors_are_those_of_the_manual():
    assert {key: five_days(4)[key] for key in ERRORS} == pytest.approx(ERRORS, rel=0.005)


@pytest.mark.parametrize("level", range(5))
def test_mass_is_conserved_to_rounding(level):
    assert abs(five_days(level)["mass_drift"]) < 1e-14


def test_the_report_agrees_with_the_dump_and_the_exact_solution(backend, tmp_path):
    reported = report("--backend", backend, "--level", 3, "--steps", 20, "--dump", tmp_path / "new" / "folder")
    h, u, cells, edges = dumped(tmp_path / "new" / "folder")
    exact_h = (2.94e4 - (RADIUS * ROTATION * SPEED + SPEED**2 / 2) * cells[:, 2] ** 2) / GRAVITY
    latitude, longitude = np.arcsin(edges[:, 2]), np.arctan2(edges[:, 1], edges[:, 0])
    exact_u = SPEED * np.cos(latitude) * (np.cos(longitude) * edges[:, 4] - np.sin(longitude) * edges[:, 3])
    for key, found, exact, area in ("h_error", h, exact_h, cells[:, 3]), ("u_error", u, exact_u, edges[:, 6]):
        assert reported[key] == pytest.approx(np.sqrt(area @ (found - exact) ** 2 / (area @ exact**2)), rel=1e-9)
    assert cells[:, 3] @ h == pytest.approx(cells[:, 3] @ exact_h, rel=1e-14)


@pytest.mark.parametrize("level", [0, 1, 6])
def test_the_cells_tile_the_sphere(level, tmp_path):
    reported = report("--level", level, "--steps", 0, "--dump", tmp_path)
    h, u, cells, edges = dumped(tmp_path)
    assert (reported["cells"], len(h), len(u)) == (10 * 4**level + 2, 10 * 4**level + 2, 30 * 4**level)
    assert reported["h_error"] == reported["u_error"] == reported["mass_drift"] == 0
    assert cells[:, 3].sum() == pytest.approx(4 * np.pi * RADIUS**2, rel=1e-13)
    assert cells[:, 3].min() > 0.5 * cells[:, 3].max() and edges[:, 6].min() > 0


def test_the_thread_count_changes_no_byte(tmp_path):
    for threads in "1", "3":
        run("--backend", "openmp", "--level", 5, "--steps", 3, "--dump", tmp_path / threads, OMP_NUM_THREADS=threads)
    for name in "h.bin", "u.bin", "cells.bin", "edges.bin":
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "3" / name).read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--steps", "-1"],
        ["--steps", "99999999999999999999"],
        ["--level", "-1"],
        ["--level", "2.5"],
        ["--level", "13"],
        ["--level"],
        ["--backend", "fortran"],
        ["--dump", ""],
        ["--colour"],
    ],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in done.stderr


def test_a_mesh_beyond_the_memory_is_refused():
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") > 2**38:
        pytest.skip("the finest mesh might fit")
    done = run("--level", 12)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "--level 12 needs" in done.stderr


def test_an_unwritable_dump_is_refused_before_the_run(tmp_path):
    (tmp_path / "edges.bin").mkdir()
    done = run("--dump", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "edges.bin" in done.stderr and not (tmp_path / "h.bin").exists()


def test_help_lists_the_options():
    done = run("--help")
    assert done.returncode == 0
    assert all(option in done.stdout for option in ("--backend", "--steps", "--level", "--dump", "--json"))
