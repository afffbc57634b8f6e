"""What this machine can execute, as the kernel tells it. A node without a compiler cannot ask what `native` means."""

import platform
import re
from collections.abc import Iterable
from pathlib import Path

# The x86 extensions that Linux and the compilers call differently.
_MACROS = {"abm": "lzcnt", "bmi1": "bmi", "pclmulqdq": "pclmul", "pni": "sse3", "sha_ni": "sha"}


def features() -> set[str]:
    """The architecture, its extensions and the models of the GPUs."""
    found = {platform.machine()}
    for file in Path("/proc").glob("cpuinfo"):
        for line in re.findall(r"^(?:flags|Features)\s*:(.*)", file.read_text(), re.MULTILINE)[:1]:
            found.update(line.split())
    for file in Path("/proc/driver/nvidia/gpus").glob("*/information"):
        found.update(f"GPU {model}" for model in re.findall(r"^Model:\s*(.*)", file.read_text(), re.MULTILINE))
    return found


def needed_features(macros: Iterable[str], uses_gpu: bool) -> list[str]:
    """Those of this machine that code may use if the compiler defines these macros. On x86 many are no instructions."""
    defined = {name.replace("_", "").lower() for name in macros if name.startswith("__")}

    def is_needed(feature: str) -> bool:
        if feature.startswith("GPU "):
            return uses_gpu
        return platform.machine() != "x86_64" or _MACROS.get(feature, feature).replace("_", "") in defined

    return sorted(filter(is_needed, features()))
