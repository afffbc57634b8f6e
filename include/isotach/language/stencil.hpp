// Stencils, and what applying one inside a program does: it adds a stage to the program's graph.
#pragma once

#include <isotach/core/math.hpp>
#include <isotach/language/graph.hpp>
#include <isotach/language/registry.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// A program's variable: a node of the graph that is being recorded.
template <class Domain>
struct wire {
    recorder<Domain::rank>* owner = nullptr;
    int node = 0;
};

template <class T>
inline constexpr bool is_wire = false;
template <class Domain>
inline constexpr bool is_wire<wire<Domain>> = true;

/// A result of a stage without a wire among its inputs. It joins the graph where it is used.
template <class Body, int Component, class... Inputs>
struct detached {
    using body = Body;
    static constexpr int component = Component;
    tuple<Inputs...> inputs;
};

template <class Body, class Domain, class... Inputs>
constexpr int add_stage(recorder<Domain::rank>& owner, Inputs const&... inputs);

/// The node of a stage's input or a program's result, which is added if it is not in the graph yet.
template <class Domain, class T>
constexpr int attach(recorder<Domain::rank>& owner, T const& input) {
    if constexpr (is_wire<T>) {
        return input.node;
    } else if constexpr (requires { typename T::body; }) {
        return T::component + input.inputs.unpack([&](auto const&... each) {
            return add_stage<typename T::body, Domain>(owner, each...);
        });
    } else if constexpr (requires { typename T::position_dimension; }) {
        constexpr int axis = Domain::template axis<typename T::position_dimension>;
        return owner.add({.kind = node_kind::position, .integer_value = axis});
    } else if constexpr (!computable<T>) {
        static_assert(never<T>,
                      "isotach: a stage's inputs and a program's results are the program's arguments, results of "
                      "stages, numbers or positions; take a tuple apart with `auto [a, b] = ...`");
        return 0;
    } else if constexpr (real<element_of<T>>) {
        return owner.add({.kind = node_kind::real_number, .real_value = static_cast<double>(input)});
    } else {
        constexpr node_kind kind = std::is_same_v<element_of<T>, bool>  ? node_kind::truth
                                   : std::is_same_v<element_of<T>, int> ? node_kind::integer_number
                                                                        : node_kind::wide_number;
        return owner.add({.kind = kind, .integer_value = static_cast<std::int64_t>(input)});
    }
}

template <class Body, class Domain, class... Inputs>
constexpr int add_stage(recorder<Domain::rank>& owner, Inputs const&... inputs) {
    int const nodes[] = {attach<Domain>(owner, inputs)..., 0};
    return owner.add_stage(registration<Body, Domain, sizeof...(Inputs)>::trace, nodes);
}

template <class First, class... Rest>
constexpr auto first_wire(First const& first, Rest const&... rest) {
    if constexpr (is_wire<First>)
        return first;
    else
        return first_wire(rest...);
}

/// Calls `make` with each component's number, and gives the results the shape of `Result`.
template <class Result, class Make>
constexpr auto shaped_like(Make const& make) {
    if constexpr (is_tuple<Result>)
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            return tuple(make(std::integral_constant<int, N>{})...);
        }(std::make_integer_sequence<int, component_count<Result>>{});
    else
        return make(std::integral_constant<int, 0>{});
}

template <class Body, class Domain, class... Inputs>
constexpr auto apply_stencil(wire<Domain> some, Inputs const&... inputs) {
    int const stage = add_stage<Body, Domain>(*some.owner, inputs...);
    return shaped_like<typename tracer_for<Body, Domain, sizeof...(Inputs)>::result>(
        [&](int component) { return wire<Domain>{some.owner, stage + component}; });
}

template <class Body, class Domain, class Indices>
inline constexpr bool takes_probes = false;
template <class Body, class Domain, std::size_t... N>
inline constexpr bool takes_probes<Body, Domain, std::index_sequence<N...>> =
    std::is_invocable_v<Body, repeated<probe<Domain>, N>...>;

template <class T>
struct domain_behind {
    using type = domain<>;
};
template <class Domain>
struct domain_behind<wire<Domain>> {
    using type = Domain;
};

/// The domain of the wires among `Inputs`, so that a body is instantiated on one kind of probe.
template <class... Inputs>
constexpr auto domain_among() {
    if constexpr ((is_wire<Inputs> || ...))
        return typename domain_behind<decltype(first_wire(std::declval<Inputs>()...))>::type{};
    else
        return domain<>{};
}

}  // namespace detail

/// Wraps a generic lambda of accessors. Calling it inside a program adds a stage.
template <class Body>
struct stencil {
    static_assert(std::is_empty_v<Body> && std::is_default_constructible_v<Body>,
                  "isotach: a stencil captures nothing; pass run-time values as arguments");

    constexpr stencil(Body) {}

    template <class... Inputs>
        requires detail::takes_probes<Body, decltype(detail::domain_among<Inputs...>()),
                                      std::index_sequence_for<Inputs...>>
    constexpr auto operator()(Inputs... inputs) const {
        if constexpr ((detail::is_wire<Inputs> || ...)) {
            return detail::apply_stencil<Body>(detail::first_wire(inputs...), inputs...);
        } else {
            return detail::shaped_like<typename detail::tracer_for<Body, domain<>, sizeof...(Inputs)>::result>(
                [&]<int Component>(std::integral_constant<int, Component>) {
                    return detail::detached<Body, Component, Inputs...>{tuple<Inputs...>(inputs...)};
                });
        }
    }
};

}  // namespace isotach
