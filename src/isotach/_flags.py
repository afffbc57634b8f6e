"""The flags that the headers need, from the file that CMake reads too."""

import tomllib
from collections.abc import Sequence

from isotach._installation import cmake_dir


def compiler_flags(
    *, cuda: bool = False, reproducible: bool = False, host: Sequence[str] = (), may_be_old_gnu: bool = True
) -> list[str]:
    """For nvcc or a host compiler. `host` has more flags for the latter. An old g++ is one before 12.3."""
    known = tomllib.loads((cmake_dir() / "isotach-flags.toml").read_text())

    def chosen(**names: bool) -> list[str]:
        return [flag for name, is_wanted in names.items() if is_wanted for flag in known[name].split()]

    own = chosen(standard=True, nvcc=cuda, reproducible=reproducible, reproducible_nvcc=reproducible and cuda)
    for_host = chosen(openmp=True, reproducible_host=reproducible, reproducible_old_gnu=reproducible and may_be_old_gnu)
    return [*own, *(f"-Xcompiler={flag}" if cuda else flag for flag in (*for_host, *host))]
