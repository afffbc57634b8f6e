"""Runs the compiled model, simulate.cpp, on a mesh."""

from pathlib import Path
from typing import Any

import numpy as np
from common.driver import backend_name, compiled_module

from mesh_operators.mesh import Mesh
from mesh_operators.surface import Array

RESULTS = "gradient_normal", "gradient_tangential", "divergence", "curl", "laplacian", "noise_gradient", "noise_curl"


def run_model(
    path: Path, mesh: Mesh, inputs: dict[str, Array], backend: str | None, steps: int
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The model's report, and its fields by name."""
    distance, skew = mesh.spacing()
    # Concave cells can have their centroids in line with an edge, and then tell nothing of the slope across it.
    distance[np.abs(distance) < 1e-9 * mesh.length] = np.finfo(float).max
    reals = {"sign": mesh.sign, "area": mesh.area, "length": mesh.length, "distance": distance, "skew": skew} | inputs
    arrays = {name: np.ascontiguousarray(values, float) for name, values in reals.items()}
    for name in "cell_edges", "edge_cells", "edge_vertices":
        arrays[name] = np.ascontiguousarray(getattr(mesh, name), np.int32)
    with compiled_module(path) as model:
        chosen, seconds, fields = model.simulate(arrays, steps, backend_name(backend))
    report = {"backend": chosen, "steps": steps, "seconds_per_step": seconds}
    return report, {name: np.asarray(fields[name]) for name in RESULTS}
