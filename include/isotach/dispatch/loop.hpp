// The axes of an operation's loops. They follow the memory of its leading argument, and with connectivities among its
// inputs they have one axis for all of the mesh's dimensions (core/mesh_axis.hpp).
#pragma once

#include <isotach/core/mesh_axis.hpp>
#include <isotach/dispatch/arguments.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Input>
concept table = requires { typename Input::target_dimension; };

template <class Domain, class... Inputs>
struct loops {
    /// The order of the domain's dimensions, for loops that follow one of `Sids`.
    template <class... Sids>
    using order = loop_domain<Domain, leading<Sids...>>;
    template <class Order>
    using in_order = Order;

    template <class... Sids>
    static constexpr bool require() {
        return require_dimensions<Domain, Sids...>();
    }
};

template <class Input>
struct ends_of {
    using type = domain<>;
};
template <table Input>
struct ends_of<Input> {
    using type = mp::mp_set_push_back<domain<typename Input::row_dimension>, typename Input::target_dimension>;
};

/// The place in `Locations` of one of a domain's dimensions, or -1.
template <class Locations, class Domain>
inline constexpr int location_among = -1;
template <class Locations, class... Dims>
inline constexpr int location_among<Locations, domain<Dims...>> = [] {
    int found = -1;
    ((found = max_of(found, Locations::template axis<Dims>)), ...);
    return found;
}();

template <class Locations, class Input>
constexpr auto role_of() {
    constexpr int location = location_among<Locations, bounds_of<Input const>>;
    if constexpr (table<Input>)
        return role<location, true, Locations::template axis<typename Input::target_dimension>, Input::slots,
                    Input::is_complete>{};
    else
        return role<location, bounds_of<Input const>::template has<slot_dimension>>{};
}

template <class Domain, class... Inputs>
    requires any_holds<table<Inputs>...>
struct loops<Domain, Inputs...> {
private:
    using joined = mp::mp_set_union<domain<>, typename ends_of<Inputs>::type...>;
    using own = mp::mp_set_intersection<Domain, joined>;
    using locations = mp::mp_set_union<own, joined>;

    using axis = mesh_dimension<locations, decltype(role_of<locations, Inputs>())...>;

    template <class Dim>
    using as_own = std::conditional_t<locations::template has<Dim>, mp::mp_first<locations>, Dim>;
    /// Stands for an argument, on the run's own location.
    template <class Sid>
    struct shadow {
        mp::mp_transform<as_own, mp::mp_remove<bounds_of<Sid>, slot_dimension>> bounds() const;
    };

public:
    template <class... Sids>
    using order = loop_domain<Domain, leading<shadow<Sids>...>>;
    template <class Order>
    using in_order = mp::mp_push_back<mp::mp_replace<Order, mp::mp_first<locations>, axis>, slot_dimension>;

    template <class... Sids>
    static constexpr bool require() {
        if constexpr (own::rank != 1 || Domain::template has<slot_dimension>)
            static_assert(never<Domain>,
                          "isotach: the domain of a run with connectivities has exactly one of their dimensions, and "
                          "not slot; give an output on another as on(domain, field)");
        else if constexpr (any_holds<(mp::mp_set_intersection<bounds_of<Sids>, locations>::rank > 1)...>)
            static_assert(never<Domain>, "isotach: an argument has at most one of the mesh's dimensions");
        else
            return require_dimensions<in_order<Domain>, Sids...>();
        return false;
    }
};

template <class Loops, class... Sids>
using loop_following = typename Loops::template in_order<typename Loops::template order<Sids...>>;

/// Of a result, of the field that it goes to, and of the domain on which it is written.
template <int Result, int Field, int Written, bool HasSlots>
constexpr bool require_location() {
    constexpr bool fits = !HasSlots && (Result < 0 || Result == Field);
    static_assert(fits,
                  "isotach: a result lies on another of the mesh's dimensions than its output or the reduction's "
                  "domain; an output also has no slot");
    static_assert(!fits || Field < 0 || Field == Written,
                  "isotach: an output lies on another of the mesh's dimensions than the run's domain; give it as "
                  "on(domain, field)");
    return fits && (Field < 0 || Field == Written);
}

}  // namespace isotach::detail
