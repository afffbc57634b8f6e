// Raw access to the memory under test: host memory in host executables (host.cpp), device memory in CUDA ones
// (cuda.cu). It bypasses the library, so that a fault in `copy` can neither hide nor fake a fault elsewhere.
#pragma once

#include <cstddef>
#include <memory>

namespace tests {

/// On the host, the end of a block that touches a page which cannot be read or written.
enum class guard : char { before, after };

/// Uninitialised memory, aligned for any type whose size divides `bytes`.
std::shared_ptr<std::byte> allocate(std::size_t bytes, guard side = guard::after);

/// Copies between any two memories, and returns when the copy is complete.
void transfer(void* to, void const* from, std::size_t bytes);

}  // namespace tests
