// A column kernel's index that lies outside its argument. The access is not made: the column ends there, and leaves a
// note from which the host refuses the run.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/host_device.hpp>
#include <isotach/core/message.hpp>

#include <csetjmp>

namespace isotach::detail {

/// It points only to static text, since a GPU's note is read after its run has returned.
struct stray_access {
    call_site site;
    int argument;  // Inputs count from 1, and outputs from -1 down.
    char const* dimension;
    int lo, hi;
    index at = 0;
};

/// Keeps the first of the accesses that threads report.
class stray_record {
public:
    ISOTACH_HOST_DEVICE void report(stray_access const& given, index at) {
#ifdef __CUDA_ARCH__
        auto volatile& state = state_;
        if (state != empty || atomicCAS(&state_, empty, claimed) != empty) return;
        found_ = given;
        found_.at = at;
        __threadfence_system();
        state = full;
#else
        if (int expected = empty;
            !__atomic_compare_exchange_n(&state_, &expected, claimed, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return;
        found_ = given;
        found_.at = at;
        __atomic_store_n(&state_, full, __ATOMIC_RELEASE);
#endif
    }

    /// Each access is refused once.
    void refuse_if_any() {
        if (__atomic_load_n(&state_, __ATOMIC_RELAXED) == full) [[unlikely]]
            take();
    }

private:
    static constexpr int empty = 0, claimed = 1, full = 2;

    [[gnu::cold, gnu::noinline]] void take() {
        if (int expected = full;
            !__atomic_compare_exchange_n(&state_, &expected, claimed, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return;
        stray_access const found = found_;
        __atomic_store_n(&state_, empty, __ATOMIC_RELEASE);
        label const called{found.argument < 0 ? "output" : "input",
                           found.argument < 0 ? -found.argument : found.argument, nullptr, found.site.members};
        refuse(found.site,
               "the column kernel touches %s at %s = %lld, outside its [%d, %d), so its outputs are incomplete; the "
               "checked backend names the column",
               called.spelled().text, found.dimension, static_cast<long long>(found.at), found.lo, found.hi);
    }

    int state_ = empty;
    stray_access found_{};
};

/// Leaves a column's body from inside. On the host, an exception could not leave a `noexcept` helper.
class column_exit {
public:
    /// Calls `body`, and returns whether it came to its end.
    template <class Body>
    ISOTACH_HOST_DEVICE static bool finishes(Body const& body) {
#ifdef __CUDA_ARCH__
        body(column_exit{});
        return true;
#else
        return with_jump_target(body);
#endif
    }

    [[noreturn]] ISOTACH_HOST_DEVICE void leave() const {
#ifdef __CUDA_ARCH__
        asm volatile("exit;");
        __builtin_unreachable();
#else
        std::longjmp(*static_cast<std::jmp_buf*>(target_), 1);
#endif
    }

private:
    /// The body stays out of the function that calls `setjmp`, which compilers optimise little.
    template <class Body>
    [[gnu::noinline]] static void call(Body const& body, column_exit way_out) {
        body(way_out);
    }

    template <class Body>
    [[gnu::noinline]] static bool with_jump_target(Body const& body) {
        std::jmp_buf here;
        if (setjmp(here) != 0) return false;
        column_exit way_out;
        way_out.target_ = &here;
        call(body, way_out);
        return true;
    }

    void* target_ = nullptr;
};

}  // namespace isotach::detail
