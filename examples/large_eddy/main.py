"""A large-eddy model. This driver writes NetCDF, draws and reports; the compiled model takes the steps."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import Parser, Refusal, check_outputs, guarded_main, print_report, run_program

from large_eddy.output import Dump, draw, save


def run(arguments: list[str] | None) -> None:
    parser = Parser("large_eddy", "A large-eddy model with a multigrid projection: a vortex, or a raining cloud.")
    add = parser.add_argument
    add("--case", choices=["taylor-green", "cloud"], help="the flow (default: taylor-green)")
    add("--size", metavar="N", help="cells along each side, from 4 to 2048 (default: 32)")
    add("--time", metavar="T", help="time to cover (default: 10, or 1800 s for the cloud)")
    add("--steps", metavar="N", help="take N steps of the longest stable length, in place of --time")
    add("--save", type=Path, metavar="FILE", help="write the final fields and the energy's history as a NetCDF file")
    add("--dump", metavar="DIR", help="write the fields, times.bin and energies.bin here")
    add("--section", action="store_true", help="save and dump only the plane of the picture")
    parser.add_ranks()
    options = parser.parse_args(arguments)
    keeps_fields = options.dump is not None or options.save is not None
    if options.section and not keeps_fields:
        raise Refusal("--section needs --dump or --save")
    check_outputs(options.picture, save=options.save)

    # The picture needs one plane, where a whole field of 512^3 cells takes a gibibyte.
    is_section = options.section or not keeps_fields
    flags = ["--json", "--section"] if is_section else ["--json"]
    with tempfile.TemporaryDirectory(prefix="large-eddy-") as scratch:
        folder = scratch if options.dump is None else options.dump
        passed = {name: getattr(options, name) for name in ("ranks", "backend", "case", "size", "time", "steps")}
        report = run_program(options.model, *flags, dump=folder, **passed)
        dump = Dump(Path(folder), report["size"], report["spacing"], options.case == "cloud", is_section)
        if options.save is not None:
            save(options.save, report, dump)
        draw(options.picture, report, dump)
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("large_eddy", lambda: run(arguments))


if __name__ == "__main__":
    sys.exit(main())
