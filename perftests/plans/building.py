"""Builds an executable for each problem in two passes: a survey of the hints, then the plans that differ."""

import hashlib
import math
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from catalogue import ROOT, Problem
from package import BuildError
from toolchain import HERE, Compiler, execute

PLANS_IN_A_FILE = 4
"""More spend less time on the headers, and leave more cores idle at the end."""


class Plan(TypedDict):
    hints: list[str]
    """All that give this plan: default, or i, w or s, for all stages or with a stage's number."""
    placements: str
    predicted_cost: float
    """This and the lists, which have an entry for each kernel, are the planner's figures for a point of one run."""
    kernel_bytes: list[float]
    kernel_arithmetic: list[float]


@dataclass
class Built:
    executable: Path
    plans: list[Plan] = field(default_factory=list)
    """The default is first."""
    errors: list[str] = field(default_factory=list)
    compile_seconds: float = 0


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def distinct_plans(survey: str) -> list[Plan]:
    plans: dict[str, Plan] = {}
    for hint, fingerprint, placements, *numbers in map(str.split, survey.splitlines()):
        cost, *kernels = map(float, numbers)
        new = Plan(
            hints=[],
            placements=placements,
            predicted_cost=cost,
            kernel_bytes=kernels[::2],
            kernel_arithmetic=kernels[1::2],
        )
        plans.setdefault(fingerprint, new)["hints"].append(hint)
    return list(plans.values())


def plans_source(problem: Problem, plans: Sequence[Plan]) -> str:
    def spelled(hint: str) -> str:
        return "by_default" if hint == "default" else f"forced<'{hint[0]}'{', ' if hint[1:] else ''}{hint[1:]}>"

    arguments = ", ".join(["program", *(spelled(plan["hints"][0]) for plan in plans)])
    instance = f"template void compile_plans<problem, {arguments}>(problem<collecting<{arguments}>>&);"
    return source("collecting", problem, instance)


def set_up_source(problem: Problem) -> str:
    signature = "std::function<void()> set_up(shape size, run_handler const& handler)"
    return source("steered", problem, f"{signature} {{ return steered_step<problem, program>(size, handler); }}")


def source(header: str, problem: Problem, definition: str) -> str:
    return f'#include "plans/{header}.hpp"\n{problem.header}namespace perftests::plans {{\n{definition}\n}}\n'


class Builder:
    """Keeps its object files under a hash of their inputs, so that a later sweep compiles only what it lacks."""

    def __init__(
        self, compiler: Compiler, flags: list[str], library: Path, work: Path, pool: ThreadPoolExecutor
    ) -> None:
        self.compiler = compiler
        self.flags = [*flags, f"-I{ROOT / 'examples'}"]
        self.pool = pool
        folders = [library, ROOT / "examples", HERE / "harness", HERE / "openmp", HERE / "plans"]
        headers = (path.read_text() for folder in folders for path in sorted(folder.rglob("*.hpp")))
        version = execute([compiler.command[0], "--version"], {}).stdout
        self.folder = work / digest([version, *compiler.command, *self.flags, os.environ.get("CPATH", ""), *headers])
        self.folder.mkdir(parents=True, exist_ok=True)
        target = ["target_gpu.cu"] if compiler.is_nvcc else ["target_cpu.cpp", "host.cpp"]
        common = [HERE / "plans" / "main.cpp", *(HERE / "harness" / name for name in target)]
        self.common = [self.start(path.stem, path.read_text()) for path in common]

    def start(self, name: str, text: str) -> Future[tuple[Path, float]]:
        """Gives the object file, and the CPU seconds that it took now."""

        def compile_once() -> tuple[Path, float]:
            output = self.folder / f"{name}-{digest([text])}.o"
            if output.exists():
                return output, 0
            output.with_suffix(".cpp").write_text(text)
            partial = output.with_suffix(".partial.o")
            cost = self.compiler.compile(output.with_suffix(".cpp"), partial, *self.flags)
            return partial.replace(output), cost.seconds

        return self.pool.submit(compile_once)

    def build(self, problem: Problem) -> Built:
        """Waits for the pool, so it needs a thread of its own. A forced plan that does not compile is left out."""
        built = Built(self.folder / problem.name)
        objects: list[Path] = []

        def collect(compilation: Future[tuple[Path, float]]) -> None:
            output, seconds = compilation.result()
            objects.append(output)
            built.compile_seconds += seconds

        try:
            texts = [set_up_source(problem), *(path.read_text() for path in problem.sources)]
            for compilation in [self.start(problem.name, text) for text in texts]:
                collect(compilation)
            objects += [compilation.result()[0] for compilation in self.common]
            self.compiler.link(objects, built.executable)
            survey = execute([built.executable], {})
            if survey.returncode != 0:
                raise BuildError(f"the survey exited with {survey.returncode}: {survey.stderr.strip()}")
            plans = distinct_plans(survey.stdout)
            if not plans:
                raise BuildError("the survey found no run of the problem's program")

            files = math.ceil(len(plans) / PLANS_IN_A_FILE)
            shares = [plans[n::files] for n in range(files)]
            started = [self.start(problem.name, plans_source(problem, share)) for share in shares]
            for share, compilation in zip(shares, started, strict=True):
                try:
                    collect(compilation)
                except BuildError as error:
                    if share is shares[0]:
                        raise
                    built.errors.append(str(error))
                    plans = [plan for plan in plans if plan not in share]
            self.compiler.link(objects, built.executable)
            built.plans = plans
        except BuildError as error:
            built.errors.append(str(error))
        return built
