"""A compiler, a library or a flag with which the headers would be wrong is refused in one line."""

import shutil
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
CLANG = pytest.param("clang++-19", marks=pytest.mark.skipif(not shutil.which("clang++-19"), reason="no clang++-19"))


def errors(compiler, flags, header="core/number.hpp"):
    command = [compiler, "-std=c++20", "-O2", *flags.split(), f"-I{INCLUDE}", "-x", "c++", "-S", "-o", "-", "-"]
    done = subprocess.run(command, input=f"#include <isotach/{header}>", capture_output=True, text=True, check=False)
    found = [line for line in done.stderr.splitlines() if " error: " in line]
    assert bool(found) == bool(done.returncode)
    return found


@pytest.mark.parametrize("compiler", ["g++", CLANG])
@pytest.mark.parametrize(
    "flags",
    [
        "-Ofast",
        "-ffast-math",
        "-ffinite-math-only",
        "-funsafe-math-optimizations",
        "-ffast-math -fno-finite-math-only",
        "-funsafe-math-optimizations -fsigned-zeros",
        "-freciprocal-math",
        "-O0 -funsafe-math-optimizations",
    ],
)
def test_fast_math_is_refused_whole_or_in_part(compiler, flags):
    (line,) = errors(compiler, flags)
    assert "isotach: -Ofast, -ffast-math and their parts" in line


@pytest.mark.parametrize("compiler", ["g++", CLANG])
@pytest.mark.parametrize("flags", ["-O0", "-O3", "-ffast-math -fno-fast-math", "-fno-math-errno -fno-trapping-math"])
def test_harmless_flags_are_not(compiler, flags):
    assert errors(compiler, flags) == []


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_nvccs_fast_math_is_refused_too(tmp_path):
    source = tmp_path / "model.cu"
    source.write_text("#include <isotach/backend/cuda/canary.hpp>\n")
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "-arch=sm_90", "-cubin", "--use_fast_math", f"-I{INCLUDE}"]
    done = subprocess.run(["nvcc", *flags, source], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "isotach__use_fast_math" in done.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-std=c++17", "needs C++20"),
        ("-U__GNUC__ -D__GNUC__=11", "g++ is too old"),
        ("-D__clang__ -D__clang_major__=18", "clang++ is too old"),
        ("-D__NVCC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=4", "nvcc is too old"),
        ("-DBOOST_VERSION_HPP -DBOOST_VERSION=107300", "Boost is too old"),
    ],
)
def test_an_old_version_ends_the_compilation_at_once(flags, words):
    (line,) = errors("g++", flags, "isotach.hpp")
    assert "isotach: " in line
    assert words in line
