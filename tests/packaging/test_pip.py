"""Installs the package in each way into a clean environment, and builds and runs consumer/ against it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import isotach

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WAYS = "wheel", "sdist", "git"

NOTEBOOK = """
import isotach
module = isotach.compile('''
void routines(isotach::python_module& m) {
    m.module().def("field", [] {
        return isotach::make_field<float>(isotach::naive{}, isotach::domain{isotach::dims::k.range(-2, 3)});
    });
}''', flags=["-O0"])
print(module.field().shape, module.__file__)
"""


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Each way's folder, which holds its environment."""
    folder = tmp_path_factory.mktemp("pip")
    run(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "--outdir", folder, ROOT, cwd=folder)
    sources = [*folder.glob("*.whl"), *folder.glob("*.tar.gz"), f"git+{ROOT.as_uri()}"]

    def install(way, source):
        run(sys.executable, "-m", "venv", "--without-pip", way, cwd=folder)
        run(sys.executable, "-m", "pip", "--python", way, "install", "--no-compile", source, cwd=folder)
        return way, folder / way

    with ThreadPoolExecutor() as pool:
        return dict(pool.map(install, WAYS, sources))


@pytest.mark.parametrize("way", WAYS)
def test_a_model_builds_against_it(installed, way):
    folder = installed[way]
    python = folder / "bin/python"
    cmake_dir, include_dir = (
        run(python, "-m", "isotach", f"--{name}-dir", cwd=folder) for name in ("cmake", "include")
    )
    assert Path(cmake_dir).is_relative_to(folder)
    assert Path(include_dir).is_relative_to(folder)
    assert (Path(include_dir) / "isotach/isotach.hpp").is_file()
    assert (Path(include_dir).parent / "py.typed").is_file()
    options = f"-GNinja;-Disotach_ROOT={cmake_dir};-Dmethod=find_package;-Dlibrary=isotach;-Duse_CXX=ON"
    script = f"-Dsource={HERE / 'consumer'}", "-Dscratch=model", f"-Doptions={options}", "-P", HERE / "consume.cmake"
    run("cmake", *script, cwd=folder)
    assert include_dir in (folder / "model/build.ninja").read_text()


def test_the_version_and_the_licence_are_shared(installed):
    folder = installed["wheel"]
    (metadata,) = folder.glob(f"lib/*/site-packages/isotach-{isotach.__version__}.dist-info")
    assert (metadata / "licenses/LICENSE").read_text().startswith("BSD 3-Clause")
    assert run(folder / "bin/python", "-m", "isotach", "--version", cwd=folder) == isotach.__version__
    root = run(folder / "bin/python", "-m", "isotach", "--cmake-dir", cwd=folder)
    check = f"include({root}/isotach-config-version.cmake)\n"
    check += 'message(STATUS "${PACKAGE_VERSION} ${PACKAGE_VERSION_COMPATIBLE}")'
    (folder / "version.cmake").write_text(check)
    for wanted, verdict in ("0.0.1", " TRUE"), (isotach.__version__, " TRUE"), ("999", ""):
        answer = run("cmake", f"-DPACKAGE_FIND_VERSION={wanted}", "-P", "version.cmake", cwd=folder)
        assert answer == f"-- {isotach.__version__}{verdict}"


def test_notebooks_that_start_together_build_once(installed):
    folder = installed["wheel"]
    compiler = folder / "counting"
    compiler.write_text('#!/bin/sh\ncase "$*" in *" -o "*) echo >> log;; esac\nexec c++ "$@"\n')
    compiler.chmod(0o755)

    def notebook(_):
        return run(folder / "bin/python", "-c", NOTEBOOK, cwd=folder, CXX=str(compiler), ISOTACH_CACHE_DIR="cache")

    with ThreadPoolExecutor(3) as pool:
        (answer,) = set(pool.map(notebook, range(3)))
    assert answer.startswith(f"(5,) {folder}/cache/")
    assert (folder / "log").read_text() == "\n\n"  # nanobind's library and the module.
