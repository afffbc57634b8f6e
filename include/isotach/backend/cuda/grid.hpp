// Launches are one-dimensional, and a thread finds its place in a box by division. So no extent meets the limits on a
// grid's y and z, and short rows leave no lanes idle. This is plain code, which also runs without a GPU.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

/// Division of numbers below 2^31 by a multiplication and a shift (Granlund and Montgomery, 1994).
class divisor {
public:
    constexpr divisor() = default;
    constexpr explicit divisor(std::uint32_t by) : by_(by) {
        while ((std::uint64_t{1} << shift_) < by) ++shift_;
        factor_ = static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - by) << 32) / by + 1);
    }

    /// Replaces `n` by the quotient, and returns the remainder.
    [[gnu::always_inline]] constexpr std::uint32_t divide(std::uint32_t& n) const {
        std::uint32_t const quotient = (static_cast<std::uint32_t>(std::uint64_t{n} * factor_ >> 32) + n) >> shift_;
        std::uint32_t const remainder = n - quotient * by_;
        n = quotient;
        return remainder;
    }

private:
    std::uint32_t by_ = 1, factor_ = 1, shift_ = 0;
};

/// Numbers the work items of a box: along axis 0 first, then along `SecondAxis`, then along the rest.
template <int Rank, int SecondAxis = 1>
struct work_grid {
    divisor sizes[Rank > 0 ? Rank : 1];
    std::uint32_t count = 1;

    constexpr explicit work_grid(point<Rank> const& work_items) {
        for (int axis = 0; axis < Rank; ++axis) {
            sizes[axis] = divisor(static_cast<std::uint32_t>(work_items[axis]));
            count *= static_cast<std::uint32_t>(work_items[axis]);
        }
    }

    [[gnu::always_inline]] constexpr offset<Rank> work_item(std::uint32_t number) const {
        offset<Rank> at;
        for (int n = 0; n < Rank; ++n) {
            int const axis = n == 0 || n > SecondAxis ? n : n == 1 ? SecondAxis : n - 1;
            at.along[axis] = static_cast<int>(n == Rank - 1 ? number : sizes[axis].divide(number));
        }
        return at;
    }
};

}  // namespace isotach::detail
