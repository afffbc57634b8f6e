// The reproducible functions of one point: on `naive`, on the GPU, in column kernels and on plain numbers.
// Float operands become double, and the result is rounded once.
#pragma once

#include <isotach/core/maths/logarithm.hpp>
#include <isotach/core/maths/trigonometric.hpp>

namespace isotach::detail::maths {

// The functions that are not inlined are static, so that sources for different instruction sets each keep their own.

template <class Function, class... Doubles>
[[gnu::noinline, gnu::const]] static constexpr double call_rare(Doubles... x) {
    return Function::rare(x...);
}

template <class Function, class Real, class... Doubles>
[[gnu::always_inline]] constexpr Real inlined(Doubles... x) {
    if (Function::covers(x...)) [[likely]]
        return static_cast<Real>(Function::template usual<Real>(x...));
    return static_cast<Real>(call_rare<Function>(x...));
}

template <class Function, class Real, class... Doubles>
[[gnu::noinline, gnu::const]] static constexpr Real call(Doubles... x) {
    return inlined<Function, Real>(x...);
}

/// On a GPU, the points of a block then share the constants of the short functions.
template <class Function>
inline constexpr bool is_inlined =
#ifdef __CUDA_ARCH__
    std::is_same_v<Function, exp> || std::is_same_v<Function, log> || std::is_same_v<Function, tanh>;
#else
    false;
#endif

template <class Function, class Real, class... Rest>
[[gnu::always_inline]] constexpr Real at_point(Real first, Rest... rest) {
    if constexpr (is_inlined<Function>)
        return inlined<Function, Real>(static_cast<double>(first), static_cast<double>(rest)...);
    else
        return call<Function, Real>(static_cast<double>(first), static_cast<double>(rest)...);
}

}  // namespace isotach::detail::maths
