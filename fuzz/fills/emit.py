"""A halo fill as C++ source."""

from collections.abc import Iterable, Iterator
from itertools import count

from emit import leaf_source, listed, stage_source

from fills.syntax import LOWER, UPPER, Condition, Fill


def definitions(call: Fill) -> Iterable[str]:
    for n, stencil in enumerate(each.stencil for each in call.conditions() if each.stencil):
        yield f"inline constexpr auto stencil{n} = {stage_source(stencil)};"


def condition_source(call: Fill, condition: Condition, stencils: Iterator[int]) -> str:
    sides = call.dimension(condition.axis)
    if condition.sides in ((LOWER,), (UPPER,)):
        sides = f"iso::{'lower' if LOWER in condition.sides else 'upper'}({sides})"
    if condition.stencil:
        inputs = (leaf_source(wire.node, call.nodes[wire.node]) for wire in condition.stencil.inputs[1:])
        return f"iso::computed<stencil{next(stencils)}>({listed([sides, *inputs])})"
    if condition.rule == "constant":
        return f"iso::constant({sides}, {condition.constant})"
    return f"iso::{condition.rule}({sides})"


def statements(call: Fill) -> Iterable[str]:
    stencils = count()
    groups = []
    for group in call.groups:
        conditions = (condition_source(call, each, stencils) for each in group.conditions)
        groups.append(listed([f"iso::into({listed(f'v{n}' for n in group.fields)})", *conditions]))
    arguments = groups[0] if len(groups) == 1 else ",\n    ".join(f"iso::halo({group})" for group in groups)
    yield f"iso::fill_halo(backend, where,\n    {arguments});"
