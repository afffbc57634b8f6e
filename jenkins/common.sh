# shellcheck shell=bash
# Shared by the scripts that need a checkout: enters it, and defines their folders and tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

work=$PWD/build/jenkins
results=$work/results
mkdir -p "$results"

refuse() {
    echo "$(basename "$0"): $1" >&2
    exit 2
}

isotach_perf() { PYTHONPATH=src .venv/bin/python -m isotach.perf "$@"; }

# configure_benchmarks SOURCE BUILD [SETTING...]
configure_benchmarks() {
    cmake -S "$1" -B "$2" --preset perftests "-DISOTACH_PERFTESTS_KERNELS=${ISOTACH_PERF_KERNELS:-}" "${@:3}" ||
        refuse "CMake could not configure $1"
}

# run_benchmarks BUILD [OPTION...]
# One size and one round: the repetitions give the samples. A later --filter replaces this one.
run_benchmarks() {
    local targets=(perftests_cpu)
    if nvidia-smi &>/dev/null && grep -q perftests_gpu "$1/build.ninja"; then targets+=(perftests_gpu); fi
    OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-threads} \
        isotach_perf run --target "${targets[@]}" --filter '/512x512x80/.*/round:0/' --build "$@"
}
