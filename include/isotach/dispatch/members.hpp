// Bundles, arrays and look-up tables as arguments. An operation takes them apart, and goes on with a program that takes
// the components and puts them together again for the user's.
#pragma once

#include <isotach/core/member_names.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/language/column.hpp>
#include <isotach/language/stencil.hpp>
#include <isotach/plan/argument_reach.hpp>
#include <isotach/sid/lookup_cursor.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// A constant as a type.
template <auto const& Value>
struct held_constant {
    static constexpr auto const& value = Value;
};

template <class Input>
struct role_of_input {
    using type = void;
};
template <class Input>
    requires is_lookup_input<Input>
struct role_of_input<Input> {
    using type = mp::mp_rename<typename cursor_of<Input const>::dimensions, looked_up>;
};

template <class Input>
using input_role = typename role_of_input<Input>::type;

template <structured Input>
struct role_of_input<Input> {
    using type = shape_of_roles<Input, input_role>;
};

template <class... Arguments>
using roles_of = mp::mp_list<input_role<std::remove_cvref_t<Arguments>>...>;

template <class Roles>
[[gnu::cold]] int spell_member(int component, std::string& name) {
    if (component > starts_of<Roles>.total()) return component;
    int const argument = starts_of<Roles>.part_holding(component - 1);
    name_appenders<Roles>[argument](name, component - 1 - starts_of<Roles>.of[argument]);
    return argument + 1;
}

template <class OutputRoles, class InputRoles>
inline constexpr member_spellers spellers_for{spell_member<OutputRoles>, spell_member<InputRoles>};

template <class Role, class Domain, class Own>
constexpr auto wire_in_role(wire<Domain, Own> given) {
    return wire<Domain, std::conditional_t<std::is_void_v<Role>, Own, Role>>{given.owner, given.node};
}

/// A column kernel gets a bundle's numbers as they are.
template <class Role, class Accessor>
[[gnu::always_inline]] constexpr auto column_in_role(Accessor const& given) {
    if constexpr (std::is_same_v<Role, as_value>)
        return given();
    else
        return given;
}

template <class Role, int First, class Components>
struct regrouping {
    Components const& all;

    [[gnu::always_inline]] constexpr auto whole() const {
        if constexpr (structured<Role>)
            return shaped_like<Role>(*this);
        else
            return component<Role, 0>();
    }

    template <int N>
    [[gnu::always_inline]] constexpr auto operator()(std::integral_constant<int, N>) const {
        return component<typename component_type<Role, N>::type, N>();
    }

private:
    template <class Own, int N>
    [[gnu::always_inline]] constexpr auto component() const {
        if constexpr (is_wire<std::remove_cvref_t<decltype(*item<First + N>(all))>>)
            return wire_in_role<Own>(*item<First + N>(all));
        else
            return column_in_role<Own>(*item<First + N>(all));
    }
};

template <class Role, int First, class... Components>
[[gnu::always_inline]] constexpr auto regrouped(Components const&... each) {
    using all = tuple<Components const*...>;
    return regrouping<Role, First, all>{all(&each...)}.whole();
}

/// Results that are too few or too many get another message.
template <class Written, class Results>
constexpr Results as_written(Results results) {
    if constexpr (component_count<Written> == component_count<Results>)
        static_assert(have_same_members<Written, Results>,
                      "isotach: a bundle of results goes to a bundle whose members have the same names, in the same "
                      "order, or to separate fields");
    return results;
}

template <auto const& Program, class OutputRoles, class Roles, class Starts = starts_in<Roles>>
struct program_on_components;

template <auto const& Program, class OutputRoles, class... Roles, int... First>
struct program_on_components<Program, OutputRoles, mp::mp_list<Roles...>, std::integer_sequence<int, First...>> {
    using takes_components = void;
    using written = mp::mp_rename<mp::mp_replace<OutputRoles, void, int>, tuple>;

    template <class... Wires, class = std::enable_if_t<sizeof...(Wires) == starts_of<mp::mp_list<Roles...>>.total()>>
    constexpr auto operator()(Wires... all) const -> decltype(Program(regrouped<Roles, First>(all...)...)) {
        return as_written<written>(Program(regrouped<Roles, First>(all...)...));
    }
};

template <class Body, class Roles, class Starts = starts_in<Roles>>
struct body_on_components;

/// On a GPU it is for the device alone, for the reason that kernel/column.hpp gives.
template <class Body, class... Roles, int... First>
struct body_on_components<Body, mp::mp_list<Roles...>, std::integer_sequence<int, First...>> {
    template <class Levels, class... Accessors>
#ifdef __CUDA_ARCH__
    __device__
#endif
        auto
        operator()(Levels levels, Accessors const&... all) const
        -> decltype(Body{}(levels, regrouped<Roles, First>(all...)...)) {
        return Body{}(levels, regrouped<Roles, First>(all...)...);
    }
};

template <auto const& Program, class OutputRoles, class InputRoles>
constexpr auto taking_components() {
    if constexpr (column_kernel<decltype(Program)>) {
        using traits = column_traits_of<Program>;
        using body = body_on_components<typename traits::body_type, mp::mp_append<OutputRoles, InputRoles>>;
        return column<typename traits::dimension_type, body, traits::checks_indices, traits::registers>({}, {});
    } else {
        return program_on_components<Program, OutputRoles, InputRoles>{};
    }
}

/// profile/names.hpp and tuning/program_key.hpp find the user's program in its name.
template <auto const& Program, class OutputRoles, class InputRoles>
struct by_members {
    static constexpr auto program = taking_components<Program, OutputRoles, InputRoles>();

    static constexpr call_site naming_members(call_site site) {
        return {site.file, site.line, &spellers_for<OutputRoles, InputRoles>};
    }
};

template <auto const& Program, class... Arguments>
inline constexpr bool has_members =
    any_holds<structured<Arguments>...> ||
    (any_holds<is_lookup_input<std::remove_cvref_t<Arguments>>...> && !column_kernel<decltype(Program)> &&
     !requires { typename std::remove_cvref_t<decltype(Program)>::takes_components; });

template <class... Outputs>
auto components_into(into<Outputs...>& outputs, call_site site) {
    return component_pointers(internals_of(outputs).pointers()).unpack([&](auto*... each) {
        return into<decltype(*each)...>(*each..., site);
    });
}

template <auto const& Program, int Argument, class Roles>
constexpr auto members_reach() {
    using flat = by_members<Program, mp::mp_list<>, Roles>;
    return argument_reach<flat::program, starts_of<Roles>.of[Argument], starts_of<Roles>.total(),
                          component_count<type_at<Roles, Argument>>>{};
}

}  // namespace detail

/// `reach` for a program that takes bundles, given the types of all inputs. It is round the members of input
/// `Argument`.
template <auto const& Program, int Argument, class... Inputs>
static constexpr auto reach_with = detail::members_reach<Program, Argument, detail::roles_of<Inputs...>>();

}  // namespace isotach
