// Stencils, and what applying one inside a program does: it adds a stage to the program's graph.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/core/math.hpp>
#include <isotach/language/leaks.hpp>
#include <isotach/language/roles.hpp>
#include <isotach/language/wire.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {

template <class Body>
class stencil;

namespace detail {

template <class T>
struct domain_behind {
    using type = domain<>;
    using role = void;
};
template <class Domain, class Role>
struct domain_behind<wire<Domain, Role>> {
    using type = Domain;
    using role = Role;
};

/// The domain of the wires among `Inputs`, so that a body is instantiated on one kind of probe.
template <class... Inputs>
constexpr auto domain_among() {
    if constexpr (has_wire<Inputs...>)
        return typename domain_behind<component_type<tuple<Inputs...>, first_wire_in<Inputs...>>>::type{};
    else
        return domain<>{};
}

/// Passes as an accessor and as a value, so that what follows a mistake adds no errors.
struct any_use {
    constexpr symbol operator()(auto...) const { return {}; }
};

template <>
inline constexpr bool is_probe<any_use> = true;
template <>
inline constexpr bool is_stencil_result<any_use> = true;

template <class Components>
inline constexpr bool is_any_traced = false;
template <class... T>
inline constexpr bool is_any_traced<mp::mp_list<T...>> = any_holds<is_traced<T>...>;

/// An error unless `Matches`. It is defined in plan/diagnostic.hpp.
template <class Body, bool Matches>
constexpr void report_stencil_inputs();

template <int Line>
struct block_on_line;

/// An error. It is defined in plan/diagnostic.hpp.
template <class Block>
constexpr void report_leak();

template <class Tracer>
constexpr int leak_in() {
    if constexpr (Tracer::compiles)
        if constexpr (is_constant<Tracer>) return leaking_line<typename Tracer::trial>();
    return 0;
}

template <class Input>
using own_role = typename domain_behind<Input>::role;

/// On its own, a bundle's number is read as any other input is.
template <class Input>
struct role_behind {
    using type = std::conditional_t<is_plain_role<own_role<Input>>, void, own_role<Input>>;
};
template <compound Input>
struct role_behind<Input> {
    using type = shape_of_roles<Input, own_role>;
};

template <class Body, class... Inputs>
using applied = body_for<Body, typename role_behind<Inputs>::type...>;

template <class Function>
struct stencil_traits {};
template <class Body>
struct stencil_traits<stencil<Body>> {
    using body = Body;
};

/// Whether a stencil, a program or a step takes these arguments. The library's own function objects accept any call, to
/// word its error, so a stencil is traced and the others have a member that says.
template <class Function, class... Arguments>
constexpr bool takes() {
    if constexpr (requires { typename stencil_traits<Function>::body; })
        return tracer_for<applied<typename stencil_traits<Function>::body, Arguments...>,
                          decltype(domain_among<Arguments...>()), arity_of<Arguments...>>::compiles;
    else if constexpr (requires { typename Function::has_takes; })
        return Function::template takes<Arguments...>();
    else
        return requires(Function const& function) { function(std::declval<Arguments>()...); };
}

}  // namespace detail

/// Wraps a generic lambda of accessors. Calling it inside a program adds a stage.
template <class Body>
class stencil {
    static_assert(std::is_empty_v<Body> && std::is_default_constructible_v<Body>,
                  "isotach: a stencil captures nothing; pass run-time values as arguments");

public:
    constexpr stencil(Body, detail::call_site site = detail::call_site::here()) : site_(site) {}

    template <class... Inputs>
    constexpr auto operator()(Inputs... inputs) const {
        using along = decltype(detail::domain_among<Inputs...>());
        using tracer = detail::tracer_for<detail::applied<Body, Inputs...>, along, detail::arity_of<Inputs...>>;
        if constexpr (!tracer::compiles)
            detail::report_stencil_inputs<Body,
                                          detail::has_parameters<Body, along, std::index_sequence_for<Inputs...>>>();
        if constexpr (constexpr int line = detail::leak_in<tracer>(); line != 0)
            detail::report_leak<detail::block_on_line<line>>();
        if constexpr (detail::has_wire<Inputs...>) {
            auto* const owner = detail::first_wire(inputs...).owner;
            if (owner->is_endless()) throw error("isotach: a program has at most 256 stages and 1024 operations");
            int const stage = detail::add_stage<detail::applied<Body, Inputs...>, along>(*owner, site_, inputs...);
            return detail::shaped_like<typename tracer::result>(
                [&](int component) { return detail::wire<along>{owner, stage + component}; });
        } else {
            return detail::shaped_like<typename tracer::result>(
                [&]<int Component>(std::integral_constant<int, Component>) {
                    return detail::detached<detail::applied<Body, Inputs...>, Component, Inputs...>{
                        tuple<Inputs...>(inputs...), site_};
                });
        }
    }

    /// Always a mistake, which stops the trace of the body that makes it.
    template <class... Inputs>
        requires detail::is_any_traced<detail::components_of<tuple<Inputs...>>>
    constexpr detail::any_use operator()(Inputs...) const {
        if (!std::is_constant_evaluated()) return {};
        throw error("isotach: a stencil cannot call a stencil; apply both in a program, or call a constexpr helper");
    }

private:
    detail::call_site site_;
};

/// In a program: gives a name, for hints and for `explain`, to the stage that made `result`, and returns `result`.
template <class Result>
constexpr Result stage(char const* name, Result result, detail::call_site site = detail::call_site::here()) {
    if constexpr (detail::structured<Result>)
        isotach::map([&](auto& each) { each = isotach::stage(name, each, site); }, result);
    else if constexpr (detail::is_wire<Result>)
        result.owner->name_stage(result.node, name, site);
    else if constexpr (requires { typename Result::body; })
        result.name = name, result.site = result.site.line == 0 ? site : result.site;
    else
        static_assert(detail::never<Result>,
                      "isotach: stage(name, result) takes the result of a stencil, a scan or arithmetic");
    return result;
}

}  // namespace isotach
