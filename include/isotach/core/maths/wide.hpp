// Numbers of about twice double's precision, as the sum of two doubles. Code for float results uses only the `hi` of
// sums and products, which is the plain result, and the optimiser drops the rest.
#pragma once

#include <isotach/core/exact.hpp>
#include <isotach/core/maths/lanes.hpp>

namespace isotach::detail::maths {

/// It is "normal" if `lo` is within an ulp or two of `hi`.
template <class V>
struct wide {
    V hi, lo;

    [[gnu::always_inline]] constexpr V rounded() const { return hi + lo; }
};

template <class V>
[[gnu::always_inline]] constexpr wide<V> sum(V a, V b) {
    V const error = add_with_error(a, b);
    return {a, error};
}

/// Exact if `a` is a multiple of the ulp of `b`, as when it is the larger or zero.
template <class V>
[[gnu::always_inline]] constexpr wide<V> ordered_sum(V a, V b) {
    V const hi = a + b;
    return {hi, (a - hi) + b};
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> normal(wide<V> x) {
    return ordered_sum(x.hi, x.lo);
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> plus(wide<V> x, V small) {
    return {x.hi, x.lo + small};
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> sum(wide<V> a, wide<V> b) {
    return plus(sum(a.hi, b.hi), a.lo + b.lo);
}

/// By a power of two, or by zero.
template <class V, class Factor>
[[gnu::always_inline]] constexpr wide<V> scaled(wide<V> x, Factor factor) {
    return {x.hi * factor, x.lo * factor};
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> product(V a, V b) {
    V const rounded = simd::rounded_product(a, b);
    return {rounded, product_error(a, b, rounded)};
}

// The operands of the following are normal.

template <class V>
[[gnu::always_inline]] constexpr wide<V> product(wide<V> a, V b) {
    return plus(product(a.hi, b), a.lo * b);
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> product(wide<V> a, wide<V> b) {
    return plus(product(a.hi, b.hi), a.hi * b.lo + a.lo * b.hi);
}

template <class V>
[[gnu::always_inline]] constexpr wide<V> quotient(wide<V> a, wide<V> b) {
    V const inverse = 1.0 / b.hi;
    V const hi = simd::rounded_product(a.hi, inverse);
    wide<V> const back = product(b, hi);
    return {hi, (((a.hi - back.hi) - back.lo) + a.lo) * inverse};
}

/// Of a positive number.
template <class V>
[[gnu::always_inline]] constexpr wide<V> root(wide<V> x) {
    V const hi = maths::sqrt(x.hi);
    wide<V> const back = product(hi, hi);
    return {hi, (((x.hi - back.hi) - back.lo) + x.lo) / (hi + hi)};
}

}  // namespace isotach::detail::maths
