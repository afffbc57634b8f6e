// Running a stencil's body once at compile time, on symbols, to learn what it reads and what it costs.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/domain.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/core/tuple.hpp>
#include <isotach/language/bounded.hpp>
#include <isotach/language/parameters.hpp>
#include <isotach/language/route.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// What a body reads of one input.
template <int Rank>
struct input_trace {
    /// A stage that is read at more offsets than this is never worth inlining, so the rest are not listed.
    static constexpr int capacity = 32;

    extent<Rank> reach;
    int count = 0;  // Distinct offsets, or more once the list is full.
    offset<Rank> offsets[capacity];
    int indirect_reads = 0;  // Reads at neighbours. In `reach`, they count as a step each way along the mesh.
    bool is_moved_by_data = false;
    bool leaves_domain = false;  // Whether it is read at an offset along a dimension that the domain lacks.

    constexpr bool is_complete() const { return count <= capacity && indirect_reads == 0; }

    constexpr void record(offset<Rank> const& at) {
        reach.extend(extent<Rank>::of(at));
        for (int n = 0; n < count && n < capacity; ++n)
            if (offsets[n] == at) return;
        if (count < capacity) offsets[count] = at;
        ++count;
    }

    /// Data decides where in `range` the read falls, so its offsets cannot be listed.
    constexpr void record(extent<Rank> const& range) {
        count = capacity + 1;
        is_moved_by_data = true;
        reach.extend(range);
    }
};

template <int Rank>
struct body_trace;

/// The bodies of a piecewise stage or a scan. The stage's first inputs say where each but the last applies, and the
/// pieces get the others.
template <int Rank>
struct piece_list {
    int count = 0;
    body_trace<Rank> const* const* traces = nullptr;
    int direction = 0;  // Of a scan: 1 or -1.

    constexpr int conditions() const { return count > 0 ? count - 1 : 0; }
    constexpr extent<Rank> const& reach(int piece, int input) const {
        return traces[piece]->inputs[input - conditions()].reach;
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
constexpr bool is_within_reach(extent<Rank> const& reach) {
    for (int axis = 0; axis < Rank; ++axis)
        if (reach.lo.along[axis] < -longest_reach || reach.hi.along[axis] > longest_reach) return false;
    return true;
}

template <int Rank>
struct body_trace {
    int arity, results, cost;
    input_trace<Rank> const* inputs;  // Of all pieces together.
    piece_list<Rank> pieces;
    fault mistake = fault::none;               // With one, only the arity and the results mean anything.
    route_list<Rank> const* routes = nullptr;  // On a mesh.
};

template <class Domain>
struct probe {
    input_trace<Domain::rank>* seen;
    int* cost;
    route_list<Domain::rank>* routes = nullptr;
    int input = 0;

    template <class... Shifts>
    constexpr symbol operator()(Shifts... shifts) const {
        static_assert((requires { typename Shifts::dimension_type; } && ...),
                      "isotach: an accessor takes offsets along dimensions, as in u(i + 1, j - 1)");
        if constexpr ((requires { typename Shifts::dimension_type; } && ...))
            seen->leaves_domain |= ((!Domain::template has<typename Shifts::dimension_type> &&
                                     (at_end<false>(shifts).distance != 0 || at_end<true>(shifts).distance != 0)) ||
                                    ...);
        if constexpr (on_mesh<Domain> && (requires { typename Shifts::dimension_type; } && ...))
            record_on_mesh(shifts...);
        else if constexpr ((is_data_shift<Shifts> || ...))
            seen->record(extent<Domain::rank>{moved<Domain>({}, at_end<false>(shifts)...),
                                              moved<Domain>({}, at_end<true>(shifts)...), true});
        else if constexpr ((requires { typename Shifts::dimension_type; } && ...))
            seen->record(moved<Domain>({}, shifts...));
        return symbol(cost);
    }

    /// An error.
    constexpr auto operator[](int) const {
        static_assert(never<Domain>,
                      "isotach: a field is used as a connectivity, as in u[0]; read it with u(), or check the order of "
                      "the stencil's inputs and of the run's");
    }

private:
    template <class... Shifts>
    constexpr void record_on_mesh(Shifts... shifts) const {
        constexpr int mesh = mesh_axis_of<Domain>;
        constexpr int along_mesh = (0 + ... + int{Domain::template axis<typename Shifts::dimension_type> == mesh});
        constexpr bool is_indirect = (is_neighbour<Shifts> || ...);
        static_assert(along_mesh == int{is_indirect},
                      "isotach: along the mesh, an accessor takes one neighbour and no offset, as in u(e2v[0], k + 1)");
        route<Domain::rank> read{
            input,
            (std::is_same_v<typename Shifts::dimension_type, slot_dimension> || ...),
            {},
            {moved<Domain>({}, at_end<false>(shifts)...), moved<Domain>({}, at_end<true>(shifts)...), true}};
        extent<Domain::rank> reach = read.reach;
        if constexpr (is_indirect) {
            static_assert(
                std::remove_cvref_t<decltype(neighbour_among(shifts...))>::is_present,
                "isotach: this neighbour can be missing; read it in isotach::if_present, sum_over or fold_over");
            read.chain = neighbour_among(shifts...).chain;
            --reach.lo[mesh], ++reach.hi[mesh], ++seen->indirect_reads;
            seen->reach.extend(reach);
        }
        if constexpr ((is_data_shift<Shifts> || ...))
            seen->record(reach);
        else if constexpr (!is_indirect)
            seen->record(reach.lo);
        routes->record(read);
    }
};

template <class Domain>
inline constexpr bool is_probe<probe<Domain>> = true;

/// Where a trace keeps its routes, if it has any.
template <class Domain>
struct route_memory {
    constexpr route_list<Domain::rank>* routes() const { return nullptr; }
};
template <on_mesh Domain>
struct route_memory<Domain> {
    route_list<Domain::rank> list;

    constexpr auto* routes() { return &list; }
    constexpr auto* routes() const { return &list; }
};

template <class T, std::size_t>
using repeated = T;

template <class Result>
inline constexpr bool is_stencil_result = operand<Result> && !is_probe<Result>;
template <class... T>
inline constexpr bool is_stencil_result<tuple<T...>> = sizeof...(T) > 0 && ((operand<T> && !is_probe<T>) && ...);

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
struct tracer<Body, Domain, std::index_sequence<Input...>, true> : route_memory<Domain> {
    using returned = decltype(Body{}(repeated<probe<Domain>, Input>{}...));
    static constexpr bool compiles = is_stencil_result<returned>;
    static_assert(compiles,
                  "isotach: a stencil returns a value or an isotach::tuple of values; read an input with u(), not u");
    using result = std::conditional_t<compiles, returned, symbol>;

    input_trace<Domain::rank> inputs[sizeof...(Input) + 1];
    int cost = 0;
    fault mistake = fault::none;

    constexpr tracer() {
        int counted = 0;  // Local, since sanitizers stop g++ from comparing a global's address with null.
        static_cast<void>(Body{}(probe<Domain>{&inputs[Input], &counted, this->routes(), int{Input}}...));
        cost = counted;
        for (auto const& input : inputs)
            if (!is_within_reach(input.reach)) mistake = fault::too_far;
    }

    static constexpr int run() { return tracer().cost; }
};

template <class Body, class Domain, int Arity>
using tracer_for = tracer<Body, Domain, std::make_index_sequence<Arity>>;

template <class Body, class Domain, int Arity, class = this_source>
inline constexpr tracer_for<Body, Domain, Arity> traced{};

template <class Body, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of{};

/// Whether `Trial::run()` is a constant expression. nvcc 13.0 answers wrongly for less plain forms of the question.
template <class Trial>
inline constexpr bool is_constant = requires { typename std::integral_constant<int, Trial::run()>; };

template <class Body, class Domain, int Arity>
constexpr body_trace<Domain::rank> make_trace() {
    using type = tracer_for<Body, Domain, Arity>;
    constexpr int results = component_count<typename type::result>;
    if constexpr (!type::compiles) {
        return {Arity, results, 0, nullptr, {}, fault::reported};
    } else if constexpr (!is_constant<type>) {
        return {Arity, results, 0, nullptr, {}, fault::not_constant};
    } else {
        constexpr type const& done = traced<Body, Domain, Arity>;
        return {Arity, results, done.cost, done.inputs, pieces_of<Body, Domain, Arity>, done.mistake, done.routes()};
    }
}

template <class Body, class Domain, int Arity, class = this_source>
inline constexpr body_trace<Domain::rank> trace_of = make_trace<Body, Domain, Arity>();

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
