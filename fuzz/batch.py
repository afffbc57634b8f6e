"""One batch: many programs in a source file, compiled, run on each backend and compared."""

import os
import resource
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import messages
import numpy as np
import plans
import sources
from cases import Case
from compare import first_difference
from features import case_features, plan_features
from kinds import data_of, draw, evaluate, kind_of
from programs import Call

HANG_SECONDS = 900


@dataclass(frozen=True)
class Tools:
    """Commands, as lists of words."""

    backends: tuple[str, ...]  # Besides naive.
    compilers: dict[str, list[str]]  # For "host", and for "cuda" if that is chosen.
    launcher: list[str]
    with_plans: bool = False

    def runs(self) -> list[str]:
        """The backends, naive first, and those that have a planner again under each forced plan."""
        forced = [run for backend in self.backends for run in plans.forced_runs(backend) if self.with_plans]
        return ["naive", *self.backends, *forced]


@dataclass
class Outcome:
    totals: Counter[str] = field(default_factory=Counter)
    programs_with: Counter[str] = field(default_factory=Counter)
    cases_with: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[int, str]] = field(default_factory=list)  # Each with its program's seed.


def complaint(command: Sequence[str | Path]) -> str | None:
    """Runs a command, and says how it failed."""
    # Threads that spin would starve the other batches.
    environment = {"OMP_WAIT_POLICY": "passive", "UBSAN_OPTIONS": "halt_on_error=1", **os.environ}
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", env=environment, timeout=HANG_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"no end after {HANG_SECONDS} s"
    if done.returncode == 0:
        return None
    lines = (done.stdout + done.stderr).splitlines()
    start = next((n for n, line in enumerate(lines) if "error" in line.lower()), 0)
    status = f"signal {-done.returncode}" if done.returncode < 0 else f"exit status {done.returncode}"
    return "\n    ".join([status, *(line[:300] for line in lines[start : start + 8])])


def child_milliseconds() -> int:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(1000 * (usage.ru_utime + usage.ru_stime))


class Batch:
    def __init__(self, seeds: Sequence[int], tools: Tools, folder: Path) -> None:
        self.tools = tools
        self.folder = folder
        self.drawn = {seed: draw(seed) for seed in seeds}
        self.outcome = Outcome()

    def request(self, seed: int, case: int) -> Path:
        return self.folder / f"{seed}-{case}"

    def reply(self, seed: int, case: int, backend: str) -> Path:
        return self.request(seed, case).with_suffix(f".{backend}")

    def blame(self, seeds: list[int], failures_before: int, message: str) -> None:
        """Records a failure of several programs together, unless one of them has shown it alone."""
        if len(self.outcome.failures) == failures_before:
            self.outcome.failures.append((seeds[0], f"only together with the seeds up to {seeds[-1]}, {message}"))

    def build_and_run(self, seeds: list[int], target: str) -> None:
        """After a compile error, tries each program alone."""
        executable = self.folder / f"{target}-{seeds[0]}-{seeds[-1]}"
        source = executable.with_suffix(".cu" if target == "cuda" else ".cpp")
        source.write_text(sources.source([self.drawn[seed][0] for seed in seeds], self.tools.with_plans))
        start = child_milliseconds()
        error = complaint([*self.tools.compilers[target], source, "-o", executable])
        self.outcome.totals[f"{target} compile ms"] += child_milliseconds() - start
        if error is None:
            for backend in self.tools.runs():
                if backend.startswith("cuda") == (target == "cuda"):
                    self.execute(executable, seeds, backend)
        elif len(seeds) == 1:
            self.outcome.failures.append((seeds[0], f"{source} does not compile: {error}"))
        else:
            before = len(self.outcome.failures)
            for seed in seeds:
                self.build_and_run([seed], target)
            self.blame(seeds, before, f"{source} does not compile: {error}")

    def execute(self, executable: Path, seeds: list[int], backend: str) -> None:
        """One process takes all cases, since starting CUDA is slow. After a crash, tries each program alone."""
        if not (seeds := [seed for seed in seeds if plans.is_run(backend, self.drawn[seed][0])]):
            return
        runs = [(seed, n) for seed in seeds for n in range(len(self.drawn[seed][1]))]
        for run in runs:
            self.reply(*run, backend).unlink(missing_ok=True)
        launcher = [] if backend == "naive" else self.tools.launcher
        error = complaint([*launcher, executable, backend, *(self.request(*run) for run in runs)])
        missing = [n for seed, n in runs if not self.reply(seed, n, backend).exists()]
        if error is None and not missing:
            return
        message = f"{backend} failed: {error or 'no reply'}"
        if len(seeds) == 1:
            self.outcome.failures.append((seeds[0], f"case {missing[0]}: {message}" if missing else message))
        else:
            before = len(self.outcome.failures)
            for seed in seeds:
                self.execute(executable, [seed], backend)
            self.blame(seeds, before, message)

    def compare(self, program: Call, case: Case, n: int) -> tuple[set[str], list[str]]:
        """Returns the features of the plans, and the differences. A missing reply is a failure already."""
        if not (reply := self.reply(program.seed, n, "naive")).exists():
            return set(), []
        _, naive = messages.parse_reply(program, case, reply.read_bytes())
        (expected, written), differences = evaluate(program, case, data_of(program, case), naive)
        self.outcome.totals.update(
            values=sum(each.size for each in written), finite=sum(int(np.isfinite(each).sum()) for each in written)
        )
        references = {"NumPy": expected}
        features: set[str] = set()
        for backend in self.tools.runs():
            if not (reply := self.reply(program.seed, n, backend)).exists():
                continue
            facts, found = messages.parse_reply(program, case, reply.read_bytes())
            plain, _, plan = backend.partition("-")
            self.outcome.totals[f"{plain} forced cases" if plan else f"{plain} cases"] += 1
            for name, wanted in references.items():
                if difference := first_difference(program, case, found, wanted):
                    differences.append(f"{plans.describe(backend, program, case)} against {name}: {difference}")
            if backend == "naive":
                references[backend] = found
            features |= plan_features(plain, facts, is_forced=bool(plan))
        return features, differences

    def check(self, program: Call, cases: list[Case]) -> None:
        kind = kind_of(program.seed)
        features = {f"kind: {kind.name}", *kind.features(program, cases)}
        failed = []
        for n, case in enumerate(cases):
            of_plans, differences = self.compare(program, case, n)
            features |= of_plans
            self.outcome.cases_with.update(case_features(program, case))
            if differences:
                place = f"case {n} on {describe(case.part)} within {describe(case.frame.whole)}, {case.threads} threads"
                failed.append("\n    ".join([place, *differences]))
        if failed:
            self.outcome.failures.append((program.seed, f"{len(failed)} of {len(cases)} cases differ; {failed[0]}"))
        self.outcome.programs_with.update(features)
        self.outcome.totals.update(programs=1, cases=len(cases))


def describe(box: tuple[range, ...]) -> str:
    return " x ".join(f"[{each.start}, {each.stop})" for each in box)


def run_batch(seeds: Sequence[int], tools: Tools, folder: Path) -> Outcome:
    """Works in `folder`. After a failure it stays, with the requests and replies of the programs that failed."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    batch = Batch(seeds, tools, folder)
    for seed, (program, cases) in batch.drawn.items():
        for n, case in enumerate(cases):
            batch.request(seed, n).write_bytes(messages.request(program, case, data_of(program, case)))
    for target in tools.compilers:
        batch.build_and_run(list(seeds), target)
    for program, cases in batch.drawn.values():
        batch.check(program, cases)
    failed = {seed for seed, _ in batch.outcome.failures}
    for seed in set(seeds) - failed:
        for path in folder.glob(f"{seed}-*"):
            path.unlink()
    if not failed:
        shutil.rmtree(folder)
    return batch.outcome
