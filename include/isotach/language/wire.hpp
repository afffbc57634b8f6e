// The variables of a program that is being captured, and how whatever a program names becomes a node of its graph.
#pragma once

#include <isotach/core/type_at.hpp>
#include <isotach/language/graph.hpp>
#include <isotach/language/registry.hpp>
#include <isotach/language/roles.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// An error. It is defined in plan/diagnostic.hpp.
template <class Domain>
constexpr void report_branch();

template <class Role>
inline constexpr bool is_plain_role = std::is_void_v<Role> || std::is_same_v<Role, as_value>;

/// A program's variable: a node of the graph that is being recorded. language/roles.hpp has the roles.
template <class Domain, class Role = void>
struct wire {
    using is_program_field = void;
    recorder<Domain::rank>* owner = nullptr;
    int node = 0;

    /// A bundle's number can take what is computed from numbers, and the other way round.
    template <class Other>
        requires(is_plain_role<Role> && is_plain_role<Other>)
    constexpr wire& operator=(wire<Domain, Other> const& other) {
        owner = other.owner, node = other.node;
        return *this;
    }

    constexpr explicit operator bool() const {
        report_branch<Domain>();
        return false;
    }
};

template <class T>
inline constexpr bool is_wire = false;
template <class Domain, class Role>
inline constexpr bool is_wire<wire<Domain, Role>> = true;

template <class Domain, std::size_t N>
struct wire_for {
    using type = wire<Domain>;
};
template <on_mesh Domain, std::size_t N>
struct wire_for<Domain, N> {
    using given = type_at<typename mesh_in<Domain>::roles, N>;
    using type = wire<Domain, std::conditional_t<given::is_table, given, void>>;
};

/// What a program gets for its argument `N`.
template <class Domain, std::size_t N>
using argument_wire = typename wire_for<Domain, N>::type;

template <class... T>
constexpr int first_wire_among(mp::mp_list<T...>) {
    constexpr bool ends[] = {is_wire<T>..., true};
    int place = 0;
    while (!ends[place]) ++place;
    return place;
}

/// Its place among the components of `Inputs`, or their number.
template <class... Inputs>
inline constexpr int first_wire_in = first_wire_among(components_of<tuple<Inputs...>>{});

template <class... Inputs>
inline constexpr bool has_wire = first_wire_in<Inputs...> < component_count<tuple<Inputs...>>;

template <class... Inputs>
constexpr auto first_wire(Inputs const&... inputs) {
    return component_among<first_wire_in<Inputs...>>(tuple<Inputs const*...>(&inputs...));
}

/// The nodes that an input stands for. A tuple is a mistake, which `attach` reports.
template <class Input>
inline constexpr int nodes_in = compound<Input> ? component_count<Input> : 1;

template <class... Inputs>
inline constexpr int arity_of = [] {
    int total = 0;
    for (int const each : {0, nodes_in<Inputs>...}) total += each;
    return total;
}();

/// A result of a stage without a wire among its inputs. It joins the graph where it is used.
template <class Body, int Component, class... Inputs>
struct detached {
    using is_program_field = void;
    using body = Body;
    static constexpr int component = Component;
    tuple<Inputs...> inputs;
    call_site site;
    char const* name = "";
};

template <class Body, class Domain, class... Inputs>
constexpr int add_stage(recorder<Domain::rank>& owner, call_site site, Inputs const&... inputs);

/// The node of a stage's input or a program's result, which is added if it is not in the graph yet.
template <class Domain, class T>
constexpr int attach(recorder<Domain::rank>& owner, T const& input) {
    if constexpr (is_wire<T>) {
        if (input.owner == nullptr)
            throw error("isotach: a program's variable, or a member of its bundle, has no value");
        return input.node;
    } else if constexpr (requires { typename T::body; }) {
        int const stage = input.inputs.unpack(
            [&](auto const&... each) { return add_stage<typename T::body, Domain>(owner, input.site, each...); });
        if (*input.name != 0) owner.name_stage(stage, input.name, input.site);
        return stage + T::component;
    } else if constexpr (requires { typename T::position_dimension; }) {
        return owner.add({.kind = node_kind::position,
                          .axis = Domain::template axis<typename T::position_dimension>,
                          .location = location_in<Domain, typename T::position_dimension>});
    } else if constexpr (requires { input.template add_to<Domain>(owner); }) {
        return input.template add_to<Domain>(owner);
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

template <class Domain, class Input, int... N>
constexpr void attach_members(recorder<Domain::rank>& owner, Input const& input, int*& next,
                              std::integer_sequence<int, N...>) {
    for (int const node : {attach<Domain>(owner, component_in<N>(input))...}) *next++ = node;
}

template <class Domain, class Input>
constexpr void attach_input(recorder<Domain::rank>& owner, Input const& input, int*& next) {
    if constexpr (compound<Input>)
        attach_members<Domain>(owner, input, next, each_component<Input>{});
    else
        *next++ = attach<Domain>(owner, input);
}

template <class Body, class Domain, class... Inputs>
constexpr int add_stage(recorder<Domain::rank>& owner, call_site site, Inputs const&... inputs) {
    int nodes[arity_of<Inputs...> + 1]{};
    int* next = nodes;
    [[maybe_unused]] int const in_order[] = {(attach_input<Domain>(owner, inputs, next), 0)..., 0};
    return owner.add_stage(registration<Body, Domain, arity_of<Inputs...>>::trace, nodes, site);
}

}  // namespace isotach::detail

/// So that `auto [a, b] = stencil(u)` is an error at that line if the stencil has one result.
template <class Domain>
struct std::tuple_size<isotach::detail::wire<Domain>> : std::integral_constant<std::size_t, 1> {};
