// A stage that has connectivities among its inputs. To plans and backends those are fields of integers with a slot;
// only the user's body sees them as neighbours.
#pragma once

#include <isotach/core/mesh_axis.hpp>

#include <type_traits>

namespace isotach::detail {

/// It is defined in language/neighbours.hpp.
template <class Role, class Accessor, class... Origin>
struct neighbours;

/// `flatten` makes g++ inline a body, but clang needs telling at the call.
template <class Body, class... Readers>
[[gnu::always_inline]] constexpr auto inlined(Body const& body, Readers const&... readers) {
#if __has_cpp_attribute(clang::always_inline) && !defined(__NVCC__)
    [[clang::always_inline]]
#endif
    return body(readers...);
}

/// `Role` is `void` for an input that is no connectivity.
template <class Role, class Accessor>
[[gnu::always_inline]] constexpr decltype(auto) in_role(Accessor const& accessor) {
    if constexpr (std::is_void_v<Role>)
        return (accessor);
    else
        return neighbours<Role, Accessor>{accessor, {}};
}

template <class Body, class... Roles>
struct with_tables {
    template <class... Accessors>
        requires(sizeof...(Accessors) == sizeof...(Roles))
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const
        -> decltype(Body{}(in_role<Roles>(inputs)...)) {
        return inlined(Body{}, in_role<Roles>(inputs)...);
    }

    /// For the second body of a scan.
    template <class State, class... Accessors>
        requires(sizeof...(Accessors) == sizeof...(Roles))
    [[gnu::always_inline]] constexpr auto operator()(State const& previous, Accessors const&... inputs) const
        -> decltype(Body{}(previous, in_role<Roles>(inputs)...)) {
        return inlined(Body{}, previous, in_role<Roles>(inputs)...);
    }
};

/// A body that is made of others specialises this.
template <class Body, class Roles>
struct reading_tables {
    using type = mp::mp_apply<with_tables, mp::mp_push_front<Roles, Body>>;
};

template <class Body, class... Roles>
using body_for = typename std::conditional_t<(std::is_void_v<Roles> && ...), std::type_identity<Body>,
                                             reading_tables<Body, mp::mp_list<Roles...>>>::type;

}  // namespace isotach::detail
