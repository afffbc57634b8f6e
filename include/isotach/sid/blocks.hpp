// A cursor into an array that a model keeps in blocks, as (nproma, levels, blocks), and whose points count through all
// of them along one dimension. Its place holds two numbers: the point in the upper half, and the elements along all
// other dimensions in the lower. So it moves by strides as any cursor does, and finds its block when it is read.
#pragma once

#include <isotach/sid/composite.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// From a point to the next.
using across_blocks = std::integral_constant<index, index{1} << 32>;

struct block_shape {
    int size = 0;  // Its points.
    int gap = 0;   // The elements from the end of one to the start of the next.
    double reciprocal = 0;

    constexpr block_shape() = default;
    constexpr block_shape(int points, int between) : size(points), gap(between), reciprocal(1.0 / points) {}

    /// Exact for any point from 0 on: half a point is far more than the product's rounding.
    [[gnu::always_inline]] constexpr int block_of(int n) const { return static_cast<int>((n + 0.5) * reciprocal); }

    friend constexpr bool operator==(block_shape const&, block_shape const&) = default;
};

template <class T>
struct block_cursor {
    T* first = nullptr;
    block_shape blocks;
    index place = 0;

    constexpr int inner() const { return static_cast<int>(place); }
    constexpr int point() const { return static_cast<int>((place - inner()) / across_blocks::value); }

    [[gnu::always_inline]] constexpr T& operator*() const {
        return first[index{inner()} + point() + index{blocks.block_of(point())} * blocks.gap];
    }
    [[gnu::always_inline]] constexpr block_cursor operator+(index distance) const {
        return {first, blocks, place + distance};
    }

    /// These two also serve before the first block, where nothing is read.
    constexpr index left_in_block() const { return blocks.size - floor_modulo(point(), blocks.size); }
    constexpr int block() const { return floor_divide(point(), blocks.size); }
};

template <class Cursor>
inline constexpr bool is_block_cursor = false;
template <class T>
inline constexpr bool is_block_cursor<block_cursor<T>> = true;

/// Whether a cursor is at an element in memory.
template <class Cursor>
concept addressable = std::is_pointer_v<Cursor> || is_block_cursor<Cursor>;

template <class T>
[[gnu::always_inline]] constexpr T* address_of(T* cursor) {
    return cursor;
}
template <class T>
[[gnu::always_inline]] constexpr T* address_of(block_cursor<T> const& cursor) {
    return movable(cursor.first) + (index{cursor.inner()} + cursor.point() + index{cursor.block()} * cursor.blocks.gap);
}

/// The axis along which a member crosses blocks, or -1.
template <class Member>
inline constexpr int block_axis_of = -1;
template <class T, bool Padded, class... Strides>
inline constexpr int block_axis_of<member<block_cursor<T>, Padded, Strides...>> = [] {
    int found = -1;
    int axis = 0;
    ((found = std::is_same_v<Strides, across_blocks> ? axis : found, ++axis), ...);
    return found;
}();

/// The last such axis of any member.
template <class Memory, class Domain, class... Members>
inline constexpr int block_axis_of<composite<Memory, Domain, Members...>> = [] {
    int found = -1;
    for (int const axis : {-1, block_axis_of<Members>...}) found = max_of(found, axis);
    return found;
}();

/// The member as a plain array, which it is within its cursor's block.
template <class T, bool Padded, class... Strides>
constexpr auto within_block(member<block_cursor<T>, Padded, Strides...> const& given) {
    auto const plain = []<class Stride>(Stride stride) {
        if constexpr (std::is_same_v<Stride, across_blocks>)
            return unit_stride{};
        else
            return stride;
    };
    return given.strides.unpack([&](Strides... each) {
        return member<T*, Padded, decltype(plain(each))...>{address_of(given.cursor), {plain(each)...}};
    });
}

}  // namespace isotach::detail
