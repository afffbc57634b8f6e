"""Every code block of the manual is a quote of a file, or is checked here. manual_pages.py describes the contexts."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nanobind
import pytest
from manual_pages import PAGES, ROOT, blocks, filled, left_out

from isotach._flags import compiler_flags

CONTEXTS = Path(__file__).with_name("contexts")
CXX = os.environ.get("CXX", "c++")
FLAGS = [*compiler_flags(), f"-I{ROOT / 'include'}"]
WITHOUT_CONTEXT = ("sh", "json", "toml")  # tests/perf runs the layout in TOML.


def all_blocks(language):
    found = (block for name in PAGES for block in blocks(ROOT / name) if block.language == language)
    return [pytest.param(block, id=f"{block.page.name}#{block.name}") for block in found]


def succeed(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"there is no {program}")


def folder_with(header, *folders):
    return next((folder for folder in folders if Path(folder, header).exists()), None)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A copy of the contexts, with the blocks in them."""
    folder = tmp_path_factory.mktemp("manual")
    for context in CONTEXTS.rglob("*.in"):
        target = folder / context.relative_to(CONTEXTS).with_suffix("")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(filled(context))
    return folder


@pytest.mark.parametrize("name", PAGES)
def test_every_block_is_a_quote_or_has_a_context(name):
    missing = left_out(ROOT / name, CONTEXTS.rglob("*.in"))
    lines = [f"@{name}#{block.name}" for block in missing if block.language not in WITHOUT_CONTEXT]
    assert lines == [], "Write <!-- from PATH --> above each, or put these lines into tests/docs/contexts/"


def test_the_language(work):
    succeed(CXX, *FLAGS, "-fsyntax-only", work / "language.cpp")


def test_with_other_libraries(work):
    require("mpicxx")
    kokkos = folder_with("Kokkos_Core.hpp", "/usr/include", "/usr/include/trilinos")
    if not kokkos or not folder_with("metis.h", "/usr/include"):
        pytest.skip("there is no Kokkos, or no METIS")
    folders = [kokkos, nanobind.include_dir(), sysconfig.get_path("include")]
    succeed("mpicxx", *FLAGS, "-fsyntax-only", *(f"-I{folder}" for folder in folders), work / "libraries.cpp")


def test_with_netcdf(work):
    require("mpicxx")
    if not folder_with("netcdf.h", "/usr/include"):
        pytest.skip("there is no NetCDF")
    succeed("mpicxx", *FLAGS, "-fsyntax-only", work / "files.cpp")


def test_the_gpu(work):
    require("nvcc")
    flags = *compiler_flags(cuda=True), f"-I{ROOT / 'include'}"
    succeed("nvcc", *flags, "-ptx", "gpu.cu", cwd=work)


def test_fortran_by_the_makefile(work):
    require("gfortran", "mpicxx", "make")
    folder = work / "fortran"
    succeed("make", f"ISOTACH={ROOT}", "model", "on_ranks.o", cwd=folder, MAKEFLAGS="")
    succeed(folder / "model")


def test_python(work):
    succeed(sys.executable, work / "session.py", PYTHONPATH=str(ROOT / "src"), ISOTACH_CACHE_DIR=str(work / "cache"))


@pytest.mark.parametrize("project", sorted(path.name for path in (CONTEXTS / "cmake").iterdir()))
def test_a_cmake_project_configures(work, project):
    require("ninja", *["gfortran"] * (project == "fortran"))
    folder = work / "cmake" / project
    lists = folder / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("/path/to/isotach", f'"{ROOT}"'))
    for source in "main.cpp", "model.cpp", "dynamics.cpp", "model.f90":
        (folder / source).touch()
    prefix = work / "prefix"
    if not prefix.exists():
        succeed("cmake", "-S", ROOT, "-B", work / "install", "-GNinja", "-DBUILD_TESTING=OFF", "-DISOTACH_MPI=OFF")
        succeed("cmake", "--install", work / "install", "--prefix", prefix)
    places = f"-Disotach_ROOT={prefix}", f"-Dnanobind_ROOT={nanobind.cmake_dir()}"
    succeed("cmake", "-S", folder, "-B", folder / "build", "-GNinja", f"-DPython_EXECUTABLE={sys.executable}", *places)


@pytest.mark.parametrize("block", all_blocks("sh"))
def test_commands_parse_and_name_files_that_exist(block):
    succeed("bash", "-n", "-c", block.text)
    paths = re.findall(r"(?<![\w/.])(?:docs|examples|fuzz|jenkins|perftests|scripts|tests)/[\w/.]+", block.text)
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("block", all_blocks("json"))
def test_json_parses(block):
    assert json.loads(block.text)


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("# Top\n```cpp\nint a;\n\nint b = c;\n```\n```c++\nint d;\n```\n```\noutput\n```\n")
    return path


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ("", ["top", "top:2"]),
        ("@page.md#top\n", ["top:2"]),
        ("@page.md#top 1\n@page.md#top:2\n", ["top"]),
        ("@page.md#top 1\n    @page.md#top 2\n@page.md#top:2\n", []),
    ],
)
def test_blocks_without_a_context_are_found(page, tmp_path, context, expected):
    (tmp_path / "a.in").write_text(context)
    assert [block.name for block in left_out(page, [tmp_path / "a.in"], tmp_path)] == expected


def test_a_wrong_block_fails_at_its_line(page, tmp_path):
    (tmp_path / "a.in").write_text("@page.md#top 2\n")
    (tmp_path / "a.cpp").write_text(filled(tmp_path / "a.in", tmp_path))
    with pytest.raises(AssertionError, match=r"page\.md:5:"):
        succeed(CXX, "-fsyntax-only", tmp_path / "a.cpp")
