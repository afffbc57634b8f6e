"""Random programs, and the inputs by which the library differentiates them."""

from dataclasses import fields, replace
from math import prod
from random import Random

from generate import Generator
from meshes.generate import MeshGenerator
from programs import REALS, Iterate, Level, Outcome, Read, Stage, Table, nested, own_expression, walk
from regions import RefusedError

from derivatives.syntax import Derivative

MOST_READS = 80  # On a mesh. The adjoint of a longer program takes minutes to compile.


def dependent(call: Derivative) -> set[int]:
    """The nodes that are wired to a perturbed one."""
    found = set(call.active())
    for n, node in enumerate(call.nodes):
        inputs = node.inputs if isinstance(node, Stage) else [node.source] if isinstance(node, Level) else []
        if any(wire.node in found for wire in inputs):
            found.add(n)
    return found


def looked_up_in_loops(stage: Stage) -> set[int]:
    """The nodes."""
    outcomes = [each for body in stage.bodies for each in walk(*body) if isinstance(each, Outcome)]
    loops = [each for outcome in outcomes for each in nested(outcome.block.statements) if isinstance(each, Iterate)]
    inside = [own_expression(each) for loop in loops for each in nested((loop,))]
    return {stage.inputs[each.slot].node for each in walk(*inside) if isinstance(each, Read) and each.index}


def can_list(call: Derivative, place: int) -> bool:
    """An adjoint has no gradient by a look-up table that a loop reads."""
    alone = replace(call, listed=(place,))
    if not alone.active() or any(isinstance(node, Table) for node in alone.perturbed().values()):
        return False
    return all(looked_up_in_loops(node).isdisjoint(dependent(alone)) for node in call.nodes if isinstance(node, Stage))


def count_reads(call: Derivative) -> int:
    """With each read at a neighbour once for every way to it."""
    bodies = [body for node in call.nodes if isinstance(node, Stage) for body in node.bodies]
    reads = [each for body in bodies for each in walk(*body) if isinstance(each, Read)]
    return sum(prod(len(link.slots) for link in each.at.chain()) if each.at else 1 for each in reads)


def generate(seed: int, random: Random) -> Derivative:
    generator = (MeshGenerator if random.random() < 0.3 else Generator)(seed, random)
    if random.random() < 0.8:
        generator.reals = generator.bodies.reals = REALS[1:]
    program = generator.program()
    outputs = tuple(
        replace(each, field=replace(each.field, element="float64"), in_place=None) for each in program.outputs
    )
    call = Derivative(**{each.name: getattr(program, each.name) for each in fields(program)} | {"outputs": outputs})
    if call.location and count_reads(call) > MOST_READS:
        raise RefusedError
    places = [place for place in range(len(call.inputs())) if can_list(call, place)]
    listed = tuple(random.sample(places, min(len(places), random.choice([1, 2, 3, 5]))))
    call = replace(call, listed=listed, added=frozenset(place for place in listed if random.random() < 0.25))
    if dependent(call).isdisjoint(result.node for result in call.results()):
        raise RefusedError
    return call
