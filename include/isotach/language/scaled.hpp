// Reads at another scale: `u(2 * i + 1)` restricts, and `u(i / 2)` prolongs.
#pragma once

#include <isotach/core/axis_scale.hpp>
#include <isotach/core/domain.hpp>

#include <type_traits>

namespace isotach::detail {

/// What `2 * i` or `i / 2` makes. Its factors are constants in a trace, and in a kernel once the body is inlined.
template <class Dim>
struct scaled_shift {
    using dimension_type = Dim;
    static constexpr int distance = 0;
    axis_scale scale;
};

template <class T>
inline constexpr bool is_scaled_shift = false;
template <class Dim>
inline constexpr bool is_scaled_shift<scaled_shift<Dim>> = true;

template <class T>
concept scalable = is_shift<T> || is_scaled_shift<T>;

template <scalable Start>
[[gnu::always_inline]] constexpr axis_scale scale_in(Start const& start) {
    if constexpr (is_scaled_shift<Start>)
        return start.scale;
    else
        return {1, start.distance, 1};
}

/// A multiple of a quotient is no such map. It gets the factor 0, which a trace refuses.
template <scalable Start, offset_like N>
[[gnu::always_inline]] constexpr scaled_shift<typename Start::dimension_type> operator*(N factor, Start start) {
    axis_scale const old = scale_in(start);
    return {{old.over == 1 ? old.times * as_offset(factor) : 0, old.plus * as_offset(factor), 1}};
}

template <scalable Start, offset_like N>
[[gnu::always_inline]] constexpr scaled_shift<typename Start::dimension_type> operator*(Start start, N factor) {
    return factor * start;
}

template <scalable Start, offset_like N>
[[gnu::always_inline]] constexpr scaled_shift<typename Start::dimension_type> operator/(Start start, N divisor) {
    axis_scale const old = scale_in(start);
    return {{old.times, old.plus, old.over * as_offset(divisor)}};
}

template <class Dim, offset_like N>
[[gnu::always_inline]] constexpr scaled_shift<Dim> operator+(scaled_shift<Dim> start, N n) {
    start.scale.plus += start.scale.over * as_offset(n);
    return start;
}

template <class Dim, offset_like N>
[[gnu::always_inline]] constexpr scaled_shift<Dim> operator-(scaled_shift<Dim> start, N n) {
    return start + -as_offset(n);
}

/// Where a read leads from a point: along each axis through a scale, and then by an offset.
template <int Rank>
struct scaled_map {
    axis_scale scales[Rank];
    offset<Rank> after;

    /// Of a read that is made `from` the point.
    template <class Domain, class... Shifts>
    [[gnu::always_inline]] static constexpr scaled_map of(offset<Rank> const& from, Shifts const&... shifts) {
        scaled_map made{{}, moved<Domain>({}, shifts...)};
        (made.template take<Domain>(shifts), ...);
        [&]<int... Axis>(std::integer_sequence<int, Axis...>) __attribute__((always_inline)) {
            ((made.scales[Axis].plus += made.scales[Axis].times * from.along[Axis]), ...);
        }(std::make_integer_sequence<int, Rank>{});
        return made;
    }

    constexpr bool reads(point<Rank> const& at) const {
        bool all = true;
        for (int axis = 0; axis < Rank; ++axis) all &= scales[axis].reads(at[axis]);
        return all;
    }

    constexpr offset<Rank> offset_at(point<Rank> const& at) const {
        offset<Rank> by = after;
        for (int axis = 0; axis < Rank; ++axis) by[axis] += static_cast<int>(scales[axis].of(at[axis]) - at[axis]);
        return by;
    }

private:
    template <class Domain, class Shift>
    [[gnu::always_inline]] constexpr void take([[maybe_unused]] Shift const& given) {
        if constexpr (is_scaled_shift<Shift> && Domain::template has<typename Shift::dimension_type>)
            scales[Domain::template axis<typename Shift::dimension_type>] = given.scale;
    }
};

/// Whether a read from the point `at` takes place at all.
template <class Domain, class... Shifts>
constexpr bool takes_place([[maybe_unused]] point<Domain::rank> const& at, [[maybe_unused]] Shifts const&... shifts) {
    if constexpr ((is_scaled_shift<Shifts> || ...))
        return scaled_map<Domain::rank>::template of<Domain>({}, shifts...).reads(at);
    else
        return true;
}

}  // namespace isotach::detail
