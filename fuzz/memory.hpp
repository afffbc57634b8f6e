// The raw memory behind the harness's views: device memory under nvcc, and otherwise host memory between guard pages.
#pragma once

#include <isotach/sid/concept.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <stdexcept>

#ifdef __NVCC__
#include <cuda_runtime.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace fuzz {

#ifdef __NVCC__

using memory_space = isotach::device_memory;

inline void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline std::shared_ptr<unsigned char> allocate(std::size_t bytes, bool /*guard_before*/) {
    unsigned char* block = nullptr;
    require(cudaMalloc(&block, bytes > 0 ? bytes : 1));
    return {block, cudaFree};
}

inline void transfer(void* to, void const* from, std::size_t bytes) {
    if (bytes == 0) return;
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    require(cudaStreamSynchronize(nullptr));
}

#else

using memory_space = isotach::host_memory;

/// One end of the block touches a page that cannot be read or written.
inline std::shared_ptr<unsigned char> allocate(std::size_t bytes, bool guard_before) {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    std::size_t const inner = (bytes + page - 1) / page * page;
    void* const mapped = mmap(nullptr, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::runtime_error("cannot map memory");
    unsigned char* const first = static_cast<unsigned char*>(mapped) + page;
    if (mprotect(first, inner, PROT_READ | PROT_WRITE) != 0) throw std::runtime_error("cannot map memory");
    return {guard_before ? first : first + inner - bytes, [=](unsigned char*) { munmap(mapped, inner + 2 * page); }};
}

inline void transfer(void* to, void const* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
}

#endif

}  // namespace fuzz
