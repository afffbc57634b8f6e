"""Times speed.cpp with and without the reproducible mode."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from package import rounds
from suite import Results, add_output, exit_after, show
from toolchain import DEVICES, HERE, MODES, add_boost_option, native_toolchain, output_of


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=DEVICES)
    parser.add_argument("--size", type=int, nargs=3, default=[512, 512, 80], metavar=("NI", "NJ", "NK"))
    parser.add_argument("--arch", default="native", help="the GPU architecture, such as sm_90")
    add_boost_option(parser)
    add_output(parser)
    options = parser.parse_args()

    toolchain, size = native_toolchain(options.folders, options.arch), list(map(str, options.size))
    compilers = {mode: toolchain.compiler(DEVICES[options.backend], mode == "reproducible") for mode in MODES}
    results = Results(options.output / f"maths-{options.backend}.json", compilers["default"].facts())
    results.context["size"] = "x".join(size)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        source = HERE / "maths" / "speed.cpp"
        executables = list(pool.map(lambda mode: toolchain.build(compilers[mode], source, Path(folder, mode)), MODES))
        for mode, executable in zip(MODES, executables, strict=True):
            for name, precision, *times in output_of(executable, *size):
                results.entries += rounds(f"maths/{options.backend}/{name}/{precision}/{mode}", map(float, times))
    return show([results.save()])


if __name__ == "__main__":
    exit_after(main)
