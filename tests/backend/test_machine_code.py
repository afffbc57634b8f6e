"""The code that the compilers make of the diffusion program. Right results cannot show that it has become slow."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from isotach._flags import compiler_flags

ROOT = Path(__file__).resolve().parents[2]
COMMON = ["-O3", f"-I{ROOT / 'include'}", str(ROOT / "perftests" / "library" / "minimal.cpp"), "-o", "-"]


def only_function(command, pattern):
    text = subprocess.run([*command, *COMMON], check=True, capture_output=True, text=True).stdout
    (body,) = re.findall(pattern, text, re.MULTILINE | re.DOTALL)
    return body


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("g++"), reason="needs g++ on x86-64")
@pytest.mark.parametrize(("processor", "register"), [("znver3", "%ymm"), ("skylake-avx512", "%zmm")])
def test_cpu_register_tile_is_vectorised_inlined_and_shares_its_stages(processor, register):
    command = ["g++", "-S", *compiler_flags(), f"-march={processor}"]
    body = only_function(
        command, r"^_ZN7isotach6detail11sweep_tiles\w+(?:\.(?:isra|constprop)\.\d+)*:$.*?\.cfi_endproc"
    )
    instructions = re.findall(r"^\t([a-z]\w*)\t?(.*)$", body, re.MULTILINE)

    comparisons = [operands for name, operands in instructions if name.startswith("vcmp")]
    assert len(comparisons) == 2 * 4 + 5  # One for each face of a column of four cells.
    assert all(register in operands for operands in comparisons)
    calls = [operands for name, operands in instructions if name == "call"]
    assert all("store_part" in operands and register != "%zmm" for operands in calls)
    assert any(name.startswith("vmovnt") for name, _ in instructions)
    # Accessors that go through memory show as copies of 16 bytes to the stack.
    assert sum(bool(re.match(r"%xmm\d+, .*\(%r[bs]p\)", operands)) for _, operands in instructions) < 8


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_gpu_register_tile_loads_vectors_before_it_stores_and_stays_in_registers():
    command = ["nvcc", "-x", "cu", "-ptx", "-arch=sm_90", *compiler_flags(cuda=True)]
    body = only_function(command, r"\.entry \w*task_kernel.*?^}")
    accesses = re.findall(r"\b(?:ld|st)\.(?:global|local)\S*", body)

    assert set(accesses) == {"ld.global.v2.f64", "st.global.v2.f64", "st.global.f64"}
    assert accesses == sorted(accesses, key=lambda access: access.startswith("st"))
    assert "call" not in body
    assert "trap" not in body
