"""What can be checked of the Jenkinsfile without a server."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
TEXT = re.sub(r"(?m)^\s*//.*", "", (ROOT / "jenkins/Jenkinsfile").read_text())


def test_every_command_is_a_constant_that_exists():
    commands = re.findall(r"\bsh(?: |\(script: )'([^']*)'(?:\n|, returnStdout: true\))", TEXT)
    assert len(commands) == len(re.findall(r"(?<![.\w])sh\b", TEXT)) > 0
    for command in commands:
        program, *arguments = command.split()
        if program == "make":
            assert re.search(rf"(?m)^{arguments[0]}:", (ROOT / "Makefile").read_text())
        elif command != "bash request.sh":
            assert os.access(ROOT / program, os.X_OK)


def test_groovy_never_sees_the_text_of_a_pull_request():
    assert not re.search("GITHUB_|CHANGE_|BRANCH_|JOB_|params", TEXT)


def test_the_stages_wait_for_the_words_that_the_request_prints():
    assert set(re.findall(r"requested\.contains\('(\w+)'\)", TEXT)) == {"test", "compare", "record"}
