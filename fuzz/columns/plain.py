"""Expressions under C++'s own rules, which column kernels follow."""

from dataclasses import replace

from programs import (
    COMPARISONS,
    INTEGERS,
    PREDICATES,
    REAL_FUNCTIONS,
    REALS,
    Apply,
    Element,
    Expression,
    Literal,
    Type,
)

RANKS = ("bool", *INTEGERS, *REALS)


def usual(*names: str) -> str:
    """The type of the usual arithmetic conversions."""
    return max("int32", *names, key=RANKS.index)


def converted(x: Expression, name: str, operation: str = "implicit") -> Expression:
    return x if x.type.name == name else Apply(operation, (x,), Type(name))


def small(x: Expression) -> Expression:
    """Integers do not wrap here, so factors and converted reals are kept far from overflow."""
    if x.type.name not in INTEGERS or isinstance(x, Literal):
        return x
    return Apply("%", (x, Literal(1000)), Type(x.type.name))


def plain_operation(operation: str, operands: tuple[Expression, ...]) -> Expression:
    if operation in RANKS:
        return small(Apply(operation, operands, Type(operation)))
    if operation in ("&&", "||", "!"):
        return Apply(operation, operands, Type("bool"))
    if operation == "where":
        names = [each.type.name for each in operands[1:]]
        return Apply("?:", operands, Type("bool" if set(names) == {"bool"} else usual(*names)))
    name = usual(*(each.type.name for each in operands))
    if operation in ("/", "%") and name in INTEGERS and not isinstance(divisor := operands[1], Literal):
        # A division by zero would trap, even where the result is dropped.
        operands = (operands[0], plain_operation("where", (divisor, divisor, Literal(1))))
    if operation in (*COMPARISONS, "+", "-", "*", "/", "%", "negate"):
        operands = tuple(converted(small(each) if operation == "*" else each, name) for each in operands)
    else:  # A function gets operands of one type, which is then that of its result.
        name = "float64" if name in INTEGERS and operation in (*REAL_FUNCTIONS, *PREDICATES) else name
        operands = tuple(converted(each, name, operation=name) for each in operands)
    return Apply(operation, operands, Type("bool" if operation in PREDICATES else name))


def plain(expression: Expression) -> Expression:
    """A stencil's expression as a column kernel writes it. What was shared stays so."""
    done: dict[int, Expression] = {}

    def visit(x: Expression) -> Expression:
        if id(x) not in done:
            if isinstance(x, Apply):
                done[id(x)] = plain_operation(x.operation, tuple(map(visit, x.operands)))
            elif isinstance(x, Element):
                done[id(x)] = replace(x, indices=tuple((dimension, visit(index)) for dimension, index in x.indices))
        return done.get(id(x), x)

    return visit(expression)
