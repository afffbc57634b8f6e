"""Finds the built examples through ISOTACH_BUILD_DIR and the real data through ISOTACH_TEST_DATA."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path[:0] = [str(Path(__file__).parents[1] / "transport"), str(Path(__file__).parents[1])]

START = Path.cwd()  # Some tests change the folder.


def built(name):
    if "ISOTACH_BUILD_DIR" not in os.environ:
        pytest.skip("ISOTACH_BUILD_DIR is not set")
    return START / os.environ["ISOTACH_BUILD_DIR"] / "examples" / name


@functools.cache
def gpu_obstacle():
    """Why there is no GPU. Any other failure of the cuda backend is for the tests to report."""
    command = [built("shallow_water"), "--backend", "cuda", "--steps", "0"]
    message = subprocess.run(command, capture_output=True, text=True).stderr.strip()
    return message if "cannot run" in message else None


@pytest.fixture(params=["naive", "openmp", "cuda"])
def backend(request):
    if request.param == "cuda" and gpu_obstacle():
        pytest.skip(gpu_obstacle())
    return request.param


@pytest.fixture
def has_gpu():
    return gpu_obstacle() is None


@pytest.fixture
def data():
    if "ISOTACH_TEST_DATA" not in os.environ:
        pytest.skip("ISOTACH_TEST_DATA is not set")
    return START / os.environ["ISOTACH_TEST_DATA"]


@pytest.fixture
def shallow_water():
    program = built("shallow_water")
    return lambda *arguments: subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def density_current_model():
    return built("density_current")


@pytest.fixture
def transport_model():
    return built("transport")


@pytest.fixture
def transport(transport_model, tmp_path, capfd, monkeypatch):
    """Runs the driver in this process, without drawing; returns its report with the final "tracer" added."""
    import main

    monkeypatch.setattr(main, "draw", lambda *_: None)

    def run(*arguments):
        outputs = ["--json", "--picture", tmp_path / "picture.png", "--save", tmp_path / "final.npz"]
        status = main.main(list(map(str, ["--model", transport_model, *outputs, *arguments])))
        out, err = capfd.readouterr()
        assert status == 0, err
        with np.load(tmp_path / "final.npz") as saved:
            return json.loads(out) | dict(saved) | {"stderr": err}

    return run


@pytest.fixture
def refusal(tmp_path, capfd, monkeypatch):
    """Runs the driver on input that it must refuse before it needs the model; returns the one line that it prints."""
    import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main.main(list(map(str, ["--model", "no-model", *arguments])))
        out, err = capfd.readouterr()
        assert (status, out, err.count("\n")) == (1, "", 1), err
        assert not (tmp_path / "transport.png").exists()
        return err

    return run
