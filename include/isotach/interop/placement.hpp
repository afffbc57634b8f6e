// Gives a call's arrays their indices, and the call its domain. A foreign array has only sizes, so something else must
// say where it lies, and an array of which nothing does is refused.
#pragma once

#include <isotach/interop/call.hpp>
#include <isotach/interop/placement_along.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace isotach::detail {

/// The points of a parameter that a call on this domain touches. Both have the axes of the first array.
using region_finder = foreign_box (*)(std::size_t parameter, foreign_box const& domain);

/// For each dimension, the arrays that have it, in their order. The first array's dimensions come first.
using arrays_by_dimension = std::vector<std::vector<array_axis>>;

inline arrays_by_dimension group_by_dimension(std::span<foreign_parameter const> declared) {
    std::vector<char const*> names{nullptr};
    arrays_by_dimension all;
    for (std::size_t n = 0; n < declared.size(); ++n)
        for (int axis = 0; axis < declared[n].rank; ++axis) {
            int const known = axis_named(names.data(), declared[n].dimensions[axis]);
            if (known < 0) names.insert(names.end() - 1, declared[n].dimensions[axis]);
            (known < 0 ? all.emplace_back() : all[static_cast<std::size_t>(known)]).push_back({n, axis});
        }
    return all;
}

/// Sets every index that the caller left out. Without `find_region`, each array counts as touched on the domain.
inline void place_arrays(std::span<foreign_parameter const> declared, arrays_by_dimension const& dimensions,
                         region_finder find_region, foreign_call& call, call_site site) {
    std::size_t const first = dimensions[0][0].parameter;
    auto const along = [&](std::vector<array_axis> const& arrays) {
        return placement_along(declared, arrays, arrays[0].parameter == first, call, site);
    };
    for (auto const& arrays : dimensions) along(arrays).place_indexed();
    foreign_box const domain{call.lo, call.hi};
    bool is_idle = false;
    for (int axis = 0; axis < declared[first].rank; ++axis) is_idle |= domain.size(axis) == 0;
    auto const touched = [&](std::size_t n) -> foreign_box const& {
        auto& known = call.arguments[n].touched;
        return find_region == nullptr ? domain : known ? *known : known.emplace(find_region(n, domain));
    };
    for (auto const& arrays : dimensions) along(arrays).place_others(touched, is_idle);
}

}  // namespace isotach::detail
