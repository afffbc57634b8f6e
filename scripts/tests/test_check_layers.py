import subprocess
import sys
from pathlib import Path

import pytest


def check(root, header, included):
    (root / header).parent.mkdir(parents=True, exist_ok=True)
    (root / header).write_text(f"#pragma once\n#include {included}\n")
    script = Path(__file__).parents[1] / "check_layers.py"
    return subprocess.run([sys.executable, script, root], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("header", "included"),
    [
        ("core/a.hpp", "<type_traits>"),
        ("core/a.hpp", "<isotach/core/b.hpp>"),
        ("kernel/a.hpp", "<isotach/core/b.hpp>"),
        ("sid/a.hpp", "<boost/mp11/list.hpp>"),
        ("profile/a.hpp", "<nlohmann/json.hpp>"),
        ("storage/device_memory.hpp", "<cuda_runtime.h>"),
        ("isotach.hpp", "<isotach/backend/cuda/a.hpp>"),
    ],
)
def test_allowed(tmp_path, header, included):
    assert check(tmp_path, header, included).returncode == 0


@pytest.mark.parametrize(
    ("header", "included", "message"),
    [
        ("core/a.hpp", "<isotach/sid/b.hpp>", "a.hpp:2: core may not"),
        ("plan/a.hpp", "<isotach/sid/b.hpp>", "plan may not"),
        ("backend/cuda/a.hpp", "<isotach/backend/naive/b.hpp>", "backend/cuda may not"),
        ("dispatch/a.hpp", "<isotach/backend/naive/b.hpp>", "dispatch may not"),
        ("boundary/a.hpp", "<isotach/isotach.hpp>", "boundary may not"),
        ("kernel/a.hpp", "<nlohmann/json.hpp>", "kernel may not"),
        ("storage/a.hpp", "<cuda_runtime.h>", "storage may not"),
        ("core/a.hpp", '"../sid/b.hpp"', "full path"),
        ("extras/a.hpp", "<vector>", "no layer"),
    ],
)
def test_refused(tmp_path, header, included, message):
    result = check(tmp_path, header, included)
    assert result.returncode == 1
    assert message in result.stdout
