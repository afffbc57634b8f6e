"""Straka's density current. This driver draws and reports; the compiled model takes the steps."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import Parser, check_outputs, guarded_main, print_report, run_program


def draw(path: Path, report: dict[str, Any], dump: Path) -> None:
    columns, rows = report["cells"]
    theta = np.fromfile(dump / "theta.bin", "<f8").reshape(rows, columns)
    x, z = ((np.arange(count) + 0.5) * report["dx"] / 1000 for count in (columns, rows))
    levels = np.arange(min(np.floor(theta.min() + 0.5), -1) - 0.5, 0)

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panel = figure.subplots()
    bands = panel.contourf(x, z, theta, levels, cmap="Blues_r")
    panel.contour(bands, colors="0.2", linewidths=0.4, linestyles="solid")
    panel.set(xlabel="x (km)", ylabel="z (km)", xlim=(0, 25.6), ylim=(0, 6.4), aspect="equal")
    panel.set_title(f"A density current after {report['steps'] * report['dt']:.4g} s", loc="left")
    caption = "cells of {dx:.4g} m on {backend},  coldest {theta_min:.2f} K,  front at {front:.0f} m"
    panel.set_title(caption.format(**report), loc="right", fontsize=9, color="0.35")
    figure.colorbar(bands, label="potential temperature - 300 K", shrink=0.8, pad=0.02)
    figure.savefig(path, dpi=100, format=path.suffix[1:].lower())


def run(arguments: list[str] | None) -> None:
    parser = Parser("density_current", "A cold bubble falls and spreads along the ground (Straka et al. 1993).")
    add = parser.add_argument
    add("--dx", metavar="METRES", help="the grid spacing, from 5 to 1600 (default: 100)")
    add("--steps", metavar="N", help="take N steps (default: those of 900 s)")
    add("--dump", metavar="DIR", help="write u.bin, w.bin, theta.bin and p.bin here")
    parser.add_ranks()
    options = parser.parse_args(arguments)
    check_outputs(options.picture)

    with tempfile.TemporaryDirectory(prefix="density-current-") as scratch:
        dump = scratch if options.dump is None else options.dump
        report = run_program(
            options.model,
            "--json",
            ranks=options.ranks,
            backend=options.backend,
            dx=options.dx,
            steps=options.steps,
            dump=dump,
        )
        draw(options.picture, report, Path(dump))
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("density_current", lambda: run(arguments))


if __name__ == "__main__":
    sys.exit(main())
