"""What a build depended on, and whether all of that is still the same."""

import enum
import hashlib
import os
import stat
from dataclasses import dataclass

from isotach import _processor

_SEARCH_VARIABLES = "CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"


class Role(enum.StrEnum):
    """What a file means to a node that has no compiler."""

    OWN = "own"  # It must be the same.
    INSTALLED = "installed"  # It lies in the compiler's own search paths, and may be missing as the compiler is.
    TOOL = "tool"  # A program or a shared library. None of it is in the module.


def stamp_of(name: str) -> list[int] | None:
    """None unless it is a plain file. Copying a file's times does not set the time of its last change."""
    try:
        found = os.stat(name)  # noqa: PTH116 (There are thousands, and a Path takes longer than the call.)
    except OSError:
        return None
    return [found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino] if stat.S_ISREG(found.st_mode) else None


def hash_of(name: str | os.PathLike[str]) -> str | None:
    try:
        with open(name, "rb") as file:  # noqa: PTH123
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return None


def search_variables() -> dict[str, list[str]]:
    return {name: os.environ[name].split(os.pathsep) if os.environ.get(name) else [] for name in _SEARCH_VARIABLES}


@dataclass
class Record:
    """A relative name counts from the current folder, now as then."""

    compiler: str
    variables: dict[str, list[str]]
    features: list[str]
    files: dict[str, tuple[Role, list[int] | None, str | None]]  # With the stamp and the hash.
    absent: list[str]  # Where the compiler looked, or would have. A folder ends in a slash.

    def difference(self, compiler: str | None) -> str | None:
        """Why a build would now give something else. `compiler` is its identity, or None if none runs here."""
        if compiler is None:
            if lacking := set(self.features) - _processor.features():
                return f"it needs {', '.join(sorted(lacking))}, which this machine lacks"
            for name, now in search_variables().items():
                if _existing(now) != _existing(self.variables[name]):
                    return f"it was built with {name}={os.pathsep.join(self.variables[name])}"
        elif (compiler, search_variables()) != (self.compiler, self.variables):
            return "the compiler has changed"
        for name, (role, stamp, content) in self.files.items():
            found = stamp_of(name)
            if found == stamp or (compiler is None and (role == Role.TOOL or (role == Role.INSTALLED and not found))):
                continue
            if found is None or hash_of(name) != content:
                return f"{name} {'has changed' if found else 'is missing'}"
        return next((f"{name} is new" for name in self.absent if _is_there(name)), None)


def _is_there(name: str) -> bool:
    return os.access(name, os.F_OK) and (name.endswith("/") or stamp_of(name) is not None)


def _existing(folders: list[str]) -> list[str]:
    return [folder for folder in folders if os.access(folder or ".", os.F_OK)]
