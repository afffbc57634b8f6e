"""Gathers a program's arguments, results and outputs, and those of its stages, in random bundles and arrays."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from programs import Field, Graph, Group, Literal, Number, Program, Shape, Stage, Table, Wire, members

AnyGraph = TypeVar("AnyGraph", bound=Graph)


def draw_shape(random: Random, types: Sequence[Hashable], alone: Sequence[int] = ()) -> Shape:
    """Items keep their order. Those of one type, which is not None, may form an array."""
    shape: list[int | Group] = list(range(len(types)))
    for _ in range(random.choice([0, 1, 1, 2, 3]) if len(shape) > 1 else 0):
        first = random.randrange(max(len(shape) - 1, 1))
        taken = tuple(shape[first : first + random.choice([2, 2, 3])])
        if len(taken) > 1 and set(taken).isdisjoint(alone):
            kinds = {types[each] if isinstance(each, int) else None for each in taken}
            is_array = len(kinds) == 1 and None not in kinds and random.random() < 0.7
            shape[first : first + len(taken)] = [Group(taken, is_array)]
    return tuple(shape)


def alike(shape: Shape, elements: Sequence[Hashable]) -> Shape:
    """An array's elements are read in one type, so one of several types becomes a bundle."""

    def narrowed(group: Group) -> Group:
        is_array = group.is_array and len({elements[n] for n in members((group,))}) == 1
        return Group(alike(group.parts, elements), is_array)

    return tuple(each if isinstance(each, int) else narrowed(each) for each in shape)


def argument_type(node: Field | Number) -> Hashable:
    return None if isinstance(node, Table) else node.element if isinstance(node, Number) else node


def bundled_stage(random: Random, graph: Graph, stage: Stage, plain: set[int]) -> Stage:
    """`plain` has the nodes that a stencil gets as values if they are in a bundle."""
    if stage.is_arithmetic or stage.switch:
        return stage

    def input_type(slot: int, wire: Wire) -> Hashable:
        node = graph.nodes[wire.node]
        is_ordinary = isinstance(node, Field) and not isinstance(node, Table) and not node.slots
        return "wire" if is_ordinary and all(each.slot != slot for each in stage.lookups) else None

    def result_type(n: int) -> Hashable:
        return (
            stage.types[n]
            if all(body[n].type == stage.types[n] and not body[n].type.weak for body in stage.bodies)
            else None
        )

    inputs = draw_shape(random, [input_type(*each) for each in enumerate(stage.inputs)], stage.numbered_inputs())
    inputs = alike(inputs, [getattr(graph.nodes[each.node], "element", None) for each in stage.inputs])
    types = [result_type(n) for n in range(len(stage.types))]
    return replace(
        stage,
        input_shape=inputs,
        result_shape=draw_shape(random, types[: stage.result_count()]),
        state_shape=draw_shape(random, [None] * len(stage.initial)),
        values=tuple(slot for slot in members(inputs) if stage.inputs[slot].node in plain),
    )


def bundled(random: Random, graph: AnyGraph) -> AnyGraph:
    arguments = graph.arguments()
    shape = draw_shape(random, [argument_type(node) for node in arguments.values()])
    plain = {n for n, node in enumerate(graph.nodes) if isinstance(node, Literal)}
    plain |= {n for place, n in enumerate(arguments) if place in members(shape) and isinstance(arguments[n], Number)}
    nodes = tuple(bundled_stage(random, graph, x, plain) if isinstance(x, Stage) else x for x in graph.nodes)
    results: Shape = ()
    if isinstance(graph, Program):
        # In the program, only the results of stages that read arguments are sure to have the same type.
        types = [
            each.field if each.in_place is None and is_wire(graph, each.result) else None for each in graph.outputs
        ]
        results = draw_shape(random, types, list(graph.own_domains()))
    return replace(graph, nodes=nodes, argument_shape=shape, result_shape=results)


def is_wire(graph: Graph, wire: Wire) -> bool:
    node = graph.nodes[wire.node]
    if isinstance(node, Stage):
        return not node.is_arithmetic and not node.switch and any(is_wire(graph, each) for each in node.inputs)
    return isinstance(node, Field)
