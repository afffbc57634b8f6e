"""Runs the benchmarks, saves the results as JSON and prints Markdown tables.

Exits with 1 if an implementation fails or gives a wrong result. A missed target is only reported.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import compile_time
from package import NO_DEVICE, InputError, read_json, run_benchmarks
from suite import Results, built_with, exit_after, find_built, positive, read, show
from toolchain import HERE, Toolchain, thread_settings

# The programs of each suite, after perftests_. The first two time the kernels, and take the filters.
PROGRAMS = {"cpu": ["cpu"], "gpu": ["gpu"], "fortran": ["fortran"], "graph": ["graph"]}
PROGRAMS |= {
    suite: [f"{suite}_cpu", f"{suite}_gpu"]
    for suite in ("columns", "derivatives", "dynamics", "passes", "physics", "profile", "solvers")
}
SUITES = [*PROGRAMS, "compile", "ranks"]
KERNELS = ["copy", "diffusion", "weno", "four_steps", "advection", "dot", "nabla", "nabla_shuffled", "launch"]
USUAL_SIZES = {"main": "512x512x80", "awkward": "499x371x61", "small": "128x128x80", "large": "1024x1024x80"}
USUAL_SIZES |= {"tiny": "32x32x80"}
GIVEN_MESH = "mesh"
SIZES = USUAL_SIZES | {"tenfold": "1620x1620x80", GIVEN_MESH: GIVEN_MESH}
LAUNCH_SIZE = "32x8x2"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--build", type=Path, help="the build folder, or any folder that holds the executables")
    source.add_argument("--report", type=Path, nargs="+", metavar="JSON", help="run nothing; report on saved files")
    parser.add_argument(
        "--suite",
        nargs="+",
        choices=SUITES,
        help="default: those that can run here, but only cpu and gpu when there is a filter",
    )
    parser.add_argument("--kernel", nargs="+", choices=KERNELS, help="launch is a GPU run's host time")
    parser.add_argument(
        "--size", nargs="+", choices=[*dict.fromkeys([*SIZES, *SIZES.values()])], help="default: all but tenfold"
    )
    parser.add_argument(
        "--mesh", type=Path, help=f"a file from edge_list.py, on which nabla runs as the size {GIVEN_MESH}"
    )
    parser.add_argument("--precision", nargs="+", choices=["double", "float"])
    parser.add_argument(
        "--implementation",
        nargs="+",
        metavar="PREFIX",
        help="such as isotach, twin or gridtools/fused; the floor always runs",
    )
    parser.add_argument("--threads", nargs="+", type=positive, help="one CPU run for each count; default: all cores")
    parser.add_argument("--output", type=Path, help="the folder for the JSON files; default: BUILD/results")
    parser.add_argument("--variants", action="store_true", help="list every variant, not only each family's best")
    parser.add_argument("--device", nargs="+", choices=["cpu", "gpu"], help="to compile for; default: both")
    parser.add_argument("--jobs", type=positive, help="compilations at a time; default: half the cores")
    compile_time.add_options(parser)
    options = parser.parse_args()
    if GIVEN_MESH in (options.size or []) and not options.mesh:
        parser.error(f"--size {GIVEN_MESH} needs --mesh")
    return options


def name_filter(options: argparse.Namespace) -> str:
    def one_of(names: list[str] | None, *always: str) -> str:
        return "(" + "|".join([*names, *always]) + ")" if names else "[^/]+"

    sizes = [SIZES.get(size, size) for size in options.size or [*USUAL_SIZES, GIVEN_MESH]]
    parts = [one_of(options.kernel), one_of(sizes, LAUNCH_SIZE), one_of(options.precision)]
    return "^[^/]+/" + "/".join([*parts, one_of(options.implementation, "floor")])


def run_programs(suite: str, options: argparse.Namespace, folder: Path) -> Iterator[bool]:
    arguments = [f"--benchmark_filter={name_filter(options)}"] * (suite in ("cpu", "gpu"))
    for name in PROGRAMS[suite]:
        if not (executable := find_built(options.build, f"perftests_{name}")):
            continue
        compilers = built_with(options.build, has_cuda=name.endswith(("gpu", "graph")))
        for threads in options.threads if suite == "cpu" and options.threads else [None]:
            settings = thread_settings(threads) if name.endswith("cpu") else {}
            results = Results(folder / (f"{name}-{threads}.json" if threads else f"{name}.json"), compilers, settings)
            settings |= {"PERFTESTS_MESH": str(options.mesh)} if options.mesh else {}
            print(f"Running {executable.name} into {results.path}", file=sys.stderr)
            start = time.monotonic()
            ending, context, results.entries = run_benchmarks(executable.name, executable, arguments, settings)
            results.context = context | results.context
            print(
                executable.name, ending if ending.status else f"took {time.monotonic() - start:.0f} s", file=sys.stderr
            )
            if ending.status != NO_DEVICE and results.entries:
                yield show([results.save()], options.variants)


def run_suite(suite: str, options: argparse.Namespace) -> list[bool]:
    """Whether each run succeeded. There are none if the suite cannot run here."""
    folder: Path = options.output or options.build / "results"
    if suite in PROGRAMS:
        return list(run_programs(suite, options, folder))
    if suite == "compile" and (built := find_built(options.build, "toolchain.json")):
        return [show([compile_time.time_compilers(Toolchain(read_json(built)), options, folder / "compile.json")])]
    if suite == "ranks" and find_built(options.build, "perftests_ranks_cpu"):
        command = [sys.executable, HERE / "ranks" / "scaling.py", "--build", options.build, "--output", folder]
        return [subprocess.run(command, check=False).returncode == 0]
    return []


def main() -> bool:
    options = parse_options()
    if options.report:
        return show([read(path) for path in options.report], options.variants)
    is_filtered = options.kernel or options.size or options.precision or options.implementation
    outcomes = {suite: run_suite(suite, options) for suite in options.suite or (SUITES[:2] if is_filtered else SUITES)}
    idle = [suite for suite, runs in outcomes.items() if not runs]
    if idle and (options.suite or len(idle) == len(outcomes)):
        raise InputError(
            f"{options.build} holds nothing of {', '.join(idle)} that can run here and matches the filters"
        )
    return all(map(all, outcomes.values()))


if __name__ == "__main__":
    exit_after(main)
