// The entry point and the raw memory of CUDA test executables.
#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <stdexcept>

#include "support/allocations.hpp"
#include "support/memory.hpp"

// The linker's --wrap option sends every call of cudaMalloc here.
extern "C" cudaError_t __real_cudaMalloc(void** pointer, std::size_t bytes);
extern "C" cudaError_t __wrap_cudaMalloc(void** pointer, std::size_t bytes) {
    ++tests::allocation_count;
    return __real_cudaMalloc(pointer, bytes);
}

namespace tests {
namespace {

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

std::shared_ptr<std::byte> allocate(std::size_t bytes, guard /*side*/) {
    std::byte* block = nullptr;
    require(cudaMalloc(&block, bytes));
    return {block, cudaFree};
}

void transfer(void* to, void const* from, std::size_t bytes) {
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    require(cudaStreamSynchronize(nullptr));
}

}  // namespace tests

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    int devices = 0;
    cudaError_t const status = cudaGetDeviceCount(&devices);
    if (devices == 0 && !GTEST_FLAG_GET(list_tests)) {
        std::printf("Skipped: no GPU (%s)\n", cudaGetErrorString(status));
        return 77;
    }
    return RUN_ALL_TESTS();
}
