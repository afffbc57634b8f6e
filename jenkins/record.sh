#!/usr/bin/env bash
# record.sh [OPTION...]: measures this checkout, and adds the result to the folder ISOTACH_PERF_HISTORY. The options go
# to `isotach-perf run`.
source "$(dirname "$0")/common.sh"

[[ ${ISOTACH_PERF_HISTORY:-} == /* ]] || refuse 'set ISOTACH_PERF_HISTORY to the absolute path of a lasting folder'
mkdir -p "$ISOTACH_PERF_HISTORY"

scripts/install.sh build mpi dev peers
configure_benchmarks . "$work/record"
run_benchmarks "$work/record" \
    --output "$ISOTACH_PERF_HISTORY/$(date -u +%Y%m%dT%H%M%SZ)-$(git rev-parse --short=12 HEAD).json" "$@"
