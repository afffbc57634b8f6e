// A thread's floating-point modes during an operation. Kernels compute both sides of `where`, padding, and points that
// no output needs, which must not trap. The maths functions need rounding to nearest, and subnormal numbers.
#pragma once

#include <cfenv>
#include <cstdint>

namespace isotach::detail {

/// While it lives, its thread has IEEE 754's default modes. Then the earlier modes and exception flags come back.
class default_float_modes {
public:
    default_float_modes(default_float_modes const&) = delete;
    default_float_modes& operator=(default_float_modes const&) = delete;

    // <cfenv> takes longer than a small run. Nobody asks for the flag "inexact", which nearly all arithmetic raises.
#if defined(__x86_64__) || defined(__aarch64__)
    default_float_modes() : before_(read()) {
        if ((before_ & ~flags) != standard) write(standard);
    }
    ~default_float_modes() {
        if (((read() ^ before_) & ~inexact) != 0) write(before_);
    }

private:
#ifdef __x86_64__
    using word = std::uint32_t;
    static constexpr word flags = 0x3f, inexact = 0x20, standard = 0x1f80;

    static word read() {
        word modes = 0;
        asm volatile("stmxcsr %0" : "=m"(modes) : : "memory");
        return modes;
    }
    static void write(word modes) { asm volatile("ldmxcsr %0" : : "m"(modes) : "memory"); }
#else
    using word = std::uint64_t;  // The control register, and below it the status register.
    static constexpr word flags = 0xffff'ffff, inexact = 0x10, standard = 0;

    static word read() {
        word control = 0;
        word status = 0;
        asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
        return control << 32 | status;
    }
    static void write(word modes) {
        asm volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(modes >> 32), "r"(modes & flags) : "memory");
    }
#endif

    word before_;
#else
    default_float_modes() {
        std::fegetenv(&before_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~default_float_modes() { std::fesetenv(&before_); }

private:
    std::fenv_t before_{};
#endif
};

}  // namespace isotach::detail
