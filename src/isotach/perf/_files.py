"""Reads Google Benchmark's JSON as it is saved, and writes files whole or not at all."""

import json
import os
import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# A string, or NaN and infinity as older releases of Google Benchmark spell them.
_C_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|(-?(?:nan|NaN)(?:\(ind\))?|-?inf)(?=\s*[,}])')
_END_OF_ENTRY = "\n    }"


class InputError(Exception):
    """Something that the user can put right, with a message that says what."""


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _loads(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        return json.loads(_C_NUMBER.sub(lambda found: "NaN" if found[1] else found[0], text), strict=False)


def _cause(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "it is empty"
    if not text.lstrip().startswith("{"):
        return f"it is not JSON, but starts with {text.strip()[:30]!r}; save results with --benchmark_out=FILE"
    if error.msg == "Extra data":
        return f"more text follows the JSON, at line {error.lineno}; save each run with --benchmark_out=FILE"
    if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]*[\s\0\ufffd]*", error.doc[error.pos :]):
        return f"it is cut short at line {error.lineno}: the run or the copy did not finish"
    return f"it is not valid JSON at line {error.lineno}: {error.msg}"


def read_json(path: Path, *, keep_unfinished: bool = False) -> Any:
    """With `keep_unfinished`, a run that crashed gives its complete entries and a failure named after the file."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data), errors="replace")
        return _loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        if keep_unfinished and _END_OF_ENTRY in text:
            complete = text.rpartition(_END_OF_ENTRY)[0]
            ending = json.dumps({"name": path.stem, "error_occurred": True, "error_message": "it stopped early"})
            try:
                return _loads(f"{complete}{_END_OF_ENTRY}, {ending}]}}")
            except json.JSONDecodeError:
                pass
        raise InputError(f"{path}: {_cause(text, error)}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: it is not Google Benchmark JSON: {error}") from error


def check_writable(path: Path) -> None:
    """Makes its folder. For use before long work."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot make this folder: {error.strerror}") from error
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: cannot write here, as it is not a plain file")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: cannot write in its folder")


def write_atomically(path: Path, text: str) -> None:
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
