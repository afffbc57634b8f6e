"""Gives every benchmark of two runs a verdict, and the whole an exit status."""

import statistics
from collections import Counter
from dataclasses import dataclass

from ._context import Context, differences
from ._results import LEAST_SAMPLES, Benchmark, Run
from ._statistics import Ratio, ratio

CONFIDENCE = 0.95
"""That all the intervals hold at once."""
VERDICTS = (
    "failed",
    "slower",
    "worse",
    "unclear",
    "faster",
    "better",
    "too few samples",
    "skipped",
    "removed",
    "added",
    "unchanged",
)
_FLOOR_CHANGE = 1.2


@dataclass
class Row:
    name: str
    base: Benchmark | None
    new: Benchmark | None
    verdict: str
    note: str = ""
    ratio: Ratio | None = None


@dataclass
class Comparison:
    base: Run
    new: Run
    threshold: float
    """In percent."""
    rows: list[Row]
    machine_changes: list[tuple[str, str, str]]
    notes: list[str]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in VERDICTS if verdict in counts}

    @property
    def compared(self) -> int:
        return sum(row.ratio is not None for row in self.rows)

    @property
    def exit_status(self) -> int:
        return 2 if "failed" in self.counts or not self.compared else int(bool({"slower", "worse"} & set(self.counts)))


def typical_time(benchmark: Benchmark | None) -> float | None:
    return statistics.median(benchmark.samples()) if benchmark and benchmark.times else None


def _obstacle(base: Benchmark | None, new: Benchmark | None) -> tuple[str, str]:
    """The verdict and note of a benchmark that cannot be compared, or two empty strings."""
    sides = {side: each for side, each in (("base", base), ("new", new)) if each}
    for state in ("failed", "skipped"):
        if found := {side: each.message for side, each in sides.items() if each.state == state}:
            if len(found) == 2 and found["base"] == found["new"]:
                found = {"both": found["new"]}
            return state, "; ".join(f"in {side}: {message}".removesuffix(": ") for side, message in found.items())
    if not base or not new:
        return "removed" if base else "added", ""
    if base.unit != new.unit:
        return "skipped", f"base is in {base.unit}, and new in {new.unit}"
    if base.unit == "s" and min(base.count(), new.count()) < LEAST_SAMPLES:
        return "too few samples", f"{base.count()} and {new.count()}, where each needs {LEAST_SAMPLES}"
    return "", ""


def _verdict(found: Ratio, threshold: float) -> str:
    """A change must be both significant and larger than the threshold."""
    limit = 1 + threshold / 100
    if found.value > limit and found.low > 1:
        return "slower"
    if found.value < 1 / limit and found.high < 1:
        return "faster"
    return "unchanged" if found.high <= limit else "unclear"


def _exactly(base: Benchmark, new: Benchmark, threshold: float) -> tuple[str, Ratio]:
    """For a quantity without noise, which may be 0."""
    before, after = (min(max(each.times[0], 1e-100), 1e100) for each in (base, new))
    verdict = _verdict(found := Ratio(*[after / before] * 3), threshold)
    return {"slower": "worse", "faster": "better"}.get(verdict, verdict), found


def _machine_changes(base: Context, new: Context) -> list[tuple[str, str, str]]:
    changes = differences(base.machine, new.machine)
    if base.floor and new.floor and not 1 / _FLOOR_CHANGE < new.floor / base.floor < _FLOOR_CHANGE:
        changes.append(("floor", f"{base.floor / 1e9:.3g} GB/s", f"{new.floor / 1e9:.3g} GB/s"))
    return changes


def _notes(base: Context, new: Context, compared: list[Row]) -> list[str]:
    notes = [f"The {name} changed from {old} to {now}" for name, old, now in differences(base.build, new.build)]
    if not base.machine.keys() & new.machine.keys():
        notes.append("The files do not say whether they come from the same machine")
    if any(each and len(each.by_process()) < LEAST_SAMPLES for row in compared for each in (row.base, row.new)):
        notes.append(
            "Samples from one process miss the noise between processes, so these intervals may be too narrow; "
            "isotach-perf run starts a process for each repetition"
        )
    if base.compilations and new.compilations:
        seconds = [sum(each.seconds for each in side.compilations) for side in (base, new)]
        peaks = [max(each.peak_bytes for each in side.compilations) / 2**20 for side in (base, new)]
        notes.append(
            f"Compiling went from {seconds[0]:.1f} to {seconds[1]:.1f} CPU seconds, and from a peak of "
            f"{peaks[0]:.0f} to {peaks[1]:.0f} MiB (measured once, and not judged)"
        )
    return notes


def compare(base: Run, new: Run, threshold: float) -> Comparison:
    rows = []
    for name in base.benchmarks | new.benchmarks:
        pair = base.benchmarks.get(name), new.benchmarks.get(name)
        rows.append(Row(name, *pair, *_obstacle(*pair)))
    for row in rows:
        if not row.verdict and row.base and row.new and row.new.unit != "s":
            row.verdict, row.ratio = _exactly(row.base, row.new, threshold)
    compared = [row for row in rows if not row.verdict]
    is_interleaved = bool(new.context.pairing) and new.context.pairing == base.context.pairing
    for row in compared:
        risk = (1 - CONFIDENCE) / len(compared)  # Bonferroni's share, which holds however the benchmarks correlate.
        row.ratio = ratio(base.benchmarks[row.name], new.benchmarks[row.name], risk, is_interleaved=is_interleaved)
        row.verdict = _verdict(row.ratio, threshold)
    rows.sort(key=lambda row: VERDICTS.index(row.verdict))
    changes = _machine_changes(base.context, new.context)
    return Comparison(base, new, threshold, rows, changes, _notes(base.context, new.context, compared))
