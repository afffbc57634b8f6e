"""A reduction or a prefix as C++ source."""

from collections.abc import Iterable

from emit import ELEMENTS, binding, inputs_source, listed, one_or_tuple, program_lines

from reductions.syntax import FOLDS, MODULUS, POSITIONS, Operation, Reduction

COMBINERS = {
    "compose": f"""[] ISOTACH_HOST_DEVICE(auto f, auto g) {{
    auto [a, b] = f;
    auto [c, d] = g;
    return iso::tuple(c * a % {MODULUS}, (c * b + d) % {MODULUS});
}}""",
    "latest": "[] ISOTACH_HOST_DEVICE(auto a, auto b) { return b > 0 ? b : a; }",
}


def definitions(call: Reduction) -> Iterable[str]:
    yield from program_lines(call)
    for name in sorted({each.name for each in call.operations}.intersection(FOLDS)):
        yield f"constexpr auto {name} = {COMBINERS[name]};"


def operation_source(operation: Operation) -> str:
    initial = [f"static_cast<{ELEMENTS[operation.initial_element]}>({number})" for number in operation.initial]
    if operation.name in FOLDS:
        return f"iso::op::fold<{operation.name}>({one_or_tuple(initial)})"
    return f"iso::op::{operation.name}" + "".join(f".from({number})" for number in initial)


def statements(call: Reduction) -> Iterable[str]:
    rest = f"{one_or_tuple([operation_source(each) for each in call.operations])}, {inputs_source(call)}"
    into = f"iso::into({listed(call.outputs())})"
    if call.form == "fields":
        yield f"iso::reduce<program>(planned, where, {into}, {rest});"
    elif call.form != "host":
        yield f"iso::{call.form}<program>(planned, where, {call.dimension(call.reduced[0])}, {into}, {rest});"
    else:
        results = [f"result{n}" for n in range(len(call.operations))]
        outputs = listed([*(each.name for each in call.written), *map(operation_source, call.operations)])
        run = f"run<program>(planned, where, iso::into({outputs}), {inputs_source(call)})"
        reduce = f"reduce<program>(planned, where, {rest})"
        yield f"auto const {binding(results)} = iso::{run if call.written else reduce};"
        for result, operation in zip(results, call.operations, strict=True):
            if operation.name in POSITIONS:
                parts = [f"{result} ? {result}[{call.dimension(axis)}] : INT64_MIN" for axis in call.reduced]
            else:
                parts = [f"{result}_{n}" for n in range(len(operation.outputs))]
                yield f"auto const {binding(parts)} = {result};"
            for (name, _), part in zip(operation.outputs, parts, strict=True):
                yield f"fuzz::keep({name}, {part});"
