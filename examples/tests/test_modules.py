"""What the examples that are Python modules share: one-line failures, Ctrl-C and the arrays that they take."""

import signal
import subprocess
import sys
from pathlib import Path

import main as transport
import numpy as np
import pytest
from common.driver import Refusal, compiled_module
from conftest import built
from mesh_operators import main as mesh_operators

DRIVERS = {"transport": transport, "mesh_operators": mesh_operators}


@pytest.mark.parametrize("name", DRIVERS)
def test_ctrl_c_ends_a_long_run_quietly(name, tmp_path):
    line = [sys.executable, DRIVERS[name].__file__, "--model", built(name), "--size", "64", "--steps", "100000000"]
    with subprocess.Popen(
        [*line, "--backend", "naive"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits "ignore".
    ) as run:
        try:
            assert run.stderr.readline() == "backend: naive\n"
            run.send_signal(signal.SIGINT)
            assert (run.wait(60), run.stderr.read()) == (130, "")
        finally:
            run.kill()


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("transport", [], '--backend or ISOTACH_BACKEND: there is no backend "cdua"'),
        ("mesh_operators", [], '--backend or ISOTACH_BACKEND: there is no backend "cdua"'),
        ("transport", ["--size", "256", "--days", "1000000"], "the run needs over 100000000 steps"),
        ("mesh_operators", ["--steps", "2.5"], "--steps: needs a whole number from 0 to 100000000, not '2.5'"),
    ],
)
def test_a_failure_gets_one_line(name, arguments, cause, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISOTACH_BACKEND", "cdua")
    status = DRIVERS[name].main(["--model", str(built(name)), "--size", "12", *arguments])
    out, err = capfd.readouterr()
    assert (status, out, err.count("\n")) == (1, "", 1) and err.startswith(f"{name}: {cause}")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "wind", [np.ones((2, 2)), np.ones((2, 3), np.float32), np.ones((3, 2)).T], ids=["size", "type", "order"]
)
def test_an_array_that_does_not_fit_is_refused(wind):
    with pytest.raises(Refusal, match="of size 6"), compiled_module(built("transport")) as model:
        model.make_grid(np.arange(3.0), np.arange(2.0), wind, np.ones((2, 3)), False)
