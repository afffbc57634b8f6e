"""The matrix as a user runs it. The tests share one unoptimised build folder, to spare the compiler."""

import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from junitparser import JUnitXml

ROOT = Path(__file__).parents[2]
PROBLEMS = sorted(path.stem for path in (ROOT / "regression").glob("*.cpp"))
LESSON = ["--own-backend", "threaded", ROOT / "regression/tests/faulty.hpp", "faulty"]
ONE_RANK_ONLY = ["bash", "-c", 'exec "$0" 1 "${@:2}"', str(ROOT / "examples/common/launch.sh")]


def command(*arguments):
    return subprocess.run([sys.executable, ROOT / "regression/run.py", *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("the matrix")


def matrix_in(folder, output, *arguments):
    cheap = ["--quick", "--precisions", "float", "-D", "CMAKE_CXX_FLAGS_RELEASE=-O0"]
    result = command(*cheap, "--build", folder, "--output", output, *arguments)
    return result, {suite.name: suite for file in output.iterdir() for suite in JUnitXml.fromfile(str(file))}


@pytest.fixture
def matrix(folder, tmp_path):
    return partial(matrix_in, folder, tmp_path / "junit")


def results(suite):
    return {
        (type(each).__name__, each.message)
        for case in suite
        for each in case.result
        if suite.failures + suite.skipped == suite.tests
    }


@pytest.fixture(scope="module")
def lesson(folder):
    if not shutil.which("mpirun"):
        pytest.skip("there is no MPI")
    return matrix_in(folder, folder / "junit", *LESSON, "--ranks", "1", "2", "--require-all")


def test_the_lessons_backend_passes_every_problem_on_one_rank_and_on_two(lesson):
    result, suites = lesson
    assert result.returncode == 0, result.stdout + result.stderr
    assert set(suites) == {"threaded/float/1", "threaded/float/2"}
    for name, suite in suites.items():
        assert [(case.name, case.result) for case in suite] == [(problem, []) for problem in PROBLEMS]
        properties = {each.name: each.value for each in suite.properties()}
        assert "{backend}/{precision}/{ranks}".format(**properties) == name
        assert re.fullmatch(r"\w+ \d+(\.\d+)+", properties["compiler"])
        assert re.fullmatch(r"[0-9a-f]{40}(-dirty)?|unknown", properties["commit"])


def test_what_is_absent_is_skipped_unless_it_is_required(matrix):
    absent = ["--backends", "cuda", "--ranks", "1", "-D", "ISOTACH_CUDA=OFF"]
    result, suites = matrix(*absent)
    assert (result.returncode, results(suites["cuda/float/1"])) == (3, {("Skipped", "no nvcc")})
    assert "SKIPPED: no nvcc" in result.stdout
    result, suites = matrix(*absent, "--require-all")
    assert (result.returncode, results(suites["cuda/float/1"])) == (1, {("Failure", "required, but no nvcc")})


def test_a_failed_build_fails_every_problem(matrix, tmp_path):
    header = tmp_path / "broken.hpp"
    header.write_text("#include <no_such_header>\n")
    result, suites = matrix("--own-backend", "broken", header, "broken", "--ranks", "1")
    assert (result.returncode, results(suites["broken/float/1"])) == (1, {("Failure", "the build failed")})
    assert suites["broken/float/1"].failures == len(PROBLEMS)
    assert all("no_such_header" in case.result[0].text for case in suites["broken/float/1"])


@pytest.fixture
def outcome(lesson, folder, tmp_path, monkeypatch):
    """Runs one problem again in the lesson's executable, and reads the result back from its file."""
    monkeypatch.syspath_prepend(ROOT / "regression")
    from junit_files import Configuration, write_suite
    from suite_build import Backend, Build
    from suite_runs import Runner

    def run(fault="", ranks=1, problem="tracers", launcher=None, has_mpi="TRUE"):
        monkeypatch.setenv("FAULT", fault)
        build = Build(folder)
        build.found = {"has_mpi": has_mpi}
        runner = Runner(build, launcher, time_limit=1 if fault == "hang" else 300, quick=True)
        configuration = Configuration("threaded", "float", ranks)
        found = runner.outcome(Backend("threaded", "faulty"), configuration, problem)
        write_suite(tmp_path, configuration, {problem: found})
        [[case]] = JUnitXml.fromfile(str(tmp_path / configuration.file_name))
        [result] = case.result
        return f"{type(result).__name__}: {result.message}\n{result.text}"

    return run


@pytest.mark.parametrize("problem", sorted(set(PROBLEMS) - {"empty_domain"}))
def test_each_problem_notices_a_backend_that_does_nothing(outcome, problem):
    assert re.match(r"Failure: .*wrong on", outcome("idle", problem=problem), re.DOTALL)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"fault": "crash"}, "Failure: crashed"),
        ({"fault": "hang"}, "Failure: no result within 1 s"),
        ({"fault": "exit"}, "Failure: ended before its tests did"),
        ({"fault": "throw"}, "Failure: exit status 1.*<b>"),
        ({"fault": "idle", "ranks": 2}, "Failure: exit status 1.*On rank .*wrong on"),
        ({"problem": "undeclared"}, "Failure: has no tests"),
        ({"ranks": 2, "launcher": ONE_RANK_ONLY}, "Failure: .*the launcher does not belong"),
        ({"ranks": 2, "launcher": ["absent-launcher"]}, "Skipped: no absent-launcher"),
        ({"ranks": 2, "has_mpi": "FALSE"}, "Skipped: no MPI"),
    ],
)
def test_nothing_else_counts_as_a_pass(outcome, given, expected):
    assert re.match(expected, outcome(**given), re.DOTALL)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--ranks", "0"], "a whole number"),
        (["--problems", "absent"], "diffusion"),
        (["--own-backend", "mine", "absent.hpp", "mine"], "no header absent.hpp"),
        (["--own-backend", "a/b", *LESSON[2:]], "only letters"),
        (["--own-backend", "naive", *LESSON[2:]], "is taken"),
    ],
)
def test_bad_options_are_refused(arguments, cause):
    result = command(*arguments)
    assert result.returncode == 2
    assert cause in result.stderr


def test_another_projects_build_folder_is_left_alone(tmp_path):
    (tmp_path / "CMakeCache.txt").write_text("CMAKE_PROJECT_NAME:STATIC=isotach\n")
    assert "another project" in command("--build", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["CMakeCache.txt"]
