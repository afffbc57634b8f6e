"""A cloud scheme in columns of air. This driver draws and reports; the compiled model takes the steps."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common.driver import Parser, check_outputs, guarded_main, print_report, run_program


def draw(path: Path, report: dict[str, Any], dump: Path) -> None:
    def read(name: str) -> Any:
        return np.fromfile(dump / f"{name}.bin", "<f8").reshape(-1, report["size"])

    liquid, ice, rain, snow, _ = np.split(read("water"), 5)
    pressure, temperature = read("pressure").mean(axis=1) / 100, read("temperature")
    columns = np.arange(report["size"])

    figure = Figure(figsize=(10, 7), layout="constrained")
    *panels, ground = figure.subplots(3, sharex=True, height_ratios=[3, 3, 1.3])
    shown = [("cloud liquid and ice", liquid + ice, "Blues"), ("rain and snow", rain + snow, "Purples")]
    for panel, (name, water, colours) in zip(panels, shown, strict=True):
        mesh = panel.pcolormesh(columns, pressure, 1e3 * water, norm=LogNorm(1e-4, 1), cmap=colours, rasterized=True)
        if min(temperature.shape) > 1 and temperature.min() < 273.16 < temperature.max():
            melting = panel.contour(columns, pressure, temperature, [273.16], colors="0.2", linewidths=0.8)
            panel.clabel(melting, fmt={273.16: "0 °C"}, fontsize=8)
        panel.set(ylabel="mean pressure (hPa)", ylim=(pressure.max(), 0))
        figure.colorbar(mesh, label=f"{name} (g/kg)", pad=0.02)
    ground.fill_between(columns, read("fallen")[0], step="mid", color="0.45", linewidth=0)
    ground.set(xlabel="column", ylabel="fallen (mm)", ylim=(0, None))
    panels[0].set_title(f"Clouds after {report['steps']} h", loc="left")
    caption = "{size} columns of {levels} levels on {backend},  mean precipitation {precipitation:.3g} mm"
    panels[0].set_title(caption.format(**report), loc="right", fontsize=9, color="0.35")
    figure.savefig(path, dpi=100, format=path.suffix[1:].lower())


def run(arguments: list[str] | None) -> None:
    parser = Parser("microphysics", "A one-moment cloud scheme with five species of water, in columns of air.")
    add = parser.add_argument
    add("--steps", metavar="N", help="take N steps of an hour (default: 6)")
    add("--columns", metavar="DIR", help="read the columns from here (default: a made-up front)")
    add("--size", metavar="N", help="columns; those that are read repeat (default: 256, or all that are read)")
    add("--levels", metavar="N", help="levels of the made-up columns (default: 137)")
    add("--off", metavar="NAME,...", help="switches to turn off, such as riming")
    add("--dump", metavar="DIR", help="write the final fields here")
    options = parser.parse_args(arguments)
    check_outputs(options.picture)

    with tempfile.TemporaryDirectory(prefix="microphysics-") as scratch:
        dump = scratch if options.dump is None else options.dump
        passed = {name: getattr(options, name) for name in ("backend", "steps", "columns", "size", "levels", "off")}
        report = run_program(options.model, "--json", dump=dump, **passed)
        draw(options.picture, report, Path(dump))
    print_report(report, options.picture, options.json)


def main(arguments: list[str] | None = None) -> int:
    return guarded_main("microphysics", lambda: run(arguments))


if __name__ == "__main__":
    sys.exit(main())
