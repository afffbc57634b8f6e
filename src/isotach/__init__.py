"""Stencils for weather and climate models: the C++ headers, their CMake package, and a compiler for notebooks."""

from isotach._compile import compile
from isotach._field import Field
from isotach._installation import cmake_dir, include_dir, read_version
from isotach._toolchain import CompileError

__version__ = read_version()
del read_version

__all__ = ["CompileError", "Field", "__version__", "cmake_dir", "compile", "include_dir"]
