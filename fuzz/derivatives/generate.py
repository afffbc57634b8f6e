"""Random programs, and the inputs by which the library differentiates them."""

from dataclasses import fields, replace
from random import Random

from generate import Generator
from meshes.generate import MeshGenerator
from programs import REALS, Level, Lookup, Stage, Table
from regions import RefusedError

from derivatives.syntax import Derivative


def dependent(call: Derivative) -> set[int]:
    """The nodes that are wired to a perturbed one."""
    found = set(call.active())
    for n, node in enumerate(call.nodes):
        inputs = node.inputs if isinstance(node, Stage) else [node.source] if isinstance(node, Level) else []
        if any(wire.node in found for wire in inputs):
            found.add(n)
    return found


def can_list(call: Derivative, place: int) -> bool:
    """An adjoint has no gradient by a look-up table."""
    alone = replace(call, listed=(place,))
    stages = [node for node in call.nodes if isinstance(node, Stage)]
    tables = {stage.inputs[each.slot].node for stage in stages for each in stage.lookups}
    nodes = alone.perturbed().values()
    if not alone.active() or any(isinstance(node, Table) for node in nodes):
        return False
    has_table = any(isinstance(node, Lookup) for node in nodes) or not tables.isdisjoint(dependent(alone))
    return not (call.has_adjoint() and has_table)


def generate(seed: int, random: Random) -> Derivative:
    generator = (MeshGenerator if random.random() < 0.2 else Generator)(seed, random)
    if random.random() < 0.8:
        generator.reals = generator.bodies.reals = REALS[1:]
    program = generator.program()
    outputs = tuple(
        replace(each, field=replace(each.field, element="float64"), in_place=None) for each in program.outputs
    )
    call = Derivative(**{each.name: getattr(program, each.name) for each in fields(program)} | {"outputs": outputs})
    places = [place for place in range(len(call.inputs())) if can_list(call, place)]
    listed = tuple(random.sample(places, min(len(places), random.choice([1, 2, 3, 5]))))
    call = replace(call, listed=listed, added=frozenset(place for place in listed if random.random() < 0.25))
    if dependent(call).isdisjoint(result.node for result in call.results()):
        raise RefusedError
    return call
