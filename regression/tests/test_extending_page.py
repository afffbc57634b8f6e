"""docs/guides/extending.md shows the sources that the tests compile, whole."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs/guides"


def test_the_page_shows_exactly_its_sources():
    shown = re.findall(r"```cpp\n(.*?)```", (DOCS / "extending.md").read_text(), re.DOTALL)
    assert sorted(shown) == sorted(path.read_text() for path in (DOCS / "extending").iterdir())


def test_the_backend_is_under_100_lines():
    assert len((DOCS / "extending/threaded.hpp").read_text().splitlines()) < 100
