"""Reads saved results. Google Benchmark's JSON is reduced to the median of each implementation's rounds."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from package import Benchmark, Cost, InputError, Run, parse_run, read_json


class Key(NamedTuple):
    device: str
    kernel: str
    size: str
    precision: str


@dataclass(frozen=True)
class Timing:
    name: str
    """family/variant"""
    microseconds: float
    spread: float
    """The interquartile range over the median."""
    bytes_moved: float
    allocations: float
    rounds: int
    memory: float | None
    """The bytes that its fields and first run took."""

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    @property
    def variant(self) -> str:
        return self.name.partition("/")[2]

    @property
    def bandwidth(self) -> float:
        """Bytes a microsecond, counting only those that the job must move."""
        return self.bytes_moved / self.microseconds


@dataclass
class Case:
    timings: list[Timing] = field(default_factory=list)

    def best(self, prefix: str) -> Timing | None:
        """The fastest of a family such as "twin", or of the variants that start like "gridtools/fused"."""
        prefix = prefix if "/" in prefix else prefix + "/"
        found = (timing for timing in self.timings if timing.name.startswith(prefix))
        return min(found, key=lambda timing: timing.microseconds, default=None)

    def time(self, prefix: str) -> float | None:
        timing = self.best(prefix)
        return timing.microseconds if timing else None

    def floor(self) -> float | None:
        """The microseconds that the kernel's bytes take at the best bandwidth of `c = a + b`."""
        loop = self.best("floor")
        kernel = next((timing for timing in self.timings if timing.family != "floor"), None)
        return kernel.bytes_moved / loop.bandwidth if loop and kernel else None

    def efficiency(self, prefix: str) -> float | None:
        return ratio(self.floor(), self.time(prefix))

    def speed_over(self, other: str, prefix: str = "isotach") -> float | None:
        """A ratio of bandwidths, so that it also compares with a loop that moves other bytes."""
        ours, theirs = self.best(prefix), self.best(other)
        return ours.bandwidth / theirs.bandwidth if ours and theirs else None


@dataclass
class Results:
    """One run of one executable. Ratios never cross runs."""

    hardware: str
    threads: int
    gridtools: str | None
    cases: dict[Key, Case]
    errors: dict[str, str]
    mesh: str | None
    """The counts of the mesh that was given at run time."""


class LongProgram(NamedTuple):
    compiler: str
    form: str
    stages: int
    seconds: float
    mebibytes: float
    checked: bool
    """Whether it ran and agreed with plain loops."""


@dataclass
class Compilations:
    costs: dict[str, dict[str, Cost]]
    """Of the minimal program: by compiler, then by library."""
    long_programs: list[LongProgram]
    errors: dict[str, str]


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


def summarise(name: str, benchmark: Benchmark) -> Timing:
    times, first = [1e6 * seconds for seconds in benchmark.times], benchmark.entries[0]
    median = statistics.median(times)
    low, _, high = statistics.quantiles(times) if len(times) > 1 else (median,) * 3
    allocations = max(entry["allocations"] for entry in benchmark.entries)
    return Timing(name, median, (high - low) / median, first["bytes"], allocations, len(times), first.get("memory"))


def parse(run: Run, context: dict[str, Any]) -> Results:
    cases: dict[Key, Case] = defaultdict(Case)
    errors = {}
    for name, benchmark in run.benchmarks.items():
        parts = name.split("/")
        if benchmark.state == "failed":
            errors[name] = benchmark.message
        elif benchmark.state == "measured":
            cases[Key(*parts[:4])].timings.append(summarise("/".join(parts[4:]), benchmark))
    hardware, threads = context["hardware"], int(context["threads"])
    return Results(hardware, threads, context.get("gridtools"), dict(cases), errors, context.get("mesh"))


def load(path: Path) -> Results | Compilations:
    try:
        document = read_json(path, keep_unfinished=True)
        if "compilations" not in document:
            return parse(parse_run(path, document), document["context"])
        saved = document["compilations"]
        return Compilations(
            {name: {lib: Cost(**cost) for lib, cost in saved[name].items()} for name in saved},
            [LongProgram(**entry) for entry in document.get("stages", [])],
            document.get("errors", {}),
        )
    except InputError as error:
        raise SystemExit(str(error)) from error
    except (ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{path}: cannot read benchmark results: {type(error).__name__}: {error}") from error
