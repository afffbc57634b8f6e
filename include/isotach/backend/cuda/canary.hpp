// nvcc silently drops a kernel's code from where a stencil reads a namespace-scope table: the kernel then traps, or
// writes nothing. So each program also gets a kernel that is never launched, in which every body stands between a
// branch to a label and that label. If the label is dropped, ptxas refuses the branch, and quotes the label's name.
#pragma once

#include <isotach/kernel/typed.hpp>
#include <isotach/plan/reach.hpp>

#include <utility>

namespace isotach::detail {

/// Gives values that the optimiser cannot know, except that a piece's condition is `holds`.
template <class Value, bool IsCondition>
struct opaque_accessor {
    double const volatile* memory;
    bool holds;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()(Shifts...) const {
        if constexpr (IsCondition)
            return holds;
        else
            return static_cast<element_of<Value>>(*memory);
    }
};

#define ISOTACH_DETAIL_LABEL \
    "isotach__the_stencil_defined_on_line_%0_reads_a_namespace_scope_table__move_the_table_into_its_body__%1"

template <class Typed, int Stage, int... In, int... Out>
__device__ __forceinline__ void watch_body(double volatile* memory, std::integer_sequence<int, In...>,
                                           std::integer_sequence<int, Out...>) {
    constexpr int conditions = Typed::graph.body(Stage).pieces.conditions();
    constexpr int line = Typed::graph.nodes[Stage].site.line;
    asm volatile("{ .reg .pred never; setp.eq.u32 never, 0, 1; @never bra " ISOTACH_DETAIL_LABEL "; }" ::"n"(line),
                 "n"(Stage)
                 : "memory");
#pragma unroll
    for (int piece = 0; piece <= conditions; ++piece) {
        auto const result = body_of<typename Typed::captured_type, Stage>{}(
            opaque_accessor<value_for<typename Typed::template element<Typed::graph.input(Stage, In)>, one_lane>,
                            (In < conditions)>{memory, In == piece}...);
        ((*memory = stored_as<double, one_lane>(component<Out>(result))), ...);
    }
    asm volatile(ISOTACH_DETAIL_LABEL ":" ::"n"(line), "n"(Stage) : "memory");
}

#undef ISOTACH_DETAIL_LABEL

template <class Typed, int Node>
__device__ __forceinline__ void watch_node([[maybe_unused]] double volatile* memory) {
    using captured_type = typename Typed::captured_type;
    if constexpr (Typed::graph.is_stage(Node) && reaches_of<captured_type>.computed[Node].any)
        watch_body<Typed, Node>(memory, inputs_of<captured_type, Node>{}, results_of<captured_type, Node>{});
}

template <class Typed, int... Node>
__global__ void canary_kernel(double volatile* memory) {
    [[maybe_unused]] int const in_order[] = {(watch_node<Typed, Node>(memory), 0)...};
}

template <class Typed>
void require_device_code() {
    []<int... Node>(std::integer_sequence<int, Node...>) {
        [[maybe_unused]] auto* const instantiated = canary_kernel<Typed, Node...>;
    }(std::make_integer_sequence<int, Typed::graph.size>{});
}

}  // namespace isotach::detail
