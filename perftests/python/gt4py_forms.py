"""The problems of grid_problems.py in GT4Py, on its own storage, with each of its GridTools backends."""

import itertools
import tempfile
from importlib.metadata import version
from typing import Any

import numpy as np
from contest import Name, Step
from grid_problems import HALO, STAR
from gt4py import storage
from gt4py.cartesian import gtscript
from gt4py.cartesian.gtscript import PARALLEL, computation, interval

Field: Any = gtscript.Field[np.float64]
W0, W1, W2, W3, W4 = STAR


def seven_point(u: Field) -> Any:
    return 0.4 * u + 0.1 * (u[-1, 0, 0] + u[1, 0, 0] + u[0, -1, 0] + u[0, 1, 0] + u[0, 0, -1] + u[0, 0, 1])


step_of = gtscript.function(seven_point)


def one_step(out: Field, u: Field) -> None:
    with computation(PARALLEL), interval(...):
        out[0, 0, 0] = step_of(u)


def two_steps(out: Field, u: Field) -> None:
    """A temporary has no halo along k, so the first step is computed again on the levels below and above."""
    with computation(PARALLEL), interval(...):
        here = step_of(u)
        around = here[-1, 0, 0] + here[1, 0, 0] + here[0, -1, 0] + here[0, 1, 0]
        below = 0.4 * u[0, 0, -1] + 0.1 * (u[-1, 0, -1] + u[1, 0, -1] + u[0, -1, -1] + u[0, 1, -1] + u[0, 0, -2] + u)
        above = 0.4 * u[0, 0, 1] + 0.1 * (u[-1, 0, 1] + u[1, 0, 1] + u[0, -1, 1] + u[0, 1, 1] + u + u[0, 0, 2])
        out[0, 0, 0] = 0.4 * here + 0.1 * (around + below + above)


def star(out: Field, u: Field) -> None:
    with computation(PARALLEL), interval(...):
        out[0, 0, 0] = (
            W0 * u
            + W1 * (u[-1, 0, 0] + u[1, 0, 0] + u[0, -1, 0] + u[0, 1, 0] + u[0, 0, -1] + u[0, 0, 1])
            + W2 * (u[-2, 0, 0] + u[2, 0, 0] + u[0, -2, 0] + u[0, 2, 0] + u[0, 0, -2] + u[0, 0, 2])
            + W3 * (u[-3, 0, 0] + u[3, 0, 0] + u[0, -3, 0] + u[0, 3, 0] + u[0, 0, -3] + u[0, 0, 3])
            + W4 * (u[-4, 0, 0] + u[4, 0, 0] + u[0, -4, 0] + u[0, 4, 0] + u[0, 0, -4] + u[0, 0, 4])
        )


def steps(problem: str, device: str, given: Any) -> dict[Name, Step]:
    sizes = [size - 2 * HALO for size in given.T.shape]
    cache = {"root_path": tempfile.mkdtemp()}

    def step(backend: str, definition: Any) -> Step:
        u, between, out = (storage.from_array(given.T, backend=backend, aligned_index=(HALO,) * 3) for _ in range(3))
        flags = {} if device == "cuda" else {"extra_opt_flags": "-march=native"}
        stencil = gtscript.stencil(backend, definition, cache_settings=cache, opt_level="3", **flags)

        def frozen(margin: int) -> Any:
            origin = dict.fromkeys(("out", "u"), (HALO - margin,) * 3)
            return stencil.freeze(origin=origin, domain=tuple(size + 2 * margin for size in sizes))

        inner, wider = frozen(0), frozen(1)
        result = out[HALO:-HALO, HALO:-HALO, HALO:-HALO].T
        if definition is one_step:
            return lambda: (wider(out=between, u=u), inner(out=out, u=between), result)[2]
        return lambda: (inner(out=out, u=u), result)[1]

    backends = ["gt:gpu"] if device == "cuda" else ["gt:cpu_ifirst", "gt:cpu_kfirst"]
    definitions = [star] if problem == "star" else [one_step, two_steps]
    return {
        ("gt4py", f"GT4Py {version('gt4py')}", f"{backend}, {definition.__name__}"): step(backend, definition)
        for backend, definition in itertools.product(backends, definitions)
    }
