"""Runs the compiled model on a problem. main.cpp describes the files that pass between them."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from common.driver import run_program
from problems import Problem
from sphere import Array

OUTPUTS = "middle.bin", "end.bin"


@dataclass(frozen=True)
class Outcome:
    report: dict[str, Any]
    snapshots: list[tuple[float, Array]]  # the time in seconds and the tracer: at the start, half way and at the end


def run_model(
    program: Path, problem: Problem, backend: str | None, steps: int | None = None, step_limit: int | None = None
) -> Outcome:
    """Takes `steps` stable steps, or else covers the problem's duration but stops at `step_limit` steps."""
    winds = problem.winds
    description = {
        "longitude": winds.longitude.tolist(),
        "latitude": winds.latitude.tolist(),
        "periodic": winds.periodic,
        "period": problem.period,
        "duration": problem.duration,
        "step_limit": step_limit,
    }
    with tempfile.TemporaryDirectory(prefix="transport-") as name:
        folder = Path(name)
        (folder / "problem.json").write_text(json.dumps(description))
        for stem, values in ("u", winds.u), ("v", winds.v), ("start", problem.start):
            values.astype("<f8").tofile(folder / f"{stem}.bin")
        report = run_program(program, str(folder), backend=backend, steps=steps)
        middle, end = (np.fromfile(folder / file, "<f8").reshape(problem.start.shape) for file in OUTPUTS)

    count, dt = report["steps"], report["dt"]
    return Outcome(report, [(0.0, problem.start), (count // 2 * dt, middle), (count * dt, end)])
