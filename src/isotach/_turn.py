"""Lets one process build while the others wait. It only saves work: a cache stays right if two build at once."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# How long a holder can be silent before it counts as dead.
_PATIENCE_SECONDS = 20.0


def _make_when_free(marker: Path) -> None:
    """Only this machine's clock measures the silence, since a file server's can differ."""
    last_sign, since = None, time.monotonic()
    while True:
        with suppress(FileExistsError):
            return marker.mkdir()
        with suppress(FileNotFoundError):
            if (sign := marker.stat().st_mtime_ns) != last_sign:
                last_sign, since = sign, time.monotonic()
            elif time.monotonic() - since > _PATIENCE_SECONDS:
                marker.rmdir()
        time.sleep(_PATIENCE_SECONDS / 100)


@contextmanager
def _marked(marker: Path) -> Iterator[None]:
    """Making a folder is atomic on every file system. Its holder keeps touching it, to show that it lives."""
    _make_when_free(marker)
    done = threading.Event()

    def give_signs() -> None:
        while not done.wait(_PATIENCE_SECONDS / 10):
            with suppress(OSError):
                os.utime(marker)

    signs = threading.Thread(target=give_signs, daemon=True)
    signs.start()
    try:
        yield
    finally:
        done.set()
        signs.join()
        with suppress(OSError):
            marker.rmdir()


@contextmanager
def turn_in(folder: Path) -> Iterator[None]:
    """`flock` ends with its process, but Lustre can be mounted without it, and Cray's DVS lacks it."""
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            pass
        else:
            try:
                yield
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)  # A child that was forked meanwhile holds the same open file.
            return
    with _marked(folder / "building"):
        yield
