// Stencils, and what applying one inside a program does: it adds a stage to the program's graph.
#pragma once

#include <isotach/core/math.hpp>
#include <isotach/language/wire.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// `flatten` makes g++ inline a body, but clang needs telling at the call.
template <class Body, class... Readers>
[[gnu::always_inline]] constexpr auto inlined(Body body, Readers const&... readers) {
#if __has_cpp_attribute(clang::always_inline) && !defined(__NVCC__)
    [[clang::always_inline]]
#endif
    return body(readers...);
}

template <class Body, class Domain, class... Inputs>
constexpr auto apply_stencil(wire<Domain> some, call_site site, Inputs const&... inputs) {
    int const stage = add_stage<Body, Domain>(*some.owner, site, inputs...);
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

/// Whether `Body` takes an accessor for each of `Inputs`.
template <class Body, class... Inputs>
inline constexpr bool takes_inputs =
    takes_probes<Body, decltype(domain_among<Inputs...>()), std::index_sequence_for<Inputs...>>;

}  // namespace detail

/// Wraps a generic lambda of accessors. Calling it inside a program adds a stage.
template <class Body>
class stencil {
    static_assert(std::is_empty_v<Body> && std::is_default_constructible_v<Body>,
                  "isotach: a stencil captures nothing; pass run-time values as arguments");

public:
    constexpr stencil(Body, detail::call_site site = detail::call_site::here()) : site_(site) {}

    template <class... Inputs>
        requires detail::takes_inputs<Body, Inputs...>
    constexpr auto operator()(Inputs... inputs) const {
        if constexpr ((detail::is_wire<Inputs> || ...)) {
            return detail::apply_stencil<Body>(detail::first_wire(inputs...), site_, inputs...);
        } else {
            return detail::shaped_like<typename detail::tracer_for<Body, domain<>, sizeof...(Inputs)>::result>(
                [&]<int Component>(std::integral_constant<int, Component>) {
                    return detail::detached<Body, Component, Inputs...>{tuple<Inputs...>(inputs...), site_};
                });
        }
    }

private:
    detail::call_site site_;
};

}  // namespace isotach
