"""Draws the truth, the first guess and the analysis, and how the cost fell."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from assimilation.twin import Array, Experiment


def draw(path: Path, caption: str, experiment: Experiment, analysis: Array, costs: list[float]) -> None:
    figure = Figure(figsize=(13, 3.9), layout="constrained")
    *maps, descent = figure.subplots(1, 4)
    figure.suptitle("4D-Var on the shallow-water model: pressure and wind at the start of the window", fontsize=13)
    figure.supxlabel(caption, fontsize=9, color="0.35")
    states = {"Truth, and the stations": experiment.truth, "First guess": experiment.guess, "Analysis": analysis}
    pressures = experiment.truth[2] - experiment.truth[2].min()
    stride = max(len(pressures) // 16, 1)
    arrows = np.arange(0, len(pressures), stride)
    fastest = np.hypot(*experiment.truth[:2]).max()
    for panel, (title, (u, v, p)) in zip(maps, states.items(), strict=True):
        image = panel.imshow(p - experiment.truth[2].min(), origin="lower", cmap="YlOrRd", vmin=0, vmax=pressures.max())
        panel.quiver(arrows, arrows, u[::stride, ::stride], v[::stride, ::stride], scale=16 * fastest, color="0.2")
        panel.set(title=title, xticks=[], yticks=[])
    maps[0].plot(*np.nonzero(experiment.is_observed)[::-1], ".", color="tab:blue", markersize=3)
    figure.colorbar(image, ax=maps, label="p above the truth's least, m² s⁻²", shrink=0.9)
    descent.semilogy(costs)
    descent.set(title="Cost", xlabel="iteration of L-BFGS")
    figure.savefig(path, dpi=100)
