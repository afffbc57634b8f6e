"""Shallow water on the cubed sphere. This driver reads, writes and draws; the compiled model takes the steps."""

import argparse
import functools
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import Parser, Refusal, check_outputs, guarded_main, print_report, printable, run_program
from common.wind_options import WIND_OPTIONS, add_wind_options

from globe.output import draw, read_dump, save

CASES = {"2": "Williamson's test 2, turned by 45°", "5": "Williamson's test 5"}


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = Parser("globe", "Shallow water on the cubed sphere, in a standard test or from a NetCDF file.")
    add = parser.add_argument
    add("--size", metavar="N", help="cells along a panel's edge, from 8 to 4096 (default: 32)")
    add("--days", metavar="D", help="time to cover (default: 15 for test 5, else 5)")
    add("--steps", metavar="N", help="take N steps of the longest stable length, in place of --days")
    add("--viscosity", metavar="NU", help="on wind and depth, in m2/s (default: 0)")
    add("--save", type=Path, metavar="FILE", help="write the final fields as a NetCDF file")
    add("--dump", metavar="DIR", help="write h.bin, u.bin, v.bin, vorticity.bin, lon.bin and lat.bin here")
    parser.add_ranks()

    add = parser.add_mutually_exclusive_group().add_argument
    add("--case", choices=CASES, help="Williamson's test (default: 2)")
    add("--initial", type=Path, nargs="+", action="extend", metavar="FILE", help="NetCDF with the depth and the winds")

    add = parser.add_argument_group("a start from files").add_argument
    add("--h", metavar="NAME", help="the depth's variable (default: h)")
    add_wind_options(add)

    options = parser.parse_args(arguments)
    for name in "h", *WIND_OPTIONS:
        if options.initial is None and getattr(options, name) is not None:
            raise Refusal(f"--{name} needs --initial")
    check_outputs(options.picture, options.initial or [], save=options.save)
    return options


def run(options: argparse.Namespace, scratch: Path) -> None:
    model = functools.partial(
        run_program, options.model, "--json", ranks=options.ranks, backend=options.backend, size=options.size
    )
    start, title = None, CASES[options.case or "2"]
    if options.initial is not None:
        from globe.initial import read_initial  # The built-in cases run without the libraries for files.

        initial = read_initial(options)
        cells = read_dump(scratch, model(quiet=True, steps=0, dump=scratch)["size"])
        start, title = scratch / "start.bin", printable(f"The flow from {initial.source}")
        np.asarray(initial.at(cells["lon"], cells["lat"]), "<f8").tofile(start)

    dump = scratch if options.dump is None else options.dump
    passed = {name: getattr(options, name) for name in ("case", "days", "steps", "viscosity")}
    report = model(start=start, dump=dump, **passed)
    fields = read_dump(Path(dump), report["size"])
    if options.save is not None:
        save(options.save, title, report, fields)
    draw(options.picture, title, report, fields)
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    def example() -> None:
        with tempfile.TemporaryDirectory(prefix="globe-") as scratch:
            run(parse_options(arguments), Path(scratch))

    return guarded_main("globe", example)


if __name__ == "__main__":
    sys.exit(main())
