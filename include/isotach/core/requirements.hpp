// Compilers and flags with which the library would be wrong, each refused in one line. docs/guides/building.md lists
// them.
#pragma once

#include <boost/version.hpp>

// A missing header ends the compilation at once, where `#error` would be followed by pages of other errors.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206
#include "isotach: this nvcc is too old; use 12.6 or later"
#elif defined(__clang__) && __clang_major__ < 19
#include "isotach: this clang++ is too old; use 19 or later"
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 12
#include "isotach: this g++ is too old; use 12 or later"
#elif __cplusplus < 202002L
#include "isotach: the library needs C++20; add -std=c++20"
#elif BOOST_VERSION < 107400
#include "isotach: this Boost is too old; use 1.74 or later"
#endif

#if __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ == -1
#error "isotach: x87 arithmetic gives wrong results; add -msse2 -mfpmath=sse"
#elif defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "isotach: -Ofast, -ffast-math and their parts give wrong results; use -O3, or add -fno-fast-math for this source"
#elif defined(__clang__) && !defined(__CUDA_ARCH__) && defined(__OPTIMIZE__)

namespace isotach::detail {

[[gnu::error(
    "isotach: -Ofast, -ffast-math and their parts give wrong results; use -O3, or add -fno-fast-math for this source")]]
void refuse_fast_math();

/// clang has no macros for most parts of -ffast-math. Under each, its optimiser finds one of these tests constant.
[[gnu::used]] static void probe_fast_math(double x) {
    using word = unsigned long long;
    word const own = __builtin_bit_cast(word, x);
    bool const is_nan = x != x;
    bool const is_infinite = x == __builtin_bit_cast(double, word{0x7ff} << 52);
    bool const drops_zero = __builtin_bit_cast(word, x + 0.0) == own;
    bool const reorders = __builtin_bit_cast(word, (x + 3) - 3) == own;
    bool const inverts = __builtin_bit_cast(word, x / 3) == __builtin_bit_cast(word, x * (1.0 / 3));
    if (__builtin_constant_p(is_nan) || __builtin_constant_p(is_infinite) || __builtin_constant_p(drops_zero) ||
        __builtin_constant_p(reorders) || __builtin_constant_p(inverts))
        refuse_fast_math();
}

}  // namespace isotach::detail

#elif defined(__clang__) && !defined(__CUDA_ARCH__)

// Without its optimiser, clang still reorders sums under those parts, and then refuses this pragma. Its message starts
// with the file's name, so that holds ours.
#pragma float_control(push)
#line 1 "error: isotach: -Ofast, -ffast-math and their parts give wrong results; add -fno-fast-math for this source"
#pragma float_control(except, on)
#pragma float_control(pop)

#endif
