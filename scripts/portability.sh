#!/usr/bin/env bash
# portability.sh [NAME...]: builds and runs a short set of the tests as other people's machines would.
# docs/guides/building.md lists the names. It works in build/portability, two at a time, and prints a build's
# output only if that fails.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/.cache/conda
all=(nvcc-12.6 aarch64 newest x86-64-v3 x86-64 mpich flang g++-13)
source cmake/package/isotach-flags.toml
common=($standard $openmp -Iinclude -Itests -Wall -Wextra -Werror)
export OMP_WAIT_POLICY=passive

# with_gtest COMPILER SOURCE FLAGS...: builds $out/tests. GoogleTest comes from source, as each compiler needs its own.
with_gtest() {
    local gtest=/usr/src/googletest/googletest
    printf '#include "%s"\n' $gtest/src/gtest-all.cc support/{allocations,box,elements,foreign,refusal,host}.cpp >"$out/support.cpp"
    "$1" "${common[@]}" -w -isystem $gtest/include -I$gtest "${@:3}" -O0 -c "$out/support.cpp" -o "$out/support.o"
    "$1" "${common[@]}" -isystem $gtest/include -O1 "$2" "$out/support.o" "${@:3}" -Wl,--wrap=mmap -o "$out/tests"
}

# with_cmake TARGETS TESTS OPTIONS...
with_cmake() {
    cmake -S . -B "$out" -G Ninja -DISOTACH_CUDA=OFF -DISOTACH_EXAMPLES=OFF "${@:3}"
    cmake --build "$out" --parallel 1 --target $1
    ctest --test-dir "$out" --tests-regex "$2" --no-tests=error --output-on-failure
}

check() {
    local suite=tests/portability/suite.cpp
    case $1 in
    aarch64)
        with_gtest aarch64-linux-gnu-g++ $suite -Wno-psabi
        qemu-aarch64 -L /usr/aarch64-linux-gnu "$out/tests" --gtest_brief=1
        ;;
    x86-64-v3)
        with_gtest g++ $suite -march=x86-64-v3
        "$out/tests" --gtest_brief=1
        ;;
    x86-64)
        with_gtest g++ $suite
        "$out/tests" --gtest_brief=1
        ;;
    newest)
        with_gtest "$tools/newest/bin/g++" $suite -O2 -march=native -isystem "$tools/newest/include" "-Wl,-rpath,$tools/newest/lib"
        "$out/tests" --gtest_brief=1
        ;;
    g++-13)
        with_gtest "$tools/g++-13/bin/g++" tests/plan/passes_test.cpp -idirafter /usr/include "-Wl,-rpath,$tools/g++-13/lib"
        "$out/tests" --gtest_brief=1
        ;;
    nvcc-12.6)
        "$tools/nvcc-12.6/bin/nvcc" -ccbin g++ $standard $nvcc -Iinclude -Itests \
            -arch=sm_90 "-Xcompiler=$openmp" -x cu -c $suite -o "$out/tests.o"
        ;;
    mpich)
        with_cmake "ranks_host ranks_single" '^ranks_' -DCMAKE_CXX_FLAGS_RELEASE=-O0 "-DMPI_HOME=$tools/mpich"
        ;;
    flang)
        with_cmake fortran_calls '^fortran_(calls|error_stop)$' -DISOTACH_MPI=OFF -DCMAKE_Fortran_COMPILER=flang-22
        ;;
    *)
        echo "There is no check \"$1\"; choose from: ${all[*]}"
        return 2
        ;;
    esac
}

if [[ ${1:-} == --one ]]; then
    out=build/portability/$2
    mkdir -p "$out"
    trap '[[ $? == 0 ]] || { cat "$out/log"; echo "${out##*/}: FAILED"; } >&3' EXIT
    exec 3>&1 &>"$out/log"
    check "$2"
    echo "$2: passed in $SECONDS s" >&3
else
    (($#)) || set -- "${all[@]}"
    scripts/install.sh build "$@"
    printf '%s\n' "$@" | xargs -P "${CMAKE_BUILD_PARALLEL_LEVEL:-2}" -n 1 scripts/portability.sh --one
fi
