// Arrays laid out as other code would lay them out: no padding to spare, and no alignment beyond the element's.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "support/box.hpp"
#include "support/elements.hpp"
#include "support/memory.hpp"

namespace tests {

struct layout {
    char const* name = "dense";
    std::array<int, 3> order{0, 1, 2};  // The axes, fastest first.
    std::array<int, 3> steps{1, 1, 1};  // By axis. A negative step reverses it.
    int padding = 0;                    // Unused elements after each row, and before the first.
    guard side = guard::after;
};

std::vector<layout> foreign_layouts();

/// Owns the memory of one such array.
class foreign_memory {
public:
    foreign_memory(box bounds, layout const& shape, std::size_t element_size);

    void* origin() const { return block_.get() + origin_ * element_size_; }
    stride_list strides() const { return strides_; }

    /// Whether the bytes that belong to no element are as they started.
    testing::AssertionResult gaps_are_untouched() const;

private:
    box bounds_;
    std::size_t element_size_;
    std::size_t bytes_ = 0;
    std::ptrdiff_t origin_ = 0;
    stride_list strides_{};
    std::shared_ptr<std::byte> block_;
};

}  // namespace tests
