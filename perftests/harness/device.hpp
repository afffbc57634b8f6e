// The start of a small benchmark program that g++ builds for the host, or nvcc for a GPU.
#pragma once

#include <benchmark/benchmark.h>

#ifdef __CUDACC__
#include <cuda_runtime.h>

#include <iostream>
#endif

namespace perftests {

/// The exit status by which isotach-perf knows a program that cannot run on this machine.
inline constexpr int no_device = 77;

/// Names the GPU in the results, or says why there is none.
inline bool find_device() {
#ifdef __CUDACC__
    cudaDeviceProp device{};
    if (cudaError_t const status = cudaGetDeviceProperties(&device, 0); status != cudaSuccess) {
        std::cerr << "no usable device: " << cudaGetErrorString(status) << '\n';
        return false;
    }
    benchmark::AddCustomContext("hardware", device.name);
#endif
    return true;
}

}  // namespace perftests
