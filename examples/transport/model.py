"""Runs the compiled model, simulate.cpp, on a problem."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from common.driver import MOST_STEPS, Refusal, backend_name, compiled_module
from common.sphere import Array
from problems import Problem


@dataclass(frozen=True)
class Outcome:
    report: dict[str, Any]
    snapshots: list[tuple[float, Array]]  # the time in seconds and the tracer: at the start, half way and at the end


def run_model(
    path: Path, problem: Problem, backend: str | None, steps: int | None = None, step_limit: int | None = None
) -> Outcome:
    """Takes `steps` stable steps, or else covers the problem's duration but stops at `step_limit` steps."""
    winds = problem.winds
    arrays = winds.longitude, winds.latitude, winds.u, winds.v, problem.start
    *corners, start = (np.ascontiguousarray(array, float) for array in arrays)
    with compiled_module(path) as model:
        grid = model.make_grid(*corners, winds.periodic)
        dt = grid.stable_step()
        if steps is None:
            steps, dt = _cover(problem.duration, dt, step_limit)
        report, middle, end = grid.simulate(start, steps, dt, problem.period, backend_name(backend))
    return Outcome(report, [(0.0, start), (steps // 2 * dt, np.asarray(middle).T), (steps * dt, np.asarray(end).T)])


def _cover(duration: float, longest: float, step_limit: int | None) -> tuple[int, float]:
    """The number of steps and their length."""
    needed = max(1, math.ceil(duration / longest))
    if step_limit is not None and needed > step_limit:
        return step_limit, longest
    if needed > MOST_STEPS:
        raise Refusal(f"the run needs over {MOST_STEPS} steps; give fewer --days")
    return needed, duration / needed
