// Row buffers that stay in a core's cache and outlive a run.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "openmp/pack.hpp"

namespace perftests {

/// This thread's `Count` aligned rows. Each has a spare pack before index 0 and after the last pack of `length`.
template <class T, std::size_t Count>
std::array<T*, Count> scratch_rows(int length) {
    struct alignas(pack_bytes) block {
        std::array<T, lanes<T>> values;
    };
    thread_local std::vector<block> memory;
    std::size_t const blocks = static_cast<std::size_t>(length / lanes<T>) + 3;
    if (memory.size() < Count * blocks) memory.resize(Count * blocks);

    std::array<T*, Count> rows{};
    for (std::size_t n = 0; T * &row : rows) row = reinterpret_cast<T*>(&memory[n++ * blocks + 1]);
    return rows;
}

}  // namespace perftests
