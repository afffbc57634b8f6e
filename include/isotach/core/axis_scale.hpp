// The index map of a read at another scale, along one axis.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

inline constexpr int max_scale_factor = 1024;

/// A run with such reads keeps its indices within this of zero, since kernels map them in 32 bits.
inline constexpr index max_scaled_index = index{1} << 29;

/// From `n` to `(times * n + plus) / over`, rounded down. With `only_multiples`, which adjoints use, the read gives 0
/// unless the division is exact.
struct axis_scale {
    int times = 1, plus = 0, over = 1;
    bool only_multiples = false;

    template <class T>
    [[gnu::always_inline]] constexpr T of(T n) const {
        T const top = times * n + plus;
        return (over & (over - 1)) == 0 ? top >> (over == 1 ? 0 : over == 2 ? 1 : log2()) : floor_divide<T>(top, over);
    }

    template <class T>
    [[gnu::always_inline]] constexpr bool reads(T n) const {
        return !only_multiples || (times * n + plus) % over == 0;
    }

    /// The box around what the indices from `lo` to before `hi` read.
    constexpr interval<index> of(index lo, index hi) const {
        // Further out, a run is refused anyway.
        auto const near = [](index n) { return min_of(max_of(n, -(index{1} << 40)), index{1} << 40); };
        return {only_multiples ? ceil_divide<index>(times * near(lo) + plus, over) : of(near(lo)),
                of(near(hi - 1)) + 1};
    }

    /// One of the `over` reads that lead back from a point, which lies `shift` beyond where this leads.
    constexpr axis_scale reversed(int shift, int which) const {
        return {over, which - plus - over * shift, times, times > 1};
    }

    /// As one number, which is never 0.
    constexpr std::int64_t code() const {
        return std::int64_t{plus} * (1 << 25) + (only_multiples ? 1 << 24 : 0) + (over << 12) + times;
    }

    /// The code 0 stands for no change.
    static constexpr axis_scale with(std::int64_t code) {
        if (code == 0) return {};
        return {static_cast<int>(code & 0xfff), static_cast<int>(code >> 25), static_cast<int>(code >> 12 & 0xfff),
                (code >> 24 & 1) != 0};
    }

private:
    constexpr int log2() const {
        int bits = 0;
        while ((1 << bits) < over) ++bits;
        return bits;
    }
};

/// The code of an `axis_scale` for each axis.
template <int Rank>
using scale_codes = coordinates<std::int64_t, Rank>;

}  // namespace isotach::detail
