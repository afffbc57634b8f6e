"""What the comparisons with Python libraries share: JAX's settings, huge pages, checking and taking turns."""

import argparse
import importlib
import importlib.util
import itertools
import os
import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from package import Json, rounds
from suite import add_output, positive

HUGE_PAGES = "glibc.malloc.hugetlb=1"
Step = Callable[[], Any]  # It returns its result, which is ready.
Name = tuple[str, str, str]  # A library in a benchmark's name and in a table, and its form.


def library(name: str) -> Any:
    if importlib.util.find_spec(name) is None:
        print(f"{name} is not installed", file=sys.stderr)
        return None
    return importlib.import_module(name)


def jax_steps(jax: Any, device: str, forms: dict[str, Callable[..., Any]], *arrays: Any) -> dict[Name, Step]:
    """Each of `forms`, which take JAX's copies of `arrays`, under each setting that can make it faster."""
    jax.config.update("jax_enable_x64", True)
    place = jax.devices(device)[0]
    inputs = [jax.device_put(each, place).copy() for each in arrays]  # The copies are JAX's own, and aligned.

    def step(form: Callable[..., Any], donates: bool, options: dict[str, int]) -> Step:
        if not donates:
            jitted = jax.jit(form, compiler_options=options)
            return lambda: jitted(*inputs).block_until_ready()
        # The last result is not read, but lends its memory to the next. Without keep_unused, JAX would drop it.
        reusing = jax.jit(lambda _, *given: form(*given), donate_argnums=0, keep_unused=True, compiler_options=options)
        out = form(*inputs) * np.nan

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
        ("jax", title, name + ", donated" * donates + label): step(form, donates, options)
        for (name, form), donates, (label, options) in itertools.product(forms.items(), (False, True), settings.items())
    }


def restart_with_huge_pages() -> None:
    """NumPy and Isotach ask for huge pages, and JAX does not. glibc 2.35 asks for everyone, if told so at the start."""
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if "glibc.malloc.hugetlb" not in tunables:
        os.environ["GLIBC_TUNABLES"] = f"{tunables}:{HUGE_PAGES}".lstrip(":")
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def start_on_grid(description: str | None, usual_rounds: int) -> argparse.Namespace:
    """Reads the options of a comparison on a grid, and prepares the process for it."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", type=positive, nargs=3, default=[512, 512, 80], metavar=("NX", "NY", "NZ"))
    parser.add_argument("--rounds", type=positive, default=usual_rounds)
    add_output(parser)
    options = parser.parse_args()
    nx, ny, nz = options.size
    if min(nx, ny) < 32 or nz < 2:
        parser.error("Halide's tiles need at least 32 x 32 x 2 points")
    restart_with_huge_pages()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return options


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
        yield from rounds(f"{case}/{short}/{form}", seconds, library=title, form=form)


def check(steps: dict[Name, Step], expected: Any) -> None:
    for name, step in steps.items():
        result = np.from_dlpack(step(), device="cpu")
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12, err_msg=", ".join(name))
        del result  # An array that NumPy still views cannot be donated.
