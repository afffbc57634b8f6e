"""Random expressions, of operations whose results are exact or correctly rounded."""

from random import Random

from programs import COMPARISONS, INTEGERS, REALS, Expression, Literal, apply


def kind_for(element: str) -> str:
    """The kind of result that an element takes."""
    return "real" if element in REALS else "truth" if element == "bool" else "integer"


def on_reals(operation: str, a: Expression, b: Expression) -> Expression:
    """Plain integers serve as reals, but divide only after a cast."""
    if operation == "/" and all(each.type.weak and each.type.name not in REALS for each in (a, b)):
        a = apply("float64", a)
    return apply(operation, a, b)


class Bodies:
    """Every leaf that it is given appears in the result, mostly in a way that an error in the leaf would show."""

    def __init__(self, random: Random, reals: tuple[str, ...]) -> None:
        self.random = random
        self.reals = reals

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def literal(self) -> Literal:
        return Literal(self.random.choice([2, 3, -1, 0.5, -0.25, 0.1, 1 / 3, -0.7, 1.5, 1e-3]))

    def real(self, x: Expression) -> Expression:
        """Programs of mixed precision leave some conversions to the rules of promotion."""
        if x.type.name in self.reals or x.type.weak or (len(self.reals) > 1 and self.chance(0.5)):
            return x
        return apply(self.random.choice(self.reals), x)

    def integer(self, x: Expression) -> Expression:
        if x.type.name in INTEGERS:
            return x
        scaled = apply("*", x, Literal(self.random.choice([2, 3, 10])))
        return apply("int64" if self.chance(0.15) else "int32", scaled)

    def condition(self, a: Expression, b: Expression) -> Expression:
        if a.type.name == "bool" and self.chance(0.7):
            return a
        comparison = apply(self.random.choices(COMPARISONS, [4, 4, 4, 4, 1, 1])[0], a, b)
        if self.chance(0.75):
            return comparison
        other = self.random.choice(
            [apply(">", a, self.literal()), apply("isfinite", a), apply("!", apply("isnan", a)), apply("bool", a)]
        )
        return apply(self.random.choice(["&&", "||"]), comparison, other)

    def limited(self, x: Expression) -> Expression:
        """Brings any finite value back to about 1."""
        x = self.real(x)
        if self.chance(0.5):
            return apply("-", x, apply(self.random.choice(["floor", "trunc"]), x))
        return on_reals("/", x, apply("+", Literal(1), apply("abs", x)))

    def unary(self, x: Expression) -> Expression:
        match self.random.choices(["scale", "sign", "root", "round", "cast", "clamp", "fmod"], [8, 4, 3, 3, 3, 1, 0.4]):
            case ["scale"]:
                return on_reals(self.random.choice("+-*/"), self.real(x), self.literal())
            case ["sign"]:
                return apply(self.random.choice(["negate", "abs"]), x)
            case ["root"]:
                return apply("sqrt", self.real(x if self.chance(0.02) else apply("abs", x)))
            case ["round"]:
                rounding = self.random.choices(["floor", "ceil", "trunc", "round"], [4, 2, 2, 1])[0]
                return apply(rounding, apply("*", self.real(x), Literal(4)))
            case ["cast"]:
                return self.integer(x) if self.chance(0.6) else apply(self.random.choice(self.reals), x)
            case ["clamp"]:
                return apply("clamp", self.real(x), Literal(-3), Literal(2.5))
            case _:
                return apply("fmod", self.real(x), Literal(0.7))

    def on_integers(self, a: Expression, b: Expression) -> Expression:
        operation = self.random.choice(["+", "+", "-", "*", "/", "%", "min", "max"])
        if operation not in ("/", "%"):
            return apply(operation, a, b)
        if a.type.weak and b.type.weak:
            a = apply("int64" if a.type.name == "int64" else "int32", a)  # Plain integers divide only after a cast.
        # The dropped side divides by zero.
        return apply("where", apply("==", b, Literal(0)), a, apply(operation, a, b))

    def binary(self, a: Expression, b: Expression) -> Expression:
        if a.type.name not in REALS and b.type.name not in REALS:
            return self.on_integers(a, b)
        if a.type.name in INTEGERS and self.chance(0.3):
            return self.on_integers(a, self.integer(b))
        operation = self.random.choices(["+", "-", "*", "/", "min", "max", "where"], [7, 7, 3, 1.5, 1, 1, 2])[0]
        if operation == "where":
            test = self.condition(a, self.literal() if self.chance(0.3) else b)
            return apply("where", test, self.literal() if self.chance(0.2) else self.real(a), self.real(b))
        if operation == "/" and not self.chance(0.1):
            b = apply("+", apply("abs", self.real(b)), Literal(0.5))
        return on_reals(operation, self.real(a), self.real(b))

    def combine(self, leaves: list[Expression]) -> Expression:
        pool = [self.unary(leaf) if self.chance(0.2) else leaf for leaf in leaves]
        while len(pool) > 1:
            self.random.shuffle(pool)
            joined = self.binary(pool.pop(), pool.pop())
            pool.append(self.unary(joined) if self.chance(0.12) else joined)
        return pool[0]

    def result(self, leaves: list[Expression], kind: str) -> Expression:
        """`kind` is real, integer or truth."""
        value = self.combine(leaves)
        if kind == "integer":
            return apply("%", self.integer(value), Literal(self.random.choice([7, 100])))
        if kind == "truth":
            return self.condition(value, self.literal())
        return self.limited(value) if self.chance(0.12) else self.real(value)

    def step(self, previous: Expression, leaves: list[Expression], state: str) -> Expression:
        """A component of a scan's next state, in the type `state`. It grows no faster than a sum does."""
        if state not in REALS:
            return apply(state, self.result([previous, *leaves], kind_for(state)))
        if self.chance(0.3):
            return apply(state, self.limited(self.combine([previous, *leaves])))
        kept = apply("*", previous, Literal(self.random.choice([1, -1, 0.5, 0.9, -0.75])))
        operation = self.random.choice(["+", "+", "-", "max"])
        return apply(state, apply(operation, self.real(kept), self.real(self.combine(leaves))))
