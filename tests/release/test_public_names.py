"""Each public name of the headers is in the reference's index, and the release program uses it."""

import re
from pathlib import Path

import pytest
from public_names import Name, public_names, without_comments_and_strings

ROOT = Path(__file__).resolve().parents[2]
# Kernels read these, so they cannot be private. They are not in the index, and may change.
THE_LIBRARYS_OWN = {Name("domain", member) for member in ("rank", "axis", "has", "box")}
# These need another language's build, so its tests stand in for the program.
FOREIGN = {"in", "out", "inout", "communicator", "fortran_module", "generate_fortran", "python_module"}
FOUND = public_names(ROOT / "include/isotach") - THE_LIBRARYS_OWN


def table_under(heading):
    """The quoted words of each row's first and last cell."""
    section = (ROOT / "docs/reference/reference.md").read_text().split(f"\n{heading}\n")[1].split("\n#")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    return [(re.findall(r"`(.+?)`", row[0]), re.findall(r"`(.+?)`", row[-1])) for row in rows]


LISTED = {Name("", name) for _, names in table_under("## Index") for name in names} | {
    Name(owner, name) for owners, names in table_under("### Members") for owner in owners or ["auto"] for name in names
}


def code_in(*folders):
    files = [file for folder in folders for file in (ROOT / "tests" / folder).rglob("*")]
    return "\n".join(file.read_text() for file in files if file.suffix in (".cpp", ".hpp", ".cu"))


def is_used(owner, name, code):
    if name.startswith("ISOTACH_"):
        return re.search(rf"\b{name}\b", re.sub("//.*", "", code))
    before = r"(\.|::)" if owner else r"\biso(tach)?::"
    return re.search(rf"{before}{name}\b", without_comments_and_strings(code))


def test_the_index_has_every_public_name():
    assert sorted(FOUND - LISTED) == [], "List it in docs/reference/reference.md, or hide it"


def test_the_index_has_no_name_that_the_headers_lack():
    assert sorted(name for name in LISTED - FOUND if not name.owner) == []


def test_the_program_uses_every_public_name():
    program, foreign = code_in("release"), code_in("fortran", "python")
    foreign += (ROOT / "cmake/package/isotach-fortran.cmake").read_text()  # Each Fortran test builds its `main`.
    unused = [
        each
        for each in FOUND | LISTED
        if not is_used(*each, foreign if (each.owner or each.name) in FOREIGN else program)
    ]
    assert sorted(unused) == [], "Add a use to tests/release"


@pytest.mark.parametrize(
    ("code", "expected"),
    [("iso::log(x);", True), ("iso::log10(x);", False), ("std::log(x);", False), ('"iso::log" // iso::log', False)],
)
def test_a_use_is_the_whole_name_in_code(code, expected):
    assert bool(is_used("", "log", code)) == expected


def test_declarations_of_each_kind_are_found(tmp_path):
    (tmp_path / "header.hpp").write_text(
        """#define ISOTACH_SWITCH 1
namespace isotach {
namespace detail {
struct hidden {};
}  // namespace detail
/// Not `commented()`; {
template <class T = detail::hidden, int N = (1 + 2)>
    requires(sizeof(T) > 0)
[[nodiscard]] std::vector<T> function(T given = {}) {
    return {local(given)};
}
enum kind : int { one, two };
template <class T>
class thing : public T {
    int before_;

public:
    using type = int;
    thing() : before_(0) {}
    int method() const { return before_; }
    long first = 0, second{};
    friend bool operator==(thing, thing) = default;

private:
    void helper();
};
template <>
struct detail::traits<thing<int>> {
    int inside;
};
using detail::lifted;
namespace op {
inline constexpr detail::hidden variable{};
}  // namespace op
}  // namespace isotach
"""
    )
    names = ["ISOTACH_SWITCH", "function", "kind", "one", "two", "thing", "lifted", "op::variable"]
    members = ["type", "method", "first", "second"]
    assert public_names(tmp_path) == {Name("", n) for n in names} | {Name("thing", n) for n in members}
