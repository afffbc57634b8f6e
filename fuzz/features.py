"""What a program and its cases exercise, for the summary. Only nodes that some case needs count."""

from collections.abc import Iterator

import numpy as np
from cases import STREAMED_BYTES, Case, volume
from meshes.features import mesh_features
from messages import PlanFacts
from programs import (
    AXES,
    INTEGERS,
    REALS,
    Apply,
    Assign,
    Call,
    Field,
    Graph,
    Iterate,
    Level,
    Lookup,
    Number,
    Outcome,
    Position,
    Program,
    Read,
    Shape,
    Stage,
    When,
    Wire,
    groups,
    nested,
    walk,
)
from regions import regions


def block_features(outcome: Outcome) -> Iterator[str]:
    for each in nested(outcome.statements):
        if isinstance(each, When):
            yield "block: when, with else" if each.otherwise else "block: when"
        if isinstance(each, Iterate):
            yield "block: iterate"
        if not isinstance(each, Assign):
            inner = (type(x).__name__ for x in list(nested((each,)))[1:] if not isinstance(x, Assign))
            yield from (f"block: {name} in {type(each).__name__}".lower() for name in inner)


def shape_features(place: str, shape: Shape) -> Iterator[str]:
    for group in groups(shape):
        yield f"bundle: {place}"
        if group.is_array:
            yield "bundle: array"
        if groups(group.parts):
            yield "bundle: nested"


def stage_features(stage: Stage) -> Iterator[str]:
    if stage.switch:
        yield "stage: choose"
        return
    yield from shape_features("input of a stage", stage.input_shape)
    yield from shape_features("result of a stage", stage.result_shape)
    yield from shape_features("state of a scan", stage.state_shape)
    if stage.values:
        yield "bundle: plain member"
    if stage.initial:
        yield "scan: one body, on a piece" if stage.pieces else "scan: one body"
        yield from (f"scan: initial {'input' if isinstance(each, Read) else 'number'}" for each in stage.initial)
    if stage.direction:
        yield f"scan: {'forward' if stage.direction > 0 else 'backward'}"
        yield f"scan: along {AXES[stage.axis or 0]}"
    if (len(stage.initial) or len(stage.types)) > 1:
        yield "scan: tuple state" if stage.direction else "stage: tuple"
    yield "stage: scan" if stage.direction else "stage: piecewise" if stage.pieces else "stage: stencil"
    if stage.is_arithmetic:
        yield "stage: arithmetic in the program"
    if stage.staggered:
        yield "scan: staggered" if stage.direction else "piece: staggered"
    if stage.pieces and len(stage.anchors()) > 1:
        yield "piece: several dimensions"
    for piece in (each for ranges in stage.pieces for each in ranges):
        yield f"piece: {piece.kind}"
        if any(isinstance(limit, Wire) for limit in piece.limits):
            yield "piece: run-time limit"
    for each in (each for body in stage.bodies for each in walk(*body)):
        if each.type.name in INTEGERS and not each.type.weak:
            yield "body: integers"
        if isinstance(each, Read) and each.jump:
            yield "body: bounded offset"
        if isinstance(each, Outcome):
            yield from block_features(each)
        if isinstance(each, Apply) and each.operation in ("where", "sqrt", "/"):
            yield f"body: {each.operation.replace('/', 'division')}"


def graph_features(program: Graph, cases: list[Case]) -> set[str]:
    live = {n for case in cases for n in regions(program, case.frame, case.written)}
    nodes = [program.nodes[n] for n in live]
    stages = [node for node in nodes if isinstance(node, Stage)]
    read = [wire.node for stage in stages for wire in set(stage.inputs)]
    fields = program.fields().values()
    rank = len(program.axes)
    reals = sorted({field.element for field in fields if field.element in REALS})
    tables = [program.nodes[stage.inputs[each.slot].node] for stage in stages for each in stage.reads() if each.index]
    has = {
        "look-up: argument, along the domain": any(isinstance(x, Lookup) and x.axis < rank for x in tables),
        "look-up: argument, along its own dimension": any(isinstance(x, Lookup) and x.axis == rank for x in tables),
        "look-up: in the program": not all(isinstance(x, Lookup) for x in tables),
        f"dimensions: {rank}": True,
        f"reals: {' and '.join(reals)}": True,
        "arguments: owning fields": any(field.owning for field in fields),
        "arguments: views": not all(field.owning for field in fields),
        "input: fewer dimensions": any(isinstance(node, Field) and len(node.axes) < rank for node in nodes),
        "input: plain number": any(isinstance(node, Number) for node in nodes),
        "input: position": any(isinstance(node, Position) for node in nodes),
        "piece: computed limit": any(isinstance(node, Number) and node.is_computed for node in program.nodes),
        "graph: level": any(isinstance(node, Level) for node in nodes),
        "graph: dead stage": len(stages) < sum(isinstance(node, Stage) for node in program.nodes),
        "graph: stage with several readers": any(read.count(n) > 1 for n in live if program.nodes[n] in stages),
    }
    on_mesh = mesh_features(program, stages) if program.location else []
    bundles = [*shape_features("argument", program.argument_shape), *shape_features("output", program.result_shape)]
    return {name for name in has if has[name]}.union(*map(stage_features, stages), on_mesh, bundles)


def run_features(program: Program, cases: list[Case]) -> set[str]:
    live = {n for case in cases for n in regions(program, case.frame, case.written)}
    has = {
        "output: several": len(program.outputs) > 1,
        "output: in place": any(output.in_place in live for output in program.outputs),
        "output: own domain": any(output.own_domain for output in program.outputs),
        "output: fewer dimensions": any(len(output.field.axes) < len(program.axes) for output in program.outputs),
        "mesh: output on another location": not set(program.own_domains().values()) <= {program.location},
    }
    return {name for name in has if has[name]} | graph_features(program, cases)


def plan_features(backend: str, facts: PlanFacts, is_forced: bool) -> set[str]:
    kind = "forced plan" if is_forced else "plan"
    has = {
        f"{kind}: several kernels on {backend}": facts.kernels > 1,
        f"{kind}: windows on {backend}": facts.has_windows,
        f"{kind}: unlike the default on {backend}": facts.differs_from_default,
        f"passes: unused result on {backend}": facts.has_unused,
        f"passes: uniform value on {backend}": facts.has_uniforms,
        f"passes: hoisted stage on {backend}": facts.has_hoisted,
    }
    return {name for name in has if has[name]}


def case_features(program: Call, case: Case) -> set[str]:
    fields = program.fields()
    views = [[case.layouts[name].strides[axis] for axis in f.axes] for name, f in fields.items() if not f.owning]
    size = sum(volume(case.layouts[name].bounds) * np.dtype(f.element).itemsize for name, f in fields.items())
    has = {
        "domain: part of a whole": case.part != case.frame.whole,
        "domain: empty": not all(case.part),
        "domain: negative origin": any(each.start < 0 for each in case.part),
        "domain: 10,000 points on several threads": volume(case.part) >= 10_000 and case.threads > 1,
        f"domain: {STREAMED_BYTES >> 20} MiB of arguments": size >= STREAMED_BYTES,
        "input: empty, since nothing reads it": not all(volume(layout.bounds) for layout in case.layouts.values()),
        "view: permuted": any(strides != sorted(strides, key=abs) for strides in views),
        "view: reversed": any(stride < 0 for strides in views for stride in strides),
        "view: stepped": any(min(map(abs, strides), default=1) > 1 for strides in views),
    }
    return {name for name in has if has[name]}
