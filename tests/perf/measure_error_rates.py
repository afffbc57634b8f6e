"""Measures by seeded simulation how often `compare` and the dashboard's steps are wrong. Prints Markdown tables."""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "src"))

from isotach.perf._compare import compare
from isotach.perf._context import Context
from isotach.perf._results import PROCESS, Benchmark, Run
from isotach.perf._steps import find_steps

SLOWDOWN = 1.15
# Each gives factors on the true times, for base and new, benchmarks and repetitions.
NOISES = {
    "normal, 3%": lambda random, shape: 1 + 0.03 * random.standard_normal(shape),
    "skewed, 3%": lambda random, shape: 1 + 0.03 * random.exponential(size=shape),
    "3% and outliers": lambda random, shape: (
        NOISES["normal, 3%"](random, shape) * np.where(random.random(shape) < 0.05, random.uniform(1.2, 3, shape), 1)
    ),
    "3% and drift, interleaved": lambda random, shape: (
        NOISES["normal, 3%"](random, shape) * np.exp(0.2 * random.standard_normal(shape[-1]))
    ),
    "log-normal, 10%": lambda random, shape: np.exp(0.1 * random.standard_normal(shape)),
}


def simulated(random, noise, benchmarks, repetitions, slowdown):
    times = NOISES[noise](random, (2, benchmarks, repetitions)) * np.array([1, slowdown])[:, None, None]
    context = Context(pairing="one" if "interleaved" in noise else "")
    numbered = [{PROCESS: n} for n in range(repetitions)]
    return [
        Run(Path(), context, {str(n): Benchmark(str(n), numbered, each) for n, each in enumerate(side)})
        for side in times.tolist()
    ]


def false_alarms(noise, benchmarks, repetitions, trials, threshold=5):
    """The share of unchanged suites that exit with 1."""
    random = np.random.default_rng([1, benchmarks, repetitions])
    pairs = (simulated(random, noise, benchmarks, repetitions, 1) for _ in range(trials))
    return sum(compare(*pair, threshold).exit_status == 1 for pair in pairs) / trials


def detections(noise, benchmarks, repetitions, trials):
    """The share of slowed benchmarks that are called slower. No verdict depends on another benchmark's times."""
    random = np.random.default_rng([2, benchmarks, repetitions])
    suites = -(-trials // benchmarks)
    pairs = (simulated(random, noise, benchmarks, repetitions, SLOWDOWN) for _ in range(suites))
    return sum(compare(*pair, 5).counts.get("slower", 0) for pair in pairs) / (suites * benchmarks)


def step_rates(noise, runs, trials):
    """The shares of level histories with a confirmed step, and of steps in the middle found to within a run."""
    histories = NOISES[noise](np.random.default_rng([3, runs]), (2, trials, runs))
    histories[1, :, runs // 2 :] *= SLOWDOWN
    level, stepped = ([find_steps(times, [], 5) for times in each] for each in histories)
    found = sum(any(abs(at - runs // 2) <= 1 and ratio > 1 for at, ratio in steps) for steps in stepped)
    return sum(any(at < runs - 1 for at, _ in steps) for steps in level) / trials, found / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--benchmarks", type=int, default=200, help="in a suite")
    parser.add_argument("--repetitions", type=int, nargs="+", default=[5, 7, 10, 20])
    parser.add_argument("--trials", type=int, default=400, help="suites for each rate of false alarms")
    options = parser.parse_args()
    print("| Noise | " + " | ".join(f"{count} repetitions" for count in options.repetitions) + " |")
    print("|---" * (1 + len(options.repetitions)) + "|")
    for noise in NOISES:
        cells = (
            f"{false_alarms(noise, options.benchmarks, count, options.trials):.1%} / "
            f"{detections(noise, options.benchmarks, count, 10 * options.trials):.1%}"
            for count in options.repetitions
        )
        print(f"| {noise} | {' | '.join(cells)} |", flush=True)
    print("\n| Noise | 20 runs | 200 runs |\n|---|---|---|")
    for noise in list(NOISES)[:3]:
        cells = ("{:.1%} / {:.1%}".format(*step_rates(noise, runs, options.trials)) for runs in (20, 200))
        print(f"| {noise} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
