// A lane whose divisions and square roots have no branch, so that a GPU overlaps them with each other and with the code
// around. CUDA's own division branches on its operands' range, and takes its long path for every numerator of zero.
// Here a result is rounded as IEEE 754 says, or else it raises the thread's flag, and the caller computes again with
// `one_lane`.
#pragma once

#include <isotach/core/math.hpp>

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

inline constexpr int max_hasty_threads = 1024;  // In a block.

/// In shared memory, since no register can be reached from within a user's body.
class doubt_flag {
public:
    __device__ __forceinline__ static void lower() { asm volatile("st.shared.u8 [%0], 1;" ::"r"(address())); }

    /// It stores a zero, which needs no register.
    __device__ __forceinline__ static void raise_unless(bool is_sure) {
        asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p st.shared.u8 [%0], 0; }" ::"r"(address()),
                     "r"(unsigned{is_sure}));
    }

    __device__ __forceinline__ static bool is_raised() {
        unsigned held;
        asm volatile("ld.shared.u8 %0, [%1];" : "=r"(held) : "r"(address()));
        return held == 0;
    }

private:
    __device__ __forceinline__ static std::uint32_t address() {
        __shared__ std::uint8_t flags[max_hasty_threads];
        return static_cast<std::uint32_t>(__cvta_generic_to_shared(flags)) + threadIdx.x;
    }
};

/// So close to `1 / b` that one correction rounds any quotient rightly.
__device__ __forceinline__ double hasty_reciprocal(double b) {
    // The last bit decides the case of a divisor whose digits are all ones.
    double const closer = maths::refined_reciprocal(b, __hiloint2double(__double2hiint(maths::reciprocal_seed(b)), 1));
    return __fma_rn(closer, __fma_rn(-b, closer, 1), closer);
}

__device__ __forceinline__ float hasty_reciprocal(float b) {
    float seed;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(b));
    return __fmaf_rn(seed, __fmaf_rn(-b, seed, 1), seed);
}

/// It has the sign and the exponent, so it compares as a float, off the busy units for doubles: 2^(8n - 1) has that of
/// 2^(n - 1). From 2^1017 on it is not finite.
__device__ __forceinline__ float upper_word(double x) { return __int_as_float(__double2hiint(x)); }

/// Whether a quotient is NaN or infinite, whatever the operands' sizes.
template <class T>
__device__ __forceinline__ bool is_never_finite(T a, T b) {
    return (b == 0) | (a != a) | (b != b);
}

/// The remainder, the reciprocal and the quotient must be normal numbers, unless the numerator is zero. They are if it
/// is above about 2^-760 and the divisor below about 2^240, and any other trouble leaves a result that is not finite.
template <bool TakesAny>
__device__ __forceinline__ double hasty_quotient(double a, double b, double inverse) {
    double const first = __dmul_rn(a, inverse);
    double const result = __fma_rn(inverse, __fma_rn(-b, first, a), first);
    // The compiler would join these comparisons in instructions of their own.
    unsigned is_sure;
    asm("{ .reg .pred p; setp.eq.f64 p, %1, 0d0000000000000000; setp.ge.or.f32 p, %2, %5, p;"
        "setp.lt.and.f32 p, %3, %6, p; setp.lt.and.f32 p, %4, %7, p; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_sure)
        : "d"(a), "f"(fabsf(upper_word(a))), "f"(fabsf(upper_word(b))), "f"(fabsf(upper_word(result))), "f"(0x1p-95F),
          "f"(0x1p30F), "f"(0x1p127F));
    doubt_flag::raise_unless((is_sure != 0) | (TakesAny && is_never_finite(a, b)));
    // A zero can have lost its sign.
    double const usual =
        __hiloint2double(__double2hiint(result) | (__double2hiint(first) & INT32_MIN), __double2loint(result));
    return TakesAny && b == 0 ? __dmul_rn(a, __hiloint2double(__double2hiint(b) | 0x7ff00000, 0)) : usual;
}

template <bool TakesAny>
__device__ __forceinline__ float hasty_quotient(float a, float b, float inverse) {
    float const first = __fmul_rn(a, inverse);
    float const result = __fmaf_rn(inverse, __fmaf_rn(-b, first, a), first);
    bool const is_usual = (fabsf(a) >= 0x1p-100F) & (fabsf(result) >= 0x1p-125F) & (fabsf(result) < 0x1p127F);
    bool const is_sure = (is_usual | (fabsf(a) + fabsf(result) == 0)) & (fabsf(b) < 0x1p125F) &
                         ((__float_as_int(b) & 0x7fffff) != 0x7fffff);
    doubt_flag::raise_unless(is_sure | (TakesAny && is_never_finite(a, b)));
    return TakesAny && b == 0 ? __fmul_rn(a, __int_as_float(__float_as_int(b) | 0x7f800000)) : copysignf(result, first);
}

/// One step of third order on the inverse root, and one on the root itself. It is sure of zero, and from 2^-970 on.
__device__ __forceinline__ double hasty_root(double x) {
    double seed;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
    unsigned const above_least = __double2hiint(x) - 0x03500000U;
    doubt_flag::raise_unless((above_least < 0x7ca00000U) | (x == 0));
    // With this lower word, every step has the bits that it has in CUDA's own square root.
    seed = __hiloint2double(__double2hiint(seed), static_cast<int>(above_least));
    double const error = __fma_rn(x, -__dmul_rn(seed, seed), 1);
    double const inverse = __fma_rn(__fma_rn(error, 0.375, 0.5), __dmul_rn(seed, error), seed);
    double const root = __dmul_rn(x, inverse);
    return x == 0 ? x : __fma_rn(__fma_rn(root, -root, x), __dmul_rn(inverse, 0.5), root);
}

/// It is sure of zero, and from 2^-101 on.
__device__ __forceinline__ float hasty_root(float x) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    doubt_flag::raise_unless((__float_as_uint(x) - 0x0d000000U < 0x72800000U) | (x == 0));
    float const root = __fmul_rn(x, inverse);
    return x == 0 ? x : __fmaf_rn(__fmaf_rn(-root, root, x), __fmul_rn(inverse, 0.5F), root);
}

/// With `TakesAny`, a few more instructions spare the doubt over NaN and a divisor of zero, as over land or in padding.
/// Without it, square roots are CUDA's own too.
template <bool TakesAny>
struct hasty_lane : one_lane {
    template <class Operation, class T, class... Operands>
    [[gnu::always_inline]] static constexpr auto compute(Operands... operands) {
#ifdef __CUDA_ARCH__
        if constexpr (Operation::code == opcode::divide && real<T>)
            return quotient<std::is_same_v<Operation, operations::divide_by_literal>, T>(operands...);
        else if constexpr (Operation::code == opcode::sqrt && real<T> && TakesAny)
            return hasty_root(operands...);
        else if constexpr (Operation::code == opcode::exp)
            return usually<maths::exp, T>(operands...);
        else
#endif
            return Operation::on(operands...);
    }

private:
    template <class Function, class T>
    __device__ __forceinline__ static T usually(double x) {
        doubt_flag::raise_unless(Function::covers(x));
        return static_cast<T>(Function::template usual<T>(x));
    }

    /// The compiler works out a literal's reciprocal, and multiplies by that of a power of two.
    template <bool ByLiteral, class T>
    __device__ __forceinline__ static T quotient(T a, T b) {
        if constexpr (ByLiteral)
            return __double_as_longlong(b) % (1LL << 52) == 0 ? a / b : hasty_quotient<false>(a, b, 1 / b);
        else
            return hasty_quotient<TakesAny>(a, b, hasty_reciprocal(b));
    }
};

}  // namespace isotach::detail
