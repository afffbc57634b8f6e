#!/usr/bin/env bash
# sanitize.sh TOOL TEST...: runs CUDA test executables under one of compute-sanitizer's tools.
set -euo pipefail
tool=$1
shift

# These crash kernels, exhaust memory or hold a stream on purpose, which the tools report or cannot do.
skipped='gpu_crash.*:gpu_memory.*:gpu_stack.*:*.queues_work_on_*:*.orders_two_streams_*'
# And these take too long.
skipped+=':*.over_two_to_the_31_points'
[[ $tool != racecheck ]] || skipped+=':size/*:gpu_time_budget.*:gpu_arguments.of_queued_*'
# Tests provoke failing API calls, and copy arrays with their gaps.
options=(--tool "$tool" --error-exitcode 1 --report-api-errors no)
[[ $tool != initcheck ]] || options+=(--check-api-memory-access no)

for test in "$@"; do
    echo "$tool: $test"
    ISOTACH_ZERO_PADDING=1 compute-sanitizer "${options[@]}" "$test" --gtest_brief=1 "--gtest_filter=-$skipped"
done
