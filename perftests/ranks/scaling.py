"""Measures the halo exchange and distributed diffusion under mpirun, and models their scaling to 4096 GPUs.

Saves the samples as JSON and prints Markdown tables. Exits with 1 if a launch fails or a result is wrong. A missed
target is only reported.
"""

import argparse
import os
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import scaling_model
from launches import cpu_launches, gpu_launches, perform
from package import Run, parse_run, save
from suite import Results, built_with, exit_after, find_built, positive, read, show


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--build", type=Path, help="the build folder, or any folder that holds the executables")
    source.add_argument("--report", type=Path, metavar="JSON", help="run nothing; report on a saved file")
    parser.add_argument("--device", nargs="+", choices=["cpu", "gpu"], help="default: those that can run here")
    parser.add_argument("--output", type=Path, help="the folder for ranks.json; default: BUILD/results")
    parser.add_argument("--cores", type=positive, default=len(os.sched_getaffinity(0)), help="default: all")
    parser.add_argument("--turns", type=positive, default=3, help="of ranks and threads; default: %(default)s")
    parser.add_argument("--mpirun", type=shlex.split, default=["mpirun"], help="the launcher, with any options")
    parser.add_argument(
        "--timeout",
        type=partial(positive, kind=float),
        default=60,
        help="seconds for each launch; default: %(default)s",
    )
    scaling_model.add_options(parser)
    options = parser.parse_args()
    if options.build and not (options.mpirun and shutil.which(options.mpirun[0])):
        parser.error("there is no MPI launcher: install one, or name it with --mpirun")
    return options


def measure(options: argparse.Namespace) -> Run:
    """Saves after each launch. A device that cannot run here is an error only if it was asked for."""
    plans = {"gpu": gpu_launches(options.cores), "cpu": cpu_launches(options.cores, options.turns)}
    folder: Path = options.output or options.build / "results"
    results = Results(folder / "ranks.json", built_with(options.build))
    machines: dict[str, None] = {}
    for device in dict.fromkeys(options.device or plans):
        name = f"perftests_ranks_{device}"
        executable = find_built(options.build, name)
        if executable is None:
            if options.device:
                raise SystemExit(f"{name} is not in {options.build}: it needs MPI to build")
            continue
        for launch in plans[device]:
            has_device, hardware, entries = perform(launch, executable, options.mpirun, options.timeout)
            if has_device or options.device:
                machines[hardware] = None
                results.context["hardware"] = " and ".join(filter(None, machines))
                results.entries += entries
                results.save()
            if not has_device:
                break
    if not results.entries:
        raise SystemExit(f"{options.build} holds no benchmark of ranks that can run here")
    return results.save()


def main() -> bool:
    options = parse_options()
    runs = [measured := read(options.report) if options.report else measure(options)]
    if model := scaling_model.results(measured, options):
        path = measured.path.with_name("ranks-model.json")
        runs.append(parse_run(path, model))
        if not options.report:
            save(path, model["context"], model["benchmarks"])
    return show(runs)


if __name__ == "__main__":
    exit_after(main)
