// Boxes on ranks: the whole, this rank's part, and the coarser grids that are made from it.
#pragma once

#include <isotach/distributed/directory.hpp>
#include <isotach/distributed/ownership.hpp>
#include <isotach/transform/scales.hpp>

#include <memory>
#include <span>
#include <vector>

namespace isotach::detail {

class grid : public ownership {
public:
    using ownership::ownership;

    char const* const* names = nullptr;
    any_box whole;
    any_box part;  // An empty one is so along every axis.
    axis_set periodic = 0, split = 0;
    part_directory directory;
    any_index coarseness = any_index::all(1);  // The points of the first grid of its family that one of its stands for.
    std::shared_ptr<grid> finer;               // That it is made from.
    std::shared_ptr<std::vector<std::weak_ptr<grid>>> family;

    any_box const& own() const { return part; }

    /// The grid that an array lies on.
    grid const& holding(any_array const& data) const { return data.lies_on != nullptr ? *data.lies_on : *this; }

    bool has_copies_along(char const* dimension) const override {
        return has_axis(split | periodic, axis_named(names, dimension));
    }

    bool owns(any_array const& data, any_box const& points) const override {
        return cut(points, data.names, holding(data).owned()) == points;
    }

    /// If one rank has all points, the others still hold what lacks a dimension.
    axis_set repeated_axes(char const* const* dimensions) const override {
        axis_set lacked = 0;
        for (int axis = 0; names[axis] != nullptr; ++axis)
            if (axis_named(dimensions, names[axis]) < 0) lacked |= only_axis(axis);
        return split != 0 || ranks.size() == 1 ? lacked & split : lacked;
    }

    any_box owned_among(any_box const& points, char const* const* dimensions) const override {
        return cut(points, dimensions, owned(), split | periodic);
    }

    /// The part, and all that lies beyond it at the edges that do not wrap.
    any_box owned() const {
        any_box points = own();
        for (int axis = 0; names[axis] != nullptr && !own().empty(); ++axis) {
            if (!has_axis(periodic, axis) && points.lo[axis] == whole.lo[axis]) points.lo[axis] = -2 * largest_index;
            if (!has_axis(periodic, axis) && points.hi[axis] == whole.hi[axis]) points.hi[axis] = 2 * largest_index;
        }
        return points;
    }

    /// `points` of an array, less those that lie outside `limits` along the grid's `axes`.
    any_box cut(any_box points, char const* const* dimensions, any_box const& limits, axis_set axes = ~0U) const {
        for (int n = 0; dimensions[n] != nullptr; ++n)
            if (int const axis = axis_named(names, dimensions[n]); has_axis(axes, axis))
                points.lo[n] = max_of(points.lo[n], limits.lo[axis]),
                points.hi[n] = min_of(points.hi[n], limits.hi[axis]);
        return points;
    }

    /// grid_plan.hpp defines these two.
    inline message_regions plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted,
                                      coverage needed, call_site site) const override;
    inline message_regions plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                           call_site site) const override;
};

/// The grid of the family that an input lies on, if a run on `owners` reads it at `scale`. That is along the axes
/// `dimensions`, as `mixed` is, which are those where it has several.
inline grid const& grid_at_scale(grid const& owners, any_array const& data, char const* const* dimensions,
                                 ratio const* scale, axis_set mixed, call_site site) {
    auto const fits = [&](grid const& other) {
        for (int n = 0; dimensions[n] != nullptr; ++n) {
            int const axis = axis_named(owners.names, dimensions[n]);
            if (!has_axis(owners.split | owners.periodic, axis) || axis_named(data.names, dimensions[n]) < 0) continue;
            if (has_axis(mixed, n) || scale[n].times(other.coarseness[axis], owners.coarseness[axis]) != ratio{1, 1})
                return false;
        }
        return true;
    };
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a decomposition holds it.
    if (scale[0].fine == 0 || fits(owners)) return owners;
    for (std::weak_ptr<grid> const& each : *owners.family)
        if (auto const other = each.lock(); other != nullptr && fits(*other)) return *other;
    refuse(site,
           "%s is read at another scale, so its owners must be known: make one decomposition from the other with "
           "coarsened, keep both, and read each input at one scale",
           data.called.spelled().text);
}

}  // namespace isotach::detail
