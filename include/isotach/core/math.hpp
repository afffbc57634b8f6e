// The maths functions of the language. Integers become double on their way into a function of reals.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/maths/apply.hpp>
#include <isotach/core/maths/fast_divide.hpp>
#include <isotach/core/maths/ieee.hpp>
#include <isotach/core/slopes.hpp>
#include <isotach/core/type_at.hpp>

#include <limits>
#include <type_traits>

namespace isotach {
namespace detail {
namespace operations {

template <opcode Code>
struct of_reals : operation<Code> {
    template <class Promoted>
    using operand_type = std::conditional_t<real<Promoted>, Promoted, double>;
};

struct absolute : operation<opcode::absolute> {
    template <class T>
    static constexpr T on(T a) {
        if constexpr (integer<T>)
            return a > 0 ? a : negate::on(a);
        else
            return simd::abs(a);
    }
};

/// NaN if either operand is, and the first of equal ones.
template <bool Greatest>
struct extremum : operation<Greatest ? opcode::maximum : opcode::minimum> {
    template <class T>
    static constexpr T on(T a, T b) {
        if constexpr (!number<T>) {
            return b == b ? simd::extremum<Greatest>(b, a) : b;
        } else {
#ifdef __CUDA_ARCH__
            return (Greatest ? a < b : b < a) || b != b ? b : a;
#else
            // The sum makes it a branch, where a second choice would pass through the integer registers.
            if constexpr (real<T>)
                if (b != b) [[unlikely]]
                    return a + b;
            return simd::extremum<Greatest>(b, a);
#endif
        }
    }
};

using minimum = extremum<false>;
using maximum = extremum<true>;

struct power : of_reals<opcode::power> {
    template <class T>
    [[gnu::always_inline]] static constexpr T on(T x, T y) {
        return maths::apply<maths::pow>(x, y);
    }
};

}  // namespace operations

/// The sign of a NaN depends on the processor, and would pass on to a number.
template <class V>
[[gnu::always_inline]] static constexpr V with_sign_of(V size, V sign) {
#ifdef ISOTACH_REPRODUCIBLE
    sign = sign == sign ? sign : V{};
#endif
    return simd::copysign(size, sign);
}

#define ISOTACH_DETAIL_ROW(name, arity, cost, form)               \
    namespace operations {                                        \
    struct name : of_reals<opcode::name> {                        \
        template <class... T>                                     \
        [[gnu::always_inline]] static constexpr auto on(T... x) { \
            return form(x...);                                    \
        }                                                         \
    };                                                            \
    }                                                             \
    template <operand... A>                                       \
        requires(sizeof...(A) == (arity))                         \
    [[gnu::always_inline]] constexpr auto name(A... x) {          \
        return operate<operations::name>(x...);                   \
    }                                                             \
    }                                                             \
    using detail::name;                                           \
    namespace detail {
ISOTACH_DETAIL_FUNCTIONS(ISOTACH_DETAIL_ROW)
#undef ISOTACH_DETAIL_ROW

#define ISOTACH_DETAIL_ROW(name, arity, cost, form) operations::name,
/// The operator or function of an opcode.
template <opcode Code>
using operation_with = type_at<boost::mp11::mp_list<ISOTACH_DETAIL_OPERATORS(ISOTACH_DETAIL_ROW)
                                                        ISOTACH_DETAIL_FUNCTIONS(ISOTACH_DETAIL_ROW) void>,
                               static_cast<int>(Code)>;
#undef ISOTACH_DETAIL_ROW

template <operand A>
[[gnu::always_inline]] constexpr auto abs(A a) {
    return operate<operations::absolute>(a);
}

/// `base` to a power from 0 to 8, by squaring.
template <class Real>
[[gnu::always_inline]] constexpr Real whole_power(Real base, int exponent) {
    if (exponent == 0) return 1;
    if (exponent == 1) return base;
    Real const square = base * base;
    if (exponent < 4) return exponent == 2 ? square : Real(square * base);
    Real const fourth = square * square;
    if (exponent == 4 || exponent == 8) return exponent == 4 ? fourth : Real(fourth * fourth);
    return fourth * (exponent == 5 ? base : exponent == 6 ? square : Real(square * base));
}

/// A small exponent that is written in a stencil, or is a plain integer, becomes products and a square root. Once this
/// is inlined, the compiler drops the other cases.
template <operand X, operand Y>
[[gnu::always_inline]] constexpr auto pow(X x, Y y) {
    using result = decltype(operate<operations::power>(x, y));
    if constexpr (number<Y> && (integer<Y> || !number<X>) && !is_probe<X> && !program_field<X>) {
        auto const exponent = static_cast<double>(y);
        if (exponent >= -8 && exponent <= 8) {
            int const whole = static_cast<int>(exponent);
            result const base(x);
            if (whole == exponent) return whole < 0 ? result(1 / whole_power(base, -whole)) : whole_power(base, whole);
            if (whole + 0.5 == exponent || exponent == -0.5) {
                // The powers of -0 and of minus infinity are positive, unlike their roots.
                constexpr double infinity = std::numeric_limits<double>::infinity();
                result const size = where(base == -infinity, infinity, base + 0);
                result const root = detail::sqrt(size);
                return exponent < 0 ? result(1 / root) : whole == 0 ? root : result(whole_power(size, whole) * root);
            }
        }
    }
    return operate<operations::power>(x, y);
}

template <operand A>
[[gnu::always_inline]] constexpr auto isnan(A a) {
    return operate<operations::unequal>(a, a);
}

template <operand A>
[[gnu::always_inline]] constexpr auto isfinite(A a) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return operate<operations::below>(detail::abs(a), infinity);
}

template <operand A, operand B, operand... Rest>
[[gnu::always_inline]] constexpr auto min(A a, B b, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0)
        return operate<operations::minimum>(a, b);
    else
        return detail::min(detail::min(a, b), rest...);
}

template <operand A, operand B, operand... Rest>
[[gnu::always_inline]] constexpr auto max(A a, B b, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0)
        return operate<operations::maximum>(a, b);
    else
        return detail::max(detail::max(a, b), rest...);
}

template <operand A, operand Lo, operand Hi>
[[gnu::always_inline]] constexpr auto clamp(A a, Lo lo, Hi hi) {
    return detail::min(detail::max(a, lo), hi);
}

}  // namespace detail

using detail::abs, detail::clamp, detail::isfinite, detail::isnan, detail::max, detail::min, detail::pow;

}  // namespace isotach
