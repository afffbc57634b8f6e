"""Times diffusion called from Python beside array libraries, and the overhead of a call. Absent libraries are named.

Which form suits JAX depends on the machine, so it is timed in several, and the fastest counts.
"""

import argparse
import functools
import importlib
import importlib.util
import itertools
import os
import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from package import Json, rounds
from suite import Results, add_output, exit_after, positive, show

import isotach

HUGE_PAGES = "glibc.malloc.hugetlb=1"
Step = Callable[[], Any]  # It returns its result, which is ready.
Name = tuple[str, str, str]  # A library in a benchmark's name and in a table, and its form.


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


def library(name: str) -> Any:
    if importlib.util.find_spec(name) is None:
        print(f"{name} is not installed", file=sys.stderr)
        return None
    return importlib.import_module(name)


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


def jax_steps(jax: Any, device: str, u: Any, nu: Any) -> dict[Name, Step]:
    jax.config.update("jax_enable_x64", True)
    place = jax.devices(device)[0]
    inputs = [jax.device_put(each, place).copy() for each in (u, nu)]  # The copies are JAX's own, and aligned.

    def step(form: Callable[..., Any], donates: bool, options: dict[str, int]) -> Step:
        if not donates:
            jitted = jax.jit(lambda u, nu: form(jax.numpy.where, u, nu), compiler_options=options)
            return lambda: jitted(*inputs).block_until_ready()
        # The last result is not read, but lends its memory to the next. Without keep_unused, JAX would drop it.
        reusing = jax.jit(
            lambda _, u, nu: form(jax.numpy.where, u, nu), donate_argnums=0, keep_unused=True, compiler_options=options
        )
        out = inputs[1] * np.nan

        def in_place() -> Any:
            nonlocal out
            out = reusing(out, *inputs).block_until_ready()
            return out

        if out.unsafe_buffer_pointer() != in_place().unsafe_buffer_pointer():
            raise RuntimeError("JAX did not write to the donated array")
        return in_place

    title = f"jax.jit {jax.__version__}"
    settings: dict[str, dict[str, int]] = {"": {}}
    if device == "cpu":
        settings[", 512-bit vectors"] = {"xla_cpu_prefer_vector_width": 512}
    return {
        ("jax", title, form.__name__ + ", donated" * donates + label): step(form, donates, options)
        for form, donates, (label, options) in itertools.product((staged, inlined), (False, True), settings.items())
    }


def restart_with_huge_pages() -> None:
    """NumPy and Isotach ask for huge pages, and JAX does not. glibc 2.35 asks for everyone, if told so at the start."""
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if "glibc.malloc.hugetlb" not in tunables:
        os.environ["GLIBC_TUNABLES"] = f"{tunables}:{HUGE_PAGES}".lstrip(":")
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def share_in_huge_pages() -> str:
    """Of this process's own memory. The system may grant none."""
    rollup = Path("/proc/self/smaps_rollup")
    sizes = dict(line.split()[:2] for line in rollup.read_text().splitlines()) if rollup.exists() else {}
    return f"{int(sizes['AnonHugePages:']) / int(sizes['Anonymous:']):.0%}" if "AnonHugePages:" in sizes else "unknown"


def measure(case: str, steps: dict[Name, Step], calls: int, count: int) -> Iterator[Json]:
    """The steps take turns, after a round to warm up."""
    times = [{name: timeit.timeit(step, number=calls) for name, step in steps.items()} for _ in range(count + 1)]
    for name in steps:
        short, title, form = name
        seconds = (each[name] / calls for each in times[1:])
        yield from rounds(f"python/{case}/{short}/{form}", seconds, library=title, form=form)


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
    results.entries += measure("cpu/1x1x1", small, 5000, options.rounds)

    random = np.random.default_rng(1)
    u, nu = random.random((nz, ny + 4, nx + 4)), 0.02 * random.random((nz, ny, nx))
    arrays = importlib.import_module("cupy") if options.device == "cuda" else np
    steps = isotach_steps(module, options.device, arrays, u, nu)
    for package, make_steps in ("torch", torch_steps), ("jax", jax_steps):
        if peer := library(package):
            steps |= make_steps(peer, options.device, u, nu)
    expected = staged(np.where, u, nu)
    for name, step in steps.items():
        result = np.from_dlpack(step(), device="cpu")
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12, err_msg=", ".join(name))
        del result  # An array that NumPy still views cannot be donated.
    calls = 10 if options.device == "cuda" else 1
    results.entries += measure(f"{options.device}/{nx}x{ny}x{nz}", steps, calls, options.rounds)
    results.context["huge_pages"] = share_in_huge_pages()
    return show([results.save()], with_variants=True)


if __name__ == "__main__":
    exit_after(main)
