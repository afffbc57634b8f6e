#!/usr/bin/env bash
# compare.sh [BASE [OPTION...]]: measures this checkout against the commit where it left BASE, by default the target of
# the pull request. Exits with 1 for a slowdown. The options go to `isotach-perf run`.
source "$(dirname "$0")/common.sh"

[[ -n ${1:-}${CHANGE_TARGET:-} ]] || refuse 'give the branch or commit to compare with, as in: main'
base=${1:-refs/remotes/origin/$CHANGE_TARGET}
tip=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}") || refuse "git does not have $base; fetch it"
commit=$(git merge-base HEAD "$tip") || refuse "this checkout shares no history with $base; is it shallow?"

scripts/install.sh build mpi dev || refuse 'the tools could not be installed'
rm -rf "$results"/{base.json,new.json,comparison.md} "$work/base"
git clone --quiet --shared --no-checkout . "$work/base"
git -C "$work/base" checkout --quiet --detach "$commit"

# GridTools does not change between the two.
configure_benchmarks "$work/base" "$work/base/build/perftests" -DISOTACH_PEERS=OFF
configure_benchmarks . "$work/new" -DISOTACH_PEERS=OFF
# In the history, these runs would be the latest, and so would end GridTools' series.
run_benchmarks "$work/new" --label comparison --output "$results/new.json" \
    --base-build "$work/base/build/perftests" --base-output "$results/base.json" "${@:2}"
isotach_perf compare "$results/base.json" "$results/new.json" --format markdown | tee "$results/comparison.md"
