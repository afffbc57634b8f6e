// Whether a program can be captured, and one short error if not. Tracing and capture only note a mistake. Compilers
// list every call and every #include on the way to an error, so it is reported from this header alone, and by the
// function that the user called: `if constexpr (is_accepted<diagnostic>) ... else diagnostic::report();`.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/transform/passes.hpp>
#include <isotach/transform/reach.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

struct accepted {};

template <class Diagnostic>
inline constexpr bool is_accepted = std::is_same_v<Diagnostic, accepted>;

/// There has been an error, which another would only bury.
struct reported {
    /// Never defined, so that a call which was wrongly taken for an error cannot run as nothing.
    static void report();
};

template <class Body, bool Matches>
constexpr void report_stencil_inputs() {
    if constexpr (requires { typename Body::is_scan; })
        static_assert(Matches,
                      "isotach: the scan does not take this number of inputs; its body takes the previous state and "
                      "then an auto parameter for each, and the first of two bodies takes no state");
    else
        static_assert(Matches,
                      "isotach: the stencil does not take this number of inputs; it needs an auto parameter for each");
}

template <class Block>
constexpr void report_leak() {
    static_assert(
        never<Block>,
        "isotach: this block of when or iterate, or one before it, assigns a variable that its into(...) does "
        "not list; list it, and start it from a field, as in `auto rate = isotach::zero_like(u) + 1;`");
}

template <class Domain>
constexpr void report_branch() {
    static_assert(never<Domain>, "isotach: a field cannot steer a program's control flow; choose with isotach::where");
}

template <class Operation>
constexpr void report_table_operand() {
    static_assert(never<Operation>,
                  "isotach: a look-up table or a connectivity takes no arithmetic; pass it to a stencil");
}

template <std::size_t Outputs, std::size_t Inputs>
constexpr bool require_count() {
    constexpr bool within = Outputs <= max_outputs && Inputs <= max_inputs;
    static_assert(within,
                  "isotach: a run has at most 512 inputs and 128 outputs, where each member of a bundle counts; split "
                  "it into several");
    return within;
}

enum class error_kind : std::uint8_t { inputs, results, stages, operations, reach };

template <auto const& Program, error_kind Kind>
struct program_error {
    static constexpr void report() {
        if constexpr (Kind == error_kind::inputs)
            static_assert(
                never<program_error>,
                "isotach: the program does not take this number of inputs; it needs an auto parameter for each");
        else if constexpr (Kind == error_kind::results)
            static_assert(never<program_error>,
                          "isotach: a program returns a result, or a tuple, an array or a bundle of results");
        else if constexpr (Kind == error_kind::stages)
            static_assert(never<program_error>,
                          "isotach: a program has at most 256 stages; split it into several runs");
        else if constexpr (Kind == error_kind::operations)
            static_assert(never<program_error>,
                          "isotach: a program applies at most 1024 operators and functions; move some into stencils");
        else
            static_assert(never<program_error>,
                          "isotach: a program reads at most 2^20 points away, through all its stages; for a larger "
                          "shift, pass a view with other bounds");
    }
};

/// The compiler's first lines show these two, as the arguments of the next.
template <int Line>
struct stencil_on_line;
template <int Number>
struct its_input;

template <mismatch Kind, class Stencil, class Input>
struct read_error {
    static constexpr void report() {
        static_assert(Kind != mismatch::absent_dimension,
                      "isotach: a stencil reads at an offset along a dimension that the domain lacks; check the "
                      "stencil's dimensions, or give the domain a range of one point along it");
        static_assert(Kind != mismatch::through_table,
                      "isotach: a connectivity is used on the wrong kind of field: the stencil reads an input at a "
                      "neighbour, but the connectivity leads to another of the mesh's dimensions than the input's");
        static_assert(Kind != mismatch::at_own_point,
                      "isotach: a stencil mixes the mesh's dimensions: the fields that it reads at its own point, and "
                      "the rows of the connectivities that start there, must lie on the same one; read the others at "
                      "a neighbour");
        static_assert(Kind != mismatch::slot,
                      "isotach: a field with a value for each slot is read without one; write w(slot + n.slot), or "
                      "give it to sum_over as the weights");
        static_assert(Kind != mismatch::shifted_slots,
                      "isotach: a stage that depends on neighbours or on particular slots is read at a slot, or given "
                      "to sum_over as the weights; read it without one, as a factor of the term");
        static_assert(Kind != mismatch::along_mesh,
                      "isotach: in a run with connectivities, no scan, level or staggering lies along a dimension of "
                      "the mesh, or along slot");
    }
};

/// Lives until the end of the expression that uses its probe.
template <class Domain>
struct probe_memory {
    builder owner;

    constexpr probe<Domain> get() { return {&owner}; }
};

/// These two run the failing body again, so that the compiler says where it stops.
template <class Tracer>
struct body_not_constant;

template <class Body, class Domain, std::size_t... N>
struct body_not_constant<tracer<Body, Domain, std::index_sequence<N...>, true>> {
    static void report() {
        static_assert(sizeof(Body) == 0,
                      "isotach: a stencil's body must run at compile time, and the other error shows where it cannot. "
                      "Data cannot steer control flow: use isotach::where, isotach::min or isotach::max, or "
                      "isotach::when. On data, call isotach's functions, such as isotach::exp for std::exp. "
                      "Start a sum from a field, as in auto sum = isotach::zero_like(u). Make helpers generic and "
                      "constexpr, pass variables as arguments, and do not print");
        [[maybe_unused]] constexpr auto traced = (Body{}(repeated<probe_memory<Domain>, N>{}.get()...), 0);
    }
};

template <auto const& Program, class Domain, std::size_t... N>
struct program_not_constant {
    static constexpr int capture() {
        recorder<Domain::rank> counter;
        static_cast<void>(Program(argument_wire<Domain, N>{&counter, int{N}}...));
        return 0;
    }

    static void report() {
        static_assert(sizeof(Domain) == 0,
                      "isotach: a program has at most 256 stages and 1024 operations, and must run at compile time, "
                      "and the other error shows where it cannot. Split a long program into several runs, make helpers "
                      "constexpr, and pass variables as arguments");
        [[maybe_unused]] constexpr int shown = capture();
    }
};

template <class Graph>
constexpr bool is_within_reach(reaches<Graph> const& reach) {
    for (auto const& read : reach.read)
        if (!is_within_reach(read)) return false;
    return true;
}

template <auto const& Program, class Domain, std::size_t... N>
struct first_pass {
    static constexpr int run() { return measure<Program, Domain>(std::index_sequence<N...>{}).results; }
};

template <auto const& Program, class Domain, int Arguments>
constexpr auto diagnose_reads() {
    using program = program_graph<Program, Domain, Arguments>;
    constexpr bad_read found = program::graph.first_bad_read;
    if constexpr (found.kind != mismatch::none)
        return read_error<found.kind, stencil_on_line<found.line>, its_input<found.input>>{};
    else
        return std::conditional_t<is_within_reach(reaches_of<program>), accepted,
                                  program_error<Program, error_kind::reach>>{};
}

/// For a program whose first pass is constant.
template <auto const& Program, class Domain, int Arguments>
constexpr auto diagnose_graph() {
    constexpr auto const& found = graph_counts_of<Program, Domain, Arguments>.counted;
    if constexpr (found.mistake == fault::none && found.stage_count <= max_stages &&
                  found.operation_count <= max_operations)
        return diagnose_reads<Program, Domain, Arguments>();
    else if constexpr (found.mistake == fault::not_constant)
        return body_not_constant<failing_body<found.faulty, Domain>>{};
    else if constexpr (found.mistake == fault::too_far)
        return program_error<Program, error_kind::reach>{};
    else if constexpr (found.mistake == fault::none)
        return program_error<Program, (found.stage_count > max_stages ? error_kind::stages : error_kind::operations)>{};
    else
        return reported{};
}

template <class ProgramGraph>
constexpr bad_read first_read_off_domain() {
    auto const& graph = ProgramGraph::graph;
    for (int stage = 0; stage < graph.size; ++stage)
        for (int n = 0;
             graph.is_stage(stage) && reaches_of<ProgramGraph>.is_computed(stage) && n < graph.body(stage).arity; ++n)
            if (graph.body(stage).inputs[n].leaves_domain)
                return {mismatch::absent_dimension, graph.nodes[stage].site.line,
                        n - graph.body(stage).pieces.conditions() + 1};
    return {};
}

/// The diagnostic on a program that is accepted along some dimensions, once those are known to be all that there are.
template <class ProgramGraph>
constexpr auto diagnose_dimensions() {
    constexpr bad_read found = first_read_off_domain<ProgramGraph>();
    return std::conditional_t<found.kind == mismatch::none, accepted,
                              read_error<found.kind, stencil_on_line<found.line>, its_input<found.input>>>{};
}

/// nvcc takes a condition that rests on an earlier error as false, so all such paths end in `reported`.
template <auto const& Program, class Domain, std::size_t... N>
constexpr auto diagnose_along(std::index_sequence<N...>) {
    if constexpr (requires {
                      Program(argument_wire<Domain, N>{}...);
                      Program(argument_wire<Domain, N>{}...);  // Twice, as in `takes_probes`.
                  }) {
        using result = decltype(Program(argument_wire<Domain, N>{}...));
        if constexpr (std::is_void_v<result>) {
            return program_error<Program, error_kind::results>{};
        } else if constexpr (alignof(result) > 0) {
            if constexpr (!is_constant<first_pass<Program, Domain, N...>>)
                return program_not_constant<Program, Domain, N...>{};
            else
                return diagnose_graph<Program, Domain, sizeof...(N)>();
        } else {
            return reported{};
        }
    } else if constexpr (!has_parameters_for<std::remove_cvref_t<decltype(Program)>, argument_wire<Domain, N>...>()) {
        return program_error<Program, error_kind::inputs>{};
    } else {
        return reported{};
    }
}

/// `Domain` has all dimensions of the operation, where `diagnose_along` may be given any.
template <auto const& Program, class Domain, std::size_t... N>
constexpr auto diagnose(std::index_sequence<N...> arguments) {
    using diagnostic = decltype(diagnose_along<Program, Domain>(arguments));
    if constexpr (is_accepted<diagnostic>)
        return diagnose_dimensions<program_graph<Program, Domain, sizeof...(N)>>();
    else
        return diagnostic{};
}

}  // namespace isotach::detail
