"""Programs as C++ source, and cases as the requests that harness.hpp reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import plans
from cases import Array, Case
from programs import (
    AXES,
    Apply,
    Body,
    Expression,
    Field,
    Level,
    Limit,
    Literal,
    Number,
    Position,
    Previous,
    Program,
    Read,
    Stage,
    Wire,
    walk,
)
from regions import Box

ELEMENTS = {"bool": "bool", "int32": "int", "int64": "std::int64_t", "float32": "float", "float64": "double"}
PREFIXES = {"negate": "-", "!": "!"}


def listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def one_or_tuple(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"iso::tuple({listed(items)})"


def binding(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"[{listed(names)}]"


def spell(expression: Expression, variables: dict[int, str]) -> str:
    if id(expression) in variables:
        return variables[id(expression)]
    match expression:
        case Literal(value):
            return f"({value})" if value < 0 else str(value)
        case Previous(component):
            return f"s{component}"
        case Read(slot, offset, _, jump):
            shifts = []
            for axis, by in enumerate(offset):
                fixed = f" {'-' if by < 0 else '+'} {abs(by)}" if by else ""
                if jump and jump.axis == axis:
                    amount = spell(jump.amount, variables)
                    shifts.append(f"{AXES[axis]} + iso::bounded<{jump.lo}, {jump.hi}>({amount}){fixed}")
                elif by:
                    shifts.append(AXES[axis] + fixed)
            return f"a{slot}({listed(shifts)})"
        case Apply(operation, operands):
            texts = [spell(each, variables) for each in operands]
            if operation in ELEMENTS:
                return f"iso::cast<{ELEMENTS[operation]}>({texts[0]})"
            if operation in PREFIXES:
                return f"({PREFIXES[operation]}{texts[0]})"
            if operation.isalpha():
                return f"iso::{operation}({listed(texts)})"
            return f"({texts[0]} {operation} {texts[1]})"


def body_source(stage: Stage, body: Body, takes_state: bool = False) -> str:
    parameters = [f"auto a{slot}" for slot in range(len(stage.inputs))]
    lines = []
    if takes_state:
        parameters.insert(0, "auto state")
        lines.append(f"auto {binding([f's{n}' for n in range(len(body))])} = state;")
    uses = Counter(map(id, walk(*body)))
    variables: dict[int, str] = {}
    for each in walk(*body):
        if isinstance(each, Apply | Read) and uses[id(each)] > 1 and id(each) not in variables:
            lines.append(f"auto t{len(variables)} = {spell(each, variables)};")
            variables[id(each)] = f"t{len(variables)}"
    lines.append(f"return {one_or_tuple([spell(each, variables) for each in body])};")
    return f"[]({listed(parameters)}) {{\n" + "".join(f"    {line}\n" for line in lines) + "}"


def stage_source(stage: Stage) -> str:
    if stage.axis is None:
        return f"iso::stencil({body_source(stage, stage.bodies[0])})"
    dimension = AXES[stage.axis]
    if stage.direction:
        first, later = body_source(stage, stage.bodies[0]), body_source(stage, stage.bodies[1], takes_state=True)
        return f"iso::scan(iso::{'forward' if stage.direction > 0 else 'backward'}({dimension}), {first}, {later})"

    def limit(given: Limit) -> str:
        return f"iso::input<{stage.inputs.index(given)}>" if isinstance(given, Wire) else str(given)

    places = [f"iso::{piece.kind}({dimension}, {listed(map(limit, piece.limits))})" for piece in stage.pieces]
    pairs = zip([*places, "iso::elsewhere"], stage.bodies, strict=True)
    return f"iso::piecewise({listed(f'{place}, {body_source(stage, body)}' for place, body in pairs)})"


def variable(wire: Limit) -> str:
    if isinstance(wire, int):
        return str(wire)
    return f"v{wire.node}_{wire.component}" if wire.component else f"v{wire.node}"


def program_lines(program: Program) -> Iterable[str]:
    for n, node in enumerate(program.nodes):
        if isinstance(node, Stage):
            yield f"inline constexpr auto stage{n} = {stage_source(node)};"
    yield f"inline constexpr auto program = []({listed(f'auto v{n}' for n in program.arguments())}) {{"
    for n, node in enumerate(program.nodes):
        match node:
            case Literal(value):
                yield f"    auto v{n} = {value};"
            case Position(axis):
                yield f"    auto v{n} = iso::position({AXES[axis]});"
            case Level(kind, axis, source, at):
                wires = [at, source] if kind == "at_level" else [source]
                yield f"    auto v{n} = iso::{kind}({AXES[axis]}, {listed(map(variable, wires))});"
            case Stage(inputs, _, types):
                results = binding([variable(Wire(n, component)) for component in range(len(types))])
                yield f"    auto {results} = stage{n}({listed(map(variable, inputs))});"
    yield f"    return {one_or_tuple([variable(output.result) for output in program.outputs])};"
    yield "};"


def call_lines(program: Program) -> Iterable[str]:
    """Reads a request in the order in which `request` writes it."""
    domain = f"given.domain({listed(AXES[axis] for axis in program.axes)})"
    yield "template <class Backend>\nvoid run(Backend const& backend, fuzz::trial& given) {"
    yield f"    auto const whole = {domain};"
    yield f"    auto const where = {domain}.within(whole);"
    outputs = []
    for n, output in enumerate(program.outputs):
        outputs.append(f"iso::on(own{n}, {program.target(n)})" if output.own_domain else program.target(n))
        if output.own_domain:
            yield f"    auto const own{n} = {domain};"
    for n, node in program.arguments().items():
        if isinstance(node, Number):
            yield f"    auto const v{n} = given.next<{ELEMENTS[node.element]}>();"
    fields = program.fields()
    for name, field in fields.items():
        arguments = listed([*(["backend"] if field.owning else []), f'"{name}"', *(AXES[axis] for axis in field.axes)])
        yield f"    auto {name} = given.{'field' if field.owning else 'view'}<{ELEMENTS[field.element]}>({arguments});"
    inputs = [f"v{n}" for n in program.arguments()]
    yield f"    iso::run<program>(backend, where, iso::into({listed(outputs)}), {listed(inputs)});"
    yield "    given.finish(backend);"
    yield "}"


def dispatch_line(program: Program, with_plans: bool) -> str:
    forced = [f"fuzz::plan<{listed(f'iso::{hint}' for hint in hints)}>" for hints in plans.hints(program) if with_plans]
    backend = f"fuzz::under(backend, fuzz::plan_list<{listed(forced)}>{{}}, given.choice, given.facts)"
    return f"        if (given.seed == {program.seed}) seed_{program.seed}::run({backend}, given);"


def source(programs: Sequence[Program], with_plans: bool = False) -> str:
    """The same text serves every backend."""
    lines = ['#include "harness.hpp"']
    for program in programs:
        name = f"seed_{program.seed}"
        lines += ["", f"namespace {name} {{", *program_lines(program), *call_lines(program), f"}}  // namespace {name}"]
    lines += [
        "",
        "int main(int count, char** arguments) {",
        "    return fuzz::serve(count, arguments, [](auto const& backend, fuzz::trial& given) {",
        *(dispatch_line(program, with_plans) for program in programs),
        "    });",
        "}",
    ]
    return "\n".join(lines) + "\n"


def file_order(field: Field, rank: int) -> list[int]:
    """The axes of a field's elements in a request or a reply, the slowest first."""
    return [*(axis for axis in range(rank) if axis not in field.axes), *field.axes[::-1]]


def request(program: Program, case: Case, data: dict[str, Array]) -> bytes:
    def words(*numbers: int) -> bytes:
        return np.array(numbers, "int64").tobytes()

    def bounds(box: Box, axes: tuple[int, ...]) -> bytes:
        return words(*(end for axis in axes for end in (box[axis].start, box[axis].stop)))

    own = [box for box, output in zip(case.written, program.outputs, strict=True) if output.own_domain]
    parts = [words(program.seed, case.threads, plans.COUNT), *(words(*tile) for tile in plans.tiles(case))]
    parts += [bounds(box, program.axes) for box in (case.frame.whole, case.part, *own)]
    for n, node in program.arguments().items():
        if isinstance(node, Number):
            parts.append(np.array(case.frame.numbers[n], node.element).tobytes())
    for name, field in program.fields().items():
        layout = case.layouts[name]
        parts.append(bounds(layout.bounds, field.axes))
        if not field.owning:
            parts.append(words(*(layout.strides[axis] for axis in field.axes), layout.before, layout.after))
        parts.append(data[name].transpose(file_order(field, len(program.axes))).tobytes())
    return b"".join(parts)


class PlanFacts(NamedTuple):
    """The head of a reply. A backend without a planner leaves zeros."""

    kernels: int
    has_windows: int
    differs_from_default: int


def parse_reply(program: Program, case: Case, reply: bytes) -> tuple[PlanFacts, dict[str, Array]]:
    """Gives every field after the run."""
    head = np.frombuffer(reply, "int64", len(PlanFacts._fields))
    place = head.nbytes
    fields = {}
    for name, field in program.fields().items():
        order = file_order(field, len(program.axes))
        shape = [len(case.layouts[name].bounds[axis]) for axis in order]
        stored: Array = np.ndarray(shape, field.element, reply, place)
        fields[name] = stored.transpose(np.argsort(order))
        place += stored.nbytes
    return PlanFacts(*map(int, head)), fields
