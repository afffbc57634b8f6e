// What a routine's body must satisfy.
#pragma once

#include <isotach/core/number.hpp>
#include <isotach/core/type_at.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Whether the argument at `Place` is a number to write, but the body would take a temporary there: so, a copy.
template <std::size_t Place, class Body, class... Arguments>
constexpr bool loses_result() {
    using given = boost::mp11::mp_list<Body, Arguments...>;
    using value = std::remove_reference_t<type_at<given, Place + 1>>;
    if constexpr (number<value> && !std::is_const_v<value>)
        return boost::mp11::mp_apply<std::is_invocable, boost::mp11::mp_replace_at_c<given, Place + 1, value>>::value;
    else
        return false;
}

template <class Body, class... Arguments, std::size_t... N>
constexpr bool require_body(std::index_sequence<N...>) {
    constexpr bool is_callable = std::is_invocable_v<Body, Arguments...>;
    static_assert(is_callable,
                  "isotach: a routine's body takes the backend, the domain and then each parameter, as in "
                  "[](auto backend, auto cells, auto u, double dt)");
    if constexpr (is_callable) {
        static_assert(std::is_void_v<std::invoke_result_t<Body, Arguments...>>,
                      "isotach: a routine's body returns nothing; give it a parameter out<double>(\"name\")");
        static_assert(!(loses_result<N, Body, Arguments...>() || ...),
                      "isotach: a body takes a number that is out or inout by reference, as in double& total");
    }
    return is_callable;
}

}  // namespace isotach::detail
