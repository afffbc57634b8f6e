#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "harness/allocations.hpp"

extern "C" {

cudaError_t __real_cudaMalloc(void** result, std::size_t bytes);
cudaError_t __real_cudaMallocAsync(void** result, std::size_t bytes, cudaStream_t stream);
cudaError_t __real_cudaMallocFromPoolAsync(void** result, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream);

cudaError_t __wrap_cudaMalloc(void** result, std::size_t bytes) {
    ++perftests::allocation_count();
    return __real_cudaMalloc(result, bytes);
}

cudaError_t __wrap_cudaMallocAsync(void** result, std::size_t bytes, cudaStream_t stream) {
    ++perftests::allocation_count();
    return __real_cudaMallocAsync(result, bytes, stream);
}

// As on the host, borrowing from a pool counts only if the pool has to grow.
cudaError_t __wrap_cudaMallocFromPoolAsync(void** result, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    auto const reserved = [&] {
        std::uint64_t held = 0;
        cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &held);
        return held;
    };
    std::uint64_t const before = reserved();
    cudaError_t const status = __real_cudaMallocFromPoolAsync(result, bytes, pool, stream);
    if (reserved() > before) ++perftests::allocation_count();
    return status;
}
}
