"""What the examples' Python drivers share: options, one-line errors, calling the compiled model and the report."""

import argparse
import functools
import importlib.machinery
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

BACKENDS = "auto", "cuda", "openmp", "naive", "checked", "checked-cuda"
MOST_STEPS = 100_000_000
PICTURE_SUFFIXES = ".png", ".jpg", ".pdf", ".svg"
LAUNCHER = Path(__file__).resolve().with_name("launch.sh")


class Refusal(Exception):
    """Input that an example cannot use. The message gives the cause and, where there is one, the option that helps."""


class Parser(argparse.ArgumentParser):
    """Has the options of every driver, and raises a Refusal for a bad one."""

    def __init__(self, name: str, description: str) -> None:
        super().__init__(prog=name, description=description, allow_abbrev=False)
        add = self.add_argument
        add("--model", type=Path, required=True, metavar="PATH", help="the compiled model; `make example` passes it")
        add("--backend", choices=BACKENDS, help="default: ISOTACH_BACKEND, or else auto")
        add("--picture", type=Path, default=Path(f"{name}.png"), metavar="FILE", help=f"default: {name}.png")
        add("--json", action="store_true", help="print the report as one line of JSON")

    def add_ranks(self) -> None:
        text = "run under MPI; `make example` passes RANKS"
        self.add_argument("--ranks", type=whole_number(1, 999_999), metavar="N", help=text)

    def error(self, message: str) -> NoReturn:
        raise Refusal(message)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"needs a whole number from {least} to {most}, not '{text}'")
        return int(text)

    return parse


def check_outputs(picture: Path, inputs: Iterable[Path] = (), **others: Path | None) -> None:
    """Fails before a long run rather than after it, and changes no file. `others` are named as their options are."""
    if picture.suffix.lower() not in PICTURE_SUFFIXES:
        raise Refusal(f"--picture needs a name that ends in one of {', '.join(PICTURE_SUFFIXES)}: {picture}")
    taken = {path.resolve() for path in inputs}
    for option, path in {"picture": picture, **others}.items():
        if path is None:
            continue
        if path.resolve() in taken:
            raise Refusal(f"--{option} would overwrite {path}, which another option names")
        taken.add(path.resolve())
        existed = os.path.lexists(path)
        try:
            path.open("ab").close()
        except OSError as error:
            raise Refusal(f"cannot write {path}: {error.strerror}; choose another --{option}") from error
        if not existed:
            path.unlink()


def backend_name(option: str | None) -> str:
    return option or printable(os.environ.get("ISOTACH_BACKEND") or "auto")


@contextmanager
def compiled_module(path: Path) -> Iterator[ModuleType]:
    """A model that is a Python module, whose file is `path` with this Python's suffix. Its failures are Refusals."""
    try:
        yield _load(path.absolute())
    except ImportError as error:
        raise Refusal(f"cannot load the model: {error}; check --model") from error
    except (RuntimeError, ValueError) as error:
        raise Refusal(str(error)) from error


@functools.cache
def _load(path: Path) -> ModuleType:
    # The prefix keeps it apart from a driver's package of the same name.
    name, file = f"compiled.{path.name}", f"{path}{importlib.machinery.EXTENSION_SUFFIXES[0]}"
    loader = importlib.machinery.ExtensionFileLoader(name, file)
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=file))
    loader.exec_module(module)
    return module


def run_program(
    program: Path, *arguments: str, ranks: int | None = None, quiet: bool = False, **options: object
) -> dict[str, Any]:
    """Runs a model that is a program, with those options that are not None, and returns the JSON that it prints.

    The model writes its progress to standard error. If it fails it gives the cause there, and this exits as it did.
    With `ranks`, it runs under MPI. A `quiet` model is heard only if it fails.
    """
    command = [str(program.absolute()), *arguments]
    if ranks is not None:
        if not os.access(program, os.X_OK):
            raise Refusal(f"cannot run the model {program}; check --model")
        command = [str(LAUNCHER), str(ranks), *command]
    for name, value in options.items():
        command += [] if value is None else [f"--{name}", str(value)]
    try:
        errors = subprocess.PIPE if quiet else None
        process = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, text=True, check=False)
    except OSError as error:
        raise Refusal(f"cannot run the model {program}: {error.strerror}; check --model") from error
    if process.returncode < 0:
        raise Refusal(f"the model was ended by signal {-process.returncode}")
    if process.returncode > 0:
        sys.stderr.write(process.stderr or "")
        raise SystemExit(process.returncode)
    return dict(json.loads(process.stdout))


def printable(text: str) -> str:
    """Keeps a name with line breaks or undecodable bytes on one line, and drawable."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_report(report: dict[str, Any], picture: Path, as_json: bool) -> None:
    report = report | {"picture": str(picture.absolute())}
    if as_json:
        print(f"picture: {printable(report['picture'])}", file=sys.stderr)
        print(json.dumps(report))
    else:
        for key, value in report.items():
            print(f"{key:<17} {f'{value:.6g}' if isinstance(value, float) else printable(str(value))}")


def guarded_main(name: str, example: Callable[[], None]) -> int:
    """Returns the exit status of `example`, after giving the cause of a failure in one line."""
    try:
        example()
    except (Refusal, OSError) as error:
        print(f"{name}: {printable(str(error))}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"{name}: this needs the Python package {error.name}; install it with pip", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"{name}: out of memory; try a smaller grid", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
