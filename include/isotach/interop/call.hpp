// One call from another language, as plain data. placement.hpp gives its arrays their indices.
#pragma once

#include <isotach/interop/parameters.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>

namespace isotach::detail {

using foreign_indices = point<max_dimensions>;
using foreign_box = box<max_dimensions>;

/// Stands for an index that the caller did not give.
inline constexpr index no_index = INT64_MIN;

/// Its axes are those of its parameter.
struct foreign_argument {
    void* data = nullptr;            // The first element, or the number.
    foreign_indices sizes, strides;  // In elements. No size is negative.
    foreign_indices lower = foreign_indices::all(no_index);
    axis_set self_indexed = 0;             // Where `lower` came with the array, as with a field, and not from the call.
    std::optional<foreign_box> touched{};  // Found when placing first needs it.
};

/// One axis of one of a routine's parameters.
struct array_axis {
    std::size_t parameter;
    int axis;

    friend bool operator==(array_axis, array_axis) = default;
};

/// What two arrays' coordinates say: `array` starts `shift` points after `reference`.
struct alignment_by_coordinates {
    array_axis array, reference;
    index shift;
};

struct foreign_call {
    std::span<foreign_argument> arguments;  // One for each parameter.
    std::span<alignment_by_coordinates const> alignments;

    // These have the axes of the first array: the half-open domain, and the lower bounds of arrays that have none.
    foreign_indices lo = foreign_indices::all(no_index), hi = lo, lower = lo;
    index first_index = 0;      // Where the caller's language starts to count.
    bool hides_bounds = false;  // Whether the caller's arrays can start elsewhere, without a way to tell.

    int device = -1;        // Below 0 for host memory.
    int spare_device = -1;  // If nothing says where the arrays lie: the GPU to take if other ranks take theirs.
    void* stream = nullptr;
    bool waits = true;
    bool last_is_fastest = false;

    /// What the front end found wrong. It is thrown by the call, so that other ranks hear of it too.
    std::exception_ptr failure;
    void const* decomposed = nullptr;
};

/// Of a call whose arrays are placed.
template <class Domain>
Domain domain_called_on(foreign_call const& call) {
    return as_domain<Domain>({call.lo, call.hi});
}

}  // namespace isotach::detail
