// A kernel on arrays in blocks (sid/blocks.hpp) runs on one block at a time, within which they are plain arrays.
#pragma once

#include <isotach/core/simd.hpp>
#include <isotach/kernel/kernel_sequence.hpp>
#include <isotach/sid/blocks.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A member whose strides hold within one block. It knows the way to the others, where neighbours may lie.
template <class Member>
struct member_in_block : Member {
    block_shape blocks;
    int own;              // The block.
    std::uint32_t first;  // The index of the array's first point.

    constexpr member_in_block moved_by(point<Member::rank> const& by) const {
        return {Member::moved_by(by), blocks, own, first};
    }

    template <class Strides>
    constexpr auto with_strides(Strides const& others) const {
        return member_in_block<decltype(Member::with_strides(others))>{Member::with_strides(others), blocks, own,
                                                                       first};
    }

    /// The elements by which a point lies further than the strides say.
    [[gnu::always_inline]] constexpr index gaps_before(std::uint32_t at) const {
        return index{blocks.block_of(static_cast<int>(at - first)) - own} * blocks.gap;
    }

    template <class Words>
        requires(sizeof(Words) > sizeof(index))
    [[gnu::always_inline]] Words gaps_before(Words at) const {
        constexpr int width = sizeof(Words) / sizeof(int);
        using ints = simd::vector<int, width>;
        auto const points = __builtin_convertvector(ints(at - first), simd::vector<double, width>);
        return Words(__builtin_convertvector((points + 0.5) * blocks.reciprocal, ints) - own) *
               static_cast<std::uint32_t>(blocks.gap);
    }
};

template <class Member>
inline constexpr bool is_in_block = false;
template <class Member>
inline constexpr bool is_in_block<member_in_block<Member>> = true;

template <int Axis, class Member>
auto in_own_block(Member const& data, [[maybe_unused]] index corner) {
    if constexpr (block_axis_of<Member> == Axis)
        return member_in_block<decltype(within_block(data))>{within_block(data), data.cursor.blocks,
                                                             data.cursor.block(),
                                                             static_cast<std::uint32_t>(corner - data.cursor.point())};
    else
        return data;
}

/// Calls `visit` with the kernel on each part of its box that lies in one block of every array.
template <class Kernel, class Arguments, class Visit>
void for_each_block(bound_kernel<Kernel, Arguments> const& work, Visit const& visit) {
    constexpr int axis = block_axis_of<Arguments>;
    box<Arguments::rank> part = work.bounds();
    for (; part.lo[axis] < work.bounds().hi[axis]; part.lo[axis] = part.hi[axis]) {
        part.hi[axis] = work.bounds().hi[axis];
        Arguments const rest = work.arguments.on(part);
        auto const end_with = [&]<class Member>([[maybe_unused]] Member const& data) {
            if constexpr (block_axis_of<Member> == axis)
                part.hi[axis] = min_of(part.hi[axis], part.lo[axis] + data.cursor.left_in_block());
            return 0;
        };
        [&]<int... M>(std::integer_sequence<int, M...>) {
            [[maybe_unused]] int const in_order[] = {end_with(item<M>(rest.members))...};
            visit(work.with(compose<host_memory>(typename Arguments::domain_type(part),
                                                 in_own_block<axis>(item<M>(rest.members), part.lo[axis])...)));
        }(std::make_integer_sequence<int, Arguments::size>{});
    }
}

}  // namespace isotach::detail
