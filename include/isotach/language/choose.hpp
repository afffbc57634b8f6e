// Switches that are known at run time. `choose` is a stage of two pieces, of which one applies everywhere, so what only
// the other reads is needed nowhere.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/language/piecewise.hpp>

namespace isotach {
namespace detail {

template <class Flag>
struct switch_on {
    Flag flag;

    template <class Domain>
    constexpr int add_to(recorder<Domain::rank>& owner) const {
        return owner.add({.kind = node_kind::range,
                          .lo = {anchor::flag, attach<Domain>(owner, flag)},
                          .hi = {anchor::zero, attach<Domain>(owner, 0)}});
    }
};

template <int N>
struct side_of_choice {
    template <class On, class Off>
    [[gnu::always_inline]] constexpr auto operator()(On const& on, Off const& off) const {
        return (*item<N>(tuple<On const*, Off const*>(&on, &off)))();
    }
};

}  // namespace detail

/// In a program: `a` if the plain condition holds, and else `b`. They are fields, or structures that match.
template <class Flag, class A, class B>
constexpr auto choose(Flag flag, A a, B b, detail::call_site site = detail::call_site::here()) {
    using body = detail::choice<detail::range_counts<1>, detail::side_of_choice<0>, detail::side_of_choice<1>>;
    if constexpr (detail::is_any_traced<detail::components_of<tuple<Flag, A, B>>>) {
        if (!std::is_constant_evaluated()) return detail::any_use{};
        throw error("isotach: choose takes a program's fields; in a stencil, use isotach::where or isotach::when");
    } else {
        return isotach::map(
            [&](auto on, auto off) { return stencil<body>(body{}, site)(detail::switch_on<Flag>{flag}, on, off); }, a,
            b);
    }
}

}  // namespace isotach
