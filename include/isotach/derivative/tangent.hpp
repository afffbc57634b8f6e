// `tangent`: an ordinary program, which captures another on its own and adds that one's stages with their changes.
#pragma once

#include <isotach/derivative/tangent_stage.hpp>
#include <isotach/dispatch/members.hpp>
#include <isotach/transform/merge.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// A program with inputs in `Roles`, captured apart from the program that calls it.
template <auto const& Program, class Domain, class Roles, class Arguments = first_ints<starts_of<Roles>.total()>>
struct captured_call;

template <auto const& Program, class Domain, class Roles, int... N>
struct captured_call<Program, Domain, Roles, int_list<N...>> {
    using program = program_on_components<Program, mp::mp_list<>, Roles>;
    using result = decltype(program{}(wire<Domain>{nullptr, N}...));
    static constexpr int result_count = component_count<result>;

    static constexpr auto record(recorder<Domain::rank>& owner) {
        for (int n = 0; n < int{sizeof...(N)}; ++n) owner.add({});
        return attach_results<Domain>(owner, program{}(wire<Domain>{&owner, N}...),
                                      std::make_index_sequence<result_count>{});
    }

    static constexpr recorder<Domain::rank> count() {
        recorder<Domain::rank> counter;
        record(counter);
        return counter;
    }

    /// It is constant only if the program has no mistake.
    static constexpr int run() {
        if (count().mistake != fault::none) throw error("isotach: the program has a mistake");
        return 0;
    }

    static constexpr auto make() {
        constexpr recorder<Domain::rank> sizes = count();
        graph<Domain::rank, sizeof...(N), sizes.node_count, sizes.edge_count, result_count> made;
        recorder<Domain::rank> writer{false, made.nodes, made.edges};
        auto const results = record(writer);
        for (int n = 0; n < result_count; ++n) made.results[n] = results[n];
        return made;
    }
};

template <class Call, class Domain, class = this_source>
struct graph_of_call {
    using captured = graph_of_call;
    using domain_type = Domain;
    static constexpr int rank = Domain::rank;
    static constexpr auto graph = Call::make();
};

template <int Inputs, int... Listed>
constexpr bool require_listed_inputs() {
    constexpr bool valid = sizeof...(Listed) > 0 && ((Listed >= 0 && Listed < Inputs) && ...) &&
                           mp::mp_is_set<mp::mp_list<mp::mp_int<Listed>...>>::value;
    static_assert(valid, "isotach: a derivative lists at least one input of its program, each once, counted from 0");
    return valid;
}

template <bool IsReal>
constexpr bool require_derivative() {
    static_assert(IsReal, "isotach: an integer, a bool or a connectivity has no derivative; list only inputs of reals");
    return IsReal;
}

template <bool IsTraced>
constexpr bool require_traced_program() {
    static_assert(IsTraced,
                  "isotach: the library cannot differentiate a column kernel; write it as a scan, or specialise "
                  "isotach::tangent or isotach::adjoint for it");
    return IsTraced;
}

/// The body of a stage that nothing reads. It learns the types of the listed inputs, which a program cannot.
struct checking_reals {
    template <class... Accessors>
    constexpr auto operator()(Accessors const&... inputs) const {
        if constexpr (!(is_probe<Accessors> || ...))
            static_assert(require_derivative<(real<element_of<decltype(inputs())>> && ...)>() || true);
        return 0;
    }
};

template <class Role>
inline constexpr bool is_connectivity_role = requires { requires Role::is_table; };

/// The tangent of `Program` by its inputs `Listed`, where all inputs have the `Roles`.
template <auto const& Program, class Domain, class Roles, int... Listed>
class tangent_call {
    using call = captured_call<Program, Domain, Roles>;
    using program = after_merge<graph_of_call<call, Domain>>;
    static constexpr int arguments = starts_of<Roles>.total();

    /// For each argument, the component of the tangent's that is its change, or -1.
    static constexpr auto changes = [] {
        auto found = offset<arguments>::all(-1);
        int next = arguments;
        for (int const input : {Listed...})
            for (int n = starts_of<Roles>.of[input]; n < starts_of<Roles>.of[input + 1]; ++n) found[n] = next++;
        return found;
    }();

    static constexpr activity<program> active = [] {
        bool is_listed[arguments]{};
        for (int n = 0; n < arguments; ++n) is_listed[n] = changes[n] >= 0;
        return activity<program>(is_listed, coordinates<bool, program::graph.size>::all(true).along);
    }();

    template <int Node>
    static constexpr void add_node(recorder<Domain::rank>& owner, int* moved, int* change) {
        auto own = node_at<program, Node>;
        own.name = "";
        if constexpr (is_stage_at<program, Node>) {
            tangent_stage<program, active, Node>::add_to(owner, moved, change);
        } else if (own.kind != node_kind::stage && own.kind != node_kind::argument) {
            int const source = own.source;
            if (own.kind == node_kind::range)
                own.lo.distance = moved[own.lo.distance], own.hi.distance = moved[own.hi.distance];
            if (own.kind == node_kind::level) own.lo.distance = moved[own.lo.distance], own.source = moved[source];
            moved[Node] = owner.add(own);
            if (!active.of[Node]) return;
            own.source = change[source];
            change[Node] = owner.add(own);
        }
    }

public:
    /// `inputs` has the node of each component.
    static constexpr auto add_to(recorder<Domain::rank>& owner, int const* inputs) {
        int moved[program::graph.size]{};
        int change[program::graph.size]{};
        for (int n = 0; n < arguments; ++n) moved[n] = inputs[n], change[n] = inputs[max_of(changes[n], 0)];
        for_each_number(first_ints<program::graph.size>{},
                        [&]<int N>(std::integral_constant<int, N>) { add_node<N>(owner, moved, change); });

        constexpr int alone = (0 + ... + int{!structured<type_at<Roles, Listed>>});
        int checked[alone + 1]{};
        int* next = checked;
        ((structured<type_at<Roles, Listed>> ? void() : void(*next++ = inputs[starts_of<Roles>.of[Listed]])), ...);
        if constexpr (alone > 0) owner.add_stage(registration<checking_reals, Domain, alone>::trace, checked, {"", 0});

        return shaped_like<typename call::result>([&](int n) {
            int const result = results_in<program>.along[n];
            return wire<Domain>{&owner, active.of[result] ? change[result] : attach<Domain>(owner, 0)};
        });
    }
};

template <class Input, class Change>
inline constexpr bool fits_as_change = nodes_in<Input> == nodes_in<Change> && compound<Input> == compound<Change> &&
                                       is_looked_up<own_role<Input>> == is_looked_up<own_role<Change>>;

template <auto const& Program, int... Listed>
struct tangent_program {
    using has_takes = void;

    template <class... Arguments>
    static constexpr bool takes() {
        constexpr int inputs = int{sizeof...(Arguments)} - int{sizeof...(Listed)};
        if constexpr (!require_traced_program<!column_kernel<decltype(Program)>>())
            return true;
        else if constexpr (inputs < 1)
            return false;
        else
            return []<class... Inputs>(mp::mp_list<Inputs...>) {
                return detail::takes<std::remove_cvref_t<decltype(Program)>, Inputs...>();
            }(mp::mp_take_c<mp::mp_list<Arguments...>, inputs>{});
    }

    template <class... Arguments, class = std::enable_if_t<takes<Arguments...>()>>
    constexpr auto operator()(Arguments... arguments) const {
        using all = mp::mp_list<Arguments...>;
        using along = decltype(domain_among<Arguments...>());
        constexpr int count = int{sizeof...(Arguments)} - int{sizeof...(Listed)};
        if constexpr (column_kernel<decltype(Program)>) {
            return first_wire(arguments...);
        } else {
            using roles = mp::mp_transform<role_in_call, mp::mp_take_c<all, count>>;
            if constexpr (is_valid<all, count>(first_ints<sizeof...(Listed)>{}) &&
                          is_constant<captured_call<Program, along, roles>>) {
                auto& owner = *first_wire(arguments...).owner;
                int nodes[arity_of<Arguments...>]{};
                int* next = nodes;
                (attach_input<along>(owner, arguments, next), ...);
                return tangent_call<Program, along, roles, Listed...>::add_to(owner, nodes);
            } else {
                // The program's own mistakes are then reported as they are without a tangent.
                return [&]<int... N>(int_list<N...>) {
                    return Program(item<N>(tuple<Arguments...>(arguments...))...);
                }(first_ints<count>{});
            }
        }
    }

private:
    template <class Input>
    using role_in_call = typename role_behind<Input>::type;

    template <class All, int Count, int... N>
    static constexpr bool is_valid(int_list<N...>) {
        if constexpr (require_listed_inputs<Count, Listed...>()) {
            constexpr bool fits = (fits_as_change<type_at<All, Listed>, type_at<All, Count + N>> && ...);
            static_assert(
                fits,
                "isotach: a tangent takes the program's inputs, and then a perturbation of each listed one: a "
                "bundle with the same members for a bundle, and a look-up table for a table");
            return fits && require_derivative<!(is_connectivity_role<own_role<type_at<All, Listed>>> || ...)>();
        } else {
            return false;
        }
    }
};

}  // namespace detail

/// The tangent-linear program. It takes the inputs of `Program` and then a perturbation of each of its inputs `N`, and
/// gives the perturbations of its results.
template <auto const& Program, int... N>
inline constexpr auto tangent = detail::tangent_program<Program, N...>{};

}  // namespace isotach
