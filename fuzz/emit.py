"""Expressions, stages and programs as C++ source."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from programs import (
    AXES,
    MESH,
    Apply,
    Body,
    Element,
    Expression,
    Gather,
    Graph,
    Level,
    Limit,
    Literal,
    Neighbour,
    Node,
    Number,
    Position,
    Program,
    Read,
    Stage,
    Table,
    Variable,
    Wire,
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

    def declarations(self, *expressions: Expression) -> list[str]:
        uses = Counter(map(id, walk(*expressions, terms=False)))
        lines = []
        for each in walk(*expressions, terms=False):
            if not isinstance(each, Literal | Variable) and uses[id(each)] > 1 and id(each) not in self.variables:
                name = f"t{next(self.numbers)}"
                lines.append(f"auto {name} = {self.of(each)};")
                self.variables[id(each)] = name
        return lines

    def function(self, capture: str, parameters: Iterable[str], results: Body, opening: Sequence[str] = ()) -> str:
        lines = [*opening, *self.declarations(*results), f"return {one_or_tuple([self.of(x) for x in results])};"]
        return "\n".join([f"[{capture}]({listed(f'auto {name}' for name in parameters)}) {{", *indented(lines), "}"])

    def of(self, expression: Expression) -> str:
        if id(expression) in self.variables:
            return self.variables[id(expression)]
        match expression:
            case Literal(value):
                return f"({value})" if value < 0 else str(value)
            case Variable(name):
                return name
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
        return f"a{read.slot}({listed(shifts)})"

    def gather(self, gather: Gather) -> str:
        first, start, term = gather.neighbours[0], self.of(gather.start), gather.term
        names = [str(each.name) for each in gather.neighbours]
        if gather.operation == "if_present":
            places = [f"{neighbours_source(each)}[{each.slots[0]}]" for each in gather.neighbours]
            arguments = [*places, self.function("&", names, (term,)), *([start] if gather.start.value else [])]
        elif gather.operation == "fold_over":
            arguments = [neighbours_source(first), start, self.function("&", [Gather.total(first), *names], (term,))]
        else:
            arguments = [neighbours_source(first)]
            if isinstance(gather.weights, Read):
                arguments.append(f"a{gather.weights.slot}")
            elif gather.weights:
                arguments.append(f"iso::tuple({listed(map(self.of, gather.weights))})")
            if isinstance(term, Read) and self.read(term) == f"a{term.slot}({first.name})":
                arguments.append(f"a{term.slot}")
            else:
                arguments.append(self.function("&", names, (term,)))
        return f"iso::{gather.operation}({listed(arguments)})"


def body_source(stage: Stage, body: Body, takes_state: bool = False) -> str:
    parameters = [f"a{slot}" for slot in range(len(stage.inputs))]
    if not takes_state:
        return Spelling(count()).function("", parameters, body)
    opening = [f"auto {binding([f's{n}' for n in range(len(body))])} = state;"]
    return Spelling(count()).function("", ["state", *parameters], body, opening)


def stage_source(stage: Stage) -> str:
    if stage.axis is None:
        return f"iso::stencil({body_source(stage, stage.bodies[0])})"

    def dimension(axis: int) -> str:
        return stage.location if stage.location and axis == MESH else AXES[axis]

    faces = [f"iso::staggered({dimension(axis)})" for axis in stage.staggered]
    if stage.direction:
        along = faces[0] if faces else dimension(stage.axis)
        first, later = body_source(stage, stage.bodies[0]), body_source(stage, stage.bodies[1], takes_state=True)
        return f"iso::scan(iso::{'forward' if stage.direction > 0 else 'backward'}({along}), {first}, {later})"

    def limit(given: Limit) -> str:
        return f"iso::input<{stage.inputs.index(given)}>" if isinstance(given, Wire) else str(given)

    places = [
        " && ".join(f"iso::{each.kind}({dimension(each.axis)}, {listed(map(limit, each.limits))})" for each in piece)
        for piece in stage.pieces
    ]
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
            body = Spelling(count()).function("", [f"a{read.slot}"], (read,))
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


def program_lines(program: Graph) -> Iterable[str]:
    for n, node in enumerate(program.nodes):
        if isinstance(node, Stage) and node.is_arithmetic:
            yield from ProgramSpelling(n, node).stencils()
        elif isinstance(node, Stage):
            yield f"inline constexpr auto stage{n} = {stage_source(node)};"
    yield f"inline constexpr auto program = []({listed(f'auto v{n}' for n in program.arguments())}) {{"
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
            case Stage(inputs, _, types):
                results = binding([variable(Wire(n, component)) for component in range(len(types))])
                yield f"    auto {results} = stage{n}({listed(map(variable, inputs))});"
    yield f"    return {one_or_tuple([variable(result) for result in program.results()])};"
    yield "};"


def inputs_source(program: Graph) -> str:
    return listed(leaf_source(n, node) for n, node in program.arguments().items())


def run_lines(program: Program) -> Iterable[str]:
    targets = enumerate(map(program.target, range(len(program.outputs))))
    outputs = listed(f"iso::on(own{n}, {name})" if n in program.own_domains() else name for n, name in targets)
    yield f"iso::run<program>(planned, where, iso::into({outputs}), {inputs_source(program)});"
