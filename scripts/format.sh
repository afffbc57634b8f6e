#!/usr/bin/env bash
# Formats the C++ and Python sources in place.
set -euo pipefail
source "$(dirname "$0")/sources.sh"

cpp_sources | xargs -d '\n' clang-format-19 -i
.venv/bin/ruff check --quiet --select I --fix
.venv/bin/ruff format
