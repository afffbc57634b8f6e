"""Times the star and two 7-point steps beside Halide, GT4Py and JAX. Absent libraries are named.

Each library is timed in several forms, and the fastest counts. Halide runs only on a CPU.
"""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from contest import Name, Step, check, jax_steps, library, measure, share_in_huge_pages, start_on_grid
from grid_problems import FORMS, HALO
from suite import Results, exit_after, show

import isotach


def all_steps(problem: str, device: str, fields: Any, u: Any) -> dict[Name, Step]:
    arrays = importlib.import_module("cupy") if device == "cuda" else np
    arrays.from_dlpack(fields.u).T[...] = arrays.asarray(u)
    out, run = arrays.from_dlpack(fields.out).T, getattr(fields, problem)
    steps: dict[Name, Step] = {("isotach", "Isotach", "its own fields"): lambda: (run(), out)[1]}
    if device == "cpu" and library("halide"):
        steps |= importlib.import_module("halide_forms").steps(problem, u)
    if library("gt4py"):
        steps |= importlib.import_module("gt4py_forms").steps(problem, device, u)
    if jax := library("jax"):
        steps |= jax_steps(jax, device, FORMS[problem], u)
    return steps


def main() -> bool:
    options = start_on_grid(__doc__, usual_rounds=11)
    nx, ny, nz = options.size
    results = Results(options.output / f"three_axes-{options.device}.json")
    source = Path(__file__).resolve().with_name("three_axes.cpp")
    module = isotach.compile(source.read_text(), cuda=options.device == "cuda", flags=[f"-I{source.parents[1]}"])
    fields = module.fields(nx, ny, nz, HALO)
    u = np.random.default_rng(1).random([size + 2 * HALO for size in (nz, ny, nx)])
    for problem, forms in FORMS.items():
        steps = all_steps(problem, options.device, fields, u)
        check(steps, next(iter(forms.values()))(u))
        results.entries += measure(f"peers/{options.device}/{problem}/{nx}x{ny}x{nz}", steps, 3, options.rounds)
    results.context["huge_pages"] = share_in_huge_pages()
    return show([results.save()], with_variants=True)


if __name__ == "__main__":
    exit_after(main)
