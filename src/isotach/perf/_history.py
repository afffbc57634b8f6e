"""Reduces runs to the series that the dashboard draws. Only a few numbers of each benchmark outlive its file."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ._context import Context
from ._files import Json
from ._names import read_name
from ._results import LEAST_SAMPLES, Benchmark, Run
from ._steps import find_steps

_QUARTILE = 0.6745
"""Of a normal distribution, in standard deviations."""
_MEDIAN_ERROR = 1.253
"""The standard error of a median over that of a mean."""


class Point(NamedTuple):
    seconds: float
    low: float
    high: float
    samples: int
    second: float | None
    """A benchmark's efficiency, or a compilation's peak MiB."""


class Absence(NamedTuple):
    state: str
    message: str


@dataclass
class Summary:
    file: str
    context: Context
    benchmarks: dict[str, Point | Absence]
    with_rounds: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)

    def compilations(self) -> dict[str, Point | Absence]:
        times = {each: max(each.seconds, 1e-3) for each in self.context.compilations}
        return {
            f"{each.target}: {each.source}": Point(time, time, time, 1, each.peak_bytes / 2**20)
            for each, time in times.items()
        }


def _point(benchmark: Benchmark, efficiency: float | None) -> Point:
    samples = benchmark.samples()
    low, median, high = statistics.quantiles(samples, method="inclusive") if len(samples) > 1 else samples * 3
    if benchmark.moments:
        width = math.exp(min(_QUARTILE * benchmark.moments.deviation / benchmark.moments.mean, 10))
        low, high = median / width, median * width
    return Point(median, low, high, benchmark.count(), efficiency)


def summarise(run: Run) -> Summary:
    summary = Summary(str(run.path), run.context, {})
    measured = {name: each for name, each in run.benchmarks.items() if each.state == "measured"}
    names = {name: read_name(name, has_rounds=each.has_rounds) for name, each in measured.items()}
    summary.with_rounds = [name for name, each in run.benchmarks.items() if each.has_rounds]
    summary.labels = {name: each.label for name, each in measured.items() if each.label}
    rates = {name: rate for name, each in measured.items() if (rate := each.bandwidth())}
    floors: dict[tuple[str, str], float] = defaultdict(float)
    for name, rate in rates.items():
        if (parts := names[name]).is_floor:
            floors[parts.device, parts.case] = max(floors[parts.device, parts.case], rate)

    def efficiency(name: str) -> float | None:
        parts = names[name]
        # Ours may run on a GPU or in a cache, of which the host's floor says nothing.
        floor = floors.get((parts.device, parts.case)) or (None if parts.device else run.context.floor)
        return rates[name] / floor if floor and name in rates else None

    for name, each in run.benchmarks.items():
        is_measured = name in measured
        summary.benchmarks[name] = _point(each, efficiency(name)) if is_measured else Absence(each.state, each.message)
    return summary


def in_order(summaries: list[Summary]) -> list[Summary]:
    """By the commit's date and then the run's, with a base first; but as given if a date is missing."""
    if not all(each.context.date for each in summaries):
        return summaries
    return sorted(
        summaries, key=lambda each: ((run := each.context).commit_date or run.date, run.date, not run.is_base)
    )


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    return [float(f"{value:.4g}") if value is not None and math.isfinite(value) else None for value in values]


def _series(outcomes: dict[int, Point | Absence], threshold: float) -> Json:
    points = {run: each for run, each in outcomes.items() if isinstance(each, Point)}
    seconds, low, high, samples, second = zip(*points.values(), strict=True) if points else [()] * 5
    errors = [
        _MEDIAN_ERROR * math.log(each.high / each.low) / (2 * _QUARTILE * math.sqrt(each.samples))
        for each in points.values()
        if each.samples >= LEAST_SAMPLES
    ]
    return {
        "runs": list(points),
        "seconds": _rounded(seconds),
        "low": _rounded(low),
        "high": _rounded(high),
        "samples": samples,
        "second": _rounded(second) if any(second) else None,
        "steps": [{"at": at, "ratio": ratio} for at, ratio in find_steps(seconds, errors, threshold)],
        "absences": [{"run": run, **each._asdict()} for run, each in outcomes.items() if isinstance(each, Absence)],
    }


def _by_series(setups: list[str], runs: Iterable[dict[str, Point | Absence]], threshold: float) -> list[Json]:
    outcomes: dict[tuple[str, str], dict[int, Point | Absence]] = defaultdict(dict)
    for number, run in enumerate(runs):
        for name, outcome in run.items():
            outcomes[name, setups[number]][number] = outcome
    return [{"name": name, "setup": setup, **_series(each, threshold)} for (name, setup), each in outcomes.items()]


def _describe(summary: Summary) -> Json:
    context = summary.context
    return {
        "file": summary.file,
        "date": context.date and f"{context.date:%Y-%m-%d %H:%M} UTC",
        "commit": context.commit,
        "subject": context.subject,
        "modified": context.is_modified,
        "setup": context.setup,
        "programs": context.programs,
        "floor": context.floor,
        "facts": context.machine | context.build,
    }


def histories(summaries: Sequence[Summary], threshold: float) -> Json:
    """A series is one benchmark, or one source, in one setup. Its `runs` are indices into `summaries`."""
    setups = [each.context.setup for each in summaries]
    with_rounds = {name for each in summaries for name in each.with_rounds}
    labels = {name: label for each in summaries for name, label in each.labels.items()}
    benchmarks = _by_series(setups, (each.benchmarks for each in summaries), threshold)
    for series in benchmarks:
        name = series["name"]
        series |= read_name(name, has_rounds=name in with_rounds)._asdict() | {"label": labels.get(name, "")}
    return {
        "runs": [_describe(each) for each in summaries],
        "benchmarks": benchmarks,
        "compilations": _by_series(setups, (each.compilations() for each in summaries), threshold),
    }
