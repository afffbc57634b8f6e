// The trigonometric functions and their inverses. lanes.hpp describes their form.
#pragma once

#include <isotach/core/maths/coefficients.hpp>
#include <isotach/core/maths/wide.hpp>

#include <cstdint>

namespace isotach::detail::maths {

/// An angle as whole quarter turns, of which only the last two bits count, and a rest of size up to about pi / 4.
template <class V>
struct turns {
    V quarters;
    wide<V> rest;
};

/// For 0 <= x <= 2^20, where all but the last product and sum are exact.
template <class Real, class V>
[[gnu::always_inline]] constexpr turns<V> reduce_small(V x) {
    V const n = nearest(x * two_over_pi);
    V const first = x - n * quarter_turn_1;
    if constexpr (is_single<Real>) {
        return {n, {first - n * (quarter_turn_2 + quarter_turn_3), V{}}};
    } else {
        wide<V> const second = ordered_sum(first, n * -quarter_turn_2);
        return {n, plus(ordered_sum(second.hi, n * -quarter_turn_3), second.lo - n * quarter_turn_4)};
    }
}

/// For finite x > 2^20, after Payne and Hanek. The digits of 2 / pi that give whole turns are skipped, and the next
/// 192 multiply the significand as integers. That leaves 126 bits of the rest, of which at most 62 can cancel.
template <class V>
[[gnu::always_inline]] constexpr turns<V> reduce_large(V x) {
    two_over_pi_digits const digits;
    __uint128_t const significand = (bits(x) & fraction_bits) | (fraction_bits + 1);
    int const skipped = static_cast<int>(bits(x) >> 52) - 1075 + 62;
    __uint128_t parts[3] = {};
    for (int n = 0; n < 3; ++n) {
        __uint128_t const pair = __uint128_t{digits.word[skipped / 64 + n]} << 64 | digits.word[skipped / 64 + n + 1];
        parts[n] = significand * static_cast<std::uint64_t>(pair >> (64 - skipped % 64));
    }
    __uint128_t const total = (parts[0] << 64) + parts[1] + (parts[2] >> 64) + (__uint128_t{1} << 125);
    V thirds[3] = {};
    for (int n = 0; n < 3; ++n) thirds[n] = static_cast<std::int64_t>(total >> (84 - 42 * n) & fraction_bits >> 10);
    wide<V> const rest = plus(ordered_sum(thirds[0] * 0x1p-42 - 0.5, thirds[1] * 0x1p-84), thirds[2] * 0x1p-126);
    return {static_cast<V>(static_cast<int>(total >> 126)), product(normal(rest), wide<V>{half_pi_1, half_pi_2})};
}

template <class Real, class V>
[[gnu::always_inline]] constexpr wide<V> sine(wide<V> r) {
    V const z = r.hi * r.hi;
    V const tail = r.hi * z * sin_tail<Real>(z);
    return {r.hi, is_single<Real> ? tail : tail + r.lo * (1.0 - 0.5 * z)};
}

template <class Real, class V>
[[gnu::always_inline]] constexpr wide<V> cosine(wide<V> r) {
    wide<V> const z = product(r.hi, r.hi);
    V const tail = z.hi * z.hi * cos_tail<Real>(z.hi);
    wide<V> const head = ordered_sum(every<V>(1), -0.5 * z.hi);
    return {head.hi, is_single<Real> ? tail : tail + (head.lo - (0.5 * z.lo + r.hi * r.lo))};
}

/// The base of functions of an angle. They are given its size, and the sign is put back if they are odd.
template <class Function, bool IsOdd>
struct periodic {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return magnitude(x) <= 0x1p20;
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        V const result = Function::template of<Real>(reduce_small<Real>(magnitude(x)));
        return IsOdd ? flipped(result, bits(x)) : result;
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        if (x != x || magnitude(x) == infinity) return not_a_number;
        V const result = Function::template of<double>(reduce_large(magnitude(x)));
        return IsOdd ? flipped(result, bits(x)) : result;
    }
};

/// -1 for an odd integer, and 1 for an even one.
template <class V>
[[gnu::always_inline]] constexpr V parity(V n) {
    return flipped(every<V>(1), bits(n + rounder) << 63);
}

/// The sine, so many quarter turns further on.
template <int Lead>
struct wave : periodic<wave<Lead>, Lead == 0> {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V of(turns<V> x) {
        V const quarters = Lead == 0 ? x.quarters : x.quarters + 1.0;
        V const even = sine<Real>(x.rest).rounded();
        V const odd = cosine<Real>(x.rest).rounded();
        return flipped(parity(quarters) < 0.0 ? odd : even, bits(quarters + rounder) << 62);
    }
};

using sin = wave<0>;
using cos = wave<1>;

struct tan : periodic<tan, true> {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V of(turns<V> x) {
        wide<V> const s = normal(sine<Real>(x.rest));
        wide<V> const c = normal(cosine<Real>(x.rest));
        V const sign = parity(x.quarters);
        wide<V> const above{sign < 0.0 ? c.hi : s.hi, sign < 0.0 ? c.lo : s.lo};
        wide<V> const below{sign < 0.0 ? s.hi : c.hi, sign < 0.0 ? s.lo : c.lo};
        return sign * (is_single<Real> ? above.hi / below.hi : quotient(above, below).rounded());
    }
};

/// The angle of the point (side x, y), for x, y >= 0 and a side of 1 or -1. The point is first turned back by the
/// nearest multiple of pi / 4, which takes only sums.
template <class Real, class V>
[[gnu::always_inline]] constexpr V angle(wide<V> y, wide<V> x, V side) {
    V const up = y.hi > tan_eighth_pi * x.hi ? every<V>(1) : V{};
    V const along = x.hi > tan_eighth_pi * y.hi ? every<V>(1) : V{};
    V const eighths = (2.0 - 2.0 * side) + side * (1.0 + up - along);
    wide<V> const above = sum(scaled(y, along), scaled(x, -up));
    wide<V> const below = sum(scaled(x, along), scaled(y, up));
    if constexpr (is_single<Real>) {
        V const t = side * above.hi / below.hi;
        return eighths * (half_pi_1 / 2) + (t + t * (t * t) * atan_tail<Real>(t * t));
    } else {
        wide<V> const t = scaled(quotient(above, below), side);
        V const z = t.hi * t.hi;
        V const tail = t.hi * z * atan_tail<Real>(z) + (t.lo * (1.0 - z) + eighths * (half_pi_2 / 2));
        return plus(ordered_sum(eighths * (half_pi_1 / 2), t.hi), tail).rounded();
    }
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> wide_size(V x) {
    return {magnitude(x), V{}};
}

template <class V>
[[gnu::always_inline]] constexpr V side_of(V x) {
    return flipped(every<V>(1), bits(x));
}

struct atan2 {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V y, V x) {
        return between(magnitude(y), 0x1p-400, 0x1p400) & between(magnitude(x), 0x1p-400, 0x1p400);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V y, V x) {
        return flipped(angle<Real>(wide_size(y), wide_size(x), side_of(x)), bits(y));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V y, V x) {
        if (x != x || y != y) return not_a_number;
        if (magnitude(x) == infinity && magnitude(y) == infinity) return side_of(y) * (half_pi_1 / 2) * (x < 0 ? 3 : 1);
        if (y == 0 || magnitude(y) < magnitude(x) * 0x1p-60) {
            if (side_of(x) < 0) return side_of(y) * 2 * half_pi_1;
            return y == 0 ? y : y / x;
        }
        if (x == 0 || magnitude(x) < magnitude(y) * 0x1p-60) return side_of(y) * half_pi_1;
        V const factor = magnitude(x) > 1 ? 0x1p-700 : 0x1p700;
        return usual<double>(y * factor, x * factor);
    }
};

struct atan {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return magnitude(x) <= 0x1p400;
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        return atan2::usual<Real>(x, every<V>(1));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return x == x ? side_of(x) * half_pi_1 : x;
    }
};

/// The base of asin and acos.
struct on_unit_circle {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return magnitude(x) < 1;
    }
    /// sqrt(1 - x^2). The square of a float is exact.
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr wide<V> other(V x) {
        wide<V> const square = product(x, x);
        wide<V> const rest = ordered_sum(every<V>(1), -square.hi);
        return root(is_single<Real> ? rest : normal(plus(rest, -square.lo)));
    }
};

struct asin : on_unit_circle {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        return flipped(angle<Real>(wide_size(x), other<Real>(x), every<V>(1)), bits(x));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return magnitude(x) == 1 ? x * half_pi_1 : not_a_number;
    }
};

struct acos : on_unit_circle {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        return angle<Real>(other<Real>(x), wide_size(x), side_of(x));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return magnitude(x) == 1 ? (1 - x) * half_pi_1 : not_a_number;
    }
};

}  // namespace isotach::detail::maths
