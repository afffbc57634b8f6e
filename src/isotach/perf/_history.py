"""Reduces runs to the series that the dashboard draws. Only a few numbers of each benchmark outlive its file."""

import math
import re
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
_BEYOND_MEMORY = 2
"""Streaming stores and plain reads can beat the host's floor, but by this factor only a cache or a GPU can."""
_NAMES_A_GPU = re.compile(r"(?i)(?<![a-z])(cuda|gpu)(?![a-z])")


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
    timed = {name: each for name, each in run.benchmarks.items() if each.unit == "s"}
    measured = {name: each for name, each in timed.items() if each.state == "measured"}
    names = {name: read_name(name, has_rounds=each.has_rounds) for name, each in measured.items()}
    summary.with_rounds = [name for name, each in run.benchmarks.items() if each.has_rounds]
    summary.labels = {name: each.label for name, each in measured.items() if each.label}
    rates = {name: rate for name, each in measured.items() if (rate := each.bandwidth())}
    floors: dict[tuple[str, str], float] = defaultdict(float)
    for name, rate in rates.items():
        if (parts := names[name]).is_floor:
            floors[parts.device, parts.case] = max(floors[parts.device, parts.case], rate)

    def efficiency(name: str) -> float | None:
        parts, host = names[name], run.context.floor
        if name not in rates:
            return None
        if floor := floors.get((parts.device, parts.case)):
            return rates[name] / floor
        # The host's floor says nothing of a GPU or a cache, where any of ours may run.
        on_gpu = run.context.machine.get("GPUs") != "none" and _NAMES_A_GPU.search(name)
        if not host or parts.device or on_gpu or rates[name] > _BEYOND_MEMORY * host:
            return None
        return rates[name] / host

    for name, each in timed.items():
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


def _programs(contexts: list[Context]) -> list[str]:
    """For each run, a name that it shares with all runs of its programs, and with one that it took turns with."""
    groups: list[set[str]] = []
    for context in contexts:
        joined = {*context.programs.split(), f"/{context.pairing}"} - {"/"}
        joined = joined.union(*(group for group in groups if group & joined))
        groups = [group for group in groups if not group & joined] + [joined]
    names = {word: " ".join(sorted(each for each in group if each[0] != "/")) for group in groups for word in group}
    return [next((names[word] for word in context.programs.split()), "") for context in contexts]


def _by_series(contexts: list[Context], runs: Iterable[dict[str, Point | Absence]], threshold: float) -> list[Json]:
    outcomes: dict[tuple[str, str], dict[str, dict[int, Point | Absence]]] = defaultdict(lambda: defaultdict(dict))
    for number, (context, programs, run) in enumerate(zip(contexts, _programs(contexts), runs, strict=True)):
        for name, outcome in run.items():
            outcomes[name, context.setup][programs][number] = outcome
    # Programs that happen to share a benchmark's name do not share its history.
    return [
        {"name": name, "setup": f"{setup}, {programs}" if programs and len(owners) > 1 else setup}
        | _series(each, threshold)
        for (name, setup), owners in outcomes.items()
        for programs, each in owners.items()
    ]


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
    contexts = [each.context for each in summaries]
    with_rounds = {name for each in summaries for name in each.with_rounds}
    labels = {name: label for each in summaries for name, label in each.labels.items()}
    benchmarks = _by_series(contexts, (each.benchmarks for each in summaries), threshold)
    for series in benchmarks:
        name = series["name"]
        series |= read_name(name, has_rounds=name in with_rounds)._asdict() | {"label": labels.get(name, "")}
    return {
        "runs": [_describe(each) for each in summaries],
        "benchmarks": benchmarks,
        "compilations": _by_series(contexts, (each.compilations() for each in summaries), threshold),
    }
