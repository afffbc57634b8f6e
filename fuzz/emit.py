"""Expressions, stages and programs as C++ source."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import count

from programs import (
    AXES,
    ENTRY,
    MESH,
    Apply,
    Assign,
    Block,
    Body,
    Element,
    Expression,
    Field,
    Gather,
    Graph,
    Group,
    Level,
    Limit,
    Literal,
    Lookup,
    Neighbour,
    Node,
    Number,
    Outcome,
    Position,
    Program,
    Read,
    Shape,
    Stage,
    Statement,
    Switch,
    Table,
    Variable,
    When,
    Wire,
    Zero,
    members,
    own_expression,
    walk,
)

ELEMENTS = {"bool": "bool", "int32": "int", "int64": "std::int64_t", "float32": "float", "float64": "double"}
PREFIXES = {"negate": "-", "!": "!"}


def listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def one_or_tuple(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"iso::tuple({listed(items)})"


def binding(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"[{listed(names)}]"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {each}" for line in lines for each in line.splitlines()]


def packed(shape: Shape, items: Sequence[str]) -> list[str]:
    """The items in their bundles, which harness.hpp defines, and arrays."""

    def spelled(part: int | Group) -> str:
        if isinstance(part, int):
            return items[part]
        name = "std::array" if part.is_array else f"bundle{len(part.parts)}"
        return f"{name}{{{listed(map(spelled, part.parts))}}}"

    return [spelled(part) for part in shape] if shape else list(items)


def unpacked(shape: Shape, items: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Names for the parts of a shape, and the way from those to each item that is in a group."""
    paths = {}

    def follow(part: int | Group, path: str) -> None:
        if isinstance(part, int):
            paths[items[part]] = path
            return
        for n, each in enumerate(part.parts):
            follow(each, f"{path}[{n}]" if part.is_array else f"{path}.{'abc'[n]}")

    names = []
    for part in shape or range(len(items)):
        names.append(items[part] if isinstance(part, int) else f"with_{items[members((part,))[0]]}")
        if isinstance(part, Group):
            follow(part, names[-1])
    return names, paths


def bound(shape: Shape, items: Sequence[str], value: str) -> list[str]:
    """Declares a variable for each item of a value."""
    names, paths = unpacked(shape, items)
    return [f"auto {binding(names)} = {value};", *(f"auto {item} = {path};" for item, path in paths.items())]


def lambda_source(capture: str, parameters: Iterable[str], lines: Iterable[str]) -> str:
    return "\n".join([f"[{capture}]({listed(f'auto {name}' for name in parameters)}) {{", *indented(lines), "}"])


def neighbours_source(neighbour: Neighbour) -> str:
    """All those among which `neighbour` is."""
    return f"a{neighbour.table}" + (f"({neighbour_source(neighbour.origin)})" if neighbour.origin else "")


def neighbour_source(neighbour: Neighbour) -> str:
    return neighbour.name or f"{neighbours_source(neighbour)}[{neighbour.slots[0]}]"


class Spelling:
    """Of expressions. One that is used twice gets a variable, whose number comes from `numbers`."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers
        self.variables: dict[int, str] = {}
        self.blocks: set[int] = set()

    def inner(self) -> "Spelling":
        """For a scope of its own. Variables change in a block, so no value is kept for a later statement."""
        return Spelling(self.numbers)

    def block(self, block: Block) -> list[str]:
        self.blocks.add(id(block))
        lines = self.declarations(*(each.value for each in block.starts))
        lines += [f"auto {each.variable.name} = {self.of(each.value)};" for each in block.starts]
        return lines + self.statements(block.statements)

    def statements(self, statements: tuple[Statement, ...]) -> list[str]:
        return [line for each in statements for line in self.inner().statement(each)]

    def statement(self, statement: Statement) -> list[str]:
        lines = self.declarations(own_expression(statement))
        own = self.of(own_expression(statement))
        if isinstance(statement, Assign):
            return [*lines, f"{statement.variable.name} = {own};"]
        into = f"iso::into({listed(each.name for each in statement.listed)})"
        if isinstance(statement, When):
            sides = [statement.then, *([statement.otherwise] if statement.otherwise else [])]
            blocks = listed(lambda_source("&", [], self.statements(side)) for side in sides)
            return [*lines, f"iso::when({own}, {into}, {blocks});"]
        body = lambda_source("&", [], [*self.statements(statement.body), *lines, f"return {own};"])
        result = f"auto {statement.converged.name} = " if statement.converged else "(void)"
        return [f"{result}iso::iterate<{statement.most}>({into}, {body});"]

    def declarations(self, *expressions: Expression) -> list[str]:
        uses = Counter(map(id, walk(*expressions, terms=False)))
        lines = []
        for each in walk(*expressions, terms=False):
            if isinstance(each, Outcome):
                lines += [] if id(each.block) in self.blocks else self.block(each.block)
            elif not isinstance(each, Literal | Variable) and uses[id(each)] > 1 and id(each) not in self.variables:
                name = f"t{next(self.numbers)}"
                lines.append(f"auto {name} = {self.of(each)};")
                self.variables[id(each)] = name
        return lines

    def function(self, capture: str, parameters: Iterable[str], result: Expression) -> str:
        inner = self.inner()
        return lambda_source(capture, parameters, [*inner.declarations(result), f"return {inner.of(result)};"])

    def of(self, expression: Expression) -> str:
        if id(expression) in self.variables:
            return self.variables[id(expression)]
        match expression:
            case Literal(value):
                return f"({value})" if value < 0 else str(value)
            case Variable(name) | Outcome(variable=Variable(name)):
                return name
            case Zero(slot):
                return f"iso::zero_like(a{slot})"
            case Read():
                return self.read(expression)
            case Gather():
                return self.gather(expression)
            case Element(name, indices):
                fixed = "".join(f".at({dimension}, {self.of(index)})" for dimension, index in indices[:-1])
                return f"{name}{fixed}[{self.of(indices[-1][1])}]" if indices else f"{name}()"
            case Apply(operation, operands):
                texts = [self.of(each) for each in operands]
                if operation == "implicit":
                    return texts[0]
                if operation == "?:":
                    return f"({texts[0]} ? {texts[1]} : {texts[2]})"
                if operation in ELEMENTS:
                    return f"iso::cast<{ELEMENTS[operation]}>({texts[0]})"
                if operation in PREFIXES:
                    return f"({PREFIXES[operation]}{texts[0]})"
                if operation in ("min", "max") and expression.type.name == "bool":
                    return f"iso::cast<bool>(iso::{operation}({listed(texts)}))"  # They promote, as arithmetic does.
                if operation.isalpha():
                    return f"iso::{operation}({listed(texts)})"
                return f"({texts[0]} {operation} {texts[1]})"

    def read(self, read: Read) -> str:
        shifts = [neighbour_source(read.at)] if read.at else []
        for axis, by in enumerate(read.offset):
            fixed = f" {'-' if by < 0 else '+'} {abs(by)}" if by else ""
            if (jump := read.jump) and jump.axis == axis:
                shifts.append(f"{AXES[axis]} + iso::bounded<{jump.lo}, {jump.hi}>({self.of(jump.amount)}){fixed}")
            elif by:
                shifts.append(AXES[axis] + fixed)
        if read.pick is not None:
            shifts.append(f"slot + {read.pick if isinstance(read.pick, int) else f'{read.pick.name}.slot'}")
        if (index := read.index) and not shifts:
            return f"a{read.slot}[{self.of(index.amount)}]"
        entry = f".at({(*AXES[: len(read.offset)], ENTRY)[index.axis]}, {self.of(index.amount)})" if index else ""
        return f"a{read.slot}{entry}({listed(shifts)})"

    def gather(self, gather: Gather) -> str:
        first, start, term = gather.neighbours[0], self.of(gather.start), gather.term
        names = [str(each.name) for each in gather.neighbours]
        if gather.operation == "for_slots":
            values = f"auto const each = iso::for_slots({neighbours_source(first)}, {self.function('&', names, term)});"
            total = reduce(lambda so_far, slot: f"(2 * {so_far} + each[{slot}])", first.slots[1:], "each[0]")
            return lambda_source("&", [], [values, f"return {total};"]) + "()"
        if gather.operation == "if_present":
            chosen = self.of(gather.choice) if gather.choice else None
            places = [f"{neighbours_source(each)}[{chosen or each.slots[0]}]" for each in gather.neighbours]
            arguments = [*places, self.function("&", names, term), *([start] if gather.start.value else [])]
        elif gather.operation == "fold_over":
            arguments = [neighbours_source(first), start, self.function("&", [Gather.total(first), *names], term)]
        else:
            arguments = [neighbours_source(first)]
            if isinstance(gather.weights, Read):
                arguments.append(f"a{gather.weights.slot}")
            elif gather.weights:
                arguments.append(f"iso::tuple({listed(map(self.of, gather.weights))})")
            if isinstance(term, Read) and self.read(term) == f"a{term.slot}({first.name})":
                arguments.append(f"a{term.slot}")
            else:
                arguments.append(self.function("&", names, term))
        return f"iso::{gather.operation}({listed(arguments)})"


def body_source(stage: Stage, body: Body, takes_state: bool = False) -> str:
    parameters, paths = unpacked(stage.input_shape, [f"a{slot}" for slot in range(len(stage.inputs))])
    values = {f"a{slot}" for slot in stage.values}
    lines = [
        f"auto const {name} = [&](auto...) {{ return {path}; }};" if name in values else f"auto const {name} = {path};"
        for name, path in paths.items()
    ]
    size = stage.result_count()
    if takes_state:
        names = [f"s{n}" for n in range(size if stage.initial else 0, len(body))]
        lines += bound(stage.state_shape if stage.initial else stage.result_shape, names, "state")
    spelling = Spelling(count())
    lines += spelling.declarations(*body)
    results = one_or_tuple(packed(stage.result_shape, [spelling.of(each) for each in body[:size]]))
    if stage.initial:
        state = one_or_tuple(packed(stage.state_shape, [spelling.of(each) for each in body[size:]]))
        results = f"iso::tuple({state}, {results})"
    return lambda_source("", ["state"] * takes_state + parameters, [*lines, f"return {results};"])


def stage_source(stage: Stage) -> str:
    if stage.axis is None:
        return f"iso::stencil({body_source(stage, stage.bodies[0])})"

    def dimension(axis: int) -> str:
        return stage.location if stage.location and axis == MESH else AXES[axis]

    faces = [f"iso::staggered({dimension(axis)})" for axis in stage.staggered]

    def numbered(slot: int) -> str:
        return f"iso::input<{stage.input_shape.index(slot) if stage.input_shape else slot}>"

    def limit(given: Limit) -> str:
        return numbered(stage.inputs.index(given)) if isinstance(given, Wire) else str(given)

    places = [
        " && ".join(f"iso::{each.kind}({dimension(each.axis)}, {listed(map(limit, each.limits))})" for each in piece)
        for piece in stage.pieces
    ]
    if stage.direction:
        order = (
            f"iso::{'forward' if stage.direction > 0 else 'backward'}({faces[0] if faces else dimension(stage.axis)})"
        )
        if not stage.initial:
            first, later = body_source(stage, stage.bodies[0]), body_source(stage, stage.bodies[1], takes_state=True)
            return f"iso::scan({order}, {first}, {later})"
        starts = [numbered(each.slot) if isinstance(each, Read) else str(each.value) for each in stage.initial]
        initial = f"iso::initial({one_or_tuple(packed(stage.state_shape, starts))})"
        return f"iso::scan({listed([order, *places, initial, body_source(stage, stage.bodies[0], takes_state=True)])})"
    pairs = zip([*places, "iso::elsewhere"], stage.bodies, strict=True)
    return f"iso::piecewise({listed([*faces, *(f'{place}, {body_source(stage, body)}' for place, body in pairs)])})"


def variable(wire: Limit) -> str:
    if isinstance(wire, int):
        return str(wire)
    return f"v{wire.node}_{wire.component}" if wire.component else f"v{wire.node}"


class ProgramSpelling(Spelling):
    """Of a stage as arithmetic in the program. Each read at an offset is a stencil of its own."""

    def __init__(self, n: int, stage: Stage) -> None:
        super().__init__(count(1000 * n))
        self.n, self.stage = n, stage
        self.shifts = list(dict.fromkeys(x for x in walk(*stage.bodies[0]) if isinstance(x, Read) and any(x.offset)))

    def stencils(self) -> Iterator[str]:
        for number, read in enumerate(self.shifts):
            body = Spelling(count()).function("", [f"a{read.slot}"], read)
            yield f"inline constexpr iso::stencil shift{self.n}_{number} = {body};"

    def read(self, read: Read) -> str:
        source = variable(self.stage.inputs[read.slot])
        return f"shift{self.n}_{self.shifts.index(read)}({source})" if read in self.shifts else source

    def lines(self) -> list[str]:
        result = self.stage.bodies[0][0]
        return [*self.declarations(result), f"auto v{self.n} = {self.of(result)};"]


def leaf_source(n: int, node: Node) -> str:
    """Of a node that reads no other, as an input of a call."""
    match node:
        case Literal(value):
            return str(value)
        case Position(axis, location):
            return f"iso::position({location or AXES[axis]})"
        case Table():
            return f"connectivity{n}"
    return f"v{n}"


def stage_inputs(program: Graph, stage: Stage) -> str:
    inputs = [variable(wire) for wire in stage.inputs]
    for slot, axis, staggered in stage.lookups:
        if not isinstance(program.nodes[stage.inputs[slot].node], Lookup):
            inputs[slot] = (
                f"iso::lookup({inputs[slot]}, {f'iso::staggered({AXES[axis]})' if staggered else AXES[axis]})"
            )
    return listed(packed(stage.input_shape, inputs))


def program_lines(program: Graph) -> Iterable[str]:
    for n, node in enumerate(program.nodes):
        if isinstance(node, Stage) and node.is_arithmetic:
            yield from ProgramSpelling(n, node).stencils()
        elif isinstance(node, Stage) and not node.switch:
            yield f"inline constexpr auto stage{n} = {stage_source(node)};"
    parameters, paths = unpacked(program.argument_shape, [f"v{n}" for n in program.arguments()])
    yield f"inline constexpr auto program = []({listed(f'auto {name}' for name in parameters)}) {{"
    yield from (f"    auto {name} = {path};" for name, path in paths.items())
    for n, node in enumerate(program.nodes):
        match node:
            case Literal() | Position():
                yield f"    auto v{n} = {leaf_source(n, node)};"
            case Level(kind, axis, source, at):
                wires = [at, source] if kind == "at_level" else [source]
                yield f"    auto v{n} = iso::{kind}({AXES[axis]}, {listed(map(variable, wires))});"
            case Number(is_computed=True):
                yield f"    v{n} = iso::max(v{n} + 3, v{n}) - 3;"
            case Stage(is_arithmetic=True):
                yield from indented(ProgramSpelling(n, node).lines())
            case Stage(inputs, switch=Switch(number, threshold)):
                is_bool = program.arguments()[number.node].element == "bool"
                condition = variable(number) + ("" if is_bool else f" > {threshold}")
                yield f"    auto v{n} = iso::choose({condition}, {listed(map(variable, inputs))});"
            case Stage():
                results = [variable(Wire(n, component)) for component in range(node.result_count())]
                yield from indented(bound(node.result_shape, results, f"stage{n}({stage_inputs(program, node)})"))
    results = [variable(result) for result in program.results()]
    yield f"    return {one_or_tuple(packed(program.result_shape, results))};"
    yield "};"


def inputs_source(program: Graph) -> str:
    """A bundle has views of the fields, which the harness still needs after the call."""
    inputs = []
    for place, (n, node) in enumerate(program.arguments().items()):
        source = leaf_source(n, node)
        if isinstance(node, Lookup):
            source = f"iso::lookup({source}, {program.dimension(node.axis)})"
        elif place in members(program.argument_shape) and isinstance(node, Field):
            source = f"std::move({source})" if isinstance(node, Table) else f"iso::view({source})"
        inputs.append(source)
    return listed(packed(program.argument_shape, inputs))


def run_lines(program: Program) -> Iterable[str]:
    targets = enumerate(map(program.target, range(len(program.outputs))))
    outputs = [f"iso::on(own{n}, {name})" if n in program.own_domains() else name for n, name in targets]
    outputs = [f"iso::view({name})" if n in members(program.result_shape) else name for n, name in enumerate(outputs)]
    into = f"iso::into({listed(packed(program.result_shape, outputs))})"
    yield f"iso::run<program>(planned, where, {into}, {inputs_source(program)});"
