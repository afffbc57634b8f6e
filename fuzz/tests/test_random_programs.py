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

import messages  # noqa: E402
import records  # noqa: E402
import sources  # noqa: E402
from batch import Batch, Tools, run_batch  # noqa: E402
from cases import SENTINEL, initial_data  # noqa: E402
from compare import differing  # noqa: E402
from kinds import NAMES, draw, evaluate, kind_of  # noqa: E402
from reductions.evaluate import exact_sum  # noqa: E402
from run import choose_tools, make_parser  # noqa: E402

# One of each kind. After a change to a generator, choose seeds that still have what the tests below look for.
SEEDS = dict(zip(("grid", "mesh", "reduction", "column", "fill"), range(2719, 2724), strict=True))
FEW = [f"--seed={SEEDS['grid']}", "--programs=5", "--plans"]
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
    assert "Cases compared: naive 40, openmp 40, openmp forced 144" in done.stdout
    kinds = [f"kind: {name}" for name in NAMES if name != "derivative"]
    for feature in (*kinds, "several kernels", "scan", "piecewise", "level", "in place", "views", "owning"):
        assert feature in done.stdout
    for feature in ("block: when", "block: iterate", "scan: one body", "bundle: argument"):
        assert feature in done.stdout
    assert "forced plan: unlike the default on openmp" in done.stdout
    assert "forced plan: windows on openmp" in done.stdout


def test_a_random_program_passes_the_tests_of_its_derivatives(tmp_path):
    done = run(tmp_path, "--kinds=derivative", "--seed=1000020", "--programs=1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "kind: derivative" in done.stdout
    assert "1 programs, 8 cases, 0 programs failed" in done.stdout


def test_a_planted_fault_of_each_kind_is_caught(tmp_path, monkeypatch):
    """Sources with one slip in each call, on the real library."""
    faults = {
        "mesh": (r"sum_over\((a\d+), a\d+, (a\d+)\)", r"sum_over(\1, \2)"),
        "reduction": ("inclusive_prefix", "exclusive_prefix"),
        "column": (r"\[\((n\d+) \+ 1\)\]", r"[\1]"),
        "fill": ("even_mirror", "zero_gradient"),
    }
    faithful = sources.call_lines

    def faulty(call, with_plans):
        text, count = re.subn(*faults[kind_of(call.seed).name], "\n".join(faithful(call, with_plans)))
        assert count > 0
        return [text]

    monkeypatch.setattr(sources, "call_lines", faulty)
    compilers = choose_tools(make_parser().parse_args(["--cxx-flags=-O0"])).compilers
    seeds = [6707, 548, SEEDS["column"], 851]  # Small ones, in which nothing hides the slip.
    outcome = run_batch(seeds, Tools((), compilers, []), tmp_path / "batch")
    assert [seed for seed, _ in outcome.failures] == seeds
    assert all("naive against NumPy" in message for _, message in outcome.failures)


def test_the_first_seeds_have_all_that_the_manual_lists():
    found = set()
    for seed in range(1, 80):
        call, cases = draw(seed)
        found.update(kind_of(seed).features(call, cases))
        evaluate(call, cases[0], initial_data(call, cases[0]), {})
    rules = ("periodic", "constant", "zero_gradient", "even_mirror", "odd_mirror", "computed")
    operations = ("sum", "exact_sum", "min", "max", "argmin", "argmax", "any", "all", "fold")
    wanted = {
        "block": "when; when, with else; iterate; when in when; when in iterate; iterate in when",
        "scan": "one body; one body, on a piece; initial input; initial number",
        "stage": "choose",
        "look-up": "argument, along the domain; argument, along its own dimension; in the program",
        "bundle": "argument; output; input of a stage; result of a stage; plain member; array; nested",
        "mesh": "complete table; incomplete table; counted table; chain of 3; sum_over with weights; fold_over; "
        "if_present; field with slots; mesh first; levels first; level; pieces; pieces along the mesh; scan; "
        "stage at a neighbour; output on another location; for_slots; slot from data; look-up at a neighbour",
        "column": "branch; break; continue; descending loop; nested loops; index from data; scratch; table; "
        "surface field; staggered field; unchecked",
        "fill": "corner; several groups; several fields in a group; halo wider than the interior; part of a whole; "
        + "; ".join(f"{rule}; {rule}, staggered" for rule in rules),
        "reduction": "to the host; into fields; over some dimensions; inclusive_prefix; exclusive_prefix; "
        "in a run that also writes; on a mesh; in place; initial value; "
        + "; ".join(f"op::{name}" for name in operations),
    }
    assert {f"{kind}: {each}" for kind, names in wanted.items() for each in names.split("; ")} - found == set()


def test_an_exact_sum_is_rounded_once():
    just_past_a_tie = [1.0, 2.0**-24, 2.0**-80]
    assert np.float32(exact_sum(just_past_a_tie, is_float=True)) == 1 + 2.0**-23
    assert exact_sum(just_past_a_tie, is_float=False) == 1 + 2.0**-24
    assert np.isnan(exact_sum([np.inf, 1.0, -np.inf], is_float=False))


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

    longer = run(work, *FEW, "--programs=10", "--time-limit=0")
    assert longer.returncode == 3
    assert "left 1 of 2 batches" in longer.stdout
    assert run(work, *FEW, "--cxx-flags=-O2", "--time-limit=0").returncode == 3
    assert run(work, *FEW, "--kinds", "grid", "fill", "--time-limit=0").returncode == 3
    assert run(work, *FEW_BY_DEFAULT, "--time-limit=0").returncode == 3


@pytest.mark.parametrize("changed", ["include/isotach/core/box.hpp", "fuzz/fills/generate.py", "fuzz/harness.hpp"])
def test_a_changed_file_changes_the_key(tmp_path, changed):
    for name in ("include/isotach/core", "fuzz/fills"):
        (tmp_path / name).mkdir(parents=True)
    keys = []
    for text in ("one", "one", "two"):
        (tmp_path / changed).write_text(text)
        keys.append(records.key(Tools(("openmp",), {}, []), NAMES, tmp_path / "include", tmp_path / "fuzz"))
    assert keys[0] == keys[1] != keys[2]


def test_generation_is_the_same_in_another_process():
    script = """
import hashlib, cases, kinds, messages, sources
for seed in range(1, 19):
    call, drawn = kinds.draw(seed)
    request = messages.request(call, drawn[1], cases.initial_data(call, drawn[1]))
    print(hashlib.sha256(f"{sources.source([call], True)} {drawn}".encode() + request).hexdigest())
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=FUZZ, env={**os.environ, "PYTHONHASHSEED": salt})
        for salt in ("1", "12345")
    )
    assert first == second
    assert draw(10)[0].nodes != draw(1)[0].nodes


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
    (fields, _), _ = evaluate(program, case, initial_data(program, case), {})

    def reply(backend):
        head = bytes(8 * len(messages.PlanFacts._fields))
        arrays = (
            fields[name].transpose(messages.file_order(f, len(program.axes))) for name, f in program.fields().items()
        )
        batch.reply(1, 0, backend).write_bytes(head + b"".join(each.tobytes() for each in arrays))

    reply("naive")
    output = fields["out0"]
    at = tuple(np.argwhere((output == SENTINEL) == (fault == "outside"))[-1])
    output[at] = {None: output[at], "nan": np.nan}.get(fault, np.nextafter(output[at], np.inf))
    reply(faulty)
    batch.check(program, [case])

    assert len(batch.outcome.failures) == (fault is not None)
    for _, message in batch.outcome.failures:
        i, j, k = (indices[n] for indices, n in zip(case.layouts["out0"].bounds, at, strict=True))
        for reference in ("NumPy", "naive"):
            assert re.search(rf"{label} against {reference}: out0\(i={i}, j={j}, k={k}\) is", message)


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
    arguments = ["--seed=219", "--programs=2", "--kinds", "fill", f"--cxx={compiler}"]
    done = run(tmp_path, *arguments)
    assert done.returncode == 1
    assert expected in done.stdout
    assert "2 programs failed" in done.stdout
    repeat = shlex.split(done.stdout.split("Repeat with: ")[-1].splitlines()[0])
    assert {"--seed=230", "--programs=1", f"--cxx={compiler}"} <= set(repeat)
    assert run(tmp_path, *arguments, "--time-limit=0").returncode == 1


def test_an_absent_backend_is_an_error(tmp_path):
    done = run(tmp_path, "--backends", "cuda", f"--nvcc={tmp_path / 'nvcc'}")
    assert done.returncode == 2
    assert "cannot find" in done.stderr


def test_forced_plans_need_a_planner(tmp_path):
    done = run(tmp_path, "--plans", "--backends", "checked")
    assert done.returncode == 2
    assert "needs a backend with a planner" in done.stderr
