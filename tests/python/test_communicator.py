"""A routine that takes mpi4py's communicator."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import isotach

HERE = Path(__file__).parent


def test_three_ranks(module, build, tmp_path):
    if not build[1]["mpi"]:
        pytest.skip("there is no MPI, or no mpi4py")
    (tmp_path / "build.json").write_text(json.dumps(build))
    launch = [HERE.parents[1] / "examples/common/launch.sh", "3", sys.executable, "-m", "mpi4py"]
    done = subprocess.run(
        [*launch, HERE / "on_ranks.py", tmp_path / "build.json"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(HERE), str(Path(isotach.__file__).parents[1])])},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("passed") == 3
