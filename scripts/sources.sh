# shellcheck shell=bash
# Shared by lint.sh and format.sh: enters the checkout and defines `sources`.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# sources PATHSPEC...: the matching files that exist and that git does not ignore, one a line.
sources() {
    comm -23 <(git ls-files --cached --others --exclude-standard -- "$@" | sort -u) <(git ls-files --deleted | sort)
}

cpp_sources() { sources '*.hpp' '*.cpp' '*.cu'; }
