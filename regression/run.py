"""Runs the problems in regression/ over backends, precisions and rank counts, and writes JUnit files."""

import argparse
import re
import shlex
import signal
import sys
from collections import Counter
from itertools import product
from pathlib import Path

from junit_files import Configuration, Outcome, commit, write_suite
from suite_build import BUILT_IN, ROOT, Backend, Build
from suite_runs import Runner

PRECISIONS = ["float", "double"]


def positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise argparse.ArgumentTypeError(f"needs a whole number from 1 to 999999, not {text!r}")
    return int(text)


def parser_for(problems: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--backends", nargs="+", choices=BUILT_IN, help="by default all, or none beside --own-backend")
    add(
        "--own-backend",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "HEADER", "TYPE"),
        help="a backend of yours; nvcc compiles it if HEADER ends in .cuh",
    )
    add("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    add("--ranks", nargs="+", type=positive, default=[1, 2, 4], metavar="N", help="by default 1 2 4")
    add("--problems", nargs="+", choices=problems, default=problems, metavar="NAME", help=", ".join(problems))
    add("--quick", action="store_true", help="run on fewer and smaller domains")
    add("--require-all", action="store_true", help="fail where there is no nvcc, GPU or MPI, in place of skipping")
    add("--time-limit", type=positive, default=300, metavar="SECONDS", help="for each run of a problem; by default 300")
    add("--launcher", type=shlex.split, metavar="COMMAND", help="takes a rank count and a program, as 'srun -n' does")
    add("--build", type=Path, default=ROOT / "build/matrix", metavar="DIR", help="by default build/matrix")
    add("--output", type=Path, metavar="DIR", help="for the JUnit files; by default junit in the build folder")
    add("-D", dest="settings", action="append", default=[], metavar="NAME=VALUE", help="a setting for CMake")
    return parser


def chosen_backends(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Backend]:
    backends = {name: BUILT_IN[name] for name in options.backends or ([] if options.own_backend else BUILT_IN)}
    for name, header, type_name in options.own_backend:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            parser.error(f"a backend's name has only letters, digits, _ and -, unlike {name!r}")
        if name in backends or name in BUILT_IN:
            parser.error(f"the name {name!r} is taken")
        path = Path(header).resolve()
        if not path.is_file():
            parser.error(f"there is no header {header}")
        backends[name] = Backend(name, type_name, "cuda" if path.suffix == ".cuh" else "host", path)
    return list(backends.values())


def main() -> int:
    sources = {path.stem: path for path in sorted((ROOT / "regression").glob("*.cpp"))}
    parser = parser_for(list(sources))
    options = parser.parse_args()
    backends = chosen_backends(parser, options)
    precisions, ranks, problems = (
        list(dict.fromkeys(given)) for given in (options.precisions, options.ranks, options.problems)
    )
    folder = options.build.resolve()
    output = options.output or folder / "junit"
    build = Build(folder)
    if build.is_foreign():
        parser.error(f"{folder} is the build folder of another project")
    output.mkdir(parents=True, exist_ok=True)
    # If this run is cut short, an earlier one's results must not pass for its own.
    for backend, precision, count in product(backends, precisions, ranks):
        (output / Configuration(backend.name, precision, count).file_name).unlink(missing_ok=True)

    revision = commit(ROOT)
    build.make(backends, precisions, [sources[name] for name in problems], options.settings, mpi=max(ranks) > 1)
    runner = Runner(build, options.launcher, options.time_limit, options.quick)
    totals: Counter[str] = Counter()
    shown: set[str] = set()
    for backend, precision, count in product(backends, precisions, ranks):
        configuration = Configuration(backend.name, precision, count)
        outcomes = {name: runner.outcome(backend, configuration, name) for name in problems}
        for name, outcome in outcomes.items():
            if outcome.status == "skipped" and options.require_all:
                outcomes[name] = Outcome("failed", f"required, but {outcome.message}")
        write_suite(output, configuration, outcomes, compiler=build.compiler(backend), commit=revision)
        totals.update(outcome.status for outcome in outcomes.values())
        print(f"{configuration.name:<24}{summary(outcomes)}", flush=True)
        for details in {outcome.details for outcome in outcomes.values() if outcome.details} - shown:
            print(details, file=sys.stderr)
            shown.add(details)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped. JUnit files: {output}")
    return 1 if totals["failed"] else 0 if totals["passed"] else 3


def summary(outcomes: dict[str, Outcome]) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    for name, outcome in outcomes.items():
        groups.setdefault((outcome.status, outcome.message), []).append(name)
    return "; ".join(
        f"{len(names)} passed"
        if status == "passed"
        else f"{len(names) if len(groups) == 1 < len(names) else ', '.join(names)} {status.upper()}: {message}"
        for (status, message), names in groups.items()
    )


if __name__ == "__main__":
    # As an exception, so that the problem that is running ends too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main())
    except OSError as error:
        print(f"run.py: {error}", file=sys.stderr)
        sys.exit(2)
