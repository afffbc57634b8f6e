// Applying an inexact function to a number or a vector. Both run the same source, in which floats become doubles and
// the result is rounded once. What is not inlined is static, so that each source keeps the code of its own flags.
#pragma once

#include <isotach/core/maths/logarithm.hpp>
#include <isotach/core/maths/trigonometric.hpp>

#include <type_traits>

namespace isotach::detail::maths {

template <class Function, class... Doubles>
[[gnu::noinline, gnu::const]] static constexpr double call_rare(Doubles... x) {
    return Function::rare(x...);
}

/// Replaces the lanes that the usual path does not cover.
template <class Function, class V, class... Operands>
[[gnu::noinline]] static V with_rare_lanes(V result, Operands... x) {
    for (int n = 0; n < simd::width<V>; ++n)
        if (!Function::covers(double{x[n]}...)) result[n] = call_rare<Function>(double{x[n]}...);
    return result;
}

template <class Function, class Real, class V, class... Rest>
[[gnu::always_inline]] static constexpr V on_doubles(V first, Rest... rest) {
    if constexpr (number<V>) {
        if (Function::covers(first, rest...)) [[likely]]
            return Function::template usual<Real>(first, rest...);
        return call_rare<Function>(first, rest...);
    } else {
        V const result = Function::template usual<Real>(first, rest...);
        if (simd::all(Function::covers(first, rest...))) [[likely]]
            return result;
        return with_rare_lanes<Function>(result, first, rest...);
    }
}

template <class Function, class Real, class... Rest>
[[gnu::noinline, gnu::const]] static constexpr Real call(Real first, Rest... rest) {
    return static_cast<Real>(on_doubles<Function, Real>(static_cast<double>(first), static_cast<double>(rest)...));
}

/// A vector of floats as two of doubles.
template <class Floats>
struct halves {
    using both = simd::vector<double, simd::width<Floats>>;
    simd::vector<double, simd::width<Floats> / 2> half[2];

    [[gnu::always_inline]] static halves of(Floats x) {
        both const wider = __builtin_convertvector(x, both);
        halves result;
        __builtin_memcpy(result.half, &wider, sizeof(both));
        return result;
    }

    [[gnu::always_inline]] Floats rounded() const {
        both wider;
        __builtin_memcpy(&wider, half, sizeof(both));
        return __builtin_convertvector(wider, Floats);
    }
};

/// On a GPU, the points of a register tile then share the constants of the short functions.
template <class Function>
constexpr bool is_inlined =
#ifdef __CUDA_ARCH__
    std::is_same_v<Function, exp> || std::is_same_v<Function, log> || std::is_same_v<Function, tanh>;
#else
    false;
#endif

template <class Function, class V, class... Rest>
[[gnu::always_inline]] static constexpr V apply(V first, Rest... rest) {
    if constexpr (number<V> && !is_inlined<Function>) {
        return call<Function>(first, rest...);
    } else if constexpr (number<V>) {
        return static_cast<V>(on_doubles<Function, V>(static_cast<double>(first), static_cast<double>(rest)...));
    } else if constexpr (is_single<simd::lane_type<V>> && sizeof(V) < simd::register_bytes) {
        using doubles = simd::vector<double, simd::width<V>>;
        return __builtin_convertvector((on_doubles<Function, float>(__builtin_convertvector(first, doubles),
                                                                    __builtin_convertvector(rest, doubles)...)),
                                       V);
    } else if constexpr (is_single<simd::lane_type<V>>) {
        using pair = halves<V>;
        return pair{{on_doubles<Function, float>(pair::of(first).half[0], pair::of(rest).half[0]...),
                     on_doubles<Function, float>(pair::of(first).half[1], pair::of(rest).half[1]...)}}
            .rounded();
    } else {
        return on_doubles<Function, double>(first, rest...);
    }
}

}  // namespace isotach::detail::maths
