"""The outcomes of finished batches, from which an interrupted run goes on."""

import hashlib
import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from batch import Outcome, Tools


def key(tools: Tools, kinds: Iterable[str], include: Path, generator: Path) -> str:
    """Changes with anything that could change an outcome."""
    headers = {str(path.relative_to(include)): path for path in include.rglob("*.hpp")}
    sources = (path.relative_to(generator) for path in generator.rglob("*") if path.suffix in (".py", ".hpp"))
    own = {str(path): generator / path for path in sources if path.parts[0] != "tests"}
    files = {name: path.read_text() for name, path in (headers | own).items()}
    versions = [subprocess.check_output([words[0], "--version"], text=True) for words in tools.compilers.values()]
    described = [files, vars(tools), sorted(set(kinds)), versions, np.__version__, os.environ.get("CPATH")]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:16]


def save(path: Path, outcome: Outcome) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(vars(outcome)))
    partial.replace(path)


def load(path: Path) -> Outcome | None:
    try:
        saved = json.loads(path.read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        return None
    failures = [(seed, message) for seed, message in saved.pop("failures")]
    return Outcome(**{name: Counter(counts) for name, counts in saved.items()}, failures=failures)
