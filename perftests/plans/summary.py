"""The table of a sweep: the default plan against the best forced one, and against storing every stage."""

import statistics
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from report import error_list, figure_table, microseconds, table
from targets import Figure
from timing import OWN_TILE, Trial

REQUIRED_RATIO = 1.15
HEADER = ["Problem", "Size", "Plans", "Default, µs", "Placements", "Best, µs", "Placements", "Hint", "Tile", "Ratio"]
HEADER += ["Gain over all stored"]


class Outcome(TypedDict):
    problem: str
    size: list[int]
    compile_seconds: float
    errors: list[str]
    trials: list[Trial]


class Sweep(TypedDict):
    backend: str
    hardware: str
    outcomes: list[Outcome]


class Comparison(NamedTuple):
    default: float
    best: Trial
    ratio: float
    gain: float | None


def compare(trials: list[Trial]) -> Comparison | None:
    """Only trials that ran every round count. All stored gets its best tile."""
    if not trials or (default := trials[0]["microseconds"]) is None:
        return None
    finished = [trial for trial in trials if len(trial["samples"]) == len(trials[0]["samples"])]
    times = [statistics.median(trial["samples"]) for trial in finished]
    stored = [time for time, trial in zip(times, finished, strict=True) if "s" in trial["hints"]]
    best = finished[times.index(min(times))]
    return Comparison(default, best, default / min(times), min(stored) / default if stored else None)


def row(outcome: Outcome) -> list[str]:
    size = "x".join(map(str, outcome["size"])).removesuffix("x1")
    if (found := compare(outcome["trials"])) is None:
        return [outcome["problem"], size, *["-"] * (len(HEADER) - 2)]
    best = found.best
    return [
        outcome["problem"],
        size,
        str(len({trial["hints"][0] for trial in outcome["trials"]})),
        microseconds(found.default),
        outcome["trials"][0]["placements"],
        microseconds(best["microseconds"]),
        best["placements"],
        best["hints"][0],
        "own" if tuple(best["tile"]) == OWN_TILE else "x".join(map(str, best["tile"])),
        f"{found.ratio:.2f}" if found.ratio <= REQUIRED_RATIO else f"**{found.ratio:.2f}**",
        "-" if found.gain is None else f"{found.gain:.2f}",
    ]


def figures(outcomes: Iterable[Outcome]) -> list[Figure]:
    found = [each for outcome in outcomes if (each := compare(outcome["trials"]))]
    if not found:
        return []
    ratios = [each.ratio for each in found]
    gains = [each.gain for each in found if each.gain]
    met = f"{sum(ratio <= REQUIRED_RATIO for ratio in ratios)} of {len(ratios)} within {REQUIRED_RATIO}"
    return [
        Figure(f"default over best, the worst; {met}", max(ratios), REQUIRED_RATIO, 1, lower_is_better=True),
        Figure("default over best, geometric mean", statistics.geometric_mean(ratios)),
        Figure("gain over all stored, geometric mean", statistics.geometric_mean(gains) if gains else None),
    ]


def summary(sweep: Sweep) -> str:
    errors = {outcome["problem"]: "\n".join(outcome["errors"]) for outcome in sweep["outcomes"] if outcome["errors"]}
    parts = [
        f"## Plans on {sweep['backend']}: {sweep['hardware']}",
        table(HEADER, map(row, sweep["outcomes"])),
        figure_table(figures(sweep["outcomes"])),
        error_list(errors),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"
