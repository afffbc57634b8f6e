import json

import numpy as np
import pytest

TOLERANCES = {"u": 1e-10, "v": 1e-10, "p": 1e-7}  # absolute: the whole run moves p by only 0.026 in 50000


def dumped(folder, name, size):
    return np.fromfile(folder / f"{name}.bin", "<f8").reshape(size + 1, size + 1)


@pytest.mark.parametrize(("steps", "stem"), [(0, "step0.init"), (4000, "step4000.final")])
def test_matches_the_fields_of_ncar(shallow_water, backend, data, tmp_path, steps, stem):
    run = shallow_water("--backend", backend, "--size", 64, "--steps", steps, "--dump", tmp_path, "--json")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["backend"] == backend
    for name, tolerance in TOLERANCES.items():
        reference = dumped(data / "swm", f"{name}.{stem}", 64)
        np.testing.assert_allclose(dumped(tmp_path, name, 64), reference, rtol=0, atol=tolerance)


def test_defaults_give_the_published_corner_values(shallow_water, has_gpu, tmp_path):
    run = shallow_water("--dump", tmp_path / "new" / "folder")
    assert f"backend: {'cuda' if has_gpu else 'openmp'}" in run.stderr
    assert "step 4000 of 4000" in run.stderr
    for name, value in {"u": -0.04806745749061249, "v": 0.04777615277100689, "p": 50000.47746050335}.items():
        assert abs(dumped(tmp_path / "new" / "folder", name, 64)[0, 0] - value) < TOLERANCES[name]


@pytest.mark.parametrize("size", [2, 37])
def test_awkward_sizes_keep_mass_and_agree_with_naive(shallow_water, backend, tmp_path, size):
    for folder, chosen in ("ours", backend), ("oracle", "naive"):
        shallow_water("--backend", chosen, "--size", size, "--steps", 50, "--dump", tmp_path / folder)
    for name, tolerance in TOLERANCES.items():
        ours, oracle = (dumped(tmp_path / folder, name, size) for folder in ("ours", "oracle"))
        np.testing.assert_allclose(ours, oracle, rtol=0, atol=tolerance, equal_nan=False)
        assert (ours[-1] == ours[0]).all() and (ours[:, -1] == ours[:, 0]).all()
    shallow_water("--size", size, "--steps", 0, "--dump", tmp_path / "start")
    start, end = (dumped(tmp_path / folder, "p", size)[:-1, :-1].mean() for folder in ("start", "ours"))
    assert end == pytest.approx(start, rel=1e-14)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--steps", "-1"],
        ["--steps", "1e3"],
        ["--steps", "99999999999999999999"],
        ["--steps"],
        ["--size", "0"],
        ["--size", "-64"],
        ["--size", "1000000"],
        ["--backend", "fortran"],
        ["--dump", ""],
        ["--colour"],
    ],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(shallow_water, arguments):
    run = shallow_water(*arguments)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert arguments[0] in run.stderr


def test_an_unwritable_dump_is_refused_before_the_run(shallow_water, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "p.bin").mkdir()
    for folder in tmp_path / "file", tmp_path:
        run = shallow_water("--dump", folder)
        assert (run.returncode, run.stderr.count("\n")) == (1, 1)
        assert str(folder) in run.stderr
    assert not (tmp_path / "u.bin").exists()


def test_cuda_by_name_never_falls_back(shallow_water, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = shallow_water("--backend", "cuda")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert '"cuda" cannot run' in run.stderr


def test_help_lists_the_options(shallow_water):
    run = shallow_water("--help")
    assert run.returncode == 0
    assert all(option in run.stdout for option in ("--backend", "--steps", "--size", "--dump", "--json"))
