#!/usr/bin/env bash
# Runs the named checks, or all of them, and fails at the end if any did.
set -uo pipefail
source "$(dirname "$0")/sources.sh"

check_format() { cpp_sources | xargs -d '\n' clang-format-19 --dry-run --Werror; }

check_layers() { .venv/bin/python scripts/check_layers.py include/isotach; }

check_ruff() { .venv/bin/ruff check && .venv/bin/ruff format --check; }

# Each folder is a program of its own, whose modules may share names with another's.
check_mypy() {
    sources '*.py' ':!tests/*' ':!*/tests/*' | xargs -d '\n' dirname | sort -u | xargs -d '\n' -n 1 .venv/bin/mypy
}

check_tidy() {
    local peers=OFF
    if .venv/bin/python -c 'import gridtools_cpp' 2>/dev/null; then peers=ON; fi
    cmake --preset clang -B build/tidy -DISOTACH_PEERS=$peers --log-level=WARNING >/dev/null &&
        sources '*.cpp' ':!tests/compile_fail/*' | xargs -d '\n' .venv/bin/python scripts/tidy.py build/tidy
}

(($#)) || set -- format layers ruff mypy tidy
failed=()
for name in "$@"; do
    if ! declare -F "check_$name" >/dev/null; then
        echo "No check '$name': choose from format, layers, ruff, mypy and tidy" >&2
        exit 2
    fi
    echo "lint: $name"
    "check_$name" || failed+=("$name")
done
if ((${#failed[@]})); then
    echo "lint: failed: ${failed[*]}" >&2
    exit 1
fi
