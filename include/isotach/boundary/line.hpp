// The built-in conditions along one line of a field: where each point of its halo takes its value from.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

enum class edge_rule : std::uint8_t { none, periodic, constant, zero_gradient, even_mirror, odd_mirror, computed };

constexpr bool is_mirror(edge_rule rule) { return rule == edge_rule::even_mirror || rule == edge_rule::odd_mirror; }
constexpr bool is_built_in(edge_rule rule) { return rule != edge_rule::none && rule != edge_rule::computed; }

/// A value in terms of the interior: the point `at`, the constant of the side `at`, or zero.
struct halo_image {
    enum : std::uint8_t { of_point, of_constant, of_zero } kind;
    bool negated;
    index at;
};

/// Points count from the start of the interior. Side 0 is the lower one and side 1 the upper.
struct halo_line {
    index cells = 0;
    edge_rule rules[2]{};
    bool staggered = false;  // Whether the points are the faces of the cells, and so one more.

    constexpr index points() const { return cells + index{staggered}; }

    /// Whether the last point on a side lies on an odd mirror, which makes it zero.
    constexpr bool is_pinned(int side) const { return staggered && rules[side] == edge_rule::odd_mirror; }

    /// `x` is in the halo of a side with a built-in rule, or pinned. Its image is neither, so one launch fills all.
    constexpr halo_image image_of(index x) const {
        if (rules[0] == edge_rule::periodic) {
            x += x < 0 ? cells : -cells;
            return {halo_image::of_point, false, x < 0 || x >= cells ? floor_modulo(x, cells) : x};
        }
        index const last = points() - 1;
        bool negated = false;
        while (x < 0 || x > last) {
            int const side = x > 0 ? 1 : 0;
            edge_rule const rule = rules[is_built_in(rules[side]) ? side : 1 - side];
            if (rule == edge_rule::constant) return {halo_image::of_constant, negated, side};
            if (rule == edge_rule::zero_gradient) {
                x = side * last;
            } else {
                x = 2 * cells * side - index{!staggered} - x;
                negated = negated != (rule == edge_rule::odd_mirror);
                // Any two mirrors repeat after four widths, and a constant or a zero gradient is the same all the way.
                if ((x < 0 ? -x : x) >> 3 >= cells) x = x % (4 * cells) + (x < 0 ? -4 : 4) * cells;
            }
        }
        bool const is_zero = (x == 0 && is_pinned(0)) || (x == last && is_pinned(1));
        return {is_zero ? halo_image::of_zero : halo_image::of_point, negated, x};
    }
};

}  // namespace isotach::detail
