// The suite `solvers`. It is built by g++ for openmp, or by nvcc for cuda.
#include <benchmark/benchmark.h>

#include <iostream>

#include "harness/device.hpp"
#include "solvers/cases.hpp"

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    if (!perftests::time_transfers() || !perftests::time_cycle() || !perftests::time_exchange()) return 1;
    benchmark::RunSpecifiedBenchmarks();
} catch (isotach::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
