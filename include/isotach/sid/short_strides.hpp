// The same composite with strides of 32 bits, by which a GPU multiplies in one instruction and not three.
#pragma once

#include <isotach/sid/composite.hpp>

#include <climits>
#include <type_traits>

namespace isotach::detail {

/// Whether the distance to any point fits too, if none lies more than `steps` from the corner.
template <int Rank>
constexpr bool are_short(point<Rank> const& strides, point<Rank> const& steps) {
    double span = 0;
    for (int axis = 0; axis < Rank; ++axis)
        span += static_cast<double>(max_of(strides[axis], -strides[axis])) * static_cast<double>(steps[axis]);
    return span <= INT_MAX;
}

template <class Stride>
using short_stride = std::conditional_t<std::is_same_v<Stride, index>, int, Stride>;

/// A member of a derived type stays as it is.
template <class Member>
[[gnu::always_inline]] constexpr Member with_short_strides(Member const& data) {
    return data;
}

template <class Cursor, bool Padded, class... Strides>
[[gnu::always_inline]] constexpr auto with_short_strides(member<Cursor, Padded, Strides...> const& data) {
    return data.strides.unpack([&](Strides... each) {
        return member<Cursor, Padded, short_stride<Strides>...>{data.cursor,
                                                                {static_cast<short_stride<Strides>>(each)...}};
    });
}

template <class Memory, class Domain, class... Members>
[[gnu::always_inline]] constexpr auto with_short_strides(composite<Memory, Domain, Members...> const& arguments) {
    return arguments.members.unpack(
        [&](Members const&... each) { return compose<Memory>(arguments.where, with_short_strides(each)...); });
}

/// A member's cursor at `by`, through a distance of 32 bits.
template <class Member>
[[gnu::always_inline]] constexpr auto cursor_nearby(Member const& data, offset<Member::rank> const& by)
    requires requires { data.strides; }
{
    return data.strides.unpack([&](auto... strides) {
        int distance = 0;
        int axis = 0;
        ((distance += static_cast<int>(strides) * by.along[axis++]), ...);
        return data.cursor + index{distance};
    });
}

template <class Memory, class Domain, class... Members>
[[gnu::always_inline]] constexpr auto cursor_nearby(composite<Memory, Domain, Members...> const& arguments,
                                                    offset<Domain::rank> const& by) {
    return arguments.members.unpack([&](Members const&... each) {
        return composite_cursor<typename Members::cursor_type...>{{cursor_nearby(each, by)...}};
    });
}

}  // namespace isotach::detail
