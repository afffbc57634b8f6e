"""4D-Var on the shallow-water model: its derivatives, its analysis, and that it runs that very model."""

import json

import numpy as np
import pytest
from assimilation import main
from assimilation.twin import as_state, set_up
from common.driver import compiled_module
from conftest import built


def window_on(backend, memory=1 << 30, size=20, steps=25):
    with compiled_module(built("assimilation")) as model:
        return model.make_window(backend, size, steps, memory)[0]


def test_the_analysis_recovers_the_truth(backend, tmp_path, capfd):
    picture = tmp_path / "picture.png"
    arguments = ["--model", built("assimilation"), "--backend", backend, "--size", 24, "--steps", 30]
    assert main.main(list(map(str, [*arguments, "--json", "--picture", picture]))) == 0
    report = json.loads(capfd.readouterr().out)
    assert report["dot_product_error"] < 1e-12
    assert 1.9 < report["taylor_order"] < 2.1
    assert report["cost_ratio"] < 1e-3
    assert report["error_ratio"] < 0.1
    assert report["adjoint_over_forward"] > 0
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_a_forecast_has_the_bits_of_the_shallow_water_example(shallow_water, tmp_path):
    assert shallow_water("--size", 20, "--steps", 25, "--dump", tmp_path).returncode == 0
    window = window_on("naive")
    found = as_state(window.forecast(as_state(window.initial_state())))
    for name, values in zip("uvp", found, strict=True):
        assert np.array_equal(np.fromfile(tmp_path / f"{name}.bin").reshape(21, 21)[:-1, :-1].T, values)


@pytest.mark.parametrize("other", ["openmp", "checked", "cuda"])
def test_a_gradient_has_the_same_bits_on_any_backend_and_budget(other, has_gpu):
    if other == "cuda" and not has_gpu:
        pytest.skip("there is no GPU")
    gradients = []
    # At this size an adjoint's interior runs apart from its rim.
    for backend, memory in (("naive", 1 << 30), (other, 10 << 20)):
        window = window_on(backend, memory, size=190, steps=7)
        gradients.append(as_state(window.cost_and_gradient(set_up(window, 7).guess)[1]))
    assert gradients[0].any() and np.array_equal(*gradients)


def test_too_little_memory_gets_one_line(tmp_path, capfd):
    arguments = ["--model", built("assimilation"), "--size", 200, "--memory", 1, "--picture", tmp_path / "picture.png"]
    assert main.main(list(map(str, [*arguments, "--backend", "naive"]))) == 1
    assert "bytes for a checkpoint" in capfd.readouterr().err.splitlines()[-1]
