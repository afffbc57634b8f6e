"""Runs Google Benchmark programs, compares their results, makes tables of them, and draws their history."""

import argparse
import importlib.util
import math
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from ._files import InputError, printable

_EXTRAS = ("junitparser", "numpy", "plotly", "scipy")
_UNUSABLE = 2
_INTERRUPTED = 130


def _repetitions(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 10000")
    return int(text)


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage of 0 or more, such as 5 or 2.5")
    return value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="isotach-perf", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, epilog: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog, allow_abbrev=False)

    run = command(
        "run",
        "build and run benchmarks, and save the results",
        "Arguments after -- go to the benchmarks. Exits with 2 if a build or a benchmark fails.",
    )
    add = run.add_mutually_exclusive_group(required=True).add_argument
    add("--build", type=Path, metavar="DIR", help="a configured CMake build folder")
    add("--executable", type=Path, nargs="+", action="extend", metavar="FILE", help="programs that are built already")
    add = run.add_argument
    add("--target", nargs="+", action="extend", metavar="NAME", help="default: all that link Google Benchmark")
    add("--filter", metavar="REGEX", help="run only the benchmarks whose names match")
    add("--repetitions", type=_repetitions, default=10, metavar="N", help="runs of each program (default: 10)")
    add("--output", type=Path, required=True, metavar="FILE", help="where to save the results")
    add("--label", metavar="TEXT", help="the name of this setup in the dashboard (default: hardware and compiler)")
    add("--no-compile-times", action="store_true", help="do not compile each source once more to measure it")
    add = run.add_mutually_exclusive_group().add_argument
    add("--base-build", type=Path, metavar="DIR", help="a second build, which takes turns with the first")
    add("--base-executable", type=Path, nargs="+", action="extend", metavar="FILE", help="the same, built already")
    run.add_argument("--base-output", type=Path, metavar="FILE", help="where to save the results of the second")

    compare = command(
        "compare",
        "give each benchmark's time in NEW over that in BASE",
        "Exits with 0 for no significant slowdown, 1 for a slowdown, "
        "and 2 for unusable input, a failed benchmark or nothing comparable.",
    )
    compare.add_argument("base", type=Path, metavar="BASE", help="Google Benchmark JSON from before the change")
    compare.add_argument("new", type=Path, metavar="NEW", help="the same from after it")
    compare.add_argument("--format", choices=["table", "markdown", "json"], default="table", help="default: table")

    report = command("report", "write a dashboard that works offline", "Exits with 2 if a file cannot be used.")
    report.add_argument("files", type=Path, nargs="+", metavar="FILE", help="Google Benchmark JSON, or JUnit as .xml")
    report.add_argument("--output", type=Path, required=True, metavar="DIR", help="the folder for index.html")

    tables = command(
        "tables",
        "print results as Markdown tables, or write those into pages",
        "Exits with 2 if a file cannot be used or a benchmark failed. A missed target is only reported.",
    )
    add = tables.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="results")
    add("--layout", type=Path, action="append", metavar="PATH", help="a TOML file of tables, or a folder of such")
    add("--update", type=Path, nargs="+", action="extend", metavar="PAGE", help="fill in the tables that these mark")
    add("--commit", default="", metavar="ID", help="for --update: that of files that name none, or had changes")

    for each in (compare, report):
        each.add_argument(
            "--threshold", type=_percent, default=5.0, metavar="PERCENT", help="ignore smaller changes (default: 5)"
        )
    return parser


def _parse(words: list[str]) -> argparse.Namespace:
    split = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    return _parser().parse_args(words[:split], argparse.Namespace(arguments=words[split + 1 :]))


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def _tables(options: argparse.Namespace) -> int:
    from ._layout import read_layout
    from ._pages import EVERY_BENCHMARK, show, update
    from ._results import read_run

    layout = read_layout(options.layout or [EVERY_BENCHMARK])
    runs = [read_run(path) for path in {path.resolve(): path for path in options.files}.values()]
    if options.update:
        update(options.update, layout, runs, options.commit)
        return 0
    text, has_passed = show(runs, layout)
    _print(text)
    return 0 if has_passed else _UNUSABLE


def _dispatch(options: argparse.Namespace) -> int:
    # Each command imports only what it needs: SciPy takes a second, and would add to a compiler's peak memory.
    if options.command == "run":
        from ._run import run

        return run(options)
    if options.command == "compare":
        from ._compare import compare
        from ._results import read_run
        from ._tables import FORMATS

        comparison = compare(read_run(options.base), read_run(options.new), options.threshold)
        _print(FORMATS[options.format](comparison))
        return comparison.exit_status
    from ._report import write_dashboard

    print(write_dashboard(options.files, options.output, options.threshold))
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    try:
        if options.command == "tables":  # It needs none of the extras.
            return _tables(options)
        if missing := [name for name in _EXTRAS if importlib.util.find_spec(name) is None]:
            raise InputError(f'needs {", ".join(missing)}: run `pip install ".[perf]"` in Isotach\'s source folder')
        return _dispatch(options)
    except (InputError, OSError) as error:
        for line in str(error).split("\n"):
            print(f"isotach-perf: {printable(line)}", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:  # Python would exit with 1, which means a slowdown.
        traceback.print_exc()
    return _UNUSABLE


if __name__ == "__main__":
    sys.exit(main())
