"""Comparing fields bit for bit, with all NaNs as one value."""

import numpy as np
from cases import Array, Case
from programs import AXES, Program


def differing(found: Array, wanted: Array) -> Array:
    bits = f"u{found.itemsize}"
    return np.asarray((found.view(bits) != wanted.view(bits)) & ~(np.isnan(found) & np.isnan(wanted)))


def first_difference(program: Program, case: Case, found: dict[str, Array], wanted: dict[str, Array]) -> str | None:
    """Inputs are compared too, and so are the points of an output that the run must not write."""
    for name, field in program.fields().items():
        wrong = differing(found[name], wanted[name])
        if wrong.any():
            at = np.unravel_index(wrong.argmax(), wrong.shape)
            bounds = case.layouts[name].bounds
            index = ", ".join(f"{AXES[axis]}={bounds[axis][at[axis]]}" for axis in sorted(field.axes))
            return (
                f"{name}({index}) is {found[name][at].item()!r}, not {wanted[name][at].item()!r}; "
                f"{wrong.sum()} of {wrong.size} points differ"
            )
    return None
