"""Moves a tracer over the sphere. This driver reads, draws and reports; the compiled model takes the steps."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import guarded_main, print_report, printable
from common.sphere import DAY, Array
from model import Outcome, run_model
from options import parse_options
from picture import draw
from problems import Problem, release, reversing_flow

# The work, in cells times steps, at which a run on file winds stops unless the user has set its length.
DEFAULT_WORK = 1_000_000_000


def set_up(options: argparse.Namespace) -> tuple[Problem, float]:
    """The problem and its largest eastward wind."""
    if options.winds is None:
        problem = reversing_flow(options.size or 128)
        return problem, float(problem.winds.u.max())
    from common.wind_reader import Request, read_winds  # The built-in flow runs without the libraries for files.

    indices = dict(options.index or [])
    request = Request(options.winds, options.u, options.v, indices, options.missing == "calm", options.stride or 1)
    reading = read_winds(request)
    return release(reading.source, reading.winds), reading.u_max


def distance(tracer: Array, reference: Array, areas: Array) -> float:
    """The area-weighted l2 distance, relative to `reference`."""
    return math.sqrt(np.sum(areas * (tracer - reference) ** 2) / np.sum(areas * reference**2))


def summarise(problem: Problem, outcome: Outcome, u_max: float) -> dict[str, Any]:
    time, end = outcome.snapshots[-1]
    areas = problem.winds.areas()
    report = {"winds": problem.title, "cells": list(end.shape[::-1]), "u_max": u_max, "days": time / DAY}
    report |= outcome.report
    report["tracer_min"] = float(min(tracer.min() for _, tracer in outcome.snapshots[1:]))
    report["tracer_max"] = float(end.max())
    report["tracer_change"] = distance(end, problem.start, areas)
    if problem.exact is not None:
        report["l2_error"] = distance(end, problem.exact(time), areas)
    return report


def caption(report: dict[str, Any]) -> str:
    parts = [
        "{} x {} cells".format(*report["cells"]),
        f"{report['steps']} steps of {report['dt']:.4g} s on {report['backend']}",
        f"mass drift {report['mass_drift']:.1g}",
    ]
    if "l2_error" in report:
        parts.append(f"l2 error {report['l2_error']:.2g}")
    return ",  ".join(parts)


def run(options: argparse.Namespace) -> None:
    problem, u_max = set_up(options)
    step_limit = None
    if options.days is not None:
        problem = replace(problem, duration=options.days * DAY)
    elif options.steps is None and options.winds is not None:
        step_limit = max(DEFAULT_WORK // problem.start.size, 100)
    outcome = run_model(options.model, problem, options.backend, options.steps, step_limit)
    report = summarise(problem, outcome, u_max)
    if step_limit is not None and report["days"] < 0.999 * problem.duration / DAY:
        print(
            f"stopped after {report['days']:.2g} days, since this grid needs steps of {report['dt']:.4g} s; "
            "thin it with --stride, or ask for more with --days",
            file=sys.stderr,
        )

    winds = problem.winds
    if options.save is not None:
        with options.save.open("wb") as file:
            np.savez(file, tracer=outcome.snapshots[-1][1], longitude=winds.longitude, latitude=winds.latitude)
    draw(options.picture, printable(f"A tracer in {problem.title}"), caption(report), winds, outcome.snapshots)
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("transport", lambda: run(parse_options(arguments)))


if __name__ == "__main__":
    sys.exit(main())
