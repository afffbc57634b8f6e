// The functions that rest on exp. lanes.hpp describes their form.
#pragma once

#include <isotach/core/maths/coefficients.hpp>
#include <isotach/core/maths/wide.hpp>

namespace isotach::detail::maths {

/// An exponential, as (1 + r + tail) 2^power. For float, `r` holds the tail too.
template <class Real, class V>
struct exponential {
    V power, r, tail{};

    [[gnu::always_inline]] constexpr explicit exponential(V x) : exponential(x, every<V>(-0.0)) {}

    /// Of `x + small`.
    [[gnu::always_inline]] constexpr exponential(V x, V small) : power(nearest(x * over_ln2)), r(x) {
        if constexpr (is_single<Real>) {
            r -= power * (ln2_1 + ln2_2);
            r += r * r * exp_tail<Real>(r);
        } else {
            r -= power * ln2_1;
            V const rest = small + power * -ln2_2;
            V const whole = r + rest;
            tail = rest + whole * whole * exp_tail<Real>(whole);
        }
    }

    [[gnu::always_inline]] constexpr wide<V> fraction() const {
        if constexpr (is_single<Real>)
            return {every<V>(1), r};
        else
            return plus(ordered_sum(every<V>(1), r), tail);
    }

    /// Where 2^power is a normal number.
    [[gnu::always_inline]] constexpr V value() const { return fraction().rounded() * two_to(power); }
    [[gnu::always_inline]] constexpr wide<V> wide_value() const { return scaled(fraction(), two_to(power)); }

    /// Where the result may overflow or be subnormal.
    [[gnu::always_inline]] constexpr V far_value() const {
        V const half = nearest(power * 0.5);
        return fraction().rounded() * two_to(half) * two_to(power - half);
    }
};

/// Beyond this, an exponential is zero or infinite.
inline constexpr double exp_horizon = 750;

template <class V>
[[gnu::always_inline]] constexpr V within_horizon(V x) {
    return at_most(x > -exp_horizon ? x : every<V>(-exp_horizon), exp_horizon);
}

struct exp {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return magnitude(x) <= 708;
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        return exponential<Real, V>(x).value();
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        if (x < -exp_horizon) return 0;
        return x == x ? exponential<double, V>(within_horizon(x)).far_value() : x;
    }
};

struct expm1 : exp {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        wide<V> const e = exponential<Real, V>(x).wide_value();
        V const result = is_single<Real> ? (e.hi - 1.0) + e.lo : plus(sum(e.hi, every<V>(-1)), e.lo).rounded();
        return x == 0.0 ? x : result;
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return x < 0 ? -1 : exp::rare(x);
    }
};

/// (exp(x) + Sign exp(-x)) / 2
template <int Sign>
struct hyperbolic {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return magnitude(x) <= 600;
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        V const size = magnitude(x);
        wide<V> const rising = normal(scaled(exponential<Real, V>(size).wide_value(), 0.5));
        wide<V> const falling = quotient(wide<V>{every<V>(0.25 * Sign), V{}}, rising);
        V const result = is_single<Real> ? rising.hi + falling.hi
                                         : plus(ordered_sum(rising.hi, falling.hi), rising.lo + falling.lo).rounded();
        if constexpr (Sign > 0)
            return result;
        else
            return size < (is_single<Real> ? 0x1p-13 : 0x1p-27) ? x : flipped(result, bits(x));
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        if (x != x) return x;
        exponential<double, V> half(within_horizon(magnitude(x)));
        half.power -= 1;
        return (x < 0 ? Sign : 1) * half.far_value();
    }
};

using sinh = hyperbolic<-1>;
using cosh = hyperbolic<1>;

/// The base of functions whose usual path takes every number.
struct everywhere {
    template <class V>
    [[gnu::always_inline]] static constexpr auto covers(V x) {
        return x == x;
    }
    template <class V>
    [[gnu::always_inline]] static constexpr V rare(V x) {
        return x;
    }
};

/// m / (m + 2), with m = exp(2 x) - 1.
struct tanh : everywhere {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        wide<V> const e = exponential<Real, V>(2.0 * at_most(magnitude(x), 20)).wide_value();
        wide<V> const m = ordered_sum(e.hi - 1.0, e.lo);
        if constexpr (is_single<Real>)
            return flipped(m.hi / (m.hi + 2.0), bits(x));
        else
            return flipped(quotient(m, plus(sum(m.hi, every<V>(2)), m.lo)).rounded(), bits(x));
    }
};

struct erf : everywhere {
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V usual(V x) {
        V const r = at_most(magnitude(x), 6);
        return flipped(r < 1.0 ? below_one<Real>(r) : from_one<Real>(r), bits(x));
    }

private:
    /// Taking r^3 / 4 out exactly leaves a small polynomial, with small rounding errors.
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V below_one(V r) {
        wide<V> const square = product(r, r);
        wide<V> const cubic = scaled(product(square, r), -0.25);
        wide<V> const head = ordered_sum(r, cubic.hi);
        V const tail = r * erf_tail<Real>(square.hi);
        return head.hi + (is_single<Real> ? tail : tail + (head.lo + cubic.lo));
    }
    template <class Real, class V>
    [[gnu::always_inline]] static constexpr V from_one(V r) {
        return 1.0 - exp::usual<Real>(-(r * r)) * scaled_erfc<Real>((r - 1.0) / (r + 1.0));
    }
};

}  // namespace isotach::detail::maths
