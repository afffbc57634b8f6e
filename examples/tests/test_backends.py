"""What all examples share: the choice of a backend, and the same bits on each."""

import json
import os
import subprocess

import pytest
from conftest import built

RUNS = {
    "shallow_water": ["--size", "37", "--steps", "20"],
    "density_current": ["--dx", "300", "--steps", "20"],
    "column_physics": ["--size", "13", "--levels", "23", "--steps", "30"],
    "mesh_shallow_water": ["--level", "2", "--steps", "20"],
    "globe": ["--case", "5", "--size", "11", "--viscosity", "1e5", "--steps", "5"],
    "large_eddy": ["--size", "11", "--steps", "3"],
    "large_eddy cloud": ["--case", "cloud", "--size", "10", "--steps", "30"],
}


def run(name, *arguments, **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("ISOTACH_")}
    command = [built(name.split()[0]), *RUNS[name], "--json", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=inherited | environment)


def dump(name, backend, folder):
    done = run(name, "--backend", backend, "--dump", folder / backend, ISOTACH_STOP_AT_NAN="1")
    assert done.returncode == 0, done.stderr
    return {path.name: path.read_bytes() for path in (folder / backend).iterdir()}


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("other", ["openmp", "checked", "cuda", "checked-cuda"])
def test_every_backend_dumps_the_same_bytes(name, other, has_gpu, tmp_path):
    if "cuda" in other and not has_gpu:
        pytest.skip("there is no GPU")
    expected = dump(name, "naive", tmp_path)
    assert expected and dump(name, other, tmp_path) == expected


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("arguments", [[], ["--backend", "auto"]])
def test_auto_says_once_why_it_passed_over_cuda(name, arguments):
    done = run(name, *arguments, CUDA_VISIBLE_DEVICES="")
    assert json.loads(done.stdout)["backend"] == "openmp"
    assert done.stderr.count("cuda: no") == 1


def test_the_option_comes_before_the_environment():
    assert json.loads(run("shallow_water", ISOTACH_BACKEND="naive").stdout)["backend"] == "naive"
    assert (
        json.loads(run("shallow_water", "--backend", "openmp", ISOTACH_BACKEND="naive").stdout)["backend"] == "openmp"
    )


def test_a_misspelt_name_lists_the_valid_ones():
    done = run("shallow_water", ISOTACH_BACKEND="cdua")
    assert done.returncode == 1 and all(word in done.stderr for word in ("cdua", "auto", "cuda", "openmp", "naive"))
