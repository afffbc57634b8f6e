// nvcc silently drops code after a read of a namespace-scope table, and on one side of a branch on the result of a
// host-only call. A kernel then traps, or writes nothing. So each program and fold also gets a kernel that is never
// launched, with a label in the code that would be dropped. ptxas refuses a branch to a missing label, and quotes it.
#pragma once

#include <isotach/kernel/reduction.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <type_traits>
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

template <class Body>
inline constexpr bool is_same_in_all_pieces = requires { requires Body::has_one_body; };

#define ISOTACH_DETAIL_NEEDS(label) "{ .reg .pred never; setp.eq.u32 never, 0, 1; @never bra " label "; }"
#define ISOTACH_DETAIL_TABLE \
    "isotach__the_stencil_defined_on_line_%0_reads_a_namespace_scope_table__move_the_table_into_its_body__%1"
#define ISOTACH_DETAIL_FOLD "isotach_a_fold_makes_a_host_only_call__mark_its_combiner_and_helpers_ISOTACH_HOST_DEVICE"

template <class TypedGraph, int Stage, int... In, int... Out>
__device__ __forceinline__ void watch_body(double volatile* memory, std::integer_sequence<int, In...>,
                                           std::integer_sequence<int, Out...>) {
    constexpr int conditions = TypedGraph::graph.body(Stage).pieces.conditions();
    constexpr int line = TypedGraph::graph.nodes[Stage].site.line;
    asm volatile(ISOTACH_DETAIL_NEEDS(ISOTACH_DETAIL_TABLE)::"n"(line), "n"(Stage) : "memory");
    using body = body_of<typename TypedGraph::program_graph_type, Stage>;
    // With the conditions holding from each one on in turn, every piece is once the first that applies.
    constexpr int last = is_same_in_all_pieces<body> ? 0 : conditions;
#pragma unroll
    for (int first = 0; first <= last; ++first) {
        auto const result =
            body{}(opaque_accessor<value_for<typename TypedGraph::template element<
                                                 input_at<typename TypedGraph::program_graph_type, Stage, In>>,
                                             one_lane>,
                                   (In < conditions)>{memory, In >= first}...);
        ((*memory = stored_as<double, one_lane>(component<Out>(result))), ...);
    }
    asm volatile(ISOTACH_DETAIL_TABLE ":" ::"n"(line), "n"(Stage) : "memory");
}

template <class TypedGraph, int Node>
__device__ __forceinline__ void watch_node([[maybe_unused]] double volatile* memory) {
    using program_graph_type = typename TypedGraph::program_graph_type;
    if constexpr (!is_stage_at<program_graph_type, Node>)
        return;
    else if constexpr (!is_library_body<body_of<program_graph_type, Node>> &&
                       reaches_of<program_graph_type>.is_computed(Node))
        watch_body<TypedGraph, Node>(memory, inputs_of<program_graph_type, Node>{},
                                     results_of<program_graph_type, Node>{});
}

template <class TypedGraph, int... Node>
__global__ void canary_kernel(double volatile* memory) {
    [[maybe_unused]] int const in_order[] = {(watch_node<TypedGraph, Node>(memory), 0)...};
}

template <class TypedGraph>
void require_device_code() {
    []<int... Node>(std::integer_sequence<int, Node...>) {
        [[maybe_unused]] auto* const instantiated = canary_kernel<TypedGraph, Node...>;
    }(std::make_integer_sequence<int, TypedGraph::graph.size>{});
}

// No macro shows --use_fast_math or its parts, but the optimiser answers for them. Under -G it would drop no label.
#ifndef __CUDACC_DEBUG__
extern "C" __device__ int __nvvm_reflect(char const*);

[[maybe_unused]] static __global__ void fast_math_canary_kernel() {
    if (__nvvm_reflect("__CUDA_FTZ") || !__nvvm_reflect("__CUDA_PREC_DIV") || !__nvvm_reflect("__CUDA_PREC_SQRT"))
        asm volatile("bra isotach__use_fast_math_and_its_parts_give_wrong_results__leave_them_out_for_this_source;");
}
#endif

template <class Reducer>
__global__ void fold_canary_kernel(void const* memory, double other) {
    asm volatile(ISOTACH_DETAIL_NEEDS(ISOTACH_DETAIL_FOLD));
    asm volatile(ISOTACH_DETAIL_NEEDS(ISOTACH_DETAIL_FOLD "_"));
    auto const* const operands = static_cast<decltype(Reducer::initial) const*>(memory);
    auto const combined = Reducer::combined(operands[0], operands[1]);
    double sum = 0;
    shaped_like<decltype(Reducer::initial)>(
        [&]<int N>(std::integral_constant<int, N>) { return sum += component<N>(combined); });
    if (sum == other)
        asm volatile(ISOTACH_DETAIL_FOLD ":");
    else
        asm volatile(ISOTACH_DETAIL_FOLD "_:");
}

#undef ISOTACH_DETAIL_FOLD
#undef ISOTACH_DETAIL_TABLE
#undef ISOTACH_DETAIL_NEEDS

template <class Numbers, class... Wired>
void require_device_code(reducer_list<Numbers, Wired...> const&) {
    auto const require = []<class Reducer>(std::type_identity<Reducer>) {
        if constexpr (Reducer::ordered) static_cast<void>(&fold_canary_kernel<Reducer>);
    };
    (require(std::type_identity<typename Wired::reducer_type>{}), ...);
}

}  // namespace isotach::detail
