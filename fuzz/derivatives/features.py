"""What a derivative has, for the summary."""

from collections.abc import Iterator

from cases import Case
from features import run_features
from programs import Field, Group, Lookup

from derivatives.syntax import Derivative


def features(call: Derivative, cases: list[Case]) -> Iterator[str]:
    yield from run_features(call, cases)
    yield "derivative: on a mesh" if call.location else "derivative: on a grid"
    if any(isinstance(call.inputs()[place], Group) for place in call.listed):
        yield "derivative: by a bundle"
    if call.added:
        yield "derivative: added gradient"
    for node in call.active().values():
        if not isinstance(node, Field):
            yield "derivative: by a number"
        elif isinstance(node, Lookup) or node.slots:
            yield f"derivative: by {'weights' if node.slots else 'a look-up table'}"
        elif len(node.axes) < len(call.axes):
            yield "derivative: by a field that lacks a dimension"
