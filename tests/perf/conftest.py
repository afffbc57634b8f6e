import pytest

from isotach.perf.__main__ import main


@pytest.fixture
def perf(capfd):
    """Runs the command, and gives its exit status, output and errors."""

    def call(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        out, err = capfd.readouterr()
        assert "Traceback" not in err, err
        return status, out, err

    return call
