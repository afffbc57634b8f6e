"""Finds the built examples through ISOTACH_BUILD_DIR and the real data through ISOTACH_TEST_DATA."""

import functools
import importlib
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


class Driver:
    """Runs the driver of an example that is a program, in this process and in a folder of its own."""

    def __init__(self, name, capfd, monkeypatch):
        self.name, self.capfd, self.monkeypatch = name, capfd, monkeypatch
        self.module = importlib.import_module(f"{name}.main")

    def _run(self, arguments):
        status = self.module.main(list(map(str, ["--model", built(self.name), "--json", *arguments])))
        return status, *self.capfd.readouterr()

    def __call__(self, *arguments, draws=False):
        """The report of a run that must succeed."""
        with self.monkeypatch.context() as patch:
            if not draws:
                patch.setattr(self.module, "draw", lambda *_: None)
            status, out, err = self._run(["--backend", "openmp", *arguments])
        assert (status, out.count("\n"), err.count("backend: ")) == (0, 1, 1), err
        return json.loads(out)

    def refusal(self, *arguments):
        """The one line of a run that must fail, whether in the driver or in the model."""
        try:
            status, out, err = self._run(arguments)
        except SystemExit as stop:
            status, out, err = stop.code, *self.capfd.readouterr()
        assert (status, out, err.count("\n")) == (1, "", 1) and err.startswith(f"{self.name}: "), err
        assert not Path(f"{self.name}.png").exists()
        return err


@pytest.fixture
def globe(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Driver("globe", capfd, monkeypatch)


@pytest.fixture
def large_eddy(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Driver("large_eddy", capfd, monkeypatch)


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
