"""Random blocks of `when` and `iterate`, which update a few variables."""

from itertools import count
from random import Random

from bodies import Bodies
from programs import (
    REALS,
    Apply,
    Assign,
    Block,
    Expression,
    Iterate,
    Outcome,
    Read,
    Statement,
    Type,
    Variable,
    When,
    Zero,
    apply,
)

DEEPEST = 3


class Blocks:
    """A leaf may be read at the start, in a condition or in an assignment."""

    def __init__(self, random: Random, bodies: Bodies) -> None:
        self.random = random
        self.bodies = bodies
        self.chance = bodies.chance
        self.names = (f"b{n}" for n in count())
        self.leaves: list[Expression] = []
        self.variables: list[Variable] = []

    def leaf(self) -> Expression:
        """Each in turn."""
        self.leaves.append(self.leaves.pop(0))
        return self.leaves[-1]

    def operand(self) -> Expression:
        return self.leaf() if self.chance(0.65) else self.random.choice(self.variables)

    def start(self, source: Expression) -> Expression:
        """`source` comes from a field, as a variable must."""
        match self.random.choices(["same", "zero", "integer", "truth"], [5, 4, 1, 1]):
            case ["zero"] if isinstance(source, Read) and not source.index:
                return apply("+", Zero(source.slot, apply("abs", source).type), self.bodies.literal())
            case ["integer"]:
                return self.bodies.integer(source)
            case ["truth"]:
                return self.bodies.condition(source, self.bodies.literal())
            case _:
                return source

    def assignment(self, variable: Variable) -> Assign:
        name = variable.type.name
        if name in REALS and self.chance(0.08):
            return Assign(variable, self.bodies.literal())
        value = self.bodies.step(variable, [self.operand()], name)
        assert isinstance(value, Apply)
        return Assign(variable, value.operands[0] if value.operands[0].type == variable.type else value)

    def condition(self, a: Expression) -> Expression:
        return self.bodies.condition(a, self.operand() if self.chance(0.5) else self.bodies.literal())

    def statements(self, listed: list[Variable], depth: int) -> tuple[Statement, ...]:
        found: list[Statement] = [self.assignment(each) for each in listed if self.chance(0.75)]
        if depth < DEEPEST and self.chance(0.4 / depth):
            some = self.random.sample(listed, self.random.randint(1, len(listed)))
            found += self.control(some, depth + 1, None)
        self.random.shuffle(found)
        return tuple(found)

    def control(self, listed: list[Variable], depth: int, converged: Variable | None) -> list[Statement]:
        if not converged and (depth == 1 or self.chance(0.75)):
            condition, then = self.condition(self.operand()), self.statements(listed, depth)
            return [When(condition, tuple(listed), then, self.statements(listed, depth) if self.chance(0.5) else ())]
        # With a variable in it, the condition can change from one pass to the next.
        done = self.condition(self.random.choice(listed))
        most = self.random.choice([1, 2, 3, 5, 12][: 6 - depth])
        return [Iterate(most, tuple(listed), self.statements(listed, depth), done, converged)]

    def outcomes(self, leaves: list[Expression]) -> list[Expression]:
        """Those of a new block on `leaves`, or else the leaves, if none comes from a field."""
        if not (sources := [each for each in leaves if not each.type.weak]):
            return leaves
        starts = [self.start(self.random.choice(sources)) for _ in range(self.random.choice([1, 1, 2, 2, 3]))]
        self.leaves = self.random.sample(leaves, len(leaves))
        self.variables = variables = [Variable(next(self.names), each.type) for each in starts]
        flags = [Variable(next(self.names), Type("bool"))] if self.chance(0.35) else []
        statements = self.control(variables, 1, flags[0] if flags else None)
        block = Block(tuple(map(Assign, variables, starts)), tuple(statements))
        return [Outcome(block, each) for each in [*variables, *flags]]
