"""The boxes and the data of a derivative's fields."""

from random import Random

import numpy as np
from cases import Case, Placement, add_output, place_run
from evaluate import evaluate_run
from programs import REALS, Field
from regions import Array, Box

from derivatives.syntax import Derivative


def place(random: Random, call: Derivative, part: Box) -> Placement:
    placement = place_run(random, call, part)
    boxes = placement.boxes
    for n, node in call.perturbed().items():
        if f"v{n}" in boxes:
            boxes[f"d{n}"] = boxes[f"v{n}"]
        is_beyond = isinstance(node, Field) and len(part) in node.axes
        add_output(random, boxes, call.gradient(n), boxes.get(f"v{n}", (*part, range(1)) if is_beyond else part))
    boxes |= {f"seed{n}": boxes[f"out{n}"] for n in range(len(call.outputs))}
    return placement


def adjust(call: Derivative, case: Case, data: dict[str, Array]) -> dict[str, Array]:
    """Without ties, which have no derivative. A seed is 0 where its result is not finite, and must then hide that."""
    random = np.random.default_rng(case.data_seed)
    for name, field in call.fields().items():
        if field.element in REALS and not name.startswith("out"):
            data[name] = random.uniform(-2, 2, data[name].shape).astype(field.element)
    results, _ = evaluate_run(call, case, data)
    for n in range(len(call.outputs)):
        data[f"seed{n}"][~np.isfinite(results[f"out{n}"])] = 0
    return data
