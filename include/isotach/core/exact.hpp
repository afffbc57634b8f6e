// Exact sums of doubles. Two doubles hold a running sum without error, and what they cannot hold spills into a long
// integer that spans every double. Integer additions commute, so the total depends on no order or partition.
#pragma once

#include <isotach/core/box.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace isotach::detail {

/// A fixed-point number whose unit is the least subnormal double. Its digits are signed and carry only when rounded.
struct long_sum {
    static constexpr int digit_bits = 27;  // So that a double spans three digits.
    static constexpr int digits = 80;
    static constexpr int words = digits + 3;            // Then come the counts of +inf, -inf and NaN.
    static constexpr index max_terms = index{1} << 35;  // So that no digit overflows.
    static constexpr std::int64_t digit_mask = (1 << digit_bits) - 1;

    std::int64_t* word;
    bool is_shared;  // Between GPU threads.

    /// It takes `sum` by value, so that a caller keeps its own in registers.
    [[gnu::noinline]] friend constexpr void add_term(long_sum sum, double x) {
        auto const bits = __builtin_bit_cast(std::uint64_t, x);
        int const exponent = static_cast<int>(bits >> 52 & 0x7ff);
        std::uint64_t mantissa = bits & ((std::uint64_t{1} << 52) - 1);
        if (exponent == 0x7ff) return sum.add_to(digits + (mantissa != 0 ? 2 : x < 0 ? 1 : 0), 1);
        if (exponent != 0) mantissa |= std::uint64_t{1} << 52;
        int const place = max_of(exponent - 1, 0);
        int const shift = place % digit_bits;
        std::uint64_t const upper = mantissa >> (digit_bits - shift);
        std::int64_t const sign = x < 0 ? -1 : 1;
        sum.add_to(place / digit_bits, sign * static_cast<std::int64_t>(mantissa << shift & digit_mask));
        sum.add_to(place / digit_bits + 1, sign * static_cast<std::int64_t>(upper & digit_mask));
        sum.add_to(place / digit_bits + 2, sign * static_cast<std::int64_t>(upper >> digit_bits));
    }

    constexpr void add_to(int n, std::int64_t amount) const {
#ifdef __CUDA_ARCH__
        if (is_shared) {
            if (amount != 0) atomicAdd(reinterpret_cast<unsigned long long*>(word + n), amount);
            return;
        }
#endif
        word[n] += amount;
    }

    /// The nearest `T`, with ties to even. This uses up the digits.
    template <class T>
    constexpr T rounded() const {
        using limits = std::numeric_limits<T>;
        if (word[digits + 2] != 0 || (word[digits] != 0 && word[digits + 1] != 0)) return limits::quiet_NaN();
        if (word[digits] != 0 || word[digits + 1] != 0)
            return word[digits] != 0 ? limits::infinity() : -limits::infinity();

        carry(1);
        bool const negative = word[digits - 1] < 0;
        if (negative) carry(-1);
        int top = digits - 1;
        while (top > 0 && word[top] == 0) --top;
        int highest = (top + 1) * digit_bits - 1;
        while (highest > 0 && !bit(highest)) --highest;

        int const lowest = max_of(highest + 1 - limits::digits, 1074 + limits::min_exponent - limits::digits);
        std::int64_t kept = 0;
        for (int n = highest; n >= lowest; --n) kept = 2 * kept + (bit(n) ? 1 : 0);
        if (lowest > 0 && bit(lowest - 1) && (kept % 2 != 0 || any_below(lowest - 1))) ++kept;
        T const size = std::ldexp(static_cast<T>(kept), lowest - 1074);
        return negative ? -size : size;
    }

private:
    /// Multiplies by `sign`, and leaves every digit but the last from 0 to `digit_mask`.
    constexpr void carry(int sign) const {
        std::int64_t rest = 0;
        for (int n = 0; n < digits; ++n) {
            rest += sign * word[n];
            word[n] = n + 1 < digits ? rest & digit_mask : rest;
            rest >>= digit_bits;
        }
    }

    constexpr bool bit(int n) const { return (word[n / digit_bits] >> n % digit_bits & 1) != 0; }

    constexpr bool any_below(int n) const {
        bool any = (word[n / digit_bits] & ((1 << n % digit_bits) - 1)) != 0;
        for (int lower = 0; lower < n / digit_bits; ++lower) any |= word[lower] != 0;
        return any;
    }
};

/// Adds `x` to `sum`, and returns the rounding error (Knuth). An overflow gives no finite error.
template <class T>
[[gnu::always_inline]] constexpr T add_with_error(T& sum, T x) {
#ifdef __CUDA_ARCH__
    // Else nvcc fuses the product that made `x` into these additions.
    T const total = __dadd_rn(sum, x);
    T const taken = total - sum;
    T const error = (sum - (total - taken)) + __dsub_rn(x, taken);
#else
    T const total = sum + x;
    T const taken = total - sum;
    T const error = (sum - (total - taken)) + (x - taken);
#endif
    sum = total;
    return error;
}

template <class T>
struct expansion {
    T hi, lo;

    /// Returns what the two cannot hold.
    [[gnu::always_inline]] constexpr T add(T x) { return add_with_error(lo, add_with_error(hi, x)); }
};

[[gnu::always_inline]] constexpr void add_exactly(expansion<double>& sum, double x, long_sum const& spill) {
    expansion<double> const before = sum;
    double const rest = sum.add(x);
    if (rest == 0) [[likely]]
        return;
    bool const finite = rest - rest == 0;
    if (!finite) sum = before;
    add_term(spill, finite ? rest : x);
}

/// The nearest `T` to the sum of `sum`, `extra` and `spilled`.
template <class T>
[[gnu::noinline]] constexpr T round_exactly(expansion<double> sum, double extra, std::int64_t const* spilled) {
    std::int64_t words[long_sum::words];
    bool any = extra != 0;
    for (int n = 0; n < long_sum::words; ++n) any |= (words[n] = spilled[n]) != 0;
    if (sizeof(T) == sizeof(double) && !any) return static_cast<T>(sum.hi + sum.lo);
    long_sum const total{words, false};
    add_term(total, sum.hi);
    add_term(total, sum.lo);
    add_term(total, extra);
    return total.rounded<T>();
}

}  // namespace isotach::detail
