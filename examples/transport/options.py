"""The command line of the transport example."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from refusal import Refusal

MOST_STEPS = 100_000_000
PICTURE_SUFFIXES = ".png", ".jpg", ".pdf", ".svg"
FILE_OPTIONS = "u", "v", "index", "missing", "stride"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(message)


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="transport",
        description="Moves a tracer over the sphere, in a built-in reversing flow or in winds from NetCDF files.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--model", type=Path, required=True, metavar="PROGRAM", help="the compiled model; `make example` passes it")
    add("--backend", choices=["naive", "openmp", "cuda"], help="default: cuda if a GPU works, else openmp")
    add("--size", type=_whole_number(4, 2048), metavar="N", help="rows of the built-in flow's grid (default: 128)")
    add("--picture", type=Path, default=Path("transport.png"), metavar="FILE", help="default: transport.png")
    add("--save", type=Path, metavar="FILE", help="write the final tracer and its cell edges as a NumPy .npz file")
    add("--json", action="store_true", help="print the report as one line of JSON")

    add = parser.add_mutually_exclusive_group().add_argument
    add("--steps", type=_whole_number(0, MOST_STEPS), metavar="N", help="take N steps of the longest stable length")
    add("--days", type=_days, help="time to cover (default: 12 in the built-in flow, else up to 4)")

    add = parser.add_argument_group("winds from files").add_argument
    add("--winds", type=Path, nargs="+", action="extend", metavar="FILE", help="one NetCDF file, or two in any order")
    add("--u", metavar="NAME", help="the eastward wind's variable, if it is not recognised")
    add("--v", metavar="NAME", help="the northward wind's variable")
    add("--index", type=_index, nargs="+", action="extend", metavar="DIM=N", help="for other dimensions (default: 0)")
    add("--missing", choices=["refuse", "calm"], help="what to make of missing values (default: refuse)")
    add("--stride", type=_whole_number(1, 10_000), metavar="N", help="use every N-th point of a fine grid")

    options = parser.parse_args(arguments)
    _check_combination(options)
    _check_outputs(options)
    return options


def _check_combination(options: argparse.Namespace) -> None:
    if options.winds is None:
        for name in FILE_OPTIONS:
            if getattr(options, name) is not None:
                raise Refusal(f"--{name} needs --winds")
    elif len(options.winds) > 2:
        raise Refusal(f"--winds takes one file or two, not {len(options.winds)}")
    elif options.size is not None:
        raise Refusal("--size is for the built-in flow; thin the grid of --winds with --stride")


def _check_outputs(options: argparse.Namespace) -> None:
    """Fails before a long run rather than after it, and changes no file."""
    if options.picture.suffix.lower() not in PICTURE_SUFFIXES:
        raise Refusal(f"--picture needs a name that ends in one of {', '.join(PICTURE_SUFFIXES)}: {options.picture}")
    taken = {path.resolve() for path in options.winds or []}
    for option, path in ("--picture", options.picture), ("--save", options.save):
        if path is None:
            continue
        if path.resolve() in taken:
            raise Refusal(f"{option} would overwrite {path}, which another option names")
        taken.add(path.resolve())
        existed = os.path.lexists(path)
        try:
            path.open("ab").close()
        except OSError as error:
            raise Refusal(f"cannot write {path}: {error.strerror}; choose another {option}") from error
        if not existed:
            path.unlink()


def _whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"needs a whole number from {least} to {most}, not '{text}'")
        return int(text)

    return parse


def _days(text: str) -> float:
    try:
        if 0 < float(text) <= 1e6:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs a number above 0 and up to 1000000, not '{text}'")


def _index(text: str) -> tuple[str, int]:
    dimension, _, index = text.rpartition("=")
    if not (dimension and index.isdecimal()):
        raise argparse.ArgumentTypeError(f"needs a dimension and an index from 0, as in time=6, not '{text}'")
    return dimension, int(index)
