"""A suite only measures. Its results go into a file that isotach-perf reads, and are shown in the layout of tables/."""

import argparse
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import package
from package import Json, Run

ROOT = Path(__file__).resolve().parents[1]


class Results:
    def __init__(self, path: Path, compilers: Json | None = None, settings: Mapping[str, str] | None = None) -> None:
        """Make it before measuring: it notes the commit, and refuses a place that cannot be written.

        `settings` are the variables that the suite adds to the environment of its programs.
        """
        package.check_writable(path)
        self.path = path
        self.context = package.describe(ROOT, path.stem, compilers or {}, settings or {})
        self.entries: list[Json] = []

    def save(self) -> Run:
        package.save(self.path, self.context, self.entries)
        return read(self.path)


def positive(text: str, kind: Callable[[str], float] = int) -> float:
    if not 0 < (value := kind(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return value


def add_output(parser: argparse.ArgumentParser) -> None:
    default = ROOT / "build" / "perftests" / "results"
    parser.add_argument("--output", type=Path, default=default, help="a folder; default: build/perftests/results")


def find_built(build: Path, name: str) -> Path | None:
    paths = (folder / name for folder in (build / "perftests", build))
    return next((path.resolve() for path in paths if path.is_file()), None)


def built_with(build: Path, has_cuda: bool = True) -> Json:
    """The compilers of a build folder. Executables may have been copied without that record."""
    record = find_built(build, "toolchain.json")
    compilers = package.read_json(record).get("compilers", {}) if record else {}
    return {language: facts for language, facts in compilers.items() if has_cuda or language != "CUDA"}


def read(path: Path) -> Run:
    return package.parse_run(path, package.read_json(path, keep_unfinished=True))


def show(runs: Sequence[Run], with_variants: bool = False) -> bool:
    """Says whether no benchmark failed."""
    layout = package.read_layout([*[package.EVERY_BENCHMARK] * with_variants, ROOT / "perftests" / "tables"])
    text, has_passed = package.show(runs, layout)
    print(text + "\n", flush=True)
    return has_passed


def exit_after(main: Callable[[], bool]) -> NoReturn:
    try:
        sys.exit(0 if main() else 1)
    except (package.BuildError, package.InputError, OSError) as error:
        sys.exit(str(error))
