"""`run`, on a user's CMake project and on scripts that stand in for benchmark programs."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from perf_files import aggregates, around, document, entries, failed

from isotach.perf import _files, _machine
from isotach.perf._results import read_run

PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.25)
        project(model LANGUAGES CXX)
        find_package(benchmark REQUIRED)
        add_library(kernels STATIC kernels.cpp)
        add_executable(bench bench.cpp)
        target_compile_definitions(bench PRIVATE "LABEL=\\"two words\\"")
        target_link_libraries(bench PRIVATE kernels benchmark::benchmark)
        add_executable(broken broken.cpp)
    """,
    "kernels.cpp": "double seconds() { return 0.25; }",
    "broken.cpp": "not C++",
    "bench.cpp": """
        #include <benchmark/benchmark.h>
        double seconds();
        void step(benchmark::State& state) {
            for (auto _ : state) state.SetIterationTime(seconds() * state.range(0));
            state.SetLabel(LABEL);
            state.counters["undefined"] = __builtin_nan("");
        }
        BENCHMARK(step)->Arg(1)->Arg(2)->Arg(3)->UseManualTime()->Iterations(1);
        void wrong(benchmark::State& state) { state.SkipWithError("wrong result"); }
        BENCHMARK(wrong);
        void crash(benchmark::State&) { __builtin_trap(); }
        BENCHMARK(crash);
        BENCHMARK_MAIN();
    """,
}


@pytest.fixture(autouse=True)
def small_floor(monkeypatch):
    monkeypatch.setattr(_machine, "_FLOOR_POINTS", 100_000)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    source = tmp_path_factory.mktemp("my model")
    for name, text in PROJECT.items():
        (source / name).write_text(text + "\n")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (
        [*git, "init", "-q"],
        [*git, "add", "."],
        [*git, "commit", "-qm", "Start the model"],
        ["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_CXX_FLAGS=-fno-math-errno"],
    ):
        subprocess.run(command, cwd=source, check=True, capture_output=True)
    return source


@pytest.fixture
def program(tmp_path):
    """Makes a program that notes its call in the file `calls`, and writes the given results."""

    def make(name, benchmarks, ending="exit 0"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        results = shlex.quote(json.dumps(document(benchmarks)))
        write = f'case $word in --benchmark_out=*) printf %s {results} > "${{word#*=}}";; esac'
        lines = ["#!/bin/sh", f'echo "{name} $1 $2" >> "{tmp_path}/calls"']
        path.write_text("\n".join([*lines, f"for word; do {write}; done" if benchmarks else "", ending, ""]))
        path.chmod(0o755)
        return path

    return make


def verdicts(perf, base, new):
    rows = json.loads(perf("compare", base, new, "--format=json")[1])["benchmarks"]
    return {row["name"]: (row["verdict"], row["note"]) for row in rows}


def test_it_builds_runs_and_records(perf, project, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    output = tmp_path / "new folder" / "results.json"
    status, out, _ = perf(
        "run", "--build", project / "build", "--filter", "step/[12]", "--repetitions", 3, "--output", output
    )
    assert (status, out, list(output.parent.iterdir())) == (0, "", [output])
    saved = json.loads(output.read_text())
    found = [(each["real_time"], each["isotach_process"], each["label"]) for each in saved["benchmarks"]]
    assert found == [(time, process, "two words") for process in range(3) for time in (0.25e9, 0.5e9)]
    ours = saved["context"]["isotach_perf"]
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project, text=True).strip()
    assert (ours["version"], ours["programs"]) == (2, ["bench"])
    assert [ours["commit"][key] for key in ("id", "subject", "modified")] == [head, "Start the model", False]
    assert ours["compilers"]["CXX"]["version"][0].isdigit()
    assert {"-fno-math-errno", '-DLABEL="two words"'} <= set(ours["compilers"]["CXX"]["flags"])
    assert (ours["hardware"]["threads"], ours["environment"]["OMP_NUM_THREADS"]) == (1, "1")
    assert ours["floor"]["bytes_per_second"] == max(ours["floor"]["samples"]) > 0
    costs = {(each["target"], each["source"]): each for each in ours["compilations"]}
    assert costs.keys() == {("bench", "bench.cpp"), ("kernels", "kernels.cpp")}
    assert all(each["seconds"] > 0 and each["peak_bytes"] > 2**20 for each in costs.values())
    assert {verdict for verdict, _ in verdicts(perf, output, output).values()} == {"unchanged"}


def test_a_crash_keeps_what_came_before_it(perf, project, tmp_path):
    output = tmp_path / "results.json"
    status, _, err = perf("run", "--build", project / "build", "--no-compile-times", "--output", output)
    found = verdicts(perf, output, output)
    assert status == 2
    assert "bench failed: it was stopped by a signal" in err
    assert (found["wrong"], found["bench"][0], len(found)) == (("failed", "in both: wrong result"), "failed", 5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--target", "bench", "bnech"], "no executable target bnech; --target can be: bench"),
        (["--target", "broken"], "could not build"),
        (["--filter", "nothing"], "none matches 'nothing'"),
        (["--", "--benchmark_out=x"], "cannot be passed on"),
        (["--base-build", "."], "give both or neither"),
        (["--base-build", "{tmp}", "--base-output", "{tmp}/results.json"], "are the same file"),
        (["--build", "{tmp}"], "not a configured CMake build folder"),
        (["--output", "{tmp}"], "not a plain file"),
        (["--repetitions", "0"], "from 1 to 10000"),
    ],
)
def test_a_refusal_leaves_the_old_results(perf, project, tmp_path, words, cause):
    (output := tmp_path / "results.json").write_text("old")
    words = [word.format(tmp=tmp_path) for word in words]
    status, _, err = perf("run", "--build", project / "build", "--no-compile-times", "--output", output, *words)
    assert (status, output.read_text()) == (2, "old")
    assert cause in err


def test_a_checkouts_state_is_its_own(project, tmp_path):
    subprocess.run(["git", "clone", "-q", project, tmp_path], check=True)
    (tmp_path / "kernels.cpp").write_text("")
    assert _machine.commit(tmp_path)["modified"]
    (copy := tmp_path / "copy").mkdir()
    (copy / "CMakeLists.txt").touch()
    assert _machine.commit(copy) is None


def test_two_builds_take_turns(perf, program, tmp_path):
    base, new = tmp_path / "base.json", tmp_path / "new.json"
    ours = program("new/bench", entries("a", [130])), program("new/more", entries("b", [1]))
    words = ["--executable", *ours, "--output", new, "--base-output", base, "--repetitions", 3, "--filter", "a b|$c"]
    assert perf("run", "--base-executable", program("base/bench", entries("a", [100])), *words, "--", "-v")[0] == 0
    calls = [line.split(" ", 1) for line in (tmp_path / "calls").read_text().splitlines()]
    there = ["new/bench", "base/bench", "new/more"]
    assert calls == [[name, "--benchmark_filter=a b|$c -v"] for name in there + there[::-1] + there]
    assert verdicts(perf, base, new) == {"a": ("slower", ""), "b": ("added", "")}
    first, second = (read_run(file).context for file in (base, new))
    assert (first.pairing, first.date, first.is_base, second.is_base) == (second.pairing, second.date, True, False)
    assert first.pairing


@pytest.mark.parametrize(
    ("benchmarks", "ending", "status", "expected"),
    [
        ([], "echo no device >&2; exit 77", 0, {"other": ("skipped", "in both: it exited with 77: no device")}),
        ([], "exit 3", 2, {"other": ("failed", "in both: it exited with 3")}),
        (failed("b", "wrong"), "exit 1", 2, {"b": ("failed", "in both: wrong")}),
        (aggregates("b", around(1)), "exit 0", 0, {"b": ("unchanged", "")}),
        ([], "exit 0", 0, {}),
    ],
)
def test_how_a_program_ends(perf, program, tmp_path, benchmarks, ending, status, expected):
    programs = program("other", benchmarks, ending), program("good", entries("a", [1]))
    output = tmp_path / "results.json"
    assert perf("run", "--executable", *programs, "--repetitions", 3, "--output", output)[0] == status
    assert verdicts(perf, output, output) == {"a": ("unchanged", "")} | expected


def test_two_programs_may_not_share_a_name(perf, program, tmp_path):
    programs = [program(name, entries("a", [1])) for name in ("one", "two")]
    status, _, err = perf("run", "--executable", *programs, "--output", tmp_path / "results.json")
    assert status == 2
    assert "one and two both have a benchmark 'a'" in err


def test_a_write_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (output := tmp_path / "results.json").write_text("old")
    monkeypatch.setattr(_files.os, "fsync", full_disk)
    with pytest.raises(_files.InputError, match="No space left"):
        _files.write_atomically(output, "new")
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


def test_peak_memory_is_that_of_the_largest_descendant():
    script = "import sys; from isotach.perf._processes import measure; print(measure(sys.argv[1:]).mebibytes)"
    compiler = ["sh", "-c", '"$@"; true', "driver", sys.executable, "-S", "-c", "b'x' * (100 << 20)"]
    source = Path(_files.__file__).parents[2]
    assert 100 < float(subprocess.check_output([sys.executable, "-c", script, *compiler], cwd=source)) < 130
