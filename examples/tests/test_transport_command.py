"""The transport example as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import main
import numpy as np
import pytest
from matplotlib.image import imread
from wind_files import LATITUDE, LONGITUDE, winds, write


def command(model, folder, *arguments):
    line = [sys.executable, main.__file__, "--model", model, *arguments]
    return subprocess.run(line, capture_output=True, text=True, cwd=folder)


def test_without_options_it_takes_the_fastest_backend_and_draws(transport_model, has_gpu, tmp_path):
    run = command(transport_model, tmp_path)
    assert run.returncode == 0, run.stderr
    assert f"backend: {'cuda' if has_gpu else 'openmp'}" in run.stderr and "step " in run.stderr
    assert "l2_error" in run.stdout and str(tmp_path / "transport.png") in run.stdout
    assert imread(tmp_path / "transport.png").std() > 0.1


def test_names_stay_text(transport_model, tmp_path):
    path = write(winds().rename(u=r"u$\frac$"), tmp_path / "$x^{$ `touch made`; 風.nc", "NETCDF4")
    picture = tmp_path / "$(a) b.png"
    run = command(transport_model, tmp_path, "--winds", path, "--picture", picture, "--steps", "5", "--json")
    assert run.returncode == 0 and "Warning" not in run.stderr, run.stderr
    report = json.loads(run.stdout)
    assert report.keys() >= {"u_max", "mass_drift", "tracer_min", "tracer_change", "seconds_per_step"}
    assert Path(report["picture"]) == picture
    assert set(tmp_path.iterdir()) == {path, picture}


@pytest.mark.parametrize("speed", [0, 10], ids=["calm", "windy"])
def test_a_tiny_region_is_drawn(transport_model, tmp_path, speed):
    path = write(winds([179.0, 181.0], [88.0, 90.0], lambda *_: (speed, 0)), tmp_path / "a.nc")
    picture = tmp_path / "a.png"
    assert main.main(["--model", str(transport_model), "--winds", str(path), "--picture", str(picture)]) == 0
    assert imread(picture).std() > 0.1


def test_a_vector_picture_holds_no_shape_for_each_cell(transport_model, tmp_path):
    picture = tmp_path / "a.svg"
    assert main.main(["--model", str(transport_model), "--steps", "1", "--picture", str(picture)]) == 0
    assert picture.stat().st_size < 1_000_000


def test_equivalent_files_give_the_same_tracer(transport, tmp_path):
    first = transport("--winds", write(winds(), tmp_path / "a.nc"))
    second = transport("--winds", write(winds(LONGITUDE - 180, LATITUDE[::-1]), tmp_path / "b.nc"))
    assert first["tracer_change"] > 0.5
    np.testing.assert_array_equal(first["tracer"], second["tracer"])


def test_a_default_run_stops_at_its_share_of_work_and_says_so(transport, tmp_path, monkeypatch):
    monkeypatch.setattr(main, "DEFAULT_WORK", 1)
    path = write(winds(flow=lambda *_: (90, 0)), tmp_path / "a.nc")
    report = transport("--winds", path)
    assert report["steps"] == 100 and "--stride" in report["stderr"]
    assert transport("--winds", path, "--days", 4)["days"] == pytest.approx(4)


def test_cuda_by_name_never_falls_back(transport_model, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = command(transport_model, tmp_path, "--backend", "cuda")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert '"cuda" cannot run' in run.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--steps", "-1"],
        ["--steps", "2.5"],
        ["--steps", "99999999999999999999"],
        ["--steps", "1", "--days", "1"],
        ["--days", "nan"],
        ["--size", "0"],
        ["--size", "1000000"],
        ["--size", "8", "--winds", "a.nc"],
        ["--backend", "fortran"],
        ["--winds"],
        ["--winds", "a.nc", "b.nc", "c.nc"],
        ["--index", "time"],
        ["--index", "time=0"],
        ["--picture", "no/folder.png"],
        ["--picture", "picture.txt"],
        ["--save", "."],
        ["--save", "a.nc", "--winds", "a.nc"],
        ["--model", "absent", "--size", "4"],
        ["--colour"],
    ],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(refusal, arguments):
    assert arguments[0] in refusal(*arguments)


def test_help_lists_the_options(capsys):
    with pytest.raises(SystemExit, match="0"):
        main.main(["--help"])
    assert {"--backend", "--steps", "--winds", "--json"} <= set(capsys.readouterr().out.split())
