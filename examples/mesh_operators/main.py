"""Operators on an unstructured mesh. This driver reads, draws and reports; the compiled model applies them."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import (
    MOST_STEPS,
    Parser,
    Refusal,
    check_outputs,
    guarded_main,
    print_report,
    printable,
    whole_number,
)

from mesh_operators.mesh import Mesh, make_mesh
from mesh_operators.model import run_model
from mesh_operators.picture import draw
from mesh_operators.polygons import spiral_sphere
from mesh_operators.problem import make_inputs, measure_errors

SAVED = "points", "centres", "cell_vertices", "cell_edges", "edge_vertices", "edge_cells", "sign", "area", "length"


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = Parser("mesh_operators", "Takes the gradient, divergence, curl and Laplacian on an unstructured mesh.")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--mesh", type=Path, metavar="FILE", help="a NetCDF file of a mesh (default: a built-in sphere)")
    add("--size", type=whole_number(12, 2_000_000), metavar="N", help="cells of the built-in sphere (default: 6000)")
    add = parser.add_argument
    add("--steps", default="10", metavar="N", help="time N more applications of the four operators (default: 10)")
    add("--save", type=Path, metavar="FILE", help="write the mesh, the inputs and the results as a NumPy .npz file")
    options = parser.parse_args(arguments)
    try:
        options.steps = whole_number(0, MOST_STEPS)(options.steps)
    except argparse.ArgumentTypeError as error:
        raise Refusal(f"--steps: {error}") from error
    check_outputs(options.picture, [options.mesh] if options.mesh else [], save=options.save)
    return options


def caption(report: dict[str, Any]) -> str:
    parts = ["{cells} cells, {edges} edges and {vertices} vertices on {backend}".format(**report)]
    for name in "gradient", "divergence", "curl", "laplacian":
        if (error := report[f"{name}_error"]) is not None:
            parts.append(f"{name} error {error:.2g}")
    return ",  ".join(parts)


def choose_mesh(options: argparse.Namespace) -> Mesh:
    if options.mesh is None:
        return make_mesh(spiral_sphere(options.size or 6000))
    from mesh_operators.reader import read_mesh  # The built-in sphere runs without the libraries for files.

    return read_mesh(options.mesh)


def run(options: argparse.Namespace) -> None:
    mesh = choose_mesh(options)
    inputs = make_inputs(mesh)
    timing, results = run_model(options.model, mesh, inputs, options.backend, options.steps)
    report = {
        "mesh": options.mesh.name if options.mesh else "the built-in sphere",
        "cells": len(mesh.area),
        "edges": len(mesh.length),
        "vertices": len(mesh.points),
        "boundary_edges": int(mesh.coast.sum()),
        **measure_errors(mesh, results),
        **timing,
    }
    if options.save is not None:
        arrays: dict[str, Any] = {name: getattr(mesh, name) for name in SAVED} | inputs | results
        with options.save.open("wb") as file:
            np.savez(file, **arrays)
    draw(options.picture, printable(f"Operators on {report['mesh']}"), caption(report), mesh, results)
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("mesh_operators", lambda: run(parse_options(arguments)))


if __name__ == "__main__":
    sys.exit(main())
