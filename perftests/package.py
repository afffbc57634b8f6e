"""What the suites use of isotach-perf, taken from this checkout, which need not be installed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from isotach._flags import compiler_flags
from isotach.perf._entries import PROCESS, failure, quantity, rounds, save
from isotach.perf._files import InputError, Json, check_writable, read_json
from isotach.perf._layout import read_layout
from isotach.perf._machine import describe
from isotach.perf._pages import EVERY_BENCHMARK, show
from isotach.perf._processes import NO_DEVICE, BuildError, Cost, measure, run_benchmarks
from isotach.perf._results import Run, parse_run

__all__ = [
    "EVERY_BENCHMARK", "NO_DEVICE", "PROCESS", "BuildError", "Cost", "InputError", "Json", "Run", "check_writable",
    "compiler_flags", "describe", "failure", "measure", "parse_run", "quantity", "read_json", "read_layout", "rounds",
    "run_benchmarks", "save", "show",
]  # fmt: skip
