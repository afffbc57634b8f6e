"""Times speed.cpp with and without the reproducible mode."""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from package import rounds
from suite import Results, add_output, exit_after, positive, show
from toolchain import DEVICES, HERE, in_both_modes, native_toolchain


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=DEVICES)
    parser.add_argument("--size", type=positive, nargs=3, default=[512, 512, 80], metavar=("NI", "NJ", "NK"))
    parser.add_argument("--arch", default="native", help="the GPU architecture, such as sm_90")
    parser.add_argument("-I", dest="folders", action="append", default=[], help="a folder with Boost")
    add_output(parser)
    options = parser.parse_args()

    toolchain, device = native_toolchain(options.folders, options.arch), DEVICES[options.backend]
    results = Results(options.output / f"maths-{options.backend}.json", toolchain.compiler(device).facts())
    results.context["size"] = "x".join(map(str, options.size))
    for mode, name, precision, *times in in_both_modes(toolchain, device, HERE / "maths" / "speed.cpp", *options.size):
        results.entries += rounds(f"maths/{options.backend}/{name}/{precision}/{mode}", map(float, times))
    return show([results.save()])


if __name__ == "__main__":
    exit_after(main)
