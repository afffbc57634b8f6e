"""Files that a compiler makes, kept until something that they depend on changes. Processes can share the folder.

Each build has a folder of its own and ends with its record, so no file changes under a process that has loaded it,
and finding one needs neither a lock nor the right to write.
"""

import atexit
import dataclasses
import functools
import hashlib
import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from isotach._record import Record, hash_of
from isotach._turn import turn_in


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def cache_dir() -> Path:
    if chosen := os.environ.get("ISOTACH_CACHE_DIR"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "isotach"


@functools.cache
def _spare_dir() -> Path:
    """For a process that cannot write to the cache. It ends with that process, and not with a forked child."""
    folder, owner = tempfile.mkdtemp(prefix="isotach-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return Path(folder).absolute()


def roots() -> list[Path]:
    """The folders that hold builds."""
    return [cache_dir(), _spare_dir()] if _spare_dir.cache_info().currsize else [cache_dir()]


def _builds(key: str, name: str) -> Iterator[tuple[Path, Record, str]]:
    """The file, its record and its hash, from the latest on. A record is named after its own hash."""
    for root in roots():
        try:
            listed = sorted((root / key).glob("*/*.json"), reverse=True)
        except OSError:
            continue
        for file in listed:
            if hash_of(file) == file.stem:
                record, content = json.loads(file.read_text())
                yield file.with_name(name), Record(**record), content


def find(key: str, name: str, compiler: str | None) -> Path | str | None:
    """The file, or else what is wrong with the latest one, if there is any."""
    faults = []
    for file, record, content in _builds(key, name):
        fault = record.difference(compiler) or (None if hash_of(file) == content else f"{file} is damaged")
        if fault is None:
            return file.resolve()
        faults.append(fault)
    return faults[0] if faults else None


def _build(folder: Path, name: str, make: Callable[[Path], Record]) -> Path:
    start = time.time_ns()
    try:
        record = make(folder / name)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    # A source that was saved during the build may or may not be in it.
    if not any(stamp and start <= stamp[0] <= time.time_ns() for _, stamp, _ in record.files.values()):
        unfinished = folder / "record"
        unfinished.write_text(json.dumps([dataclasses.asdict(record), hash_of(folder / name)]))
        unfinished.replace(folder / f"{hash_of(unfinished)}.json")
    return (folder / name).resolve()


def cached(key: str, name: str, compiler: str, make: Callable[[Path], Record]) -> Path:
    """The file for `key`. If there is none that is up to date and whole, `make(path)` writes it."""
    if isinstance(found := find(key, name, compiler), Path):
        return found
    with ExitStack() as held:

        def take_turn(root: Path) -> Path:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (root / key).mkdir(exist_ok=True)
            held.enter_context(turn_in(root / key))
            (own := root / key / f"{time.time_ns():x}-{uuid.uuid4().hex[:8]}").mkdir()
            return own

        try:
            folder = take_turn(cache_dir())
        except OSError:
            folder = take_turn(_spare_dir())
        if isinstance(found := find(key, name, compiler), Path):
            folder.rmdir()
            return found
        return _build(folder, name, make)
