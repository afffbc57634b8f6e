#include "support/foreign.hpp"

#include <algorithm>
#include <cstdlib>

namespace tests {
namespace {

// All ones is a NaN in both real types, so a gap that is read spoils the result.
constexpr std::byte gap_byte{0xff};

}  // namespace

std::vector<layout> foreign_layouts() {
    return {{.name = "dense, guard page after"},
            {.name = "dense, guard page before", .side = guard::before},
            {.name = "unaligned rows", .padding = 1, .side = guard::before},
            {.name = "k fastest", .order = {2, 1, 0}},
            {.name = "j fastest", .order = {1, 0, 2}, .side = guard::before},
            {.name = "reversed", .steps = {-1, -1, -1}},
            {.name = "rows in reverse order", .steps = {1, -1, 1}, .padding = 3},
            {.name = "stepped", .steps = {2, 3, 1}}};
}

foreign_memory::foreign_memory(box bounds, layout const& shape, std::size_t element_size)
    : bounds_(bounds), element_size_(element_size), origin_(shape.padding) {
    std::array const extents{bounds.x1 - bounds.x0, bounds.y1 - bounds.y0, bounds.z1 - bounds.z0};
    std::ptrdiff_t count = 1;
    for (int const axis : shape.order) {
        strides_[axis] = count * shape.steps[axis];
        if (strides_[axis] < 0) origin_ -= strides_[axis] * (extents[axis] - 1);
        count = std::abs(strides_[axis]) * extents[axis] + (axis == shape.order[0] ? shape.padding : 0);
    }
    bytes_ = (count + shape.padding) * element_size;
    block_ = allocate(bytes_, shape.side);
    transfer(block_.get(), std::vector(bytes_, gap_byte).data(), bytes_);
}

testing::AssertionResult foreign_memory::gaps_are_untouched() const {
    std::vector<std::byte> bytes(bytes_);
    transfer(bytes.data(), block_.get(), bytes_);
    bounds_.for_each([&](int x, int y, int z) {
        std::ptrdiff_t const element =
            origin_ + (x - bounds_.x0) * strides_[0] + (y - bounds_.y0) * strides_[1] + (z - bounds_.z0) * strides_[2];
        std::fill_n(bytes.data() + element * element_size_, element_size_, gap_byte);
    });
    auto const changed = std::ranges::count_if(bytes, [](std::byte value) { return value != gap_byte; });
    if (changed == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << changed << " bytes were written between the elements";
}

}  // namespace tests
