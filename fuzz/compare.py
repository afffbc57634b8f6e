"""Comparing fields bit for bit, with all NaNs as one value."""

import numpy as np
from cases import Case
from programs import Call
from regions import Array


def differing(found: Array, wanted: Array) -> Array:
    bits = f"u{found.itemsize}"
    return np.asarray((found.view(bits) != wanted.view(bits)) & ~(np.isnan(found) & np.isnan(wanted)))


def first_difference(program: Call, case: Case, found: dict[str, Array], wanted: dict[str, Array]) -> str | None:
    """Inputs are compared too, and so are the points of an output that the run must not write."""
    for name, field in program.fields().items():
        wrong = differing(found[name], wanted[name])
        if wrong.any():
            at = np.unravel_index(wrong.argmax(), wrong.shape)
            bounds = case.layouts[name].bounds
            names = {axis: program.dimension(axis, field.location) for axis in sorted(field.axes)}
            index = ", ".join(f"{dimension}={bounds[axis][at[axis]]}" for axis, dimension in names.items())
            return (
                f"{name}({index}) is {found[name][at].item()!r}, not {wanted[name][at].item()!r}; "
                f"{wrong.sum()} of {wrong.size} points differ"
            )
    return None
