"""Prints a comparison for a terminal, as Markdown, or as JSON."""

import json
from collections.abc import Callable

from ._compare import CONFIDENCE, Comparison, Row, typical_time
from ._files import Json, printable
from ._markdown import as_text, table
from ._results import LEAST_SAMPLES, Benchmark, Run

_JSON_VERSION = 1
_HEADER = ["Benchmark", "Base", "New", "Ratio", "Interval", "Samples", "Verdict", "Note"]
_NUMBERS = range(1, 6)


def _amount(benchmark: Benchmark | None) -> str:
    if not benchmark or (seconds := typical_time(benchmark)) is None:
        return ""
    if benchmark.unit != "s":
        return f"{seconds:.4g} {benchmark.unit}"
    unit, size = next((each for each in (("s", 1), ("ms", 1e-3), ("us", 1e-6)) if seconds >= each[1]), ("ns", 1e-9))
    return f"{seconds / size:#.4g}".removesuffix(".") + f" {unit}"


def _number(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio < 100 else f"{ratio:.3g}"


def _label(row: Row) -> str:
    return next((each.label for each in (row.new, row.base) if each and each.label), "")


def _cells(row: Row) -> list[str]:
    base, new = typical_time(row.base), typical_time(row.new)
    found = row.ratio.value if row.ratio else new / base if base and new else None
    return [
        row.name,
        _amount(row.base),
        _amount(row.new),
        _number(found) if found else "",
        f"{_number(row.ratio.low)} to {_number(row.ratio.high)}" if row.ratio else "",
        ", ".join(str(each.count()) for each in (row.base, row.new) if each and each.times),
        row.verdict,
        row.note or _label(row),
    ]


def _grid(comparison: Comparison, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [[escape(cell) for cell in _cells(row)] for row in comparison.rows]
    width = len(_HEADER) - (not any(row[-1] for row in rows))
    return [row[:width] for row in (_HEADER, *rows)]


def _headline(comparison: Comparison) -> str:
    if "failed" in comparison.counts:
        outcome = "A benchmark failed"
    elif "worse" in comparison.counts and "slower" not in comparison.counts:
        outcome = "A quantity got worse"
    else:
        outcome = ["No significant slowdown", "Slowdown", "Nothing is comparable"][comparison.exit_status]
    counts = ", ".join(f"{count} {verdict}" for verdict, count in comparison.counts.items())
    return f"{outcome}: {counts or 'the files hold no benchmarks'}."


def _origin(run: Run) -> str:
    commit = run.context.commit[:12] + " with changes" * run.context.is_modified
    return f"{run.path} ({commit})" if commit else str(run.path)


def _remarks(comparison: Comparison) -> list[str]:
    remarks = [f"Base is {_origin(comparison.base)}, and new is {_origin(comparison.new)}"]
    if changes := comparison.machine_changes:
        remarks.append("The machine changed: " + "; ".join(f"{name} from {old} to {new}" for name, old, new in changes))
    remarks += comparison.notes
    if "too few samples" in comparison.counts:
        remarks.append(f"For {LEAST_SAMPLES} samples or more, use isotach-perf run, or pass --benchmark_repetitions=10")
    if "unclear" in comparison.counts:
        remarks.append("Unclear: the noise could hide a slowdown beyond the threshold; more repetitions would tell")
    if any(row.ratio and row.new and row.new.unit == "s" for row in comparison.rows):
        remarks.append(
            "Times are medians, and ratios are of geometric means, new over base. The intervals hold together with "
            f"{CONFIDENCE:.0%} confidence, and the threshold is {comparison.threshold:g}%"
        )
    return [remark + "." for remark in remarks]


def _table(comparison: Comparison) -> str:
    grid = _grid(comparison, printable)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [
        "  ".join(cell.rjust(widths[n]) if n in _NUMBERS else cell.ljust(widths[n]) for n, cell in enumerate(row))
        for row in grid
    ]
    return "\n".join([*map(str.rstrip, lines), "", *map(printable, _remarks(comparison)), _headline(comparison)])


def _markdown(comparison: Comparison) -> str:
    header, *rows = _grid(comparison, as_text)
    remarks = [f"- {as_text(remark)}" for remark in _remarks(comparison)]
    return "\n".join([f"**{_headline(comparison)}**", "", *remarks, "", table(header, rows, _NUMBERS)])


def _json(comparison: Comparison) -> str:
    def side(benchmark: Benchmark | None) -> Json | None:
        if benchmark and benchmark.unit != "s":
            return {"seconds": None, "samples": 1, "value": typical_time(benchmark), "unit": benchmark.unit}
        return {"seconds": typical_time(benchmark), "samples": benchmark.count()} if benchmark else None

    def origin(run: Run) -> Json:
        return {"file": str(run.path), "commit": run.context.commit or None}

    def entry(row: Row) -> Json:
        return {
            "name": row.name,
            "label": _label(row),
            "verdict": row.verdict,
            "ratio": row.ratio.value if row.ratio else None,
            "interval": [row.ratio.low, row.ratio.high] if row.ratio else None,
            "base": side(row.base),
            "new": side(row.new),
            "note": row.note,
        }

    document = {
        "version": _JSON_VERSION,
        "exit_status": comparison.exit_status,
        "summary": _headline(comparison),
        "base": origin(comparison.base),
        "new": origin(comparison.new),
        "confidence": CONFIDENCE,
        "threshold_percent": comparison.threshold,
        "machine_changes": [{"name": name, "base": old, "new": new} for name, old, new in comparison.machine_changes],
        "notes": comparison.notes,
        "benchmarks": [entry(row) for row in comparison.rows],
    }
    return json.dumps(document, indent=2, allow_nan=False)


FORMATS = {"table": _table, "markdown": _markdown, "json": _json}
