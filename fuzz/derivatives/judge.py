"""Whether a tangent agrees with NumPy's finite differences, and an adjoint with the tangent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from cases import Case
from evaluate import Evaluated, evaluate_run, on_axes, slices
from programs import Field, Number
from regions import Array, regions

from derivatives.syntax import PERTURBATION, Derivative

STEP = 1e-6
HUGE = 1e100  # A tangent that grows past this along a scan may overflow further on.


def written_points(call: Derivative, case: Case) -> dict[str, tuple[slice, ...]]:
    boxes = {f"out{n}": box for n, box in enumerate(case.written) if all(box)}
    read = regions(call, case.frame, case.written)
    for n, node in call.active().items():
        if (n in read and all(read[n])) or isinstance(node, Number) or not node.axes:
            beyond = case.layouts[f"v{n}"].bounds[len(case.part) :] if isinstance(node, Field) else ()
            boxes[call.gradient(n)] = (*read.get(n, case.part), *beyond)
    fields = call.fields()
    return {name: slices(on_axes(fields[name], box), case.layouts[name].bounds) for name, box in boxes.items()}


def expected(call: Derivative, case: Case, data: dict[str, Array], found: dict[str, Array]) -> Evaluated:
    """The fields as they were, but for the points that the derivatives write."""
    after = {name: values.copy() for name, values in data.items()}
    points = written_points(call, case)
    for name, where in points.items():
        after[name][where] = found[name][where]
    return after, [found[name][where] for name, where in points.items()]


def has_floats(call: Derivative) -> bool:
    return "float32" in repr(call.nodes)


def results_at(call: Derivative, case: Case, data: dict[str, Array], step: float) -> dict[str, Array]:
    active = call.active()
    moved = {f"v{n}": data[f"v{n}"] + step * data[f"d{n}"] for n, node in active.items() if isinstance(node, Field)}
    numbers = {n: x + step * PERTURBATION if n in active else x for n, x in case.frame.numbers.items()}
    return evaluate_run(call, replace(case, frame=replace(case.frame, numbers=numbers)), data | moved)[0]


def against_differences(call: Derivative, case: Case, data: dict[str, Array], found: dict[str, Array]) -> Iterator[str]:
    """Where the differences to both sides agree, and a shorter one too, the result is smooth enough to tell."""
    behind, here, near, ahead = (results_at(call, case, data, step) for step in (-STEP, 0, STEP / 37, STEP))
    for name, where in written_points(call, case).items():
        if name[3:].isdigit() and name.startswith("out"):
            up, down = (ahead[name] - here[name])[where] / STEP, (here[name] - behind[name])[where] / STEP
            slope, size = (up + down) / 2, 1 + np.abs(here[name][where])
            is_smooth = np.abs(up - down) < 1e-4 * np.abs(slope) + 1e-8 * size
            is_smooth &= (
                np.abs((near[name] - here[name])[where] * 37 / STEP - slope) < 1e-3 * np.abs(slope) + 1e-6 * size
            )
            is_smooth &= np.abs(slope) * STEP < 0.5  # A steeper one may be a staircase of integers.
            wrong = is_smooth & ~(np.abs(found[name][where] - slope) < 1e-3 * np.abs(slope) + 1e-5 * size)
            if (np.abs(found[name][where]) > HUGE).any():
                wrong &= np.isfinite(found[name][where])
            if wrong.any():
                first = f"{found[name][where][wrong][0]}, not {slope[wrong][0]}"
                yield f"the tangent in {name} is {first}; {wrong.sum()} of {wrong.size} points differ"


def dot_product_test(call: Derivative, case: Case, data: dict[str, Array], found: dict[str, Array]) -> Iterator[str]:
    """The error counts against the sum of the terms' sizes, with at least 1 for each point, since terms can cancel."""
    points = written_points(call, case)
    seeds = {f"out{n}": data[f"seed{n}"] for n in range(len(call.outputs))}
    left = [np.where(seed != 0, seed * found[name], 0)[points[name]] for name, seed in seeds.items() if name in points]
    right = []
    for n, node in call.active().items():
        if (name := call.gradient(n)) in points:
            # Weights keep their sentinels in the slots that nothing reads.
            is_kept = name.startswith("sum") or (
                isinstance(node, Field) and node.slots > 0 and found[name] == data[name]
            )
            gradient = (found[name] - np.where(is_kept, data[name], 0))[points[name]]
            right.append(gradient * (PERTURBATION if isinstance(node, Number) else data[f"d{n}"]))
    size = sum(float((1 + np.abs(terms)).sum()) for terms in (*left, *right))
    sums = [sum(float(terms.sum()) for terms in side) for side in (left, right)]
    if np.isfinite(sums[0]) and not abs(sums[0] - sums[1]) <= (1e-3 if has_floats(call) else 1e-12) * size:
        yield f"the tangent times the seeds is {sums[0]!r}, but the gradients times the perturbations {sums[1]!r}"


def judge(call: Derivative, case: Case, data: dict[str, Array], found: dict[str, Array]) -> Iterator[str]:
    if not has_floats(call):
        yield from against_differences(call, case, data, found)
    yield from dot_product_test(call, case, data, found)
