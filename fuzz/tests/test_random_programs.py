"""A few random programs on the real backends, and the tool's own checks, which need no compiler."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

FUZZ = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(FUZZ))

import emit  # noqa: E402
import records  # noqa: E402
from batch import Batch, Tools  # noqa: E402
from cases import SENTINEL, draw, initial_data  # noqa: E402
from compare import differing  # noqa: E402
from evaluate import evaluate  # noqa: E402

FEW = ["--seed=203", "--programs=3", "--plans"]
FEW_BY_DEFAULT = FEW[:-1]


def run(work, *arguments):
    command = [sys.executable, FUZZ / "run.py", "--jobs=1", f"--work={work}", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    return work, run(work, *FEW)


def test_openmp_and_naive_agree_with_numpy(finished):
    _, done = finished
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Cases compared: naive 24, openmp 24, openmp forced 144" in done.stdout
    # After a change to the generator, choose seeds that still have these.
    for feature in ("several kernels", "forward", "backward", "piecewise", "level", "in place", "views", "owning"):
        assert feature in done.stdout
    assert "forced plan: unlike the default on openmp" in done.stdout
    assert "forced plan: windows on openmp" in done.stdout


def test_cuda_agrees_with_naive_and_numpy(tmp_path):
    done = run(tmp_path, *FEW_BY_DEFAULT, "--backends", "cuda")
    if "cannot find nvcc" in done.stderr or "needs a GPU" in done.stderr:
        assert done.returncode == 2
        pytest.skip("needs nvcc and a GPU")
    assert done.returncode == 0, done.stdout + done.stderr


def test_resuming_keeps_finished_batches_and_counts_the_rest(finished):
    work, first = finished
    again = run(work, *FEW, "--time-limit=0")
    assert again.returncode == 0
    assert again.stdout.splitlines()[-4:] == first.stdout.splitlines()[-4:]

    longer = run(work, *FEW, "--programs=6", "--batch-size=3", "--time-limit=0")
    assert longer.returncode == 3
    assert "left 1 of 2 batches" in longer.stdout
    assert run(work, *FEW, "--cxx-flags=-O2", "--time-limit=0").returncode == 3
    assert run(work, *FEW_BY_DEFAULT, "--time-limit=0").returncode == 3


@pytest.mark.parametrize("changed", ["include/isotach/core/box.hpp", "fuzz/generate.py", "fuzz/harness.hpp"])
def test_a_changed_file_changes_the_key(tmp_path, changed):
    for name in ("include/isotach/core", "fuzz"):
        (tmp_path / name).mkdir(parents=True)
    keys = []
    for text in ("one", "one", "two"):
        (tmp_path / changed).write_text(text)
        keys.append(records.key(Tools(("openmp",), {}, []), tmp_path / "include", tmp_path / "fuzz"))
    assert keys[0] == keys[1] != keys[2]


def test_generation_is_the_same_in_another_process():
    script = "import cases, emit; program, drawn = cases.draw(7); print(emit.source([program]), drawn, end='')"
    environment = {**os.environ, "PYTHONHASHSEED": "12345"}
    program, cases = draw(7)
    other = subprocess.check_output([sys.executable, "-c", script], cwd=FUZZ, env=environment, text=True)
    assert other == f"{emit.source([program])} {cases}"
    assert emit.request(program, cases[1], initial_data(program, cases[1])) == emit.request(
        program, cases[1], initial_data(program, cases[1])
    )
    assert draw(8)[0].nodes != program.nodes


def test_bits_count_but_not_those_of_a_nan():
    found = np.array([1, 0.0, np.nan, np.nan, 1, np.inf], "float32")
    wanted = np.array([1, -0.0, -np.nan, 1, np.nan, np.inf], "float32")
    assert differing(found, wanted).tolist() == [False, True, False, True, True, False]


@pytest.mark.parametrize("fault", [None, "last bit", "nan", "outside"])
@pytest.mark.parametrize(
    ("faulty", "label"), [("openmp", "openmp"), ("openmp-3", r"openmp with stored<>, tile_size{\d+, \d+}")]
)
def test_one_wrong_point_in_a_reply_fails(tmp_path, fault, faulty, label):
    batch = Batch(range(1, 2), Tools(("openmp",), {}, [], with_plans=True), tmp_path)
    program, cases = batch.drawn[1]
    case = cases[2]
    fields, _ = evaluate(program, case, initial_data(program, case))

    def reply(backend):
        arrays = (fields[name].transpose(emit.file_order(f, len(program.axes))) for name, f in program.fields().items())
        batch.reply(1, 0, backend).write_bytes(bytes(24) + b"".join(each.tobytes() for each in arrays))

    reply("naive")
    output = fields["out0"]
    at = tuple(np.argwhere((output == SENTINEL) == (fault == "outside"))[-1])
    output[at] = {None: output[at], "nan": np.nan}.get(fault, np.nextafter(output[at], np.inf))
    reply(faulty)
    batch.check(program, [case])

    assert len(batch.outcome.failures) == (fault is not None)
    for _, message in batch.outcome.failures:
        i, j = (indices[n] for indices, n in zip(case.layouts["out0"].bounds, at, strict=True))
        for reference in ("NumPy", "naive"):
            assert re.search(rf"{label} against {reference}: out0\(i={i}, j={j}\) is", message)


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("echo 'error: no'; exit 1", "does not compile: exit status 1"),
        ("""printf '#!/bin/sh\\nkill -KILL $$' >"$last"; chmod +x "$last\"""", "case 0: openmp failed: signal 9"),
        ("""printf '#!/bin/sh\\n' >"$last"; chmod +x "$last\"""", "case 0: openmp failed: no reply"),
    ],
    ids=["compile error", "crash", "silence"],
)
def test_a_program_that_gives_no_result_fails_and_stays_failed(tmp_path, action, expected):
    compiler = tmp_path / "a compiler"
    compiler.write_text(f'#!/bin/sh\nfor last; do :; done\n[ "$last" = --version ] && exit\n{action}\n')
    compiler.chmod(0o755)
    arguments = ["--seed=219", "--programs=2", f"--cxx={compiler}"]
    done = run(tmp_path, *arguments)
    assert done.returncode == 1
    assert expected in done.stdout
    assert "2 programs failed" in done.stdout
    repeat = shlex.split(done.stdout.split("Repeat with: ")[-1].splitlines()[0])
    assert {"--seed=220", "--programs=1", f"--cxx={compiler}"} <= set(repeat)
    assert run(tmp_path, *arguments, "--time-limit=0").returncode == 1


def test_an_absent_backend_is_an_error(tmp_path):
    done = run(tmp_path, "--backends", "cuda", f"--nvcc={tmp_path / 'nvcc'}")
    assert done.returncode == 2
    assert "cannot find" in done.stderr


def test_forced_plans_need_a_planner(tmp_path):
    done = run(tmp_path, "--plans", "--backends", "checked")
    assert done.returncode == 2
    assert "needs a backend with a planner" in done.stderr
