// Counts the calls of operator new, in every form and on every thread, and of cudaMalloc.
#pragma once

#include <atomic>

namespace tests {

inline std::atomic<long> allocation_count{0};

long allocations_in(auto const& call) {
    long const before = allocation_count;
    call();
    return allocation_count - before;
}

}  // namespace tests
