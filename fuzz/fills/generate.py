"""Random halo fills: groups of fields, and a condition or none for each side."""

from collections.abc import Iterator

from bodies import kind_for
from generate import Generator, Value
from programs import REALS, Stage, Type, apply

from fills.syntax import LOWER, UPPER, Condition, Fill, Group

RULES = {"constant": 2, "zero_gradient": 2, "even_mirror": 3, "odd_mirror": 3, "computed": 3, "none": 1}


class FillGenerator(Generator):
    def condition_stencil(self, field: Value, axis: int, sides: tuple[int, ...]) -> Stage:
        """It reads the field only on its own line, towards the interior."""
        line = frozenset([axis])
        inputs = [Value(field.wire, field.type, field.varies, anchored=line, still=field.varies - line)]
        inputs += [self.small_input() for _ in range(self.random.choice([0, 1, 1, 2]))]
        room = {axis: (0 if LOWER in sides else -2, 0 if UPPER in sides else 2)}
        element = field.type.name
        (result,) = self.body(inputs, [kind_for(element)], room, 0.9)
        result = result if element in REALS else apply(element, result)
        return Stage(tuple(value.wire for value in inputs), ((result,),), (Type(element),))

    def conditions(self, fields: list[Value], axis: int, alike: bool) -> Iterator[Condition]:
        """A stencil needs fields that are `alike`, since it is made for their type and dimensions."""
        elements = {value.type.name for value in fields}
        if self.chance(0.35):
            yield Condition("staggered", axis, ())
        if self.chance(0.2):
            yield Condition("periodic", axis, (LOWER, UPPER))
            return
        barred = {"computed": not alike, "odd_mirror": "bool" in elements}
        for sides in [(LOWER, UPPER)] if self.chance(0.3) else [(LOWER,), (UPPER,)]:
            match self.random.choices(list(RULES), [0 if barred.get(x) else share for x, share in RULES.items()])[0]:
                case "constant":
                    numbers = [0, 1] if "bool" in elements else [0, 9, -4, *([0.1] * 3 if elements <= {*REALS} else [])]
                    yield Condition("constant", axis, sides, constant=self.random.choice(numbers))
                case "computed":
                    yield Condition("computed", axis, sides, stencil=self.condition_stencil(fields[0], axis, sides))
                case rule if rule != "none":
                    yield Condition(rule, axis, sides)

    def group(self) -> Group:
        alike, element = self.chance(0.55), self.some_element()
        fields = [
            self.add_input(
                element if alike else self.some_element(),
                frozenset(axis for axis in self.order if alike or self.chance(0.8)),
            )
            for _ in range(self.random.choice([1, 1, 2, 3]))
        ]
        conditions = [each for axis in self.order for each in self.conditions(fields, axis, alike)]
        self.random.shuffle(conditions)
        return Group(tuple(value.wire.node for value in fields), tuple(conditions))

    def fill(self) -> Fill:
        groups = tuple(self.group() for _ in range(self.random.choice([1, 2, 2, 3])))
        return Fill(self.seed, self.shuffled(self.order, 0.6), tuple(self.nodes), groups)
