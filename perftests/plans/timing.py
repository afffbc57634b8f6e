"""Checks and times the plans of one problem. They take turns on the same fields, so that drift treats them alike."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from building import Plan
from catalogue import Shape
from package import NO_DEVICE, Json, failure, rounds

ROUNDS = 11
SCREENING_ROUNDS = 2
SCREENING_MARGIN = 1.25

Tile = tuple[int, int]
OWN_TILE = (0, 0)


class Trial(Plan):
    tile: list[int]
    wrong_points: int
    samples: list[float]
    """Seconds a step. There are none after a wrong result."""


class RunError(Exception):
    pass


class NoDeviceError(Exception):
    pass


def contenders(trials: list[Trial]) -> list[Trial]:
    """Those that could still be the best, or the best of the trials that store every stage, and the default."""

    def close_to_best(group: list[Trial]) -> list[Trial]:
        best = min((min(trial["samples"]) for trial in group), default=0)
        return [trial for trial in group if min(trial["samples"]) <= SCREENING_MARGIN * best]

    kept = [*trials[:1], *close_to_best(trials), *close_to_best([each for each in trials if "s" in each["hints"]])]
    return [trial for trial in trials if trial in kept]


def measure(
    executable: Path, size: Shape, plans: list[Plan], tiles: Sequence[Tile], settings: dict[str, str], screens: bool
) -> tuple[str, list[Trial]]:
    """Gives the hardware and the trials, the first of which is the default plan with the library's own tile."""
    trials = [
        Trial(**plan, tile=list(tile), wrong_points=0, samples=[])
        for plan in plans
        for tile in dict.fromkeys([OWN_TILE, *tiles])
    ]
    words = [*size, *(word for trial in trials for word in (trial["hints"][0], *trial["tile"]))]
    pipe = subprocess.PIPE
    command = [str(executable), *map(str, words)]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | settings, bufsize=0) as child:

        def answer(question: str = "") -> str:
            assert child.stdin and child.stdout and child.stderr
            with suppress(BrokenPipeError):
                child.stdin.write(question.encode())
            if line := child.stdout.readline():
                return line.decode().strip()
            message = child.stderr.read().decode(errors="replace").strip()
            raise (NoDeviceError if child.wait() == NO_DEVICE else RunError)(f"exit status {child.wait()}: {message}")

        hardware = answer()
        for trial in trials:
            trial["wrong_points"] = int(answer())
        running = [trial for trial in trials if trial["wrong_points"] == 0]
        for done in range(ROUNDS):
            if screens and done == SCREENING_ROUNDS:
                running = contenders(running)
            for trial in running:
                trial["samples"].append(float(answer(f"{trials.index(trial)}\n")))
    return hardware, trials


def entries(case: str, trials: list[Trial], compile_seconds: float) -> Iterator[Json]:
    for trial in trials:
        hint, tile = trial["hints"][0], "x".join(map(str, trial["tile"])) if any(trial["tile"]) else "own"
        facts: Json = {key: value for key, value in trial.items() if key != "samples"}
        facts |= {"hint": hint, "tile": tile, "compile_seconds": compile_seconds}
        facts |= {"finished": len(trial["samples"]) == ROUNDS, "all_stored": "s" in trial["hints"]}
        if trial["wrong_points"]:
            yield failure(f"{case}/{hint}:{tile}", f"{trial['wrong_points']} points differ") | facts
        yield from rounds(f"{case}/{hint}:{tile}", trial["samples"], **facts)
