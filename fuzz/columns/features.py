"""What a column kernel exercises."""

from collections.abc import Iterator

from cases import Case
from programs import Element, Field, walk

from columns.syntax import Assign, Branch, Column, Exit, Loop, every_statement


def features(call: Column, cases: list[Case]) -> Iterator[str]:
    statements = list(every_statement(call.body))
    loops = [each for each in statements if isinstance(each, Loop)]
    fields = [node for node in call.nodes if isinstance(node, Field)]
    used = [x for each in statements if isinstance(each, Assign) for x in walk(each.target, each.value)]
    indices = [index for each in used if isinstance(each, Element) for _, index in each.indices]
    has = {
        f"along {call.dimension(call.axis)}": True,
        "branch": any(isinstance(each, Branch) for each in statements),
        "descending loop": any(each.descends for each in loops),
        "nested loops": any(isinstance(inner, Loop) for each in loops for inner in every_statement(each.body)),
        "index from data": any(isinstance(each, Element) for each in walk(*indices)),
        "scratch": bool(call.scratch),
        "scratch on ranges of its own": any(each.above or each.entries for each in call.scratch),
        "staggered field": bool(call.staggered),
        "surface field": any({call.axis, len(call.axes)}.isdisjoint(field.axes) for field in fields),
        "table": any(len(call.axes) in field.axes for field in fields),
        "unchecked": call.unchecked,
    }
    yield from (f"column: {name}" for name in has if has[name])
    yield from (f"column: {each.keyword}" for each in statements if isinstance(each, Exit))
