"""Recovers an initial state of the shallow-water model from sparse, later observations, by 4D-Var."""

import argparse
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import (
    Parser,
    backend_name,
    check_outputs,
    compiled_module,
    guarded_main,
    print_report,
    whole_number,
)

from assimilation.twin import Array, Experiment, analyse, as_state, set_up


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = Parser("assimilation", __doc__)
    add = parser.add_argument
    add("--size", type=whole_number(12, 1024), default=48, help="cells along each side (default: %(default)s)")
    add("--steps", type=whole_number(0, 100_000), default=60, help="of 90 s in the window (default: %(default)s)")
    add("--iterations", type=whole_number(1, 10_000), default=80, help="of L-BFGS, at most (default: %(default)s)")
    add("--memory", type=whole_number(1, 1 << 24), default=1024, help="for checkpoints, in MiB (default: %(default)s)")
    options = parser.parse_args(arguments)
    check_outputs(options.picture)
    return options


def seconds(call: Callable[[Array], object], start: Array) -> float:
    return min(timeit.repeat(lambda: call(start), number=1, repeat=3))


def check_derivatives(model: ModuleType, experiment: Experiment) -> dict[str, float]:
    window, start = experiment.window, experiment.guess
    direction = experiment.smoothed(np.random.default_rng(1).standard_normal(start.size))
    slope = np.vdot(as_state(window.cost_and_gradient(start)[1]), direction)
    return {
        "dot_product_error": window.dot_product_error(start, direction),
        "taylor_order": model.taylor_order(lambda step: window.cost(start + step * direction), slope, 1.0),
        "adjoint_over_forward": seconds(window.cost_and_gradient, start) / seconds(window.cost, start),
    }


def run(options: argparse.Namespace) -> None:
    from assimilation.picture import draw  # A bad option is refused before Matplotlib loads.

    with compiled_module(options.model) as model:
        window, backend = model.make_window(
            backend_name(options.backend), options.size, options.steps, options.memory << 20
        )
        experiment = set_up(window, options.steps)
        report: dict[str, Any] = {"backend": backend, "size": options.size, "steps": options.steps}
        report |= check_derivatives(model, experiment)
        analysis, costs = analyse(experiment, options.iterations)
    report["iterations"] = len(costs) - 1
    report["cost_ratio"] = costs[-1] / costs[0]
    report["error_ratio"] = float(np.sqrt(np.mean(((analysis - experiment.truth) / experiment.errors) ** 2)))
    caption = f"{options.size} x {options.size} cells,  {options.steps} steps on {backend},  "
    draw(
        options.picture,
        caption + f"the error falls to {report['error_ratio']:.2g} of the first guess's",
        experiment,
        analysis,
        costs,
    )
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("assimilation", lambda: run(parse_options(arguments)))


if __name__ == "__main__":
    sys.exit(main())
