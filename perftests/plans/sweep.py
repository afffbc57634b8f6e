"""Times the default plan against forced ones, on steps of the examples' models and on random programs.

The forced plans are all stages inlined (i), windowed (w) or stored (s), and each of those for one stage, such as w3.
Each runs with the library's own tile and with three others, after its result has matched the default's exactly.
Exits with 1 if a plan fails to compile, crashes or gives another result. A missed target is only reported.
"""

import argparse
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.extend(str(Path(__file__).resolve().parents[2] / folder) for folder in ("perftests", "fuzz"))

from building import Builder, Built
from catalogue import MODELS, ROOT, Problem
from package import failure
from random_problems import random_problem
from suite import Results, add_output, exit_after, positive, read, show
from timing import ROUNDS, SCREENING_MARGIN, SCREENING_ROUNDS, NoDeviceError, RunError, Tile, entries, measure
from toolchain import DEVICES, Compiler, Toolchain, thread_settings

TILES = {"openmp": [(128, 16), (512, 32), (2048, 128)], "cuda": [(64, 16), (128, 32), (256, 64)]}


def tile(text: str) -> Tile:
    if not (match := re.fullmatch(r"(\d+)x(\d+)", text)):
        raise argparse.ArgumentTypeError(f"{text} is not COLUMNSxROWS")
    return int(match[1]), int(match[2])


def problems(text: str) -> list[Problem]:
    if match := re.fullmatch(r"([1-9]\d*)(?:-(\d+))?", text):
        found = [random_problem(seed) for seed in range(int(match[1]), int(match[2] or match[1]) + 1)]
    else:
        found = [each for each in MODELS if text in (each.name, "models")]
    if not found:
        names = ", ".join(each.name for each in MODELS)
        raise argparse.ArgumentTypeError(f"{text} is none of models, {names}, a seed, or seeds such as 1-20")
    return found


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--problems", nargs="+", type=problems, help="models, a model's name, or random seeds (default: models 1-20)")
    add("--backends", nargs="+", choices=DEVICES, default=["openmp"], help="(default: openmp)")
    add("--tiles", nargs="*", type=tile, metavar="COLUMNSxROWS", help="to try besides the library's own")
    add("--mebibytes", type=positive, default=640, help="of the fields that a run uses (default: %(default)s)")
    add("--threads", type=positive, help="for openmp (default: one a core)")
    add(
        "--all-rounds",
        action="store_true",
        help=f"else a trial stops after {SCREENING_ROUNDS} of {ROUNDS} if over {SCREENING_MARGIN} times the best",
    )
    add("--build-only", action="store_true", help="list the plans, and time nothing")
    add("--jobs", type=positive, default=os.cpu_count(), help="compilations at a time (default: one a core)")
    add("--work", type=Path, default=ROOT / "build" / "plans", help="for sources and executables (build/plans)")
    add_output(parser)
    add("--report", type=Path, nargs="+", metavar="JSON", help="run nothing; report on saved files")
    add("--include", type=Path, default=ROOT / "include", help="the folder that holds isotach/")
    add("--dependencies", nargs="+", default=[], metavar="DIR", help="folders that hold boost/")
    add("--cxx", default="g++", help="(default: %(default)s)")
    add("--nvcc", default="nvcc", help="(default: %(default)s)")
    add("--arch", default="native", help="-march (default: %(default)s)")
    add("--cuda-arch", default="native", help="nvcc's -arch (default: %(default)s)")
    return parser


def choose_toolchain(options: argparse.Namespace) -> Toolchain:
    folders = ";".join(str(Path(folder).resolve()) for folder in (options.include, *options.dependencies))
    names = {"cxx": options.cxx, "nvcc": options.nvcc, "arch": options.arch, "cuda_architectures": options.cuda_arch}
    return Toolchain({**names, "isotach": folders})


def build(compiler: Compiler, includes: list[str], chosen: list[Problem], options: argparse.Namespace) -> list[Built]:
    start = time.monotonic()
    with ThreadPoolExecutor(options.jobs) as pool, ThreadPoolExecutor(len(chosen)) as waiting:
        builder = Builder(compiler, includes, options.include, options.work.resolve(), pool)
        built = list(waiting.map(builder.build, chosen))
    plans, seconds = sum(len(each.plans) for each in built), sum(each.compile_seconds for each in built)
    print(
        f"{compiler.name}: built {plans} plans in {time.monotonic() - start:.0f} s, {seconds:.0f} CPU s",
        file=sys.stderr,
    )
    return built


def list_plans(problem: Problem, built: Built) -> bool:
    for plan in built.plans:
        print(problem.name, plan["placements"], *plan["hints"])
    for error in built.errors:
        print(f"ERROR {problem.name}: {error}")
    return not built.errors


def run(backend: str, problem: Problem, built: Built, results: Results, options: argparse.Namespace) -> None:
    size = problem.shape(options.mebibytes)
    case = f"plans/{backend}/{problem.name}/{'x'.join(map(str, size))}"
    tiles = TILES[backend] if options.tiles is None else options.tiles
    try:
        if built.plans:
            results.context["hardware"], trials = measure(
                built.executable, size, built.plans, tiles, thread_settings(options.threads), not options.all_rounds
            )
            results.entries += entries(case, trials, built.compile_seconds)
    except RunError as error:
        built.errors.append(str(error))
    if built.errors:
        results.entries.append(failure(case, "\n".join(built.errors)))


def sweep_backend(backend: str, chosen: list[Problem], options: argparse.Namespace) -> bool:
    """Nothing compiles while anything is timed. In the reproducible mode, all plans must agree exactly."""
    toolchain = choose_toolchain(options)
    compiler = toolchain.compiler(DEVICES[backend], reproducible=True)
    results = Results(options.output / f"plans-{backend}.json", compiler.facts(), thread_settings(options.threads))
    pairs = list(zip(chosen, build(compiler, toolchain.includes("isotach"), chosen, options), strict=True))
    if options.build_only:
        return all([list_plans(*pair) for pair in pairs])  # noqa: C419 - each must print
    start = time.monotonic()
    for problem, built in pairs:
        run(backend, problem, built, results, options)
        saved = results.save()
        print(f"{time.monotonic() - start:4.0f} s  {problem.name}", file=sys.stderr)
    return show([saved])


def main() -> bool:
    parser = make_parser()
    options = parser.parse_args()
    if options.report:
        return show([read(path) for path in options.report])
    for backend in options.backends:
        if not shutil.which(compiler := options.nvcc if backend == "cuda" else options.cxx):
            parser.error(f"cannot find {compiler}")
    if not (options.include / "isotach").is_dir():
        parser.error(f"{options.include} has no folder isotach")
    chosen = {each.name: each for group in options.problems or map(problems, ("models", "1-20")) for each in group}
    try:
        passed = [sweep_backend(backend, list(chosen.values()), options) for backend in options.backends]
    except NoDeviceError as error:
        parser.error(f"no usable GPU: {error}")
    return all(passed)


if __name__ == "__main__":
    exit_after(main)
