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
    Call,
    Field,
    Graph,
    Level,
    Number,
    Position,
    Program,
    Read,
    Stage,
    Wire,
    walk,
)
from regions import regions


def stage_features(stage: Stage) -> Iterator[str]:
    if stage.direction:
        yield f"scan: {'forward' if stage.direction > 0 else 'backward'}"
        yield f"scan: along {AXES[stage.axis or 0]}"
    if len(stage.types) > 1:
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
    has = {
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
    return {name for name in has if has[name]}.union(*map(stage_features, stages), on_mesh)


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
