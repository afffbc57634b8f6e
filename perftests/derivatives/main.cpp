// The suite `derivatives`. It is built by g++ for openmp, or by nvcc for cuda.
#include <benchmark/benchmark.h>

#include <iostream>

#include "derivatives/compare.hpp"
#include "harness/device.hpp"

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    if (!perftests::time_grids() || !perftests::time_nabla() || !perftests::time_cloud_scheme()) return 1;
    benchmark::RunSpecifiedBenchmarks();
} catch (isotach::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
