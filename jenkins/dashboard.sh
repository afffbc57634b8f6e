#!/usr/bin/env bash
# Writes build/jenkins/dashboard/index.html, from the history and whatever results the other scripts have left.
source "$(dirname "$0")/common.sh"

shopt -s nullglob
files=("$results"/*.json "$results"/*/*.xml)
[[ -z ${ISOTACH_PERF_HISTORY:-} ]] || files=("$ISOTACH_PERF_HISTORY"/*.json "${files[@]}")
((${#files[@]})) || refuse 'there are no results; run regression.sh, compare.sh or record.sh first'

scripts/install.sh dev
isotach_perf report "${files[@]}" --output "$work/dashboard"
