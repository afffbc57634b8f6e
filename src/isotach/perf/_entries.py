"""Makes the entries of a results file, for what is not measured by Google Benchmark, and saves such a file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._files import Json, write_atomically

PROCESS = "isotach_process"
"""The field that numbers the processes that the entries came from."""
UNIT, VALUE = "isotach_unit", "isotach_value"
"""The fields of a quantity that is not a time. It has no noise, and less is better."""


def _entry(name: str, seconds: float = 0, iterations: int = 0) -> Json:
    times = {"iterations": iterations, "real_time": seconds, "cpu_time": 0, "time_unit": "s"}
    return {"name": name, "run_name": name, "run_type": "iteration", **times}


def rounds(name: str, seconds: Iterable[float], **counters: Any) -> list[Json]:
    """Samples, named as Isotach's own programs name theirs."""
    named = ((f"{name}/round:{n}/iterations:1/manual_time", time) for n, time in enumerate(seconds))
    return [_entry(each, time, 1) | counters for each, time in named]


def quantity(name: str, value: float, unit: str) -> Json:
    return _entry(name) | {VALUE: value, UNIT: unit}


def failure(name: str, message: str) -> Json:
    """An entry as Google Benchmark writes it for SkipWithError."""
    return _entry(name) | {"error_occurred": True, "error_message": message}


def skip(name: str, message: str) -> Json:
    return _entry(name) | {"skipped": True, "skip_message": message}


def save(path: Path, context: Json, entries: list[Json]) -> None:
    # One line an entry keeps long histories small, and still easy to search.
    lines = ",\n".join(map(json.dumps, entries))
    write_atomically(path, f'{{"context": {json.dumps(context, indent=2)},\n"benchmarks": [\n{lines}\n]}}\n')
