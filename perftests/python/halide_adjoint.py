"""The adjoint of diffusion as Halide derives it, on a CPU, under its autoschedulers and some schedules by hand."""

import itertools
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np
from contest import Name, Step

AUTOSCHEDULERS = ("Mullapudi2016", "Li2018", "Adams2019")
STRIPS = (8, 32)
MARGIN = 8  # The adjoint reads beyond the inputs. Padding spares it their boundary conditions.


def updated_in(made: Any) -> Iterator[Any]:
    """The functions with updates, which are the adjoints of the stages. Only their places give them."""
    for n in itertools.count():
        each = made.get_func(n)
        if each.name() == made.outputs()[0].name():
            return
        if each.has_update_definition():
            yield each


def pipeline(u: Any, nu: Any, seed: Any, schedule: str | int) -> Any:
    """`schedule` is an autoscheduler, or the rows of a thread's strip. The arguments are arrays."""
    sizes, bounds = u.shape[::-1], [hl.Range(0, size) for size in seed.shape[::-1]]
    u, nu, seed = (hl.Buffer(np.pad(each, ((0, 0), *[(MARGIN, MARGIN)] * 2))).copy() for each in (u, nu, seed))
    for each in (u, nu, seed):
        each.set_min([-MARGIN, -MARGIN, 0])
    x, y, z, strips = (hl.Var() for _ in range(4))
    source, lap, fx, fy, out, weight, gradient = (hl.Func() for _ in range(7))
    source[x, y, z] = u[x + 2, y + 2, z]
    lap[x, y, z] = 4 * source[x, y, z] - (
        source[x + 1, y, z] + source[x - 1, y, z] + source[x, y + 1, z] + source[x, y - 1, z]
    )
    for flux, beyond in ((fx, (x + 1, y, z)), (fy, (x, y + 1, z))):
        difference = lap[beyond] - lap[x, y, z]
        flux[x, y, z] = hl.select(difference * (source[beyond] - source[x, y, z]) > 0, hl.f64(0), difference)
    out[x, y, z] = source[x, y, z] - nu[x, y, z] * (fx[x, y, z] - fx[x - 1, y, z] + fy[x, y, z] - fy[x, y - 1, z])
    weight[x, y, z] = seed[x, y, z]
    adjoints = hl.propagate_adjoints(out, weight, bounds)
    gradient[x, y, z] = adjoints[source][x - 2, y - 2, z]

    target = hl.get_host_target()
    made = hl.Pipeline(gradient)
    if isinstance(schedule, str):
        gradient.set_estimates([hl.Range(0, size) for size in sizes])
        plugin = next(Path(hl.install_dir()).rglob(f"libautoschedule_{schedule.lower()}.*"))
        hl.load_plugin(str(plugin))
        made.apply_autoscheduler(target, hl.AutoschedulerParams(schedule))
    else:
        width = target.natural_vector_size(hl.Float(64))
        gradient.split(y, strips, y, schedule).vectorize(x, width).parallel(z)
        lap.compute_at(gradient, strips).vectorize(x, width)
        for each in updated_in(made):
            each.compute_at(gradient, strips).vectorize(each.args()[0], width)
            for n in range(each.num_update_definitions()):
                each.update(n).vectorize(each.args()[0], width)
    return made.compile_to_callable([], target)


def steps(u: Any, nu: Any, seed: Any) -> dict[Name, Step]:
    gradient = np.empty_like(u)
    result = hl.Buffer(gradient)

    def step(schedule: str | int) -> Step:
        run = pipeline(u, nu, seed, schedule)
        return lambda: (run(result), gradient)[1]

    forms: dict[str, str | int] = {name: name for name in AUTOSCHEDULERS} | {
        f"strips of {rows}": rows for rows in STRIPS
    }
    return {("halide", f"Halide {version('halide')}", name): step(each) for name, each in forms.items()}
