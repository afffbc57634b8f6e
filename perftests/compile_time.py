"""Times compilations: minimal diffusion in Isotach and in GridTools with the same flags, and long programs."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from package import NO_DEVICE, PROCESS, BuildError, Cost, Json, Run, failure, rounds
from suite import Results
from toolchain import HERE, Compiler, Toolchain, execute

MINIMAL = {"isotach": HERE / "library" / "minimal.cpp", "gridtools": HERE / "peers" / "minimal.cpp"}
FORMS = ["chain", "diamonds"]


def stage_count(text: str) -> int:
    if int(text) not in range(4, 257, 4):
        raise argparse.ArgumentTypeError(f"{text} is not a multiple of 4 from 4 to 256")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the compile suite").add_argument
    add("--form", nargs="+", choices=["minimal", *FORMS], default=["minimal", *FORMS], help="default: all")
    add("--stages", nargs="+", type=stage_count, default=[24, 48, 96], metavar="N", help="default: 24 48 96")
    add("--repeats", type=int, help="default: 3 for minimal, and 1 for the others")


@dataclass
class Job:
    compiler: Compiler
    source: Path
    flags: list[str]
    repeats: int
    output: Path
    samples: list[Future[Cost]] = field(default_factory=list)

    def start(self, pool: ThreadPoolExecutor, repeat: int) -> None:
        if repeat < self.repeats:
            output = self.output if repeat == 0 else self.output.with_suffix(f".{repeat}.o")
            self.samples.append(pool.submit(self.compiler.compile, self.source, output, *self.flags))

    def entries(self, name: str, **counters: bool) -> list[Json]:
        costs = enumerate(each.result() for each in self.samples)
        return [
            rounds(name, [cost.seconds], mebibytes=cost.mebibytes, **counters)[0] | {PROCESS: n} for n, cost in costs
        ]


def is_checked(program: Job, check: Job) -> bool:
    """Runs what was compiled. False if that needs a GPU and there is none."""
    for each in (*program.samples, *check.samples):
        each.result()
    executable = program.output.with_suffix("")
    program.compiler.link([program.output, check.output], executable)
    # Threads that spin would slow down the compilations that are still running.
    done = execute([executable], {"OMP_WAIT_POLICY": "passive"})
    if done.returncode not in (0, NO_DEVICE):
        raise BuildError(f"it exited with {done.returncode}: {done.stderr.strip()}")
    return done.returncode == 0


def time_compilers(toolchain: Toolchain, options: argparse.Namespace, output: Path) -> Run:
    print(f"Compiling into {output}", file=sys.stderr)
    devices = [each for each in ("cpu", "gpu") if each in (options.device or [each])]
    compilers = [toolchain.compiler(each) for each in devices if each == "cpu" or toolchain.settings["nvcc"]]
    if not compilers:
        raise BuildError("this build has no nvcc to compile for a GPU with")
    results = Results(output, {language: facts for each in compilers for language, facts in each.facts().items()})
    ours = toolchain.includes("isotach")
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(options.jobs or max(1, (os.cpu_count() or 1) // 2)) as pool,
    ):
        jobs: list[Job] = []

        def job(compiler: Compiler, source: Path, flags: list[str], repeats: int) -> Job:
            jobs.append(Job(compiler, source, flags, repeats, Path(folder) / f"{len(jobs)}.o"))
            return jobs[-1]

        # The slowest start first.
        long = {
            (compiler, form, count): job(
                compiler,
                HERE / "stages" / "program.cpp",
                [*ours, f"-DSTAGES={count}", f"-DDIAMONDS={int(form == 'diamonds')}"],
                options.repeats or 1,
            )
            for count in sorted(set(options.stages), reverse=True)
            for compiler in reversed(compilers)
            for form in FORMS
            if form in options.form
        }
        checks = {compiler: job(compiler, HERE / "stages" / "check.cpp", ours, 1) for compiler in compilers if long}
        minimal = {
            (compiler, "minimal", library): job(compiler, source, toolchain.includes(library), options.repeats or 3)
            for compiler in compilers
            for library, source in MINIMAL.items()
            if "minimal" in options.form and toolchain.includes(library)
        }
        for repeat in range(max((each.repeats for each in jobs), default=0)):
            for each in jobs:
                each.start(pool, repeat)

        for (compiler, *parts), each in (*minimal.items(), *reversed(long.items())):
            name = "/".join(["compile", compiler.name, *map(str, parts)])
            try:
                counters = {} if "minimal" in parts else {"checked": is_checked(each, checks[compiler])}
                results.entries += each.entries(name, **counters)
            except BuildError as error:
                results.entries.append(failure(name, str(error)))
            results.save()
    return results.save()
