"""A column kernel as C++ source."""

from collections.abc import Iterable, Iterator
from itertools import count

from emit import ELEMENTS, Spelling, indented, leaf_source, listed
from programs import ENTRY

from columns.syntax import Assign, Block, Branch, Column, Exit, Loop, Scratch


def block_lines(block: Block, numbers: Iterator[int]) -> Iterable[str]:
    for statement in block:
        spelling = Spelling(numbers)
        match statement:
            case Assign(target, operator, value):
                yield from spelling.declarations(value)
                yield f"{Spelling(numbers).of(target)} {operator}= {spelling.of(value)};"
            case Loop(variable, indices, descends, body):
                yield f"for (int {variable.name} : {indices}{'.reversed()' if descends else ''}) {{"
                yield from indented(block_lines(body, numbers))
                yield "}"
            case Branch(condition, then, otherwise):
                yield from spelling.declarations(condition)
                yield f"if ({spelling.of(condition)}) {{"
                yield from indented(block_lines(then, numbers))
                if otherwise:
                    yield "} else {"
                    yield from indented(block_lines(otherwise, numbers))
                yield "}"
            case Exit(keyword):
                yield f"{keyword};"


def definitions(call: Column) -> Iterable[str]:
    names = ["levels", *(f"v{n}" for n in range(len(call.nodes))), *(each.name for each in call.scratch)]
    options = listed([call.dimension(call.axis), *(["iso::unchecked"] if call.unchecked else [])])
    parameters = listed(f"auto {name}" for name in names)
    yield f"constexpr auto kernel = iso::column({options}, [] ISOTACH_HOST_DEVICE({parameters}) {{"
    yield from indented(f"{ELEMENTS[x.type.name]} {x.name} = {start.value};" for x, start in call.variables)
    yield from indented(block_lines(call.body, count()))
    yield "});"


def scratch_source(scratch: Scratch, dimension: str) -> str:
    ranges = [f"{dimension}.range(where.lo({dimension}), where.hi({dimension}) + {scratch.above})"]
    if scratch.entries:
        ranges.append(f"{ENTRY}.range({scratch.entries.start}, {scratch.entries.stop})")
    return f"iso::scratch<{ELEMENTS[scratch.element]}>({listed(ranges) if scratch.above or scratch.entries else ''})"


def statements(call: Column) -> Iterable[str]:
    names = [leaf_source(n, node) for n, node in enumerate(call.nodes)]
    inputs = listed([*names[call.outputs :], *(scratch_source(x, call.dimension(call.axis)) for x in call.scratch)])
    yield f"iso::run<kernel>(backend, where, iso::into({listed(names[: call.outputs])}), {inputs});"
