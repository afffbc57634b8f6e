"""The examples under MPI: the same bytes on any number of ranks, one voice, and failures that end every rank."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import built

ROOT = Path(__file__).parents[2]
LAUNCH = ROOT / "examples" / "common" / "launch.sh"
TIME_LIMIT = 60  # seconds

# No number of ranks from 2 to 6 divides 37 x 37 cells, the 23 rows of the density current, or 11 cells.
RUNS = {
    "shallow_water": ["--size", 37, "--steps", 20],
    "density_current": ["--dx", 278, "--steps", 20],
    "mesh_shallow_water": ["--level", 3, "--steps", 10],
    "globe": ["--case", 5, "--size", 11, "--viscosity", 1e5, "--steps", 5],
    "large_eddy": ["--size", 11, "--steps", 3],
}


def run(*command, **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("ISOTACH_", "OMP_", "MAKE"))}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), env=inherited | environment, **pipes) as process:
        try:
            out, err = process.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            process.terminate()  # The launcher passes this on, whereas killing it would leave its ranks behind.
            raise
    return subprocess.CompletedProcess(command, process.returncode, out, err)


@functools.cache
def mpi_obstacle():
    if not shutil.which("mpirun"):
        return "there is no mpirun"
    message = run(LAUNCH, 1, built("shallow_water"), "--help").stderr
    return message if "has no MPI" in message else None


@pytest.fixture
def launch():
    if mpi_obstacle():
        pytest.skip(mpi_obstacle())
    return functools.partial(run, LAUNCH)


def results(done, folder):
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\n") == done.stderr.count("backend: ") == 1
    report = json.loads(done.stdout)
    assert len(re.findall(rf"step {report['steps']}\b", done.stderr)) == 1
    del report["seconds_per_step"]
    return report, {path.name: path.read_bytes() for path in folder.iterdir()}


def require_the_same(launch, name, arguments, backend, counts, folder):
    program = [built(name), *arguments, "--json", "--dump"]
    report, files = results(run(*program, folder / "alone", "--backend", "naive"), folder / "alone")
    assert files and report["ranks"] == 1
    for ranks in counts:
        dump = folder / str(ranks)
        found, dumped = results(launch(ranks, *program, dump, "--backend", backend), dump)
        assert found == report | {"backend": backend, "ranks": ranks}
        assert [file for file in files if dumped[file] != files[file]] == [], f"on {ranks} ranks"


def require_one_line(done, *words):
    lines = [line for line in done.stderr.splitlines() if not line.startswith(("backend: ", "isotach: "))]
    assert done.returncode != 0 and done.stdout == "" and len(lines) == 1, done.stderr
    assert all(word in lines[0] for word in words), done.stderr


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("backend", ["openmp", "cuda"], indirect=True)
def test_one_to_six_ranks_give_the_same_bytes(launch, name, backend, tmp_path):
    require_the_same(launch, name, RUNS[name], backend, range(1, 7), tmp_path)


@pytest.mark.parametrize("backend", ["openmp", "cuda"], indirect=True)
def test_seven_ranks_share_six_panels(launch, backend, tmp_path):
    require_the_same(launch, "globe", RUNS["globe"], backend, [7], tmp_path)


@pytest.mark.parametrize("backend", ["openmp", "cuda"], indirect=True)
def test_ranks_grow_the_same_cloud(launch, backend, tmp_path):
    require_the_same(launch, "large_eddy", ["--case", "cloud", "--size", 10, "--steps", 30], backend, [2, 3], tmp_path)


@pytest.mark.parametrize("name", RUNS)
def test_the_checked_backend_finds_no_stale_halo(launch, name, tmp_path):
    require_the_same(launch, name, RUNS[name], "checked", [4], tmp_path)


@pytest.mark.parametrize("backend", ["naive", "cuda"], indirect=True)
@pytest.mark.parametrize(
    ("name", "size", "ranks"),
    [
        ("shallow_water", ["--size", 2], 5),
        ("density_current", ["--dx", 1600], 6),
        ("mesh_shallow_water", ["--level", 0], 13),
    ],
)
def test_ranks_may_be_left_without_cells(launch, name, size, ranks, backend, tmp_path):
    require_the_same(launch, name, [*size, "--steps", 5], backend, [ranks], tmp_path)


@pytest.mark.parametrize("name", RUNS)
def test_an_unwritable_dump_gets_one_line(launch, name, tmp_path):
    (tmp_path / "file").touch()
    require_one_line(launch(3, built(name), "--dump", tmp_path / "file"), "--dump")


def test_a_bad_option_gets_one_line(launch):
    program = built("shallow_water")
    require_one_line(launch(3, program, "--size", 0), "--size")
    require_one_line(launch(2, program, ":", "-n", 1, program, "--backend", "fortran"), "rank 2", "fortran")


def test_help_is_printed_once(launch):
    done = launch(3, built("shallow_water"), "--help")
    assert (done.returncode, done.stdout.count("--size")) == (0, 1)


# A rank's nine fields take 138 MiB. The naive backend's stages take 198 more, but not until the first step.
@pytest.mark.parametrize("mebibytes", [130, 300], ids=["in setting up", "in mid-run"])
def test_one_rank_out_of_memory_ends_all(launch, mebibytes):
    program = [built("shallow_water"), "--backend", "naive", "--size", 2000, "--steps", 100]
    limited = ["sh", "-c", f'ulimit -d {mebibytes * 1024} && exec "$@"', "sh", *program]
    require_one_line(launch(1, *program, ":", "-n", 1, *limited), "rank 1", "memory")


@pytest.mark.parametrize("threads", [None, "3"])
def test_ranks_share_the_cores_unless_told_otherwise(launch, threads):
    ranks = min(len(os.sched_getaffinity(0)), 2)
    share = int(threads or len(os.sched_getaffinity(0)) // ranks)
    environment = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "team of %N"}
    environment |= {"OMP_NUM_THREADS": threads} if threads else {}
    done = launch(ranks, built("shallow_water"), "--backend", "openmp", "--size", 1024, "--steps", 1, **environment)
    assert done.returncode == 0, done.stderr
    teams = [int(line.split()[-1]) for line in done.stderr.splitlines() if line.startswith("team of")]
    assert min(share, 3) <= max(teams, default=1) <= share


@pytest.mark.usefixtures("launch")
@pytest.mark.parametrize("name", ["density_current", "globe", "large_eddy"])
def test_the_driver_passes_the_ranks_on(name, tmp_path):
    driver = [sys.executable, ROOT / "examples" / name / "main.py", "--model", built(name)]
    done = run(*driver, *RUNS[name], "--ranks", 3, "--json", "--picture", tmp_path / "picture.png")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ranks"] == 3 and (tmp_path / "picture.png").exists()


@pytest.mark.parametrize(
    ("name", "ranks", "cause"),
    [
        ("transport", "2", "runs on one rank"),
        *(("shallow_water", bad, "whole number") for bad in ("0", "-2", "2 3", "two")),
    ],
)
def test_make_refuses_ranks_that_it_cannot_use(name, ranks, cause):
    done = run("make", "-C", ROOT, "example", f"NAME={name}", f"RANKS={ranks}")
    assert done.returncode != 0 and cause in done.stderr
