"""A program with the inputs that it is differentiated by, and the further fields that its derivatives take."""

from dataclasses import dataclass, replace

from programs import REALS, Field, Group, Number, Program, Shape, members

PERTURBATION = 0.75  # Of every plain real.


def items(part: int | Group) -> list[int]:
    return [part] if isinstance(part, int) else members((part,))


@dataclass(frozen=True)
class Derivative(Program):
    """The tangent writes the outputs. The adjoint follows, with `seedn` for the output `n`."""

    listed: tuple[int, ...] = ()  # Among the parts of `inputs()`.
    added: frozenset[int] = frozenset()  # Those of them whose gradients are added to their fields.

    def inputs(self) -> Shape:
        return self.argument_shape or tuple(range(len(self.arguments())))

    def nodes_in(self, place: int) -> list[int]:
        """Those of the program's input at a place."""
        return [list(self.arguments())[each] for each in items(self.inputs()[place])]

    def perturbed(self) -> dict[int, Field | Number]:
        """The members of the listed inputs. Only those of reals count."""
        return {n: self.arguments()[n] for place in self.listed for n in self.nodes_in(place)}

    def active(self) -> dict[int, Field | Number]:
        return {n: node for n, node in self.perturbed().items() if node.element in REALS}

    def gradient(self, n: int) -> str:
        """A name with `out` gives a field sentinels, and any other gives it noise."""
        return f"{'sum' if any(n in self.nodes_in(place) for place in self.added) else 'out_gradient'}{n}"

    def fields(self) -> dict[str, Field]:
        fields = super().fields() | {f"d{n}": node for n, node in self.perturbed().items() if isinstance(node, Field)}
        fields |= {f"seed{n}": output.field for n, output in enumerate(self.outputs)}
        for n, node in self.perturbed().items():
            own = replace(node, element="float64") if isinstance(node, Field) else Field("float64", (), False)
            fields[self.gradient(n)] = own
        return fields
