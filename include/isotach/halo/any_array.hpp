// An array of any rank and type, as exchanges take it. They only move bytes.
#pragma once

#include <isotach/core/limits.hpp>
#include <isotach/core/message.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/halo/scramble.hpp>
#include <isotach/ir/function.hpp>

#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace isotach::detail {

/// The axes that an array lacks have the one index 0.
using any_box = box<max_dimensions>;
using any_index = point<max_dimensions>;

template <int Rank>
constexpr any_box as_any_box(box<Rank> const& given) {
    any_box result{{}, any_index::all(1)};
    for (int axis = 0; axis != Rank; ++axis) result.lo[axis] = given.lo[axis], result.hi[axis] = given.hi[axis];
    return result;
}

inline std::uint64_t with_box(std::uint64_t code, any_box const& points) {
    for (int axis = 0; axis < max_dimensions; ++axis) code = hashed(hashed(code, points.lo[axis]), points.hi[axis]);
    return scrambled(code, 0);
}

using array_place = erased_array<max_dimensions>;

class grid;

struct any_array {
    array_place place;
    any_box bounds;
    int rank = 0;
    char const* const* names = nullptr;
    label called{};
    bool on_device = false;
    axis_set looked_up = 0;         // Along which a program may read all of it.
    grid const* lies_on = nullptr;  // If that is not the grid of the call.

    /// Refuses unless it has all of `points`.
    void require(any_box const& points, call_site site) const {
        for (int axis = 0; axis < rank && !points.empty(); ++axis)
            if (points.lo[axis] < bounds.lo[axis] || points.hi[axis] > bounds.hi[axis])
                refuse_bounds(site, called, names[axis], points.lo[axis], points.hi[axis], 0, 0, bounds.lo[axis],
                              bounds.hi[axis]);
    }
};

inline std::vector<any_box> bounds_in(std::span<any_array const> arrays) {
    std::vector<any_box> all;
    for (any_array const& each : arrays) all.push_back(each.bounds);
    return all;
}

template <class Sid>
concept array = sid<Sid> && std::is_pointer_v<cursor_of<Sid>> && bounds_of<Sid>::rank > 0;

template <class Sid, class... Dims>
any_array erase(Sid& data, domain<Dims...> const& bounds, char const* role, int number,
                member_spellers const* members) {
    return {{detail::bind(bounds, data), bounds.box.lo},
            as_any_box(bounds.box),
            sizeof...(Dims),
            dimension_names<domain<Dims...>>,
            {role, number, name_of(data), members},
            std::is_same_v<memory_of<Sid>, device_memory>};
}

template <array Sid>
any_array erase(Sid& data, char const* role, int number, member_spellers const* members = nullptr) {
    return erase(data, data.bounds(), role, number, members);
}

/// Checks an array's pointer and, if it is written, that its points have elements of their own.
template <array Sid>
void check_array(Sid& data, bool is_written, char const* role, int number, call_site site) {
    if (data.bounds().empty()) return;
    auto const checked = check_argument(data, data.bounds(), extent<bounds_of<Sid>::rank>::of({}), role, number, site);
    if (is_written) check_overlap(&checked, 1, 1, site);
}

}  // namespace isotach::detail
