// The division that a user chooses where speed counts for more than the last bit. A GPU's exact division has a branch
// and twice the arithmetic. A CPU has an instruction for it, and the reproducible mode needs the same bits on both.
#pragma once

#include <type_traits>

namespace isotach::detail::maths {

template <class V>
[[gnu::always_inline]] static constexpr V fast_divide(V a, V b) {
#if defined(__CUDA_ARCH__) && !defined(ISOTACH_REPRODUCIBLE)
    if (!std::is_constant_evaluated()) {
        if constexpr (std::is_same_v<V, double>) {
            double seed;
            asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(b));
            double const error = __fma_rn(-b, seed, 1);
            // A seed of zero or infinity is right already, and the refinement would make it NaN.
            return a * (error == error ? __fma_rn(seed, __fma_rn(error, error, error), seed) : seed);
        } else {
            return __fdividef(a, b);
        }
    }
#endif
    return a / b;
}

}  // namespace isotach::detail::maths
