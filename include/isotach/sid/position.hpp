// A point's own index as a SID.
#pragma once

#include <isotach/sid/concept.hpp>

#include <climits>

namespace isotach {
namespace detail {

struct counter {
    index at;

    constexpr int operator*() const { return static_cast<int>(at); }
    constexpr counter operator+(index distance) const { return {at + distance}; }
};

/// Its bounds are those of `int`, so the halo check refuses a position that would not fit.
template <class Dim>
struct position_along {
    using memory_space = any_memory;
    using position_dimension = Dim;
    using is_program_field = void;

    constexpr domain<Dim> bounds() const { return range<Dim>{INT_MIN, index{INT_MAX} + 1}; }
    constexpr counter origin() const { return {INT_MIN}; }
    constexpr unit_stride stride(Dim) const { return {}; }
    constexpr char const* name() const { return "position"; }
};

template <class Dim>
inline constexpr bool is_padded<position_along<Dim>> = true;

}  // namespace detail

template <class Dim>
constexpr detail::position_along<Dim> position(Dim) {
    static_assert(detail::is_dimension<Dim>, "isotach: position takes a dimension, as in position(i)");
    return {};
}

}  // namespace isotach
