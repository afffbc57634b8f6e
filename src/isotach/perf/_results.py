"""Gathers the entries of a Google Benchmark file into benchmarks, each with its samples in seconds."""

import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeGuard

from ._context import Context, read_context
from ._earlier import upgraded
from ._entries import PROCESS, UNIT, VALUE
from ._files import InputError, Json, read_json

LEAST_SAMPLES = 3

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_ROUND = re.compile(r"/round:\d+/iterations:1/manual_time$")
_OLD_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")


class Moments(NamedTuple):
    """What is left of repetitions that were saved as aggregates only."""

    mean: float
    deviation: float
    repetitions: int


@dataclass
class Benchmark:
    name: str
    entries: list[Json] = field(default_factory=list)
    """Those that gave `times`."""
    times: list[float] = field(default_factory=list)
    moments: Moments | None = None
    state: Literal["measured", "skipped", "failed"] = "measured"
    message: str = ""
    label: str = ""
    has_rounds: bool = False
    unit: str = "s"
    """Of `times`. Any other is that of an exact quantity."""

    def by_process(self) -> dict[int, float]:
        """The median of each process. Times within one are not independent: they share its memory and its moment."""
        times = defaultdict(list)
        for entry, time in zip(self.entries, self.times, strict=True):
            times[entry.get(PROCESS, 0)].append(time)
        return {process: statistics.median(each) for process, each in times.items()}

    def samples(self) -> list[float]:
        processes = len({entry.get(PROCESS) for entry in self.entries})
        return list(self.by_process().values()) if LEAST_SAMPLES <= processes < len(self.times) else self.times

    def count(self) -> int:
        return self.moments.repetitions if self.moments else len(self.samples())

    def bandwidth(self) -> float | None:
        """Bytes a second. Isotach's own benchmarks count the bytes of one run instead."""
        if self.has_rounds and _is_positive(moved := self.entries[0].get("bytes")):
            return moved / statistics.median(self.samples())
        if "bytes_per_second" not in self.entries[0]:
            return None
        rates = [rate for entry in self.entries if _is_positive(rate := entry.get("bytes_per_second"))]
        return statistics.median(rates) if rates else None


@dataclass
class Run:
    path: Path
    context: Context
    benchmarks: dict[str, Benchmark]
    saved_context: Json = field(default_factory=dict)

    @cached_property
    def measured(self) -> list[str]:
        """Names, in alphabetical order."""
        return sorted(name for name, each in self.benchmarks.items() if each.state == "measured")


def _is_positive(value: Any) -> TypeGuard[float]:
    return type(value) in (float, int) and 0 < value < math.inf


@cache
def _without_round(name: str) -> str:
    return _ROUND.sub("", name)


def _seconds(entry: Json) -> float:
    time, unit = entry.get("real_time", ""), entry.get("time_unit", "ns")
    if unit not in _SECONDS:
        raise ValueError(f"its time_unit is {unit!r}, not ns, us, ms or s")
    if time is None:  # Tools such as jq write NaN so.
        return math.nan
    if type(time) not in (float, int):
        raise ValueError(f"its real_time is {time!r}, not a number" if "real_time" in entry else "it has no real_time")
    return float(time * _SECONDS[unit])


def _name_and_aggregate(entry: Json) -> tuple[str, str]:
    if "run_name" in entry and "run_type" in entry:
        if entry["run_type"] != "aggregate":
            return entry["run_name"], ""
        return entry["run_name"], entry.get("aggregate_name") or entry["name"].rpartition("_")[2]
    found = entry.get("run_type") != "iteration" and _OLD_AGGREGATE.fullmatch(entry["name"])
    return (found[1], found[2]) if found else (entry["name"], "")


def _use_aggregates(benchmark: Benchmark, aggregates: dict[str, list[Json]]) -> None:
    benchmark.entries = aggregates.get("median") or aggregates.get("mean") or []
    if "mean" in aggregates and "stddev" in aggregates and len(benchmark.entries) < LEAST_SAMPLES:
        mean, deviation = aggregates["mean"][-1], _seconds(aggregates["stddev"][-1])
        # Early releases of Google Benchmark 1.5 write 0, and give the count as the aggregate's iterations.
        repetitions = mean.get("iterations") if mean.get("repetitions") == 0 else mean.get("repetitions")
        if _is_positive(_seconds(mean)) and 0 <= deviation < math.inf and repetitions:
            benchmark.moments = Moments(_seconds(mean), deviation, int(repetitions))


def _gather(name: str, kinds: dict[str, list[Json]]) -> Benchmark:
    benchmark = Benchmark(name, kinds.get("", []))
    if not benchmark.entries:
        _use_aggregates(benchmark, kinds)
    if failed := [entry for entry in benchmark.entries if entry.get("error_occurred")]:
        return Benchmark(name, state="failed", message=str(failed[0].get("error_message", "")))
    if skipped := [entry for entry in benchmark.entries if entry.get("skipped")]:
        return Benchmark(name, state="skipped", message=str(skipped[0].get("skip_message", "")))
    if not benchmark.entries:
        return Benchmark(name, state="skipped", message="the file has neither its times nor their mean or median")
    if UNIT in (first := benchmark.entries[0]):
        value = math.nan if first.get(VALUE) is None else float(first[VALUE])
        if not 0 <= value < math.inf:
            return Benchmark(name, state="failed", message=f"it is {value:g} {first[UNIT]}")
        return Benchmark(name, [first], [value], unit=str(first[UNIT]))
    benchmark.times = [_seconds(entry) for entry in benchmark.entries]
    if wrong := [time for time in benchmark.times if not 0 < time < math.inf]:
        return Benchmark(name, state="failed", message=f"one of its times is {wrong[0]:g} s")
    benchmark.label = str(benchmark.entries[0].get("label", ""))
    return benchmark


def parse_run(path: Path, document: Any) -> Run:
    document = upgraded(path, document)
    if not isinstance(document, dict) or not isinstance(document.get("benchmarks"), list):
        # A later format says so, whatever else has changed in it.
        read_context(path, document.get("context") if isinstance(document, dict) else None)
        raise InputError(f'{path}: it is JSON, but not from Google Benchmark: it has no list "benchmarks"')
    context = read_context(path, document.get("context"))
    grouped: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    namesakes: dict[tuple[str, Any], dict[tuple[Any, Any], int]] = defaultdict(dict)
    with_rounds = set()
    for number, entry in enumerate(document["benchmarks"], 1):
        try:
            full_name, aggregate = _name_and_aggregate(entry)
            if aggregate in ("BigO", "RMS"):
                continue
            # Nothing keeps a program from registering two benchmarks under one name.
            known = namesakes[full_name, entry.get(PROCESS)]
            place = known.setdefault((entry.get("family_index"), entry.get("per_family_instance_index")), len(known))
            short_name = _without_round(full_name)
            name = f"{short_name} ({place + 1})" if place else short_name
            grouped[name][aggregate].append(entry)
            if short_name != full_name:
                with_rounds.add(name)
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"{path}: it is not from Google Benchmark: entry {number} has no name") from error
    benchmarks = {}
    for name, kinds in grouped.items():
        try:
            benchmarks[name] = _gather(name, kinds)
            benchmarks[name].has_rounds = name in with_rounds
        except (OverflowError, TypeError, ValueError) as error:
            raise InputError(f"{path}: {name!r} is not as Google Benchmark writes it: {error}") from error
    return Run(path, context, benchmarks, saved if isinstance(saved := document.get("context"), dict) else {})


def read_run(path: Path) -> Run:
    return parse_run(path, read_json(path))
