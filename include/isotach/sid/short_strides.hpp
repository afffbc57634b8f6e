// The same composite with strides of 32 bits, by which a GPU multiplies in one instruction and not three.
#pragma once

#include <isotach/sid/composite.hpp>

#include <climits>
#include <initializer_list>
#include <type_traits>

namespace isotach::detail {

/// Whether the distance to any point of the box, or to one beside it, fits too.
template <class Arguments>
constexpr bool has_short_strides(Arguments const& arguments) {
    point<Arguments::rank> const sizes = arguments.where.box.hi - arguments.where.box.lo;
    return arguments.members.unpack([&](auto const&... each) {
        bool all = true;
        for (point<Arguments::rank> const& strides : {each.stride_values()...}) {
            double span = 0;
            for (int axis = 0; axis < Arguments::rank; ++axis)
                span +=
                    static_cast<double>(max_of(strides[axis], -strides[axis])) * static_cast<double>(sizes[axis] + 1);
            all &= span <= INT_MAX;
        }
        return all;
    });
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
template <class Member, int Rank>
[[gnu::always_inline]] constexpr auto cursor_nearby(Member const& data, offset<Rank> const& by) {
    return data.strides.unpack([&](auto... strides) {
        int distance = 0;
        int axis = 0;
        ((distance += static_cast<int>(strides) * by.along[axis++]), ...);
        return data.cursor + index{distance};
    });
}

}  // namespace isotach::detail
