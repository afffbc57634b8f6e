// nvcc does not check the calls in a fold's combiner that lacks ISOTACH_HOST_DEVICE, nor those in a constexpr helper. A
// host-only call there gives an undefined value, and the optimiser drops one side of any branch on it. So a kernel that
// never runs has a label on each side of a branch on the combiner's result, and the assembler misses the dropped one.
#pragma once

#include <isotach/core/tuple.hpp>
#include <isotach/language/op.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Op>
struct device_combiner {
    static void require() {}
};

#ifdef __NVCC__

#define ISOTACH_DETAIL_LABEL "isotach_a_fold_makes_a_host_only_call__mark_its_combiner_and_helpers_ISOTACH_HOST_DEVICE"

/// It names the combiner through a type, because nvcc misspells a reference among a kernel's own template arguments.
template <class Combiner>
__global__ void combiner_check(void const* operands, double other) {
    asm volatile("{ .reg .pred p; setp.eq.u32 p, 1, 0; @p bra " ISOTACH_DETAIL_LABEL "; }");
    asm volatile("{ .reg .pred p; setp.eq.u32 p, 1, 0; @p bra " ISOTACH_DETAIL_LABEL "_; }");
    if (Combiner::combined_sum(operands) == other)
        asm volatile(ISOTACH_DETAIL_LABEL ":");
    else
        asm volatile(ISOTACH_DETAIL_LABEL "_:");
}

#undef ISOTACH_DETAIL_LABEL

template <auto const& Combine, class State>
struct device_combiner<users_op<Combine, State>> {
    static void require() { static_cast<void>(&combiner_check<device_combiner>); }

    static __device__ __forceinline__ double combined_sum(void const* memory) {
        auto const* const operands = static_cast<State const*>(memory);
        auto const combined = std::remove_cvref_t<decltype(Combine)>{}(operands[0], operands[1]);
        double sum = 0;
        shaped_like<State>([&]<int N>(std::integral_constant<int, N>) { return sum += component<N>(combined); });
        return sum;
    }
};

template <class... Ops>
struct device_combiner<tuple<Ops...>> {
    static void require() { (device_combiner<Ops>::require(), ...); }
};

#endif

}  // namespace isotach::detail
