"""Measures the greatest error of each maths function against mpmath, with and without the reproducible mode.

worst.cpp picks the candidates from many operands. The output is a Markdown table.
"""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from mpmath import mp

HERE = Path(__file__).resolve().parent
MODES = {"reproducible": ["-DISOTACH_REPRODUCIBLE", "-ffp-contract=off", "-fno-tree-vectorize"], "default": []}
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


def measure(flags: list[str], millions: int) -> dict[tuple[str, str], float]:
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, "worst")
        command = ["g++", "-std=c++20", "-O2", "-march=native", "-fopenmp", f"-I{HERE.parents[1] / 'include'}"]
        subprocess.run([*command, *flags, HERE / "worst.cpp", "-o", executable], check=True)
        output = subprocess.run([executable, str(millions)], check=True, stdout=subprocess.PIPE, text=True).stdout
    worst: dict[tuple[str, str], float] = {}
    for name, precision, *numbers in map(str.split, output.splitlines()):
        x, y, found = map(float.fromhex, numbers)
        worst[name, precision] = max(worst.get((name, precision), 0), ulps(found, exact(name, x, y), precision))
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=10, help="of operands for each function and precision")
    parser.add_argument("-I", dest="folders", action="append", default=[], help="a folder with Boost")
    options = parser.parse_args()

    includes = [f"-I{folder}" for folder in options.folders]
    errors = {mode: measure(flags + includes, options.millions) for mode, flags in MODES.items()}
    columns = [(mode, precision) for mode in MODES for precision in FORMATS]
    print("| Function |" + "".join(f" {mode.capitalize()}, {precision} |" for mode, precision in columns))
    print("|---|" + "--:|" * len(columns))
    for name in dict.fromkeys(name for name, _ in errors["default"]):
        print(f"| `{name}` |" + "".join(f" {errors[mode][name, precision]:.2f} |" for mode, precision in columns))


if __name__ == "__main__":
    main()
