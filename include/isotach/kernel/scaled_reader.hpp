// Reads at another scale inside a register tile. They go from the tile's own indices, and each is tested against the
// region of what it reads. A stage that is read so is computed afresh at those points, unless it is stored.
#pragma once

#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/language/scaled.hpp>

#include <utility>

namespace isotach::detail {

/// The lanes of one read, from `first`, which is where the first of them leads.
template <class Cursor>
struct scaled_lanes {
    Cursor first;
    index stride;
    axis_scale scale;  // From a lane's number to its steps from `first`.
    lane_mask open;    // By those steps.
    bool is_certain;   // Whether the row exists, and each lane that lies in the domain reads a point of it.

    [[gnu::always_inline]] constexpr widened<element_at<Cursor>> read(int lane) const {
        int const steps = scale.of(lane);
        return scale.reads(lane) && open.admits(steps) ? read_padded(first + stride * steps)
                                                       : widened<element_at<Cursor>>{};
    }
};

/// `Direct` is the `member_reader` of the member `M`. If it `IsCertain`, all that the domain's points read exists.
template <class Domain, class Direct, class Position, int M, bool IsCertain, int RowAxis, int LayerAxis>
struct scaled_reader {
    using lanes = typename Direct::lanes;
    using element = typename Direct::element;
    static constexpr int rank = Domain::rank, lane_axis = Direct::lane_axis;

    Direct direct;
    Position const& place;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts... shifts) const {
        if constexpr ((is_scaled_shift<Shifts> || ...))
            return through(scaled_map<rank>::template of<Domain>(direct.at, shifts...));
        else
            return direct(shifts...);
    }

    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires requires { direct.holds_in_all_lanes(); }
    {
        return direct.holds_in_all_lanes();
    }

    /// `map` counts from the register tile's first point.
    [[gnu::always_inline]] constexpr auto through([[maybe_unused]] scaled_map<rank> const& map) const {
        if constexpr (number<element>)
            return value_for<element, lanes>(std::in_place, load(map, std::make_integer_sequence<int, rank>{}));
        else
            return *direct.corner;
    }

private:
    template <int... Axis>
    [[gnu::always_inline]] constexpr auto load(scaled_map<rank> const& map, std::integer_sequence<int, Axis...>) const {
        offset<rank> const own{{static_cast<int>(place.corner.along[Axis])...}};
        offset<rank> to{{(map.scales[Axis].of(own.along[Axis]) + map.after.along[Axis])...}};
        guard<rank> const& region = place.guards.of[M];
        bool const is_certain = IsCertain && (... && !map.scales[Axis].only_multiples);
        lane_mask open = region.template mask_at<only_axis(lane_axis), lane_axis>({}, to);
        if (is_certain) {
            // Rows and layers beyond the domain repeat the last that exists.
            ((Axis == RowAxis || Axis == LayerAxis
                  ? void(to.along[Axis] = min_of(to.along[Axis],
                                                 static_cast<int>(region.lo.along[Axis] + region.size.along[Axis] - 1)))
                  : void()),
             ...);
        } else {
            open = region.template mask_at<only_axis(rank) - 1, lane_axis>({}, to);
            open.on_row &= (... & (Axis == lane_axis || map.scales[Axis].reads(own.along[Axis])));
        }

        auto const first = direct.corner + direct.data.step(lengthened(to - own));
        axis_scale along = map.scales[lane_axis];
        along.plus += along.times * own.along[lane_axis] - along.over * along.of(own.along[lane_axis]);
        scaled_lanes<decltype(first)> const all{first, item<lane_axis>(direct.data.strides), along, open, is_certain};
        if constexpr (requires { direct.access.load_scaled(direct.data, all); })
            return direct.access.load_scaled(direct.data, all);
        else
            return lanes::template generate<widened<element>>([&](int lane) { return all.read(lane); });
    }
};

/// An input of a stage that is computed at another scale.
template <class Domain, class Reader>
struct rescaled_reader {
    Reader const& reader;
    scaled_map<Domain::rank> const& map;

    /// Such a stage reads only at fixed offsets, but the code for its other uses is compiled too.
    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()([[maybe_unused]] Shifts... shifts) const {
        if constexpr (requires { reader.through(map); } && (is_shift<Shifts> && ...)) {
            scaled_map<Domain::rank> further = map;
            further.after = moved<Domain>(map.after, shifts...);
            return reader.through(further);
        } else {
            return decltype(reader())(0);
        }
    }
};

}  // namespace isotach::detail
