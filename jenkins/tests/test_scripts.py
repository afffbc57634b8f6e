"""The scripts in a small git repository, with the real git and CMake. Python is a stand-in that notes its arguments."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = """#!/usr/bin/env bash
(IFS=$'\\t'; echo "$*") >>"$CALLS"
echo "output of $3"
[[ $1 != "${FAILING:-}" && $3 != "${FAILING:-}" ]] || exit "$STATUS"
"""
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(small NONE)
file(WRITE ${CMAKE_BINARY_DIR}/version "%s")
if(DEFINED ENV{HAS_NVCC})
    add_custom_target(perftests_gpu)
endif()
"""


class Checkout:
    def __init__(self, folder):
        self.root = folder / "a checkout"
        self.work = self.root / "build/jenkins"
        self.log = folder / "calls"
        shutil.copytree(ROOT / "jenkins", self.root / "jenkins", ignore=shutil.ignore_patterns("tests"))
        self.write(".venv/bin/python", PYTHON)
        self.write("scripts/install.sh", "#!/bin/sh\n")
        self.write("tools/nvidia-smi", '#!/bin/sh\ntest -n "$HAS_GPU"\n')
        presets = {"version": 6, "configurePresets": [{"name": "perftests", "generator": "Ninja"}]}
        self.write("CMakePresets.json", json.dumps(presets))
        self.git("init", "--initial-branch=main")
        self.commit("first")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.root, text=True).strip()

    def commit(self, version):
        self.write("CMakeLists.txt", PROJECT % version)
        self.git("add", "CMakeLists.txt", "CMakePresets.json")
        self.git("commit", "-m", version)

    def run(self, script, *arguments, **variables):
        self.log.write_text("")
        environment = {"PATH": f"{self.root}/tools:{os.environ['PATH']}", "CALLS": str(self.log), **variables}
        command = [self.root / "jenkins" / script, *arguments]
        result = subprocess.run(command, cwd=self.log.parent, env=environment, capture_output=True, text=True)
        self.calls = [line.split("\t") for line in self.log.read_text().splitlines()]
        return result


def after(option, call):
    """The last one counts."""
    return call[len(call) - call[::-1].index(option)]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.mark.parametrize(
    ("compiler", "backend", "cxx"),
    [("g++", "naive", "g++"), ("clang++", "checked", "clang++-19"), ("nvcc", "cuda", "g++")],
)
def test_a_cell_requires_its_backend_and_passes_a_failure_on(checkout, compiler, backend, cxx):
    result = checkout.run("regression.sh", compiler, backend, "--ranks", "3", FAILING="regression/run.py", STATUS="1")
    assert result.returncode == 1
    [call] = checkout.calls
    assert "--require-all" in call
    assert [after(option, call) for option in ("--backends", "-D", "--output", "--ranks")] == [
        backend,
        f"CMAKE_CXX_COMPILER={cxx}",
        str(checkout.work / "results" / compiler),
        "3",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["regression.sh"], "give a compiler"),
        (["regression.sh", "g++", "cuda"], "nvcc with cuda"),
        (["compare.sh"], "give the branch"),
        (["compare.sh", "absent"], "git does not have absent"),
        (["compare.sh", "--all"], "git does not have --all"),
        (["record.sh"], "ISOTACH_PERF_HISTORY"),
        (["dashboard.sh"], "no results"),
    ],
)
def test_refusals_name_the_cause(checkout, arguments, cause):
    result = checkout.run(*arguments)
    assert (result.returncode, checkout.calls) == (2, [])
    assert cause in result.stderr


def test_the_base_is_where_the_branch_left_its_target_whatever_that_is_called(checkout):
    target = "release/$(touch${IFS}made);'\""
    checkout.commit("later on the target")
    checkout.git("update-ref", f"refs/remotes/origin/{target}", "HEAD")
    checkout.git("checkout", "--detach", "HEAD~")
    checkout.commit("the change")

    result = checkout.run("compare.sh", CHANGE_TARGET=target)
    assert result.returncode == 0, result.stderr
    run, compare = checkout.calls
    assert Path(after("--base-build", run), "version").read_text() == "first"
    assert Path(after("--build", run), "version").read_text() == "the change"
    assert compare[2:5] == ["compare", after("--base-output", run), after("--output", run)]
    assert (checkout.work / "results/comparison.md").read_text() == "output of compare\n"
    assert not list(checkout.log.parent.rglob("made"))


@pytest.mark.parametrize(("step", "status", "calls"), [("compare", 1, 2), ("run", 2, 1)])
def test_a_comparison_fails_with_its_tool_and_keeps_no_older_result(checkout, step, status, calls):
    older = checkout.write("build/jenkins/results/new.json", "{}")
    result = checkout.run("compare.sh", "main", "--filter", "a b", FAILING=step, STATUS=str(status))
    assert (result.returncode, len(checkout.calls)) == (status, calls)
    assert after("--filter", checkout.calls[0]) == "a b"
    assert not older.exists()


def test_a_base_that_cannot_be_configured_is_no_slowdown(checkout):
    checkout.commit('"')
    result = checkout.run("compare.sh", "main")
    assert (result.returncode, checkout.calls) == (2, [])
    assert "could not configure" in result.stderr


def test_the_group_that_the_scripts_install_has_all_that_the_tool_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert set(project["project"]["optional-dependencies"]["perf"]) <= set(project["dependency-groups"]["dev"])


@pytest.mark.parametrize("has", [["HAS_GPU"], ["HAS_NVCC"], ["HAS_GPU", "HAS_NVCC"]])
def test_a_record_joins_the_history_under_its_commit(checkout, tmp_path, has):
    history = tmp_path / "the history"
    assert checkout.run("record.sh", ISOTACH_PERF_HISTORY=str(history), **dict.fromkeys(has, "1")).returncode == 0
    [call] = checkout.calls
    output = Path(after("--output", call))
    assert output.parent.samefile(history)
    assert checkout.git("rev-parse", "--short=12", "HEAD") in output.name
    assert ("perftests_gpu" in call) == (len(has) == 2)


def test_the_dashboard_takes_the_history_and_every_result(checkout):
    names = ["history/1.json", "build/jenkins/results/new.json", "build/jenkins/results/g++/naive-float-1.xml"]
    files = [str(checkout.write(name, "")) for name in names]
    checkout.write("build/jenkins/results/comparison.md", "")
    assert checkout.run("dashboard.sh", ISOTACH_PERF_HISTORY=str(checkout.root / "history")).returncode == 0
    assert checkout.calls == [["-m", "isotach.perf", "report", *files, "--output", str(checkout.work / "dashboard")]]
