"""Runs one problem in a process of its own, so that a crash or a hang costs no other its result."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from junit_files import Configuration, Outcome
from suite_build import ROOT, Backend, Build

NO_GPU = 77  # The exit status of a CUDA test executable that finds none.
KEPT_CHARACTERS = 20_000


def shortened(text: str) -> str:
    half = KEPT_CHARACTERS // 2
    return text if len(text) <= KEPT_CHARACTERS else f"{text[:half]}\n[...]\n{text[-half:]}"


def stop(process: subprocess.Popen[bytes]) -> None:
    """A launcher needs a moment to end its ranks, which are not in its process group."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, request)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)


def environment_for(ranks: int, quick: bool) -> dict[str, str]:
    # These could leave tests or sizes out.
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GTEST_", "ISOTACH_REGRESSION_"))}
    # Some tests start more threads than there are cores, where spinning is slow.
    environment = {"OMP_WAIT_POLICY": "passive", **kept, "ISOTACH_REGRESSION_RANKS": str(ranks)}
    return environment | {"ISOTACH_REGRESSION_QUICK": "1"} if quick else environment


def execute(command: list[str], environment: dict[str, str], time_limit: int) -> tuple[int | None, str]:
    """The exit status, or None at the time limit, and the output."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            status = process.wait(time_limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            stop(process)
        log.seek(0)
        return status, shortened(log.read())


def judge(status: int | None, output: str, report: Path, time_limit: int) -> Outcome:
    """A pass needs GoogleTest's report as well as the exit status, since the code under test might call exit(0)."""
    if status is None:
        return Outcome("failed", f"no result within {time_limit} s", output)
    if status < 0:
        return Outcome("failed", f"crashed: {signal.strsignal(-status)}", output)
    if status > 0:
        return Outcome("failed", f"exit status {status}", output)
    if not report.exists():
        return Outcome("failed", "ended before its tests did", output)
    tests = [
        test for suite in json.loads(report.read_text(errors="replace"))["testsuites"] for test in suite["testsuite"]
    ]
    if not tests:
        return Outcome("failed", "has no tests")
    if left_out := [test["name"] for test in tests if test["result"] != "COMPLETED"]:
        return Outcome("skipped", f"left out {', '.join(left_out)}", output)
    return Outcome("passed")


class Runner:
    def __init__(self, build: Build, launcher: list[str] | None, time_limit: int, quick: bool) -> None:
        self.build = build
        self.quick = quick
        self.time_limit = time_limit
        self.launcher = launcher or [str(ROOT / "examples/common/launch.sh")]
        self.needed_command = launcher[0] if launcher else "mpirun"

    def obstacle(self, backend: Backend, ranks: int) -> Outcome | None:
        if errors := self.build.errors.get(backend.name):
            return Outcome("failed", "the build failed", shortened(errors))
        if backend.platform == "cuda" and not self.build.has("cuda"):
            return Outcome("skipped", "no nvcc")
        if ranks > 1 and not self.build.has("mpi"):
            return Outcome("skipped", "no MPI")
        if ranks > 1 and not shutil.which(self.needed_command):
            return Outcome("skipped", f"no {self.needed_command}")
        return None

    def outcome(self, backend: Backend, configuration: Configuration, problem: str) -> Outcome:
        if known := self.obstacle(backend, configuration.ranks):
            return known
        start = time.monotonic()
        # Not in the temporary folder, which a launcher's other nodes do not share.
        with tempfile.TemporaryDirectory(dir=self.build.folder) as folder:
            report = Path(folder) / "report.json"
            command = [
                *([*self.launcher, str(configuration.ranks)] if configuration.ranks > 1 else []),
                str(self.build.executable(backend)),
                f"--gtest_filter={problem}/{configuration.precision}.*",
                f"--gtest_output=json:{report}",
                "--gtest_brief=1",
            ]
            status, output = execute(command, environment_for(configuration.ranks, self.quick), self.time_limit)
            if backend.platform == "cuda" and status == NO_GPU:
                return Outcome("skipped", "no GPU")
            return replace(judge(status, output, report, self.time_limit), seconds=time.monotonic() - start)
