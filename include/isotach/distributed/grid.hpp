// Boxes on ranks. What passes between two is where one's wanted box meets the other's own, or a periodic image of that.
// So corners, uneven widths and halos that span several parts need no cases of their own.
#pragma once

#include <isotach/distributed/ownership.hpp>
#include <isotach/kernel/points.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace isotach::detail {

class grid : public ownership {
public:
    using ownership::ownership;

    char const* const* names = nullptr;
    any_box whole;
    std::vector<any_box> parts;  // An empty one is so along every axis.
    axis_set periodic = 0, split = 0;

    any_box const& own() const { return parts[static_cast<std::size_t>(ranks.rank())]; }

    bool has_copies_along(char const* dimension) const override {
        return has_axis(split | periodic, axis_named(names, dimension));
    }

    bool owns(any_array const& data, any_box const& points) const override {
        return cut(points, data.names, owned()) == points;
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

    message_regions plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted, coverage needed,
                               call_site site) const override {
        std::vector<rank_boxes> own_boxes(arrays.size());
        for (std::size_t n = 0; n < arrays.size() && !own().empty(); ++n)
            own_boxes[n] = {
                cut(arrays[n].bounds, arrays[n].names, owned()),
                needed == coverage::whole_only ? cut(wanted[n], arrays[n].names, whole, ~periodic) : wanted[n],
                own().lo};
        return plan_between(arrays, own_boxes, needed, true, true, site);
    }

    message_regions plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                    call_site site) const override {
        any_box const held = own().empty() ? any_box{} : local.bounds;
        any_box const all = ranks.rank() == root ? global.bounds : any_box{};
        rank_boxes const given = gathers ? rank_boxes{cut(held, local.names, owned()), all, whole.lo}
                                         : rank_boxes{cut(all, local.names, whole, periodic), held, whole.lo};
        return plan_between({gathers ? &global : &local, 1}, {&given, 1}, coverage::whole_at_least, gathers, false,
                            site);
    }

private:
    /// A rank's side of one array. Along the axes that the array lacks, it takes from the parts that hold `anchor`.
    struct rank_boxes {
        any_box offered, wanted;
        any_index anchor;
    };

    /// Calls `visit(points that are wanted, how far they lie from the offered ones)`.
    template <class Visit>
    void for_each_meeting(any_array const& data, rank_boxes const& taker, rank_boxes const& giver,
                          any_box const* givers_part, Visit const& visit) const {
        if (taker.wanted.empty() || giver.offered.empty()) return;
        any_box turns{{}, any_index::all(1)};
        any_index periods;
        for (int axis = 0; names[axis] != nullptr; ++axis) {
            int const n = axis_named(data.names, names[axis]);
            if (n < 0 && givers_part != nullptr &&
                (taker.anchor[axis] < givers_part->lo[axis] || taker.anchor[axis] >= givers_part->hi[axis]))
                return;
            if (n < 0 || !has_axis(periodic, axis)) continue;
            periods[n] = whole.size(axis);
            turns.lo[n] = floor_divide(taker.wanted.lo[n] - giver.offered.hi[n], periods[n]) + 1;
            turns.hi[n] = ceil_divide(taker.wanted.hi[n] - giver.offered.lo[n], periods[n]);
        }
        any_index turn = turns.lo;
        for (bool more = !turns.empty(); more; more = advance_in(turns, turn, 0)) {
            any_index shift;
            for (int n = 0; n < data.rank; ++n) shift[n] = turn[n] * periods[n];
            any_box const points = taker.wanted.intersect({giver.offered.lo + shift, giver.offered.hi + shift});
            if (!points.empty()) visit(points, shift);
        }
    }

    /// With `in_place`, a rank's own points stay where they are.
    message_regions plan_between(std::span<any_array const> arrays, std::span<rank_boxes const> own_boxes,
                                 coverage needed, bool from_owners, bool in_place, call_site site) const {
        std::vector<rank_boxes> const all = ranks.gathered(own_boxes.data(), own_boxes.size(), site);
        message_regions result;
        auto const plan_field = [&](std::size_t n) {
            any_array const& data = arrays[n];
            int const field = static_cast<int>(n);
            any_box const required = needed == coverage::none  ? any_box{}
                                     : needed == coverage::all ? own_boxes[n].wanted
                                                               : cut(own_boxes[n].wanted, data.names, whole, ~periodic);
            double found = 0;
            for (int peer = 0; peer < ranks.size(); ++peer) {
                rank_boxes const& other = all[peer * own_boxes.size() + n];
                auto const moves = [&](any_index const& shift) {
                    return !in_place || peer != ranks.rank() || shift != any_index{};
                };
                for_each_meeting(data, own_boxes[n], other, from_owners ? &parts[peer] : nullptr,
                                 [&](any_box const& points, any_index const& shift) {
                                     found += points.intersect(required).volume();
                                     result.served.push_back({peer, field, points});
                                     if (moves(shift)) result.received.push_back({peer, field, points});
                                 });
                for_each_meeting(data, other, own_boxes[n], from_owners ? &own() : nullptr,
                                 [&](any_box const& points, any_index const& shift) {
                                     if (moves(shift))
                                         result.sent.push_back({peer, field, {points.lo - shift, points.hi - shift}});
                                 });
            }
            if (found < required.volume())
                refuse(site,
                       "%s needs %.0f points, but the fields that they come from hold only %.0f of them; each must "
                       "cover its part, and have the same bounds along the dimensions that are not split",
                       data.called.spelled().text, required.volume(), found);
        };
        together(
            ranks.comm(),
            [&] {
                for (std::size_t n = 0; n < arrays.size(); ++n) plan_field(n);
            },
            site);
        return result;
    }
};

}  // namespace isotach::detail
