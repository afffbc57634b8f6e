"""Runs the benchmarks, saves the results as JSON and prints Markdown tables.

Exits with 1 if an implementation fails or gives a wrong result. A missed target is only reported.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import compile_time
from package import NO_DEVICE, run_benchmarks
from report import compilation_report, report
from results import Compilations, load
from targets import AWKWARD_SIZE, GIVEN_MESH, LAUNCH, MAIN_SIZE, TENFOLD_SIZE
from toolchain import HERE, Toolchain, thread_settings

KERNELS = ["copy", "diffusion", "weno", "four_steps", "advection", "dot", "nabla", "nabla_shuffled", "launch"]
USUAL_SIZES = {"main": MAIN_SIZE, "awkward": AWKWARD_SIZE, "small": "128x128x80", "large": "1024x1024x80"}
SIZES = USUAL_SIZES | {"tenfold": TENFOLD_SIZE, GIVEN_MESH: GIVEN_MESH}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--build", type=Path, help="the build folder, or any folder that holds the executables")
    source.add_argument("--report", type=Path, nargs="+", metavar="JSON", help="run nothing; report on saved files")
    parser.add_argument(
        "--suite",
        nargs="+",
        choices=["cpu", "gpu", "compile", "ranks"],
        help="default: those that can run here, but not compile or ranks when there is a filter",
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
    parser.add_argument("--threads", nargs="+", type=int, help="one CPU run for each count; default: all cores")
    parser.add_argument("--output", type=Path, help="the folder for the JSON files; default: BUILD/results")
    parser.add_argument("--variants", action="store_true", help="list every variant, not only each family's best")
    parser.add_argument("--device", nargs="+", choices=["cpu", "gpu"], help="to compile for; default: both")
    parser.add_argument("--jobs", type=int, help="compilations at a time; default: half the cores")
    compile_time.add_options(parser)
    options = parser.parse_args()
    for name, counts in {
        "threads": options.threads or [],
        "jobs": [options.jobs],
        "repeats": [options.repeats],
    }.items():
        if any(count is not None and count < 1 for count in counts):
            parser.error(f"--{name} must be positive")
    if GIVEN_MESH in (options.size or []) and not options.mesh:
        parser.error(f"--size {GIVEN_MESH} needs --mesh")
    return options


def name_filter(options: argparse.Namespace) -> str:
    def one_of(names: list[str] | None, *always: str) -> str:
        return "(" + "|".join([*names, *always]) + ")" if names else "[^/]+"

    sizes = [SIZES.get(size, size) for size in options.size or [*USUAL_SIZES, GIVEN_MESH]]
    parts = [one_of(options.kernel), one_of(sizes, LAUNCH.size), one_of(options.precision)]
    return "^[^/]+/" + "/".join([*parts, one_of(options.implementation, "floor")])


def find_built(build: Path, name: str) -> Path | None:
    paths = (folder / name for folder in (build / "perftests", build))
    return next((path.resolve() for path in paths if path.is_file()), None)


def run(executable: Path, pattern: str, settings: dict[str, str], output: Path) -> int:
    print(f"Running {executable.name} into {output}", file=sys.stderr)
    start = time.monotonic()
    ending = run_benchmarks(executable, [f"--benchmark_filter={pattern}"], output, settings)
    print(executable.name, ending if ending.status else f"took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return ending.status


def show(path: Path, with_variants: bool) -> bool:
    results = load(path)
    text = compilation_report(results) if isinstance(results, Compilations) else report(results, with_variants)
    print(text, flush=True)
    return not results.errors


def run_suite(suite: str, options: argparse.Namespace) -> Iterator[bool]:
    """Yields whether each run succeeded. A suite that cannot run here is an error only if it was asked for."""
    name = {"compile": "toolchain.json", "ranks": "perftests_ranks_cpu"}.get(suite, f"perftests_{suite}")
    built = find_built(options.build, name)
    if built is None:
        if options.suite:
            raise SystemExit(f"{name} is not in {options.build}: build it with `make bench`")
        return
    folder: Path = options.output or options.build / "results"
    folder.mkdir(parents=True, exist_ok=True)
    if suite == "compile":
        compile_time.time_compilers(Toolchain(json.loads(built.read_text())), options, folder / "compile.json")
        yield show(folder / "compile.json", options.variants)
        return
    if suite == "ranks":
        command = [sys.executable, HERE / "ranks" / "scaling.py", "--build", options.build, "--output", folder]
        yield subprocess.run(command, check=False).returncode == 0
        return
    for threads in options.threads if suite == "cpu" and options.threads else [None]:
        output = folder / (f"{suite}-{threads}.json" if threads else f"{suite}.json")
        settings = thread_settings(threads) if suite == "cpu" else {}
        if options.mesh:
            settings["PERFTESTS_MESH"] = str(options.mesh)
        status = run(built, name_filter(options), settings, output)
        if output.is_file() and output.stat().st_size > 0:
            yield show(output, options.variants) and status == 0
        elif status != 0 and (status != NO_DEVICE or options.suite):
            yield False


def main() -> int:
    options = parse_options()
    if options.report:
        outcomes = [show(path, options.variants) for path in options.report]
    else:
        is_filtered = options.kernel or options.size or options.precision or options.implementation
        suites = options.suite or (["cpu", "gpu"] if is_filtered else ["cpu", "gpu", "compile", "ranks"])
        outcomes = [outcome for suite in suites for outcome in run_suite(suite, options)]
    if not outcomes:
        raise SystemExit(f"{options.build} holds no benchmark that can run here and matches the filters")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
