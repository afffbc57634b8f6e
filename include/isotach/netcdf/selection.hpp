// The points that a rank has of a variable in a file: a list of indices along each axis. Boxes of a grid and the
// scattered points of a mesh are then one case.
#pragma once

#include <isotach/sid/raw_array.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail::netcdf {

/// `count` indices, which follow each other from `first` unless they are `listed`.
struct index_list {
    index first = 0, count = 0;
    std::vector<index> listed{};

    static index_list of(std::vector<index> all) {
        index_list made{all.empty() ? 0 : all.front(), std::ssize(all)};
        if (std::ranges::adjacent_find(all, [](index a, index b) { return a >= b || a + 1 != b; }) != all.end())
            made.listed = std::move(all);
        return made;
    }

    index operator[](index n) const { return listed.empty() ? first + n : listed[static_cast<std::size_t>(n)]; }

    /// How many lie below `limit`, if they are sorted.
    index count_below(index limit) const {
        return listed.empty() ? std::clamp<index>(limit - first, 0, count)
                              : std::ranges::lower_bound(listed, limit) - listed.begin();
    }

    [[gnu::cold]] std::string spelled() const {
        if (count == 0) return "no indices";
        if (listed.empty()) return spell_range(first, first + count);
        return std::to_string(count) + " indices from " + std::to_string(first) + " to " +
               std::to_string(listed.back()) + (std::ranges::is_sorted(listed) ? " with gaps" : " out of order");
    }

    friend bool operator==(index_list const&, index_list const&) = default;
};

/// For each axis. One that a variable lacks has the one index 0, unless there are no points.
using index_lists = std::array<index_list, max_dimensions>;

inline index_lists indices_of(box<max_dimensions> const& points) {
    index_lists all;
    for (int axis = 0; axis < max_dimensions && !points.empty(); ++axis)
        all[axis] = {points.lo[axis], points.size(axis)};
    return all;
}

/// The places in sorted lists of the indices that lie in `points`.
inline box<max_dimensions> places_within(index_lists const& lists, box<max_dimensions> const& points) {
    box<max_dimensions> places;
    for (int axis = 0; axis < max_dimensions; ++axis)
        places = places.with(axis, lists[axis].count_below(points.lo[axis]), lists[axis].count_below(points.hi[axis]));
    return places;
}

inline box<max_dimensions> all_places(index_lists const& lists) {
    box<max_dimensions> places;
    for (int axis = 0; axis < max_dimensions; ++axis) places.hi[axis] = lists[axis].count;
    return places;
}

/// Calls `visit(element)` for the points of `data` that the lists have at `places`, with the first axis the fastest.
template <class Visit>
void visit_listed(raw_array const& data, index_lists const& lists, box<max_dimensions> const& places,
                  Visit const& visit) {
    auto const rows = places.with(0, 0, 1);
    for (index row = 0; !places.empty() && row < static_cast<index>(rows.volume()); ++row) {
        point<max_dimensions> at = point_in(rows, data.rank, row);
        for (int axis = 1; axis < data.rank; ++axis) at[axis] = lists[axis][at[axis]];
        at[0] = data.bounds.lo[0];
        std::byte* const start = data.address_of(at);
        for (index n = places.lo[0]; n < places.hi[0]; ++n) visit(start + (lists[0][n] - at[0]) * data.strides[0]);
    }
}

/// A rank's points of one member, in the order of their `global` indices, which are the file's.
struct selection {
    index_lists local, global;
    int mesh_axis = -1;  // Along which the global indices of all ranks may have gaps.

    static selection of(box<max_dimensions> const& points) { return {indices_of(points), indices_of(points)}; }
};

/// The indices that a file has for these points of all ranks.
inline index_lists united(std::vector<index_lists> const& all, int mesh_axis) {
    box<max_dimensions> hull;
    std::vector<index> on_mesh;
    for (index_lists const& each : all) {
        if (all_places(each).empty()) continue;
        box<max_dimensions> own;
        for (int axis = 0; axis < max_dimensions; ++axis)
            own = own.with(axis, each[axis][0], each[axis][each[axis].count - 1] + 1);
        hull.extend(own);
        for (index n = 0; mesh_axis >= 0 && n < each[mesh_axis].count; ++n) on_mesh.push_back(each[mesh_axis][n]);
    }
    index_lists lists = indices_of(hull);
    std::ranges::sort(on_mesh);
    if (mesh_axis >= 0) lists[mesh_axis] = index_list::of(std::move(on_mesh));
    return lists;
}

/// Turns indices into their places among the file's, which have no gaps or else have them all.
inline void to_places(index_lists& lists, index_lists const& in_file) {
    for (int axis = 0; axis < max_dimensions; ++axis) {
        auto const place = [&](index n) {
            return in_file[axis].listed.empty() ? n - in_file[axis].first : in_file[axis].count_below(n);
        };
        lists[axis].first = place(lists[axis].first);
        for (index& each : lists[axis].listed) each = place(each);
    }
}

}  // namespace isotach::detail::netcdf
