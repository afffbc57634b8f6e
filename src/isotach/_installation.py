"""Where the headers and the CMake files are: inside an installed package, or round the package of a checkout."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IS_INSTALLED = (_PACKAGE / "include").is_dir()


def include_dir() -> Path:
    """The folder that holds `isotach/isotach.hpp`."""
    return (_PACKAGE if _IS_INSTALLED else _PACKAGE.parents[1]) / "include"


def cmake_dir() -> Path:
    """The folder to give CMake as `isotach_ROOT`."""
    return _PACKAGE / "share/cmake/isotach" if _IS_INSTALLED else _PACKAGE.parents[1] / "cmake/package"


def read_version() -> str:
    return str(re.findall(r'version\[\] = "(.+)"', (include_dir() / "isotach/core/version.hpp").read_text())[0])
