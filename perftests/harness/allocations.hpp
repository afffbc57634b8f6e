// Counts allocations: `operator new`, and the host and CUDA functions that CMakeLists.txt has the linker wrap.
#pragma once

#include <atomic>
#include <cstddef>

namespace perftests {

inline std::atomic<std::size_t>& allocation_count() {
    static std::atomic<std::size_t> count = 0;
    return count;
}

}  // namespace perftests
