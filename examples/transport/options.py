"""The command line of the transport example."""

import argparse
from pathlib import Path

from common.driver import MOST_STEPS, Parser, Refusal, check_outputs, whole_number
from common.wind_options import WIND_OPTIONS, add_wind_options

FILE_OPTIONS = *WIND_OPTIONS, "stride"


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = Parser(
        "transport", "Moves a tracer over the sphere, in a built-in reversing flow or in winds from NetCDF files."
    )
    add = parser.add_argument
    add("--size", type=whole_number(4, 2048), metavar="N", help="rows of the built-in flow's grid (default: 128)")
    add("--save", type=Path, metavar="FILE", help="write the final tracer and its cell edges as a NumPy .npz file")

    add = parser.add_mutually_exclusive_group().add_argument
    add("--steps", type=whole_number(0, MOST_STEPS), metavar="N", help="take N steps of the longest stable length")
    add("--days", type=_days, help="time to cover (default: 12 in the built-in flow, else up to 4)")

    add = parser.add_argument_group("winds from files").add_argument
    add("--winds", type=Path, nargs="+", action="extend", metavar="FILE", help="one NetCDF file, or two in any order")
    add_wind_options(add)
    add("--stride", type=whole_number(1, 10_000), metavar="N", help="use every N-th point of a fine grid")

    options = parser.parse_args(arguments)
    _check_combination(options)
    check_outputs(options.picture, options.winds or [], save=options.save)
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


def _days(text: str) -> float:
    try:
        if 0 < float(text) <= 1e6:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs a number above 0 and up to 1000000, not '{text}'")
