"""The fields that the operators are given, and how far their results are from the exact ones."""

import math

import numpy as np

from mesh_operators.mesh import Mesh
from mesh_operators.surface import Array, dot
from mesh_operators.waves import fit_waves, wind


def make_inputs(mesh: Mesh) -> dict[str, Array]:
    potential, stream = fit_waves(mesh.surface, mesh.points)
    return {
        "p_cell": potential.value(mesh.centres),
        "p_vertex": potential.value(mesh.points),
        "wind_normal": wind(potential, stream, mesh.midpoints, mesh.normals),
        "wind_tangential": wind(potential, stream, mesh.midpoints, mesh.tangents),
        "noise": np.random.default_rng(0).uniform(-1, 1, len(mesh.points)),
    }


def measure_errors(mesh: Mesh, results: dict[str, Array]) -> dict[str, float | None]:
    potential, stream = fit_waves(mesh.surface, mesh.points)
    gradient = np.stack([results["gradient_normal"], results["gradient_tangential"]])
    exact_gradient = dot(potential.gradient(mesh.midpoints), np.stack([mesh.normals, mesh.tangents]))
    edge_weights = mesh.length * np.abs(mesh.spacing()[0]) * ~mesh.coast
    cell_weights = mesh.area * mesh.inland
    exact_laplacian = potential.laplacian(mesh.centres)
    circulation, terms = results["noise_curl"] * mesh.area, results["noise_gradient"] * mesh.length
    return {
        "curl_of_gradient": float(np.abs(circulation).max() / np.abs(terms).max()),
        "gradient_error": _distance(gradient, exact_gradient, edge_weights),
        "divergence_error": _distance(results["divergence"], exact_laplacian, cell_weights),
        "curl_error": _distance(results["curl"], stream.laplacian(mesh.centres), cell_weights),
        "laplacian_error": _distance(results["laplacian"], exact_laplacian, cell_weights),
    }


def _distance(values: Array, exact: Array, weights: Array) -> float | None:
    """The weighted l2 distance, relative to `exact`, or None if no point has any weight."""
    size = np.sum(weights * exact**2)
    return math.sqrt(np.sum(weights * (values - exact) ** 2) / size) if size > 0 else None
