"""Times the adjoints of diffusion and of the vertical solver beside those that JAX and Halide derive.

Each must first agree with Isotach's. The fastest form of each library counts. Halide runs only diffusion, on a CPU.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from contest import Name, Step, check, jax_steps, library, measure, share_in_huge_pages, start_on_grid
from from_python import inlined, staged
from suite import Results, exit_after, show

import isotach

RATE = 0.15


def advection(jax: Any, unroll: int, wide: Any, stage: Any, u: Any, pos: Any, tend: Any) -> Any:
    """The program of perftests/advection_program.hpp, on arrays [k, j, i]."""
    faces = wide[:, 2:-2, 2:-2] + wide[:, 2:-2, 3:-1]
    zero, rise = 0 * faces[:1], u[1:] - u[:-1]
    a, c = jax.numpy.concatenate([zero, -faces[1:] / 8]), jax.numpy.concatenate([faces[1:] / 8, zero])
    known = c * jax.numpy.concatenate([rise, zero]) - a * jax.numpy.concatenate([zero, rise])

    def eliminate(below: Any, level: Any) -> Any:
        pivot = 1 / (level[1] - level[0] * below[0])
        state = level[2] * pivot, (level[3] - level[0] * below[1]) * pivot
        return state, state

    def substitute(above: Any, level: Any) -> Any:
        return (level[1] - level[0] * above,) * 2

    rows = a, RATE - a - c, c, RATE * pos + tend + stage - known
    _, reduced = jax.lax.scan(eliminate, (zero[0], zero[0]), rows, unroll=unroll)
    return RATE * (jax.lax.scan(substitute, zero[0], reduced, reverse=True, unroll=unroll)[1] - pos)


def jax_forms(jax: Any, problem: str) -> dict[str, Callable[..., Any]]:
    """Each takes the field of the gradient, the seed, and the other inputs."""
    programs: dict[str, Callable[..., Any]] = {f"unrolled by {n}": functools.partial(advection, jax, n) for n in (1, 8)}
    if problem == "diffusion":
        programs = {form.__name__: functools.partial(form, jax.numpy.where) for form in (staged, inlined)}

    def adjoint(program: Callable[..., Any], wide: Any, seed: Any, *others: Any) -> Any:
        return jax.vjp(lambda given: program(given, *others), wide)[1](seed)[0]

    return {name: functools.partial(adjoint, program) for name, program in programs.items()}


def all_steps(problem: str, device: str, fields: Any, wide: Any, inner: list[Any]) -> dict[Name, Step]:
    arrays = importlib.import_module("cupy") if device == "cuda" else np
    for field, values in [
        (fields.wide(0), wide),
        (fields.wide(1), 0 * wide),
        *zip(map(fields.inner, range(5)), inner, strict=False),
    ]:
        arrays.from_dlpack(field).T[...] = arrays.asarray(values)
    gradient, run = arrays.from_dlpack(fields.wide(1)).T, getattr(fields, problem)
    steps: dict[Name, Step] = {("isotach", "Isotach", "its own fields"): lambda: (run(), gradient)[1]}
    if problem == "diffusion" and device == "cpu" and library("halide"):
        steps |= importlib.import_module("halide_adjoint").steps(wide, inner[1], inner[0])
    if jax := library("jax"):
        steps |= jax_steps(jax, device, jax_forms(jax, problem), wide, *inner)
    return steps


def main() -> bool:
    options = start_on_grid(__doc__, usual_rounds=5)
    nx, ny, nz = options.size
    results = Results(options.output / f"adjoints-{options.device}.json")
    source = Path(__file__).resolve().with_name("derivatives.cpp")
    module = isotach.compile(source.read_text(), cuda=options.device == "cuda", flags=[f"-I{source.parents[1]}"])
    fields, random = module.fields(nx, ny, nz), np.random.default_rng(1)
    for problem, size, count in (("diffusion", 1, 2), ("advection", 0.1, 5)):
        wide, inner = size * random.random((nz, ny + 4, nx + 4)), [random.random((nz, ny, nx)) for _ in range(count)]
        steps = all_steps(problem, options.device, fields, wide, inner)
        check(steps, np.from_dlpack(next(iter(steps.values()))(), device="cpu").copy())
        results.entries += measure(f"adjoints/{options.device}/{problem}/{nx}x{ny}x{nz}", steps, 2, options.rounds)
    results.context["huge_pages"] = share_in_huge_pages()
    return show([results.save()], with_variants=True)


if __name__ == "__main__":
    exit_after(main)
