"""Times diffusion called from Python beside array libraries, and the overhead of a call. Absent libraries are named."""

import argparse
import importlib
import importlib.util
import os
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import isotach

ROUNDS = 11
Step = Callable[[], Any]  # It returns its result, which is ready.


def diffusion(where: Callable[..., Any], u: Any, nu: Any) -> Any:
    """The program of perftests/programs.hpp in slices of arrays [k, j, i]."""
    inner = u[:, 1:-1, 1:-1]
    lap = 4 * inner - (u[:, 1:-1, 2:] + u[:, 1:-1, :-2] + u[:, 2:, 1:-1] + u[:, :-2, 1:-1])
    fx = lap[:, 1:-1, 1:] - lap[:, 1:-1, :-1]
    fx = where(fx * (inner[:, 1:-1, 1:] - inner[:, 1:-1, :-1]) > 0, 0, fx)
    fy = lap[:, 1:, 1:-1] - lap[:, :-1, 1:-1]
    fy = where(fy * (inner[:, 1:, 1:-1] - inner[:, :-1, 1:-1]) > 0, 0, fy)
    return u[:, 2:-2, 2:-2] - nu * (fx[:, :, 1:] - fx[:, :, :-1] + fy[:, 1:] - fy[:, :-1])


def library(name: str) -> Any:
    if importlib.util.find_spec(name) is None:
        print(f"{name} is not installed")
        return None
    return importlib.import_module(name)


def isotach_steps(module: ModuleType, device: str, arrays: Any, u: Any, nu: Any) -> dict[str, Step]:
    """`arrays` is NumPy or CuPy."""
    wait = arrays.cuda.Device().synchronize if device == "cuda" else lambda: None
    u, nu = arrays.asarray(u), arrays.asarray(nu)
    out = arrays.empty_like(nu)
    own = getattr(module, device)(*nu.shape[::-1])
    arrays.from_dlpack(own.u).T[...] = u
    arrays.from_dlpack(own.nu).T[...] = nu
    own_out = arrays.from_dlpack(own.out).T
    return {
        f"Isotach on {arrays.__name__}'s arrays": lambda: (module.diffuse(out, u, nu), out)[1],
        "Isotach on its own fields": lambda: (own.run(), wait(), own_out)[2],
        arrays.__name__: lambda: (diffusion(arrays.where, u, nu), wait())[0],
    }


def compiled_steps(device: str, u: Any, nu: Any) -> dict[str, Step]:
    steps: dict[str, Step] = {}
    if torch := library("torch"):
        tensors = [torch.tensor(each, device=device) for each in (u, nu)]
        fused = torch.compile(lambda u, nu: diffusion(torch.where, u, nu))
        wait = torch.cuda.synchronize if device == "cuda" else lambda: None
        steps[f"torch.compile {torch.__version__}"] = lambda: (fused(*tensors), wait())[0]
    if jax := library("jax"):
        jax.config.update("jax_enable_x64", True)
        placed = jax.device_put((u, nu), jax.devices(device)[0])
        jitted = jax.jit(lambda u, nu: diffusion(jax.numpy.where, u, nu))
        steps[f"jax.jit {jax.__version__}"] = lambda: jitted(*placed).block_until_ready()
    return steps


def medians(steps: dict[str, Step], calls: int) -> dict[str, float]:
    """Microseconds for a call. The steps take turns."""
    rounds = [{name: timeit.timeit(step, number=calls) for name, step in steps.items()} for _ in range(ROUNDS + 1)]
    return {name: 1e6 / calls * statistics.median(each[name] for each in rounds[1:]) for name in steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", type=int, nargs=3, default=[512, 512, 80], metavar=("NX", "NY", "NZ"))
    options = parser.parse_args()
    nx, ny, nz = options.size
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    source = Path(__file__).resolve().with_name("routines.cpp")
    module = isotach.compile(source.read_text(), cuda=options.device == "cuda", flags=[f"-I{source.parent}"])

    out, u, nu = np.empty((1, 1, 1)), np.ones((1, 5, 5)), np.ones((1, 1, 1))
    small: dict[str, Step] = {"from NumPy": lambda: module.diffuse(out, u, nu), "own fields": module.cpu(1, 1, 1).run}
    overheads = medians(small, 5000)

    random = np.random.default_rng(1)
    u, nu = random.random((nz, ny + 4, nx + 4)), 0.02 * random.random((nz, ny, nx))
    arrays = importlib.import_module("cupy") if options.device == "cuda" else np
    steps = isotach_steps(module, options.device, arrays, u, nu) | compiled_steps(options.device, u, nu)
    expected = diffusion(np.where, u, nu)
    for name, step in steps.items():
        np.testing.assert_allclose(np.from_dlpack(step(), device="cpu"), expected, rtol=0, atol=1e-12, err_msg=name)
    times = medians(steps, 10 if options.device == "cuda" else 1)

    print(f"\n| Diffusion on {options.device}, {nx}x{ny}x{nz} | µs | Over the first |\n|---|---|---|")
    for name, time in times.items():
        print(f"| {name} | {time:.0f} | {time / next(iter(times.values())):.2f} |")
    print("\n| A call with three fields of one point | µs |\n|---|---|")
    for name, time in overheads.items():
        print(f"| {name} | {time:.2f} |")


if __name__ == "__main__":
    main()
