// One offset for all arrays of a composite whose strides are equal. A kernel with dozens of arrays then spends two or
// three instructions on an address, where it spent ten.
#pragma once

#include <isotach/sid/composite.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The offset is that along the axes `Inner`. Along the others, such as a model's blocks, arrays on full and on half
/// levels differ.
template <axis_set Inner, class Composite, class Members = std::make_integer_sequence<int, Composite::size>>
class shared_offsets;

template <axis_set Inner, class Composite, int... M>
class shared_offsets<Inner, Composite, std::integer_sequence<int, M...>> {
    static constexpr int rank = Composite::rank;

public:
    /// A temporary that belongs to one column has constant strides, and none along axis 0.
    template <int N, class Member = typename Composite::template member_type<N>>
    static constexpr bool takes_part =
        std::is_pointer_v<typename Member::cursor_type> && (Member::axes & Inner) == Inner;

private:
    static constexpr int model = [] {
        bool const each[] = {takes_part<M>...};
        for (int n = 0; n < Composite::size; ++n)
            if (each[n]) return n;
        return 0;
    }();

public:
    /// Whether the strides along `Inner` are equal, and the others fit 32 bits.
    [[gnu::always_inline]] static constexpr bool suit(Composite const& all) {
        point<rank> const common = item<model>(all.members).stride_values();
        bool const each[] = {(!takes_part<M> || agree(item<M>(all.members).stride_values(), common))...};
        bool every = true;
        [[maybe_unused]] bool const in_order[] = {(every &= each[M])...};
        return every;
    }

    /// As `all.at(by)`, where they suit.
    [[gnu::always_inline]] static constexpr typename Composite::cursor_type at(Composite const& all,
                                                                               point<rank> const& by) {
        point<rank> inner;
        for (int axis = 0; axis < rank; ++axis) inner[axis] = has_axis(Inner, axis) ? by[axis] : 0;
        index const common = item<model>(all.members).distance(inner);
        return {{item<M>(all.members).cursor + (takes_part<M> ? common + outer(item<M>(all.members).stride_values(), by)
                                                              : item<M>(all.members).distance(by))...}};
    }

private:
    [[gnu::always_inline]] static constexpr bool agree(point<rank> const& own, point<rank> const& common) {
        bool every = true;
        for (int axis = 0; axis < rank; ++axis)
            every &= own[axis] == (has_axis(Inner, axis) ? common[axis] : static_cast<std::uint32_t>(own[axis]));
        return every;
    }

    [[gnu::always_inline]] static constexpr index outer(point<rank> const& strides, point<rank> const& by) {
        index distance = 0;
        for (int axis = 0; axis < rank; ++axis)
            if (!has_axis(Inner, axis)) distance += static_cast<std::uint32_t>(strides[axis]) * by[axis];
        return distance;
    }
};

}  // namespace isotach::detail
