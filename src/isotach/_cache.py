"""Files that a compiler makes, kept until one of their sources changes. Processes can share the folder."""

import fcntl
import hashlib
import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def cache_dir() -> Path:
    if chosen := os.environ.get("ISOTACH_CACHE_DIR"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isotach"


def _prerequisites(rule: str) -> list[str]:
    """The files after the colon of a rule for make."""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(":")[2])
    return [str(Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")).absolute()) for word in words]


def _stamp(files: list[str]) -> str:
    return digest([(found.st_mtime_ns, found.st_size) for found in map(os.stat, files)])


def cached(key: str, suffix: str, make: Callable[[Path], str]) -> Path:
    """The file for `key`. If there is none yet, `make(path)` writes it, and returns a rule for make with its sources.

    A file is named after the state of its sources and appears whole, so none ever changes under a process that has
    loaded it. The lock ends with its process.
    """
    cache_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = cache_dir() / key
    folder.mkdir(exist_ok=True)
    listing = folder / "sources.json"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return (folder / f"{_stamp(json.loads(listing.read_text()))}{suffix}").resolve(strict=True)
        except (OSError, ValueError):
            pass  # It was never built, or a source has changed.
        unfinished = folder / f"unfinished{suffix}"
        start = time.time_ns()
        sources = [name for name in _prerequisites(make(unfinished)) if not Path(name).is_relative_to(folder)]
        # A source that was saved during the build may or may not be in it.
        is_settled = not any(start <= Path(name).stat().st_mtime_ns <= time.time_ns() for name in sources)
        listing.write_text(json.dumps(sources))
        return unfinished.replace(folder / f"{_stamp(sources) if is_settled else start}{suffix}").resolve()
