import json
import subprocess

import numpy as np
import pytest
from conftest import built


def run(*arguments):
    if not built("fortran_model").exists():
        pytest.skip("there is no Fortran compiler")
    return subprocess.run([built("fortran_model"), *map(str, arguments)], capture_output=True, text=True)


def report(size, levels, steps):
    done = run("--size", size, "--levels", levels, "--steps", steps, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("size", "levels", "steps"), [(37, 23, 30), (2, 1, 3), (130, 2, 5), (9, 7, 0)])
def test_matches_its_own_loops_bit_for_bit_and_keeps_its_heat(size, levels, steps):
    found = report(size, levels, steps)
    assert found["difference"] == 0
    assert abs(found["heat_drift"]) < 1e-12


def test_matches_dense_matrices():
    n, levels, steps = 10, 6, 7
    i, j, k = np.meshgrid(*(np.arange(1, count + 1) for count in (n, n, levels)), indexing="ij")
    t = 290 - 40 * k / levels + 8 * ((3 * i <= n) & (2 * j <= n) & (4 * k <= levels + 3))
    mixing = ((1 + i / n) * (2 + np.sin(2 * np.pi * j / n)) * np.exp(-4 * k / levels))[..., :-1]
    jumps = np.diff(np.eye(levels), axis=0)
    matrices = np.eye(levels) + np.einsum("fa,ijf,fb->ijab", jumps, mixing, jumps)

    def laplacian(u):
        return sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u

    for _ in range(steps):
        t = np.linalg.solve(matrices, (t - 0.02 * laplacian(laplacian(t)))[..., None])[..., 0]
    assert report(n, levels, steps)["range"] == pytest.approx(np.ptp(t), abs=1e-10)


@pytest.mark.parametrize(
    "arguments", [["--size", "1"], ["--steps", "-1"], ["--levels", "4,5"], ["--steps"], ["--sise"]]
)
def test_a_bad_option_gives_one_line(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in done.stderr
