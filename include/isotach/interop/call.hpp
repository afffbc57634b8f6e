// One call from another language, as plain data, and the rule that gives its arrays their indices.
#pragma once

#include <isotach/interop/parameters.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string_view>

namespace isotach::detail {

using foreign_indices = point<most_dimensions>;

/// Stands for an index that the caller did not give.
inline constexpr index no_index = INT64_MIN;

/// Its axes are those of its parameter.
struct foreign_argument {
    void* data = nullptr;            // The first element, or the number.
    foreign_indices sizes, strides;  // In elements. No size is negative.
    foreign_indices lower = foreign_indices::all(no_index);
};

struct foreign_call {
    std::span<foreign_argument> arguments;  // One for each parameter.

    // These have the axes of the first array: the half-open domain, and the lower bounds of arrays that have none.
    foreign_indices lo = foreign_indices::all(no_index), hi = lo, lower = lo;
    index first_index = 0;      // Where the caller's language starts to count.
    bool hides_bounds = false;  // Whether the caller's arrays can start elsewhere, without a way to tell.

    int device = -1;  // Below 0 for host memory.
    void* stream = nullptr;
    bool waits = true;
    bool last_is_fastest = false;

    /// What the front end found wrong. It is thrown by the call, so that other ranks hear of it too.
    std::exception_ptr failure;
    void const* decomposed = nullptr;
};

/// A mesh's halo is a list that follows the owned points.
inline bool has_halos_on_both_sides(std::string_view dimension) {
    return dimension != "cell" && dimension != "edge" && dimension != "vertex" && dimension != "slot";
}

/// Sets every index that the caller left out. Along a dimension for which it gave none at all, arrays are centred on
/// the domain, and an odd point goes to the upper end, where a staggered field has it.
inline void place_arrays(std::span<foreign_parameter const> declared, std::size_t first, foreign_call& call,
                         call_site site) {
    foreign_parameter const& leader = declared[first];
    foreign_argument const& leading = call.arguments[first];
    // `shared` is the first array's axis for that dimension, or below 0.
    auto const for_each_axis = [&](auto const& visit) {
        for (std::size_t n = first; n < declared.size(); ++n)
            for (int axis = 0; axis < declared[n].rank; ++axis)
                visit(declared[n], call.arguments[n], axis,
                      declared[n].dimensions == leader.dimensions
                          ? axis
                          : axis_named(leader.dimensions, declared[n].dimensions[axis]));
    };
    bool is_indexed[most_dimensions] = {};
    foreign_indices interior;
    for (int axis = 0; axis < leader.rank; ++axis) {
        is_indexed[axis] = call.lo[axis] != no_index || call.hi[axis] != no_index;
        interior[axis] = leading.sizes[axis] - 2 * index{leader.halo[axis]};
        if (interior[axis] < 0 && leading.sizes[axis] > 0)
            refuse(site, "%s needs a halo of %d on both sides along %s, but has only %lld points", leader.name.c_str(),
                   leader.halo[axis], leader.dimensions[axis], static_cast<long long>(leading.sizes[axis]));
    }
    for_each_axis([&](foreign_parameter const&, foreign_argument const& array, int axis, int shared) {
        if (shared >= 0 && array.lower[axis] != no_index) is_indexed[shared] = true;
    });
    for_each_axis([&](foreign_parameter const& parameter, foreign_argument& array, int axis, int shared) {
        index& lower = array.lower[axis];
        if (lower == no_index && shared >= 0) lower = call.lower[shared];
        if (lower == no_index) {
            if (shared >= 0 && is_indexed[shared] && call.hides_bounds)
                refuse(site, "a call that gives indices needs every array's lower bounds; pass lower or %s_lower",
                       parameter.name.c_str());
            bool const is_centred =
                shared >= 0 && !is_indexed[shared] && has_halos_on_both_sides(parameter.dimensions[axis]);
            lower = call.first_index - (is_centred ? greater<index>(array.sizes[axis] - interior[shared], 0) / 2
                                                   : index{parameter.halo[axis]});
        }
        if (lower < -largest_index || lower > largest_index - array.sizes[axis])
            refuse(site, "an array's indices must lie within 2^60 of zero; found %lld points from %lld",
                   static_cast<long long>(array.sizes[axis]), static_cast<long long>(lower));
    });
    for (int axis = 0; axis < leader.rank; ++axis) {
        index const start = leading.lower[axis] + leader.halo[axis];
        if (call.lo[axis] == no_index) call.lo[axis] = start;
        if (call.hi[axis] == no_index) call.hi[axis] = start + greater<index>(interior[axis], 0);
        index const bounds[] = {call.lo[axis], call.hi[axis]};
        for (index const bound : bounds)
            if (bound < -largest_index || bound > largest_index)
                refuse(site, "the domain must lie within 2^60 of zero; found %lld along %s",
                       static_cast<long long>(bound), leader.dimensions[axis]);
    }
}

/// Of a call whose arrays are placed.
template <class Domain>
Domain domain_called_on(foreign_call const& call) {
    return as_domain<Domain>({call.lo, call.hi});
}

}  // namespace isotach::detail
