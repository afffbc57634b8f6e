"""Times compilations: minimal diffusion in Isotach and in GridTools with the same flags, and long programs."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from package import NO_DEVICE, PROCESS, BuildError, Run, failure, rounds
from suite import Results, positive
from toolchain import HERE, Compiler, Toolchain, execute

MINIMAL = {"isotach": HERE / "library" / "minimal.cpp", "gridtools": HERE / "peers" / "minimal.cpp"}
STAGES = HERE / "stages"
FORMS = ["chain", "diamonds"]


def stage_count(text: str) -> int:
    if int(text) not in range(4, 257, 4):
        raise argparse.ArgumentTypeError(f"{text} is not a multiple of 4 from 4 to 256")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the compile suite").add_argument
    add("--form", nargs="+", choices=["minimal", *FORMS], default=["minimal", *FORMS], help="default: all")
    add("--stages", nargs="+", type=stage_count, default=[24, 48, 96], metavar="N", help="default: 24 48 96")
    add("--repeats", type=positive, help="default: 3 for minimal, and 1 for the others")


def is_checked(compiler: Compiler, program: Path, check: Path) -> bool:
    """Links and runs two object files. False if that needs a GPU and there is none."""
    compiler.link([program, check], executable := program.with_suffix(""))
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
    # By name: the compiler, source, flags and repeats. The slowest start first.
    jobs: dict[str, tuple[Compiler, Path, list[str], int]] = {}
    for count, compiler, form in product(sorted(options.stages, reverse=True), reversed(compilers), FORMS):
        if form in options.form:
            flags = [*ours, f"-DSTAGES={count}", f"-DDIAMONDS={int(form == 'diamonds')}"]
            jobs[f"{compiler.name}/{form}/{count}"] = compiler, STAGES / "program.cpp", flags, options.repeats or 1
            jobs[f"{compiler.name}/check"] = compiler, STAGES / "check.cpp", ours, 1
    for compiler, (library, source) in product(compilers, MINIMAL.items()):
        if "minimal" in options.form and (flags := toolchain.includes(library)):
            jobs[f"{compiler.name}/minimal/{library}"] = compiler, source, flags, options.repeats or 3
    workers = options.jobs or max(1, (os.cpu_count() or 1) // 2)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(workers) as pool:

        def file(name: str, repeat: int = 0) -> Path:
            return Path(folder, f"{list(jobs).index(name)}-{repeat}.o")

        started = {
            (name, repeat): pool.submit(compiler.compile, source, file(name, repeat), *flags)
            for repeat in range(options.repeats or 3)
            for name, (compiler, source, flags, repeats) in jobs.items()
            if repeat < repeats
        }
        for name, (compiler, source, _, repeats) in jobs.items():
            try:
                costs, facts = [started[name, repeat].result() for repeat in range(repeats)], {}
                if source.stem == "program":
                    started[check := f"{compiler.name}/check", 0].result()
                    facts["checked"] = is_checked(compiler, file(name), file(check))
                for n, cost in enumerate(costs if source.stem != "check" else []):
                    (entry,) = rounds(f"compile/{name}", [cost.seconds], mebibytes=cost.mebibytes, **facts)
                    results.entries.append(entry | {PROCESS: n})
            except BuildError as error:
                results.entries.append(failure(f"compile/{name}", str(error)))
            results.save()
    return results.save()
