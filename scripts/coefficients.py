"""Derives the constants and polynomials of the reproducible maths functions, and prints their header.

python scripts/coefficients.py | clang-format-19 > include/isotach/core/maths/coefficients.hpp
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Number = Any  # mpmath's reals have no type annotations.
Function = Callable[[Number], Number]

mp.prec = 300
NODES = 120  # Even, so that none falls on the removable singularity at the middle of a symmetric interval.


@dataclass(frozen=True)
class Fit:
    """A polynomial for `function`. Its error times `weight` is the relative error that it gives the final result."""

    name: str
    meaning: str
    function: Function
    weight: Function
    interval: tuple[float, float]
    terms: tuple[int, int]  # For float results, where 0 means none, and for double.

    def nodes(self, count: int) -> list[Number]:
        lo, hi = self.interval
        return [lo + (hi - lo) * (1 - mp.cospi(mp.mpf(2 * n + 1) / (2 * count))) / 2 for n in range(count)]

    def coefficients(self, terms: int) -> list[float]:
        """Least squares on Chebyshev nodes. Each coefficient is rounded before the higher ones are fitted again."""
        nodes = self.nodes(NODES)
        powers = mp.matrix([[self.weight(x) * x**n for n in range(terms)] for x in nodes])
        rest = mp.matrix([self.weight(x) * self.function(x) for x in nodes])
        gram = powers.T * powers
        found: list[float] = []
        for n in range(terms):
            found.append(float(mp.lu_solve(gram[n:, n:], powers[:, n:].T * rest)[0]))
            rest -= powers[:, n] * found[n]
        return found

    def statement(self, terms: int) -> str:
        found = self.coefficients(terms)
        error = max(
            abs(self.weight(x) * (mp.fsum(c * x**n for n, c in enumerate(found)) - self.function(x)))
            for x in self.nodes(10 * NODES)
        )
        return f"// Error 2^{float(mp.log(error, 2)):.1f}\nreturn polynomial(x, {', '.join(map(float.hex, found))});"

    def __str__(self) -> str:
        short, full = self.terms
        parameters, body = "class V", self.statement(full)
        if short:
            parameters = "class Real, class V"
            body = f"if constexpr (is_single<Real>) {{\n{self.statement(short)}\n}} else {{\n{body}\n}}"
        return (
            f"/// {self.meaning}, for x from {self.interval[0]} to {self.interval[1]}.\n"
            f"template <{parameters}>\n[[gnu::always_inline]] constexpr V {self.name}(V x) {{\n{body}\n}}\n"
        )


def of_square(function: Function) -> Function:
    return lambda x: function(mp.sqrt(x))


def erfc_argument(x: Number) -> Number:
    return (1 + x) / (1 - x)


FITS = [
    Fit("exp_tail", "(exp(x) - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), (-0.3467, 0.3467), (6, 11)),
    Fit("log_tail", "(2 atanh(s) - 2 s) / s^3 with s^2 = x",
        of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3), lambda x: x / 2, (0, 0.02944), (4, 7)),
    Fit("precise_log_tail", "(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 with s^2 = x",
        of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), lambda x: x**2 / 2, (0, 0.02944), (0, 8)),
    Fit("cbrt_guess", "cbrt(1 + x)", lambda x: mp.cbrt(1 + x), lambda x: 1, (-0.293, 0.415), (3, 7)),
    Fit("sin_tail", "(sin(r) - r) / r^3 with r^2 = x",
        of_square(lambda r: (mp.sin(r) - r) / r**3), lambda x: x, (0, 0.617), (4, 6)),
    Fit("cos_tail", "(cos(r) - 1 + r^2 / 2) / r^4 with r^2 = x",
        of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4), lambda x: x**2, (0, 0.617), (3, 6)),
    Fit("atan_tail", "(atan(t) - t) / t^3 with t^2 = x",
        of_square(lambda t: (mp.atan(t) - t) / t**3), lambda x: x, (0, 0.1716), (5, 11)),
    Fit("erf_tail", "erf(r) / r - 1 + r^2 / 4 with r^2 = x",
        of_square(lambda r: mp.erf(r) / r - 1 + r**2 / 4), lambda x: 1, (0, 1), (7, 13)),
    Fit("scaled_erfc", "exp(r^2) erfc(r) with (r - 1) / (r + 1) = x",
        lambda x: mp.exp(erfc_argument(x) ** 2) * mp.erfc(erfc_argument(x)),
        lambda x: mp.exp(-erfc_argument(x) ** 2), (0, 0.715), (7, 14)),
]  # fmt: skip


def constant(name: str, value: Callable[[], Number], *bits: int) -> str:
    """The value as a sum of doubles with so many significant bits each."""
    rest = +value()
    lines = []
    for n, count in enumerate(bits, 1):
        with mp.workprec(count):
            part = +rest
        rest -= part
        suffix = f"_{n}" if len(bits) > 1 else ""
        note = f"  // {count} bits" if count < 53 else ""
        lines.append(f"inline constexpr double {name}{suffix} = {float(part).hex()};{note}")
    return "\n".join(lines)


def two_over_pi_words(count: int) -> str:
    with mp.workprec(64 * count + 64):
        digits = int(mp.floor(mp.ldexp(2 / mp.pi, 64 * (count - 1))))
    words = ", ".join(f"{digits >> 64 * n & 2**64 - 1:#018x}" for n in reversed(range(count)))
    return (
        "/// The binary digits of 2 / pi, of which the first word is the integer part.\n"
        f"struct two_over_pi_digits {{\nstd::uint64_t word[{count}] = {{{words}}};\n}};\n"
    )


def main() -> None:
    print(
        "// Written by scripts/coefficients.py. A constant in numbered parts is their sum, and a part with few bits\n"
        "// has exact products with small integers. A polynomial's error is the relative one that it gives a result.\n"
        "#pragma once\n\n#include <isotach/core/maths/lanes.hpp>\n\n#include <cstdint>\n\n"
        "namespace isotach::detail::maths {\n"
    )
    print(constant("ln2", lambda: mp.ln2, 42, 53))
    print(constant("over_ln2", lambda: 1 / mp.ln2, 53))
    print(constant("over_ln10", lambda: 1 / mp.ln10, 53, 53))
    print(constant("two_thirds", lambda: mp.mpf(2) / 3, 53, 53))
    print(constant("sqrt_half", lambda: mp.sqrt(0.5), 53))
    print(constant("cbrt_half", lambda: mp.cbrt(0.5), 53))
    print(constant("cbrt_two", lambda: mp.cbrt(2), 53))
    print(constant("tan_eighth_pi", lambda: mp.tan(mp.pi / 8), 53))
    print(constant("two_over_pi", lambda: 2 / mp.pi, 53))
    print(constant("half_pi", lambda: mp.pi / 2, 50, 53))
    print(constant("quarter_turn", lambda: mp.pi / 2, 33, 33, 33, 53))
    print()
    print(two_over_pi_words(20))
    for fit in FITS:
        print(fit)
    print("}  // namespace isotach::detail::maths")


if __name__ == "__main__":
    main()
