// The cursor of a look-up table. It moves along the loops as any other, and carries the bounds and strides of the
// dimensions along which a read gives the index.
#pragma once

#include <isotach/sid/concept.hpp>

#include <limits>

namespace isotach::detail {

template <class Cursor, class... Dims>
struct lookup_cursor {
    using inner_type = Cursor;
    using dimensions = domain<Dims...>;

    Cursor first;  // At the lowest indices.
    box<sizeof...(Dims)> indices;
    point<sizeof...(Dims)> strides;

    /// Without indices there is no entry.
    constexpr element_at<Cursor> operator*() const { return std::numeric_limits<element_at<Cursor>>::quiet_NaN(); }

    [[gnu::always_inline]] constexpr lookup_cursor operator+(index distance) const {
        return {first + distance, indices, strides};
    }
};

template <class Cursor>
inline constexpr bool is_lookup_cursor = false;
template <class Cursor, class... Dims>
inline constexpr bool is_lookup_cursor<lookup_cursor<Cursor, Dims...>> = true;

template <class Input>
concept is_lookup_input = is_lookup_cursor<cursor_of<Input const>>;

}  // namespace isotach::detail
