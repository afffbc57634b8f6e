// A body's trace: whether it can be traced, and what the graph of a program knows of it.
#pragma once

#include <isotach/language/parameters.hpp>
#include <isotach/language/probe.hpp>
#include <isotach/language/reads.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <int Rank>
struct body_trace;

/// The bodies of a piecewise stage or a scan. The stage's first inputs are its conditions: the ranges in which
/// each piece but the last applies. The pieces get the other inputs.
template <int Rank>
struct piece_list {
    int count = 0;
    body_trace<Rank> const* const* traces = nullptr;
    int const* starts = nullptr;  // The first condition of each.
    int direction = 0;            // Of a scan: 1 or -1.

    constexpr int conditions() const { return count > 0 ? starts[count - 1] : 0; }
    constexpr interval<int> conditions_of(int piece) const {
        return {starts[piece], starts[min_of(piece + 1, count - 1)]};
    }
};

/// What is wrong with a body.
enum class fault : std::uint8_t {
    none,
    reported,      // It does not compile, and the compiler has said so.
    not_constant,  // It branches on data, calls a function that is not constexpr, or reads such a variable.
    too_far,
};

template <int Rank>
struct body_trace {
    int arity, results, cost;
    trace_list<input_trace<Rank>> inputs;  // Of all pieces together.
    piece_list<Rank> pieces;
    fault mistake = fault::none;  // With one, only the arity and the results mean anything.
    trace_list<route<Rank>> routes{};
    /// Whether its results differ in what they read. Those of a scan are one state, and never do.
    bool is_uneven = false;
    bool is_arithmetic = false;  // Whether it is written in a program, and not in a stencil.
    bool has_blocks = false;
    int divisions = 0;  // With square roots.
    axis_set scaled_axes = 0;

    /// The box around the offsets at which the results `some` read an input.
    constexpr extent<Rank> reach(int input, result_set some) const {
        return is_uneven ? reach_of(inputs[input], routes.begin(), some) : inputs[input].reach;
    }
};

template <int Rank>
constexpr bool has_uneven_piece(piece_list<Rank> const& pieces) {
    for (int n = 0; n < pieces.count; ++n)
        if (pieces.traces[n]->is_uneven) return true;
    return false;
}

template <class T, std::size_t>
using repeated = T;

template <class Result>
inline constexpr bool is_stencil_result = operand<Result> && !is_probe<Result> && !program_field<Result>;

template <class Component>
using is_result_component = std::bool_constant<is_stencil_result<Component>>;

template <structured Result>
inline constexpr bool is_stencil_result<Result> =
    component_count<Result> > 0 && mp::mp_all_of<components_of<Result>, is_result_component>::value;

template <class Body, class Domain, class Inputs>
inline constexpr bool takes_probes = false;
template <class Body, class Domain, std::size_t... N>
inline constexpr bool takes_probes<Body, Domain, std::index_sequence<N...>> = requires {
    Body{}(repeated<probe<Domain>, N>{}...);
    Body{}(repeated<probe<Domain>, N>{}...);  // After some errors in the body, clang fails only a second call.
};

/// This one is for a body that cannot be called.
template <class Body, class Domain, class Inputs, bool = takes_probes<Body, Domain, Inputs>>
struct tracer {
    static constexpr bool compiles = false;
    using result = symbol;
};

template <class Body, class Domain, std::size_t... Input>
struct tracer<Body, Domain, std::index_sequence<Input...>, true> {
    using returned = decltype(Body{}(repeated<probe<Domain>, Input>{}...));
    static constexpr bool compiles = is_stencil_result<returned>;
    static_assert(compiles,
                  "isotach: a stencil returns a value, or a tuple, an array or a bundle of values; read an input with "
                  "u(), not u");
    using result = std::conditional_t<compiles, returned, symbol>;

    using trial = trial_run<Body, Domain, mp::mp_repeat_c<mp::mp_list<symbol>, sizeof...(Input)>>;

    static constexpr int run() { return trial::run(); }
};

template <class Body, class Domain, int Arity>
using tracer_for = tracer<Body, Domain, std::make_index_sequence<Arity>>;

template <class Body, class Domain, int Arity>
using untyped_ir = ir_of<Body, Domain, mp::mp_repeat_c<mp::mp_list<symbol>, Arity>>;

template <class Body, class Domain, int Arity, class = this_source>
inline constexpr read_summary<Domain::rank, Arity, counts_in<typename untyped_ir<Body, Domain, Arity>::trial>.reads>
    summary_of{ir_code<untyped_ir<Body, Domain, Arity>>, mesh_axis_of<Domain>};

template <class Body, class Domain, int Arity, class = this_source>
constexpr input_trace<Domain::rank> const* traced_inputs() {
    return summary_of<Body, Domain, Arity>.inputs;
}

template <class Body, class Domain, int Arity, class = this_source>
constexpr route<Domain::rank> const* traced_routes() {
    return summary_of<Body, Domain, Arity>.routes;
}

template <class Body, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of{};

template <class Body>
inline constexpr bool is_formula = false;

/// Whether a body calls no code of the user's.
template <class Body>
inline constexpr bool is_library_body = false;

template <class Body, class Domain, int Arity>
constexpr body_trace<Domain::rank> make_trace() {
    using type = tracer_for<Body, Domain, Arity>;
    constexpr int results = component_count<typename type::result>;
    if constexpr (!type::compiles) {
        return {Arity, results, 0, {}, {}, fault::reported};
    } else if constexpr (!is_constant<type>) {
        return {Arity, results, 0, {}, {}, fault::not_constant};
    } else {
        constexpr auto const& done = summary_of<Body, Domain, Arity>;
        constexpr auto const& pieces = pieces_of<Body, Domain, Arity>;
        return {Arity,
                results,
                done.cost,
                {traced_inputs<Body, Domain, Arity>, Arity},
                pieces,
                done.is_too_far ? fault::too_far : fault::none,
                {traced_routes<Body, Domain, Arity>, done.route_count},
                (done.is_uneven || has_uneven_piece(pieces)) && pieces.direction == 0,
                is_formula<Body>,
                counts_in<typename type::trial>.blocks > 0,
                done.divisions,
                done.scaled_axes};
    }
}

template <class Body, class Domain, int Arity, class = this_source>
inline constexpr body_trace<Domain::rank> trace_of = make_trace<Body, Domain, Arity>();

/// The bodies that the user wrote for a stage that is no scan. `with` is the stage's body with others in their place.
template <class Body>
struct leaves_of {
    using list = mp::mp_list<Body>;
    template <class... Other>
    using with = mp::mp_first<mp::mp_list<Other...>>;
};

// These two serve errors. A stage that is made of several bodies specialises them, and `takes_probes`.

/// The tracers of the bodies that the user wrote.
template <class Body, class Domain, int Arity>
struct written {
    using tracers = mp::mp_list<tracer_for<Body, Domain, Arity>>;
};

/// Whether the body has a parameter for each probe, whether or not it compiles.
template <class Body, class Domain, class Inputs>
inline constexpr bool has_parameters = false;
template <class Body, class Domain, std::size_t... N>
inline constexpr bool has_parameters<Body, Domain, std::index_sequence<N...>> =
    has_parameters_for<Body, repeated<probe<Domain>, N>...>();

}  // namespace isotach::detail
