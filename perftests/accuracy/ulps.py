"""Measures the greatest error of each maths function against mpmath, with and without the reproducible mode.

worst.cpp picks the candidates from many operands.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from mpmath import mp

sys.path.append(str(Path(__file__).resolve().parents[1]))

from package import quantity
from suite import Results, add_output, exit_after, positive, show
from toolchain import HERE, in_both_modes, native_toolchain

# The digits, and the least and greatest exponents, as <cfloat> counts them.
FORMATS = {"double": (53, -1021, 1024), "float": (24, -125, 128)}

mp.prec = 256


def exact(name: str, x: float, y: float) -> Any:
    if name == "cbrt":  # mpmath's root of a negative number is complex.
        return mp.sign(x) * mp.cbrt(abs(x))
    if name in ("pow", "hypot", "atan2"):
        return getattr(mp, name.replace("pow", "power"))(x, y)
    return getattr(mp, name)(x)


def ulps(found: float, want: Any, precision: str) -> float:
    """Infinity counts as the next number after the greatest."""
    if not isinstance(want, mp.mpf) or mp.isnan(want):
        return 0 if math.isnan(found) else math.inf
    if math.isnan(found):
        return math.inf
    digits, least, greatest = FORMATS[precision]
    top = mp.ldexp(1, greatest)
    value, want = (max(-top, min(mp.mpf(number), top)) for number in (found, want))
    exponent = max(least, min(mp.frexp(want)[1], greatest)) if want else least
    return float(mp.ldexp(abs(value - want), digits - exponent))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=positive, default=10, help="of operands for each function and precision")
    parser.add_argument("-I", dest="folders", action="append", default=[], help="a folder with Boost")
    add_output(parser)
    options = parser.parse_args()

    toolchain = native_toolchain(options.folders)
    results = Results(options.output / "accuracy.json", toolchain.compiler("cpu").facts())
    results.context["millions"] = options.millions
    worst: dict[str, float] = {}
    source = HERE / "accuracy" / "worst.cpp"
    for mode, function, precision, *numbers in in_both_modes(toolchain, "cpu", source, options.millions):
        name, (x, y, found) = f"accuracy/{function}/{precision}/{mode}", map(float.fromhex, numbers)
        worst[name] = max(worst.get(name, 0), ulps(found, exact(function, x, y), precision))
    results.entries = [quantity(name, error, "ulp") for name, error in worst.items()]
    return show([results.save()])


if __name__ == "__main__":
    exit_after(main)
