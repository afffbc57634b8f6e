// The logarithms, powers and roots. lanes.hpp describes their form.
#pragma once

#include <isotach/core/maths/exponential.hpp>

namespace isotach::detail::maths {

/// A positive number as (1 + f) 2^power, with 1 + f between sqrt(1/2) and sqrt(2).
template <class V>
struct binade {
    V power, f;
};

/// Of a normal number.
template <class V>
[[gnu::always_inline]] constexpr binade<V> split(V x) {
    auto const shifted = bits(x) + (bits(1.0) - bits(sqrt_half));
    return {from_bits(shifted >> 52 | bits(rounder)) - (rounder + 1023),
            from_bits((shifted & fraction_bits) + bits(sqrt_half)) - 1.0};
}

template <class V>
[[gnu::always_inline]] constexpr binade<V> split_subnormal(V x) {
    binade<V> const larger = split(x * 0x1p54);
    return {larger.power - 54, larger.f};
}

/// log(1 + f) = 2 atanh(s), with s = f / (2 + f). For double the series starts from f, which has no rounding error:
/// 2 s = f - h + s h, with h = f^2 / 2.
template <class Real, class V>
[[gnu::always_inline]] constexpr wide<V> logarithm(binade<V> x) {
    V const s = x.f / (2.0 + x.f);
    V const z = s * s;
    V const tail = z * log_tail<Real>(z);
    if constexpr (is_single<Real>) {
        return {x.power * (ln2_1 + ln2_2), s * (2.0 + tail)};
    } else {
        V const h = 0.5 * x.f * x.f;
        return plus(ordered_sum(x.power * ln2_1, x.f), (s * (h + tail) + x.power * ln2_2) - h);
    }
}

/// To about 64 bits, since pow multiplies the relative error by up to 745.
template <class V>
[[gnu::always_inline]] constexpr wide<V> precise_logarithm(binade<V> x) {
    wide<V> const s = quotient(wide<V>{x.f, every<V>(-0.0)}, ordered_sum(every<V>(2), x.f));
    wide<V> const z = product(s, s);
    V const higher = z.hi * precise_log_tail(z.hi);
    wide<V> const factor = plus(ordered_sum(every<V>(two_thirds_1), higher), two_thirds_2 + 0.4 * z.lo);
    wide<V> const tail = product(product(z, s), factor);
    wide<V> const head = ordered_sum(x.power * ln2_1, 2.0 * s.hi);
    return normal(plus(ordered_sum(head.hi, tail.hi), (head.lo + x.power * ln2_2) + (2.0 * s.lo + tail.lo)));
}

/// The base of functions whose usual path takes the positive normal numbers.
template <class Function>
struct logarithmic {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return between(x, min_normal, greatest);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        return Function::template from_natural<Real>(logarithm<Real>(split(x)));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        if (x == 0) return -infinity;
        if (x < 0) return not_a_number;
        return x < min_normal ? Function::template from_natural<double>(logarithm<double>(split_subnormal(x))) : x;
    }
};

struct log : logarithmic<log> {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V from_natural(wide<V> natural) {
        return natural.rounded();
    }
};

struct log10 : logarithmic<log10> {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V from_natural(wide<V> natural) {
        wide<V> const result = product(normal(natural), wide<V>{every<V>(over_ln10_1), every<V>(over_ln10_2)});
        return is_single<Real> ? result.hi : result.rounded();
    }
};

struct log1p {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return between(x, 0x1p-53 - 1, greatest);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        wide<V> const whole = sum(every<V>(1), x);
        binade<V> const parts = split(whole.hi);
        // Near zero, `x` itself is the exact f. Elsewhere, the first order makes up for the rounding of 1 + x.
        V const f = parts.power == 0.0 ? x : parts.f;
        wide<V> const natural = logarithm<Real>(binade<V>{parts.power, f});
        if constexpr (is_single<Real>) {
            return x == 0.0 ? x : natural.rounded();
        } else {
            V const lost = parts.power == 0.0 ? V{} : whole.lo / whole.hi;
            return x == 0.0 ? x : plus(natural, lost).rounded();
        }
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        if (x == -1) return -infinity;
        return x < 0 ? not_a_number : x;
    }
};

struct pow {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x, V y) {
        return between(magnitude(x), min_normal, greatest) & (magnitude(y) <= 0x1p50);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x, V y) {
        V const size = raised<Real>(split(magnitude(x)), y);
        V const of_negative = nearest(y) == y ? flipped(size, bits(y + rounder) << 63) : every<V>(not_a_number);
        return x < 0.0 ? of_negative : size;
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x, V y) {
        if (y == 0 || x == 1) return 1;
        if (x != x || y != y) return not_a_number;
        V const base = magnitude(x);
        bool const is_huge = magnitude(y) >= 0x1p63;
        std::int64_t const whole = is_huge ? 0 : static_cast<std::int64_t>(y);
        bool const is_integer = is_huge || static_cast<V>(whole) == y;
        bool const is_extreme = base == 0 || base == infinity;
        if (x < 0 && !is_extreme && !is_integer) return not_a_number;
        if (is_huge && base == 1) return 1;
        V size = (base > 1) == (y > 0) ? infinity : 0;
        if (!is_huge && !is_extreme) size = raised<double>(base < min_normal ? split_subnormal(base) : split(base), y);
        return is_integer && whole % 2 != 0 ? flipped(size, bits(x)) : size;
    }

private:
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V raised(binade<V> x, V y) {
        if constexpr (is_single<Real>) {
            V const exponent = y * logarithm<Real>(x).rounded();
            return exp::usual<Real>(at_most(exponent > -200.0 ? exponent : every<V>(-200), 200));
        } else {
            wide<V> const exponent = product(precise_logarithm(x), y);
            V const kept = within_horizon(exponent.hi);
            return exponential<Real, V>(kept, kept == exponent.hi ? exponent.lo : V{}).far_value();
        }
    }
};

/// A polynomial's guess, and one step of Halley's method, which triples its digits.
struct cbrt {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return between(magnitude(x), min_normal, greatest);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        binade<V> const parts = split(magnitude(x));
        V const third = nearest(parts.power * (1.0 / 3));
        V const left = parts.power - 3.0 * third;
        V const cube = (1.0 + parts.f) * two_to(left);
        V const factor = left < 0.0 ? every<V>(cbrt_half) : every<V>(cbrt_two);
        V const guess = cbrt_guess<Real>(parts.f) * (left == 0.0 ? every<V>(1) : factor);
        wide<V> const back = product(product(guess, guess), guess);
        V const miss = is_single<Real> ? cube - back.hi : (cube - back.hi) - back.lo;
        return flipped((guess + guess * miss / (2.0 * back.hi + cube)) * two_to(third), bits(x));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return x != 0 && magnitude(x) < min_normal ? usual<double>(x * 0x1p54) * 0x1p-18 : x;
    }
};

struct hypot {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x, V y) {
        return between(magnitude(x) * 0.5 + magnitude(y) * 0.5, 0x1p-400, 0x1p400);
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x, V y) {
        wide<V> const length = root(sum(product(x, x), product(y, y)));
        return is_single<Real> ? length.hi : length.rounded();
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x, V y) {
        if (magnitude(x) == infinity || magnitude(y) == infinity) return infinity;
        if (x == 0 && y == 0) return 0;
        V const factor = magnitude(x) > 1 || magnitude(y) > 1 ? 0x1p-700 : 0x1p700;
        return usual<double>(x * factor, y * factor) / factor;
    }
};

}  // namespace isotach::detail::maths
