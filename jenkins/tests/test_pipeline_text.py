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


def test_a_build_with_nothing_to_do_is_not_red():
    assert not re.search(r"NOT_BUILT|ABORTED|currentBuild\.result\s*=[^=]|\b(error|unstable)\b", TEXT)


def test_only_a_run_of_the_tests_ends_their_pending_status():
    stages = re.split(r"\n {8}stage\(", TEXT)
    pending, verdict = (stage for stage in stages if "'isotach/tests'" in stage)
    assert "createStatus('pending'" in pending and "not { triggeredBy 'IssueCommentCause' }" in pending
    assert "requested.contains('test')" in verdict and "currentBuild.currentResult == 'SUCCESS'" in verdict
    testing = [n for n, stage in enumerate(stages) if re.search("regression.sh|make (test|sanitize)", stage)]
    assert stages.index(pending) < min(testing) and max(testing) < stages.index(verdict)
