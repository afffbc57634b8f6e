// The division that a user chooses where speed counts for more than the last bit. A GPU's exact division has a branch
// and twice the arithmetic. A CPU has an instruction for it, and the reproducible mode needs the same bits on both.
#pragma once

#include <type_traits>

namespace isotach::detail::maths {

#ifdef __CUDACC__
/// The first 23 bits of `1 / b`. It takes subnormal operands and results for zero.
__device__ __forceinline__ double reciprocal_seed(double b) {
    double seed;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(b));
    return seed;
}

/// Triples the right bits of `seed`.
__device__ __forceinline__ double refined_reciprocal(double b, double seed) {
    double const error = __fma_rn(-b, seed, 1);
    return __fma_rn(seed, __fma_rn(error, error, error), seed);
}

__device__ __forceinline__ double fast_quotient(double a, double b) {
    // A divisor near either end of the range is scaled by 2^64 toward 1. Upper words hold the exponents.
    int const size = __double2hiint(b) & 0x7ff00000;
    double const scale = __hiloint2double(size < 0x04000000   ? 0x43f00000
                                          : size > 0x7c000000 ? 0x3bf00000
                                                              : 0x3ff00000,
                                          0);
    double const seed = reciprocal_seed(b * scale), inverse = refined_reciprocal(b * scale, seed);
    // A seed of zero or infinity is right already, and the refinement makes it NaN.
    return __dmul_rn(a, inverse == inverse ? inverse : seed) * scale;
}

__device__ __forceinline__ float fast_quotient(float a, float b) {
    float result;
    asm("div.full.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
}
#endif

template <class V>
[[gnu::always_inline]] static constexpr V fast_divide(V a, V b) {
#if defined(__CUDA_ARCH__) && !defined(ISOTACH_REPRODUCIBLE)
    if (!std::is_constant_evaluated()) return fast_quotient(a, b);
#endif
    return a / b;
}

}  // namespace isotach::detail::maths
