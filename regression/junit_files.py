"""The results of the matrix as JUnit files: a suite for each configuration, and a case for each problem."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from junitparser import Failure, JUnitXml, Skipped, TestCase, TestSuite


@dataclass(frozen=True)
class Configuration:
    backend: str
    precision: str
    ranks: int

    @property
    def name(self) -> str:
        return f"{self.backend}/{self.precision}/{self.ranks}"

    @property
    def file_name(self) -> str:
        return f"{self.backend}-{self.precision}-{self.ranks}.xml"


@dataclass(frozen=True)
class Outcome:
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    details: str = ""
    seconds: float = 0


def commit(checkout: Path) -> str:
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return "unknown"
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(describe, stdout=subprocess.PIPE, text=True).stdout.strip() or "unknown"


def printable(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def write_suite(folder: Path, configuration: Configuration, outcomes: dict[str, Outcome], **properties: str) -> None:
    suite = TestSuite(configuration.name)
    suite.timestamp = datetime.now(UTC).isoformat(timespec="seconds")
    for key, value in (vars(configuration) | properties).items():
        suite.add_property(key, str(value))
    for problem, outcome in outcomes.items():
        case = TestCase(problem, classname=configuration.name, time=round(outcome.seconds, 3))
        if outcome.status != "passed":
            result = (Failure if outcome.status == "failed" else Skipped)(printable(outcome.message))
            result.text = printable(outcome.details)
            case.result = [result]
        suite.add_testcase(case)
    document = JUnitXml()
    document.add_testsuite(suite)
    unfinished = folder / f"{configuration.file_name}.part"
    document.write(str(unfinished))
    unfinished.replace(folder / configuration.file_name)
