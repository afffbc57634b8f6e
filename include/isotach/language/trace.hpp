// Running a stencil's body once at compile time, on symbols, to learn what it reads and what it costs.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/domain.hpp>
#include <isotach/core/tuple.hpp>
#include <isotach/language/bounded.hpp>

#include <cstddef>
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

    constexpr bool is_complete() const { return count <= capacity; }

    constexpr void record(offset<Rank> const& at) {
        for (int n = 0; n < count && n < capacity; ++n)
            if (offsets[n] == at) return;
        if (count < capacity) offsets[count] = at;
        ++count;
        reach.include(extent<Rank>::of(at));
    }

    /// Data decides where in `range` the read falls, so its offsets cannot be listed.
    constexpr void record(extent<Rank> const& range) {
        count = capacity + 1;
        reach.include(range);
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

template <int Rank>
struct body_trace {
    int arity, results, cost;
    input_trace<Rank> const* inputs;  // Of all pieces together.
    piece_list<Rank> pieces;
};

template <class Domain>
struct probe {
    input_trace<Domain::rank>* seen;
    int* cost;

    template <class... Shifts>
    constexpr symbol operator()(Shifts... shifts) const {
        static_assert((requires { typename Shifts::dimension_type; } && ...),
                      "isotach: an accessor takes offsets along dimensions, as in u(i + 1, j - 1)");
        if constexpr ((is_data_shift<Shifts> || ...))
            seen->record(extent<Domain::rank>{moved<Domain>({}, at_end<false>(shifts)...),
                                              moved<Domain>({}, at_end<true>(shifts)...), true});
        else if constexpr ((requires { typename Shifts::dimension_type; } && ...))
            seen->record(moved<Domain>({}, shifts...));
        return symbol(cost);
    }
};

template <class T, std::size_t>
using repeated = T;

template <class Result>
inline constexpr bool is_stencil_result = operand<Result>;
template <class... T>
inline constexpr bool is_stencil_result<tuple<T...>> = sizeof...(T) > 0 && (operand<T> && ...);

template <class Body, class Domain, class Inputs>
struct tracer;

template <class Body, class Domain, std::size_t... Input>
struct tracer<Body, Domain, std::index_sequence<Input...>> {
    using result = decltype(Body{}(repeated<probe<Domain>, Input>{}...));
    static_assert(is_stencil_result<result>,
                  "isotach: a stencil returns a value or an isotach::tuple of values; read an input with u(), not u");

    input_trace<Domain::rank> inputs[sizeof...(Input) + 1];
    int cost = 0;

    // A body that calls a host-only function, or reads a variable that is not constexpr, fails to compile here.
    constexpr tracer() {
        int counted = 0;  // Local, since sanitizers stop g++ from comparing a global's address with null.
        static_cast<void>(Body{}(probe<Domain>{&inputs[Input], &counted}...));
        cost = counted;
    }
};

template <class Body, class Domain, int Arity>
using tracer_for = tracer<Body, Domain, std::make_index_sequence<Arity>>;

template <class Body, class Domain, int Arity>
inline constexpr tracer_for<Body, Domain, Arity> traced{};

template <class Body, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of{};

template <class Body, class Domain, int Arity>
inline constexpr body_trace<Domain::rank> trace_of{
    Arity, component_count<typename tracer_for<Body, Domain, Arity>::result>, traced<Body, Domain, Arity>.cost,
    traced<Body, Domain, Arity>.inputs, pieces_of<Body, Domain, Arity>};

}  // namespace isotach::detail
