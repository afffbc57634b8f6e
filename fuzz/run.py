"""Compares random programs on the chosen backends with naive and with NumPy, bit for bit.

Exits with 0 if all agree, 1 after a failure, 2 if it cannot start, and 3 if the time limit left batches to do.
"""

import argparse
import ctypes
import os
import shlex
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import count, islice
from pathlib import Path

import plans
import records
from batch import Outcome, Tools, run_batch
from kinds import FIRST_DERIVATIVE, NAMES, kind_of

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "src"))  # The checkout's package, which need not be installed.

from isotach._flags import compiler_flags  # noqa: E402


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is below 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=positive, default=10, help="how many (default: %(default)s)")
    add("--seed", type=positive, default=1, help="of the first program; the others count up (default: %(default)s)")
    add("--kinds", nargs="+", choices=NAMES, default=NAMES, help="pass over the seeds of other kinds (default: all)")
    add("--backends", nargs="+", choices=["openmp", "checked", "cuda"], default=["openmp"], help="(default: openmp)")
    add("--plans", action="store_true", help="also run openmp and cuda under forced placements and odd tile sizes")
    add("--jobs", type=positive, default=os.cpu_count(), help="batches at a time (default: one a core)")
    add("--batch-size", type=positive, default=5, help="programs in a source file (default: %(default)s)")
    add("--work", type=Path, default=HERE.parent / "build" / "fuzz", help="for records and failures (build/fuzz)")
    add("--time-limit", type=float, default=float("inf"), metavar="SECONDS", help="start no batch after this")
    add("--include", type=Path, default=HERE.parent / "include", help="the folder that holds isotach/")
    add("--cxx", default="g++", help="the compiler for naive and openmp (default: %(default)s)")
    add("--nvcc", default="nvcc", help="the compiler for cuda (default: %(default)s)")
    add("--cuda-arch", default="native", help="nvcc's -arch (default: %(default)s)")
    add("--cxx-flags", type=shlex.split, default=[], help="more flags, as in --cxx-flags=-fsanitize=address")
    add("--nvcc-flags", type=shlex.split, default=[], help="more flags, as in --nvcc-flags=-lineinfo")
    add("--launcher", type=shlex.split, default=[], help="a command to run the chosen backends under, but not naive")
    return parser


def choose_tools(options: argparse.Namespace) -> Tools:
    common = ["-O1", "-w", f"-I{options.include.resolve()}", f"-I{HERE}"]
    chosen = [f"-DFUZZ_{backend.upper()}" for backend in options.backends]
    host = compiler_flags(reproducible=True, host=["-march=native"])
    compilers = {"host": [options.cxx, *host, *common, *chosen, *options.cxx_flags]}
    if "cuda" in options.backends:
        cuda = [*compiler_flags(cuda=True, reproducible=True), f"-arch={options.cuda_arch}"]
        compilers["cuda"] = [options.nvcc, *cuda, *common, *options.nvcc_flags]
    return Tools(tuple(sorted(set(options.backends))), compilers, options.launcher, options.plans)


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def repeat_command(options: argparse.Namespace, seed: int) -> str:
    words = [sys.executable, str(HERE / "run.py"), f"--seed={seed}", "--programs=1", "--backends", *options.backends]
    words += ["--plans"] if options.plans else []
    defaults = make_parser()
    for name in ("work", "include", "cxx", "nvcc", "cuda_arch", "cxx_flags", "nvcc_flags", "launcher"):
        if (value := getattr(options, name)) != defaults.get_default(name):
            words.append(f"--{name.replace('_', '-')}={shlex.join(value) if isinstance(value, list) else value}")
    return shlex.join(words)


def finish_batch(seeds: tuple[int, ...], tools: Tools, record: Path, deadline: float) -> Outcome | None:
    """Past the deadline, gives the batch's earlier outcome, if it has one."""
    if time.time() < deadline:
        records.save(record, run_batch(seeds, tools, record.with_suffix("")))
    return records.load(record)


def summary(outcomes: list[Outcome], tools: Tools) -> str:
    totals = sum((outcome.totals for outcome in outcomes), Counter[str]())
    lines = []
    for title, counts in (
        ("Programs with", sum((outcome.programs_with for outcome in outcomes), Counter[str]())),
        ("Cases with", sum((outcome.cases_with for outcome in outcomes), Counter[str]())),
    ):
        lines += [title, *(f"{count:7}  {name}" for name, count in sorted(counts.items()))]
    seconds = (f"{name} {totals[f'{name} compile ms'] / 1000 / totals['programs']:.1f}" for name in tools.compilers)
    forced = [f"{name} forced" for name in tools.backends if tools.with_plans and name in plans.PLANNERS]
    compared = (f"{name} {totals[f'{name} cases']}" for name in ("naive", *tools.backends, *forced))
    failed = {seed for outcome in outcomes for seed, _ in outcome.failures}
    finite = totals["finite"] / max(totals["values"], 1)
    lines += [
        f"CPU seconds to compile a program: {', '.join(seconds)}",
        f"Cases compared: {', '.join(compared)}",
        f"Values written: {totals['values']:,} on each backend, {finite:.2%} finite",
        f"{totals['programs']} programs, {totals['cases']} cases, {len(failed)} programs failed",
    ]
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    deadline = time.time() + options.time_limit
    tools = choose_tools(options)
    for command in (*tools.compilers.values(), tools.launcher):
        if command and not shutil.which(command[0]):
            parser.error(f"cannot find {command[0]}")
    if not (options.include / "isotach").is_dir():
        parser.error(f"{options.include} has no folder isotach")
    if options.plans and set(tools.backends).isdisjoint(plans.PLANNERS):
        parser.error(f"--plans needs a backend with a planner: {' or '.join(plans.PLANNERS)}")
    if "cuda" in tools.backends and not has_gpu():
        parser.error("the cuda backend needs a GPU and its driver, and none answers")

    folder = options.work.resolve() / records.key(tools, options.kinds, options.include, HERE)
    folder.mkdir(parents=True, exist_ok=True)
    if options.seed >= FIRST_DERIVATIVE and "derivative" not in options.kinds:
        parser.error(f"all seeds from {FIRST_DERIVATIVE} on are of the kind derivative")
    seeds = tuple(islice((n for n in count(options.seed) if kind_of(n).name in options.kinds), options.programs))
    batches = [seeds[n : n + options.batch_size] for n in range(0, len(seeds), options.batch_size)]
    paths = {batch: folder / f"{batch[0]}-{batch[-1]}.json" for batch in batches}
    earlier = {batch: outcome for batch in batches if (outcome := records.load(paths[batch]))}
    passed = {batch: outcome for batch, outcome in earlier.items() if not outcome.failures}
    print(f"{len(passed)} of {len(batches)} batches have passed already, in {folder}", flush=True)

    outcomes = list(passed.values())
    # Those that failed run again, but last, so that they cannot use up the time of every attempt.
    waiting = sorted((batch for batch in batches if batch not in passed), key=lambda batch: batch in earlier)
    with ProcessPoolExecutor(options.jobs) as pool:
        futures = {pool.submit(finish_batch, batch, tools, paths[batch], deadline): batch for batch in waiting}
        try:
            for future in as_completed(futures):
                if (outcome := future.result()) is None:
                    continue
                outcomes.append(outcome)
                for seed, message in outcome.failures:
                    print(f"FAILED seed {seed}: {message}\n    Repeat with: {repeat_command(options, seed)}")
                batch, verdict = futures[future], "failed" if outcome.failures else "passed"
                print(f"[{len(outcomes)}/{len(batches)}] seeds {batch[0]} to {batch[-1]} {verdict}", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)

    if outcomes:
        print(summary(outcomes, tools))
    if left := len(batches) - len(outcomes):
        print(f"The time limit left {left} of {len(batches)} batches; run the same command to go on")
    return 1 if any(outcome.failures for outcome in outcomes) else 3 if left else 0


if __name__ == "__main__":
    sys.exit(main())
