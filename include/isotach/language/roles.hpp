// The roles of a stage's inputs. To plans and backends every input is a field, and a bundle is one for each member.
// Only the user's body sees a connectivity as neighbours, a look-up table as such, and a bundle as a struct.
#pragma once

#include <isotach/core/host_device.hpp>
#include <isotach/core/mesh_axis.hpp>
#include <isotach/language/accessor_array.hpp>
#include <isotach/language/lookup_accessor.hpp>
#include <isotach/language/probe.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

// A role is `void` for a plain accessor, a connectivity's `role`, `looked_up`, `as_value`, or a shape.

/// A number among a bundle's members, which a body gets as a value.
struct as_value {};

/// A shape is a structure of these.
template <class Role>
struct member_role {
    using type = Role;
};

template <class Input, template <class> class RoleOf>
struct roles_of_members {
    template <int N, class Member = component_type<Input, N>>
    constexpr member_role<std::conditional_t<number<Member>, as_value, RoleOf<Member>>> operator()(
        std::integral_constant<int, N>) const {
        return {};
    }
};

/// The shape of a structure, given the role of any member that is no number.
template <class Input, template <class> class RoleOf>
using shape_of_roles = decltype(shaped_like<Input>(roles_of_members<Input, RoleOf>{}));

/// It is defined in language/neighbours.hpp.
template <class Role, class Accessor, class... Origin>
struct neighbours;

/// `flatten` makes g++ inline a body, but clang needs telling at the call.
template <class Body, class... Readers>
ISOTACH_DETAIL_PIECE constexpr auto inlined(Body const& body, Readers const&... readers) {
#if __has_cpp_attribute(clang::always_inline) && !defined(__NVCC__)
    [[clang::always_inline]]
#endif
    return body(readers...);
}

/// A body copies its bundles freely, so their members are kept small.
template <class Accessor>
struct accessor_reference {
    Accessor const* inner;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts const&... shifts) const {
        return (*inner)(shifts...);
    }
};

template <bool IsPlain>
constexpr bool require_plain_member() {
    static_assert(IsPlain, "isotach: a bundle's member that is a number cannot take a field");
    return true;
}

template <class Role, class Accessor>
[[gnu::always_inline]] constexpr auto in_role(Accessor const& accessor) {
    if constexpr (std::is_void_v<Role> && is_probe<Accessor>) {
        return accessor;
    } else if constexpr (std::is_void_v<Role>) {
        return accessor_reference<Accessor>{&accessor};
    } else if constexpr (std::is_same_v<Role, as_value>) {
        auto const read = accessor();
        if constexpr (makes_ir<Accessor>) accessor.make_optional();
        if constexpr (computable<decltype(accessor())>)
            static_assert(require_plain_member<!is_strong<decltype(accessor())>>());
        return read;
    } else if constexpr (is_looked_up<Role>) {
        return lookup_accessor<Role, Role, Accessor>{&accessor, {}};
    } else {
        return neighbours<Role, Accessor>{accessor, {}};
    }
}

template <class Shape, int First, class Accessors>
struct member_in_role {
    Accessors const& all;

    template <int N>
    [[gnu::always_inline]] constexpr auto operator()(std::integral_constant<int, N>) const {
        return in_role<typename component_type<Shape, N>::type>(*item<First + N>(all));
    }
};

/// What a body gets for the accessors from `First` on.
template <class Role, int First, class Accessors>
[[gnu::always_inline]] constexpr decltype(auto) input_in_role(Accessors const& all) {
    if constexpr (std::is_void_v<Role>)
        return *item<First>(all);
    else if constexpr (structured<Role>)
        return shaped_like<Role>(member_in_role<Role, First, Accessors>{all});
    else
        return in_role<Role>(*item<First>(all));
}

template <class Body, class... Roles, int... First, class Accessors, class... State>
[[gnu::always_inline]] constexpr auto call_in_roles(mp::mp_list<Roles...>, std::integer_sequence<int, First...>,
                                                    Accessors const& all, State const&... previous)
    -> decltype(Body{}(previous..., input_in_role<Roles, First>(all)...)) {
    return inlined(Body{}, previous..., input_in_role<Roles, First>(all)...);
}

template <class Body, class Roles>
struct with_roles {
    /// clang 19 would test a `requires` only after it has worked out the result's type.
    template <int Count>
    using if_all = std::enable_if_t<Count == starts_of<Roles>.total()>;

    template <class... Accessors, class = if_all<sizeof...(Accessors)>>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const
        -> decltype(call_in_roles<Body>(Roles{}, starts_in<Roles>{}, tuple<Accessors const*...>(&inputs...))) {
        return call_in_roles<Body>(Roles{}, starts_in<Roles>{}, tuple<Accessors const*...>(&inputs...));
    }

    /// For a scan.
    template <class State, class... Accessors, class = if_all<sizeof...(Accessors)>>
    [[gnu::always_inline]] constexpr auto operator()(State const& previous, Accessors const&... inputs) const
        -> decltype(call_in_roles<Body>(Roles{}, starts_in<Roles>{}, tuple<Accessors const*...>(&inputs...),
                                        previous)) {
        return call_in_roles<Body>(Roles{}, starts_in<Roles>{}, tuple<Accessors const*...>(&inputs...), previous);
    }
};

/// A body that is made of others specialises this.
template <class Body, class Roles>
struct given_roles {
    using type = with_roles<Body, Roles>;
};

template <class Body, class... Roles>
using body_for = typename std::conditional_t<mp::mp_same<void, Roles...>::value, std::type_identity<Body>,
                                             given_roles<Body, mp::mp_list<Roles...>>>::type;

}  // namespace isotach::detail
