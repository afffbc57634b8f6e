"""Says where Isotach's C++ files are, for a build system."""

import argparse

import isotach


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m isotach", description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--cmake-dir", action="store_true", help="print the folder to give CMake as isotach_ROOT")
    choice.add_argument("--include-dir", action="store_true", help="print the folder of the headers")
    choice.add_argument("--version", action="version", version=isotach.__version__)
    print(isotach.cmake_dir() if parser.parse_args().cmake_dir else isotach.include_dir())


if __name__ == "__main__":
    _main()
