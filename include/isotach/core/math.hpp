// The maths functions of the language. Integers become double on their way into a function of reals.
#pragma once

#include <isotach/core/arithmetic.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

#ifdef ISOTACH_REPRODUCIBLE
#include <isotach/core/maths/scalar.hpp>
#endif

namespace isotach {
namespace detail {
namespace operations {

template <int Cost, bool OnPacks, bool KeepsSign = false>
struct function : operation {
    static constexpr int cost = Cost;
    static constexpr bool on_packs = OnPacks;
    static constexpr bool constant = false;
    static constexpr bool keeps_sign = KeepsSign;
    template <class Promoted>
    using operand_type = std::conditional_t<real<Promoted>, Promoted, double>;
};

struct absolute : operation {
    template <class T>
    static constexpr T on(T a) {
        if constexpr (integer<T>) {
            return a > 0 ? a : negate::on(a);
        } else {
            if constexpr (real<T>)
                if (std::is_constant_evaluated()) return a <= 0 ? 0 - a : a;
            using std::fabs;
            return fabs(a);
        }
    }
};

struct exp_function;
struct log_function;

}  // namespace operations

// xsimd's exp overflows and underflows early, and its log is wrong for subnormal numbers.
template <class T>
inline constexpr interval<T> trusted_on_packs<operations::exp_function, T>{sizeof(T) == 4 ? -87 : -708,
                                                                           sizeof(T) == 4 ? 87 : 708};
template <class T>
inline constexpr interval<T> trusted_on_packs<operations::log_function, T>{std::numeric_limits<T>::min(),
                                                                           std::numeric_limits<T>::max()};

// xsimd's version is taken only where it keeps <cmath>'s special values, stays within a few ulps, and gives a lane
// the same result whatever its neighbours hold. The others are computed lane by lane.
// The last arguments are those of `operations::function`.
#define ISOTACH_DETAIL_STANDARD(name, ...)           \
    struct name##_function : function<__VA_ARGS__> { \
        template <class... T>                        \
        static constexpr auto on(T... x) {           \
            using std::name;                         \
            return name(x...);                       \
        }                                            \
    };
#ifdef ISOTACH_REPRODUCIBLE
#define ISOTACH_DETAIL_INEXACT(name, ...)                         \
    struct name##_function : function<__VA_ARGS__> {              \
        using reproducible = maths::name;                         \
        template <class... T>                                     \
        [[gnu::always_inline]] static constexpr auto on(T... x) { \
            return maths::at_point<maths::name>(x...);            \
        }                                                         \
    };
// The sign of a NaN depends on the processor, and copysign would pass it on to a number.
#define ISOTACH_DETAIL_SIGN(name, ...)                               \
    struct name##_function : function<__VA_ARGS__> {                 \
        template <class T>                                           \
        static constexpr T on(T size, T sign) {                      \
            if constexpr (real<T>)                                   \
                return std::name(size, sign == sign ? sign : T(0));  \
            else                                                     \
                return name(size, select(sign == sign, sign, T(0))); \
        }                                                            \
    };
#else
#define ISOTACH_DETAIL_INEXACT ISOTACH_DETAIL_STANDARD
#define ISOTACH_DETAIL_SIGN ISOTACH_DETAIL_STANDARD
#endif
#define ISOTACH_DETAIL_FUNCTION(kind, name, arity, ...)    \
    namespace operations {                                 \
    ISOTACH_DETAIL_##kind(name, __VA_ARGS__)               \
    }                                                      \
    template <operand... A>                                \
        requires(sizeof...(A) == (arity))                  \
    [[gnu::always_inline]] constexpr auto name(A... x) {   \
        return operate<operations::name##_function>(x...); \
    }                                                      \
    }                                                      \
    using detail::name;                                    \
    namespace detail {
ISOTACH_DETAIL_FUNCTION(SIGN, copysign, 2, 2, true)
ISOTACH_DETAIL_FUNCTION(STANDARD, sqrt, 1, 24, true)
ISOTACH_DETAIL_FUNCTION(STANDARD, floor, 1, 1, true, true)
ISOTACH_DETAIL_FUNCTION(STANDARD, ceil, 1, 1, true, true)
ISOTACH_DETAIL_FUNCTION(STANDARD, trunc, 1, 1, true, true)
ISOTACH_DETAIL_FUNCTION(STANDARD, round, 1, 30, false)
ISOTACH_DETAIL_FUNCTION(STANDARD, fmod, 2, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, exp, 1, 30, true)
ISOTACH_DETAIL_FUNCTION(INEXACT, expm1, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, log, 1, 40, true)
ISOTACH_DETAIL_FUNCTION(INEXACT, log1p, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, log10, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, pow, 2, 120, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, cbrt, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, hypot, 2, 40, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, sin, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, cos, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, tan, 1, 80, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, asin, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, acos, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, atan, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, atan2, 2, 80, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, sinh, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, cosh, 1, 60, false)
ISOTACH_DETAIL_FUNCTION(INEXACT, tanh, 1, 50, true)
ISOTACH_DETAIL_FUNCTION(INEXACT, erf, 1, 60, false)
#undef ISOTACH_DETAIL_FUNCTION
#undef ISOTACH_DETAIL_SIGN
#undef ISOTACH_DETAIL_INEXACT
#undef ISOTACH_DETAIL_STANDARD

template <operand A>
[[gnu::always_inline]] constexpr auto abs(A a) {
    return operate<operations::absolute>(a);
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
        return where(operate<operations::below>(b, a), b, a);
    else
        return detail::min(detail::min(a, b), rest...);
}

template <operand A, operand B, operand... Rest>
[[gnu::always_inline]] constexpr auto max(A a, B b, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0)
        return where(operate<operations::below>(a, b), b, a);
    else
        return detail::max(detail::max(a, b), rest...);
}

template <operand A, operand Lo, operand Hi>
[[gnu::always_inline]] constexpr auto clamp(A a, Lo lo, Hi hi) {
    return detail::min(detail::max(a, lo), hi);
}

}  // namespace detail

using detail::abs, detail::clamp, detail::isfinite, detail::isnan, detail::max, detail::min;

}  // namespace isotach
