"""Who may start what. The script runs alone in an empty folder, as it does in the pipeline."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "request.sh"


@pytest.fixture
def request_with(tmp_path):
    def run(**variables):
        environment = {"PATH": os.environ["PATH"], **variables}
        result = subprocess.run(["bash", SCRIPT], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        assert result.stdout or "Nothing to do" in result.stderr
        assert not list(tmp_path.iterdir())
        return result.stdout.split()

    return run


def comment(text, author="first-user", trusted="First-User, second_user\nthird"):
    return {"CHANGE_ID": "7", "GITHUB_COMMENT": text, "GITHUB_COMMENT_AUTHOR": author, "ISOTACH_TRUSTED_USERS": trusted}


def test_only_the_primary_branch_is_recorded(request_with):
    assert request_with() == ["test"]
    assert request_with(BRANCH_IS_PRIMARY="true") == ["test", "record"]
    assert request_with(BRANCH_IS_PRIMARY="true", **comment("/test")) == ["test"]


def test_a_push_to_a_pull_request_starts_nothing(request_with):
    assert request_with(CHANGE_ID="7", ISOTACH_TRUSTED_USERS="first-user") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/test", ["test"]),
        ("\r\n /perf\r\nThe loop is new.", ["compare"]),
        ("/perf\t/test /test", ["test", "compare"]),
        ("/test but not /perf", ["test"]),
        ("/test $(touch made) `touch made`; touch made", ["test"]),
        ("/test; touch made", []),
        ("/testing", []),
        ("> /test", []),
        ("record", []),
        ("*", []),
        ("", []),
    ],
)
def test_a_comment_begins_with_its_commands(request_with, text, words):
    assert request_with(**comment(text)) == words


@pytest.mark.parametrize("author", ["first-user", "SECOND_USER", "third"])
def test_listed_users_are_obeyed(request_with, author):
    assert request_with(**comment("/test", author)) == ["test"]


@pytest.mark.parametrize("author", ["first", "user", "*", "second_user third", " ", "", "$(touch made)"])
def test_others_are_not(request_with, author):
    assert request_with(**comment("/test", author)) == []


@pytest.mark.parametrize("trusted", ["", "*"])
def test_nobody_is_trusted_by_default(request_with, trusted):
    assert request_with(**comment("/test", trusted=trusted)) == []
