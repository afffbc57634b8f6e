"""Times diffusion called from Python beside array libraries, and the overhead of a call. Absent libraries are named.

Which form suits JAX depends on the machine, so it is timed in several, and the fastest counts.
"""

import argparse
import functools
import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from contest import Name, Step, check, jax_steps, library, measure, restart_with_huge_pages, share_in_huge_pages
from suite import Results, add_output, exit_after, positive, show

import isotach


def staged(where: Callable[..., Any], u: Any, nu: Any) -> Any:
    """The program of perftests/programs.hpp in slices of arrays [k, j, i], with an array for each stage."""
    inner = u[:, 1:-1, 1:-1]
    lap = 4 * inner - (u[:, 1:-1, 2:] + u[:, 1:-1, :-2] + u[:, 2:, 1:-1] + u[:, :-2, 1:-1])
    fx = lap[:, 1:-1, 1:] - lap[:, 1:-1, :-1]
    fx = where(fx * (inner[:, 1:-1, 1:] - inner[:, 1:-1, :-1]) > 0, 0, fx)
    fy = lap[:, 1:, 1:-1] - lap[:, :-1, 1:-1]
    fy = where(fy * (inner[:, 1:, 1:-1] - inner[:, :-1, 1:-1]) > 0, 0, fy)
    return u[:, 2:-2, 2:-2] - nu * (fx[:, :, 1:] - fx[:, :, :-1] + fy[:, 1:] - fy[:, :-1])


def inlined(where: Callable[..., Any], u: Any, nu: Any) -> Any:
    """The same as one expression of slices of the result's shape, which leaves a compiler no stage to store."""
    _, ny, nx = nu.shape

    @functools.cache
    def at(i: int, j: int) -> Any:
        return u[:, 2 + j : 2 + j + ny, 2 + i : 2 + i + nx]

    @functools.cache
    def lap(i: int, j: int) -> Any:
        return 4 * at(i, j) - (at(i + 1, j) + at(i - 1, j) + at(i, j + 1) + at(i, j - 1))

    def flux(start: tuple[int, int], end: tuple[int, int]) -> Any:
        difference = lap(*end) - lap(*start)
        return where(difference * (at(*end) - at(*start)) > 0, 0, difference)

    here = 0, 0
    return at(*here) - nu * (flux(here, (1, 0)) - flux((-1, 0), here) + flux(here, (0, 1)) - flux((0, -1), here))


def isotach_steps(module: ModuleType, device: str, arrays: Any, u: Any, nu: Any) -> dict[Name, Step]:
    """`arrays` is NumPy or CuPy."""
    wait = arrays.cuda.Device().synchronize if device == "cuda" else lambda: None
    u, nu = arrays.asarray(u), arrays.asarray(nu)
    out = arrays.empty_like(nu)
    own = getattr(module, device)(*nu.shape[::-1])
    arrays.from_dlpack(own.u).T[...] = u
    arrays.from_dlpack(own.nu).T[...] = nu
    name = arrays.__name__
    own_out = arrays.from_dlpack(own.out).T
    return {
        ("isotach", "Isotach", f"{name}'s arrays"): lambda: (module.diffuse(out, u, nu), out)[1],
        ("isotach_fields", "Isotach", "its own fields"): lambda: (own.run(), wait(), own_out)[2],
        (name, f"{name} {arrays.__version__}", "staged"): lambda: (staged(arrays.where, u, nu), wait())[0],
    }


def torch_steps(torch: Any, device: str, u: Any, nu: Any) -> dict[Name, Step]:
    tensors = [torch.tensor(each, device=device) for each in (u, nu)]
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    fused = torch.compile(lambda u, nu: staged(torch.where, u, nu))
    return {("torch", f"torch.compile {torch.__version__}", "staged"): lambda: (fused(*tensors), wait())[0]}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", type=positive, nargs=3, default=[512, 512, 80], metavar=("NX", "NY", "NZ"))
    parser.add_argument("--rounds", type=positive, default=11)
    add_output(parser)
    options = parser.parse_args()
    nx, ny, nz = options.size
    restart_with_huge_pages()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    results = Results(options.output / f"python-{options.device}.json")
    source = Path(__file__).resolve().with_name("routines.cpp")
    module = isotach.compile(source.read_text(), cuda=options.device == "cuda", flags=[f"-I{source.parent}"])

    out, u, nu = np.empty((1, 1, 1)), np.ones((1, 5, 5)), np.ones((1, 1, 1))
    small: dict[Name, Step] = {
        ("isotach_call", "Isotach", "arrays"): lambda: module.diffuse(out, u, nu),
        ("isotach_call", "Isotach", "fields"): module.cpu(1, 1, 1).run,
    }
    results.entries += measure("python/cpu/1x1x1", small, 5000, options.rounds)

    random = np.random.default_rng(1)
    u, nu = random.random((nz, ny + 4, nx + 4)), 0.02 * random.random((nz, ny, nx))
    arrays = importlib.import_module("cupy") if options.device == "cuda" else np
    steps = isotach_steps(module, options.device, arrays, u, nu)
    if torch := library("torch"):
        steps |= torch_steps(torch, options.device, u, nu)
    if jax := library("jax"):
        forms: dict[str, Callable[..., Any]] = {
            each.__name__: functools.partial(each, jax.numpy.where) for each in (staged, inlined)
        }
        steps |= jax_steps(jax, options.device, forms, u, nu)
    check(steps, staged(np.where, u, nu))
    calls = 10 if options.device == "cuda" else 1
    results.entries += measure(f"python/{options.device}/{nx}x{ny}x{nz}", steps, calls, options.rounds)
    results.context["huge_pages"] = share_in_huge_pages()
    return show([results.save()], with_variants=True)


if __name__ == "__main__":
    exit_after(main)
