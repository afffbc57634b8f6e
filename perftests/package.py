"""What these scripts share with isotach-perf, taken from this checkout, which need not be installed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from isotach.perf._files import InputError, read_json
from isotach.perf._processes import NO_DEVICE, BuildError, Cost, measure, run_benchmarks
from isotach.perf._results import Benchmark, Run, parse_run

__all__ = [
    "NO_DEVICE",
    "Benchmark",
    "BuildError",
    "Cost",
    "InputError",
    "Run",
    "measure",
    "parse_run",
    "read_json",
    "run_benchmarks",
]
