"""What a program on a mesh exercises."""

from collections.abc import Iterator

from programs import MESH, Gather, Graph, Level, Read, Stage, walk


def mesh_features(program: Graph, stages: list[Stage]) -> Iterator[str]:
    tables = program.tables()
    full = [field for field in program.fields().values() if set(program.axes) <= set(field.axes)]
    if len(program.axes) > 1:
        yield from (f"mesh: {'mesh' if field.axes[0] == MESH else 'levels'} first" for field in full if not field.slots)
    for stage in stages:
        if stage.axis is not None:
            yield f"mesh: {'scan' if stage.direction else 'pieces along the mesh' if stage.location else 'pieces'}"
        for each in (each for body in stage.bodies for each in walk(*body)):
            if isinstance(each, Gather):
                yield f"mesh: {each.operation}{' with weights' if each.weights else ''}"
                if each.choice:
                    yield "mesh: slot from data"
            if not isinstance(each, Read):
                continue
            source = program.nodes[stage.inputs[each.slot].node]
            if isinstance(source, Level):
                yield "mesh: level"
            if each.pick is not None:
                yield "mesh: field with slots"
            if each.at and each.index:
                yield "mesh: look-up at a neighbour"
            if each.at:
                yield f"mesh: {'stage' if isinstance(source, Stage) else 'input'} at a neighbour"
                yield f"mesh: chain of {len(each.at.chain())}"
                for table in (tables[stage.inputs[link.table].node] for link in each.at.chain()):
                    yield f"mesh: {'complete' if table.complete else 'counted' if table.counts else 'incomplete'} table"
