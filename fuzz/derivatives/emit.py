"""The runs of a tangent and an adjoint as C++ source."""

from collections.abc import Iterable

from emit import ELEMENTS, inputs_source, listed, packed
from programs import Field, Lookup, Number, members

from derivatives.syntax import PERTURBATION, Derivative


def as_listed(call: Derivative, names: dict[int, str]) -> list[str]:
    """What stands for each listed input, given what stands for its nodes."""
    every = packed(call.inputs(), [names.get(n, "") for n in call.arguments()])
    return [every[place] for place in call.listed]


def perturbation(call: Derivative, n: int, node: Field | Number) -> str:
    if isinstance(node, Number):
        return f"static_cast<{ELEMENTS[node.element]}>({PERTURBATION})"
    return f"iso::lookup(d{n}, {call.dimension(node.axis)})" if isinstance(node, Lookup) else f"iso::view(d{n})"


def for_results(call: Derivative, name: str) -> str:
    def spelled(n: int) -> str:
        if n in call.own_domains():
            return f"iso::on(own{n}, {name}{n})"
        return f"iso::view({name}{n})" if n in members(call.result_shape) else f"{name}{n}"

    return listed(packed(call.result_shape, [spelled(n) for n in range(len(call.outputs))]))


def statements(call: Derivative) -> Iterable[str]:
    by = listed(["program", *map(str, call.listed)])
    changes = as_listed(call, {n: perturbation(call, n, node) for n, node in call.perturbed().items()})
    arguments = listed([f"iso::into({for_results(call, 'out')})", "inputs...", *changes])
    yield "[&](auto const&... inputs) {"  # A bundle takes its connectivities away.
    yield f"    iso::run<iso::tangent<{by}>>(planned, where, {arguments});"
    gradients = as_listed(call, {n: f"iso::view({call.gradient(n)})" for n in call.perturbed()})
    pairs = zip(call.listed, gradients, strict=True)
    into = listed(f"iso::added_to({each})" if place in call.added else each for place, each in pairs)
    arguments = listed([f"iso::into({into})", "inputs...", for_results(call, "seed")])
    yield f"    iso::run<iso::adjoint<{by}>>(planned, where, {arguments});"
    yield f"}}({inputs_source(call)});"
