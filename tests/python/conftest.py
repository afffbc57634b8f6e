"""One cache for the whole run, and the module of routines.cpp."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import isotach

SOURCE = Path(__file__).with_name("routines.cpp").read_text()
HAS_MPI = bool(shutil.which("mpicxx") and importlib.util.find_spec("mpi4py"))
HAS_GPU = bool(
    shutil.which("nvcc")
    and shutil.which("nvidia-smi")
    and subprocess.run(["nvidia-smi"], capture_output=True).returncode == 0
)
OPTIONS = {"cuda": HAS_GPU, "mpi": HAS_MPI, "flags": ["-O0", *["-DWITH_MPI"] * HAS_MPI]}


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """The name has what a rule for make or a shell would trip over. nvcc itself passes names to a shell."""
    with pytest.MonkeyPatch.context() as patch:
        if "ISOTACH_CACHE_DIR" not in os.environ:
            patch.setenv("ISOTACH_CACHE_DIR", str(tmp_path_factory.mktemp("cache") / ("a" if HAS_GPU else "a $b #c")))
        yield Path(os.environ["ISOTACH_CACHE_DIR"])


@pytest.fixture(scope="session")
def build():
    """The source and the options of the module."""
    return SOURCE, OPTIONS


@pytest.fixture(scope="session")
def module(cache):
    return isotach.compile(SOURCE, **OPTIONS)


@pytest.fixture
def gpu():
    if not HAS_GPU:
        pytest.skip("there is no GPU, or no nvcc")
