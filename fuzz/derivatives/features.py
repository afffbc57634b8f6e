"""What a derivative has, for the summary."""

from collections.abc import Iterator

from cases import Case
from features import run_features
from programs import Field, Group

from derivatives.syntax import Derivative


def features(call: Derivative, cases: list[Case]) -> Iterator[str]:
    yield from run_features(call, cases)
    yield "derivative: adjoint" if call.has_adjoint() else "derivative: tangent on a mesh"
    if any(isinstance(call.inputs()[place], Group) for place in call.listed):
        yield "derivative: by a bundle"
    if call.has_adjoint() and call.added:
        yield "derivative: added gradient"
    for node in call.active().values():
        if not isinstance(node, Field):
            yield "derivative: by a number"
        elif len(node.axes) < len(call.axes):
            yield "derivative: by a field that lacks a dimension"
