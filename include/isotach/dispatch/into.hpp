// What can be the output of an operation, and outputs with domains of their own.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/core/into.hpp>
#include <isotach/sid/blocks.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// An output with a domain of its own.
template <class Output, class Domain>
struct placed_output {
    Output data;
    Domain where;
};

template <class T>
inline constexpr bool is_placed = false;
template <class Output, class Domain>
inline constexpr bool is_placed<placed_output<Output, Domain>> = true;

template <class T>
using has_own_domain = std::bool_constant<is_placed<T>>;

template <class Output>
struct domain_of_output {
    using type = domain<>;
};
template <class Output, class Domain>
struct domain_of_output<placed_output<Output, Domain>> {
    using type = Domain;
};

template <class Output>
using own_domain = typename domain_of_output<Output>::type;

template <class Output>
constexpr auto& without_place(Output& output) {
    if constexpr (is_placed<std::remove_const_t<Output>>)
        return output.data;
    else
        return output;
}

template <class Sid>
concept is_unblocked = sid<Sid> && is_block_cursor<cursor_of<Sid>>;

template <class Output>
constexpr bool require_writable() {
    static_assert(sid<Output>,
                  "isotach: an output is a field, a view, a SID or a bundle of such; only a program's `run` also takes "
                  "on(domain, field)");
    if constexpr (sid<Output>) {
        using element = std::remove_reference_t<decltype(*std::declval<cursor_of<Output>>())>;
        constexpr bool writable = addressable<cursor_of<Output>> && !std::is_const_v<element>;
        static_assert(
            writable,
            "isotach: an output must be writable; a const field, or a view of const elements, is an input only");
        return writable;
    } else {
        return false;
    }
}

template <class... Sids>
constexpr bool require_not_unblocked() {
    constexpr bool valid = !any_holds<is_unblocked<Sids>...>;
    static_assert(valid,
                  "isotach: only programs, reductions and copies on one rank take isotach::unblocked; pass the array "
                  "with its blocks as a dimension");
    return valid;
}

template <class Output>
constexpr bool require_output() {
    return require_writable<Output>() && require_not_unblocked<Output>();
}

template <class... Outputs>
constexpr bool require_outputs(mp::mp_list<Outputs...>) {
    return all_hold<require_output<Outputs>()...>;
}

}  // namespace detail

/// In a run's `into`: `output` is written on `where`, and on the run's domain along the dimensions that this lacks.
template <class... Dims, class Output>
constexpr auto on(domain<Dims...> const& where, Output&& output) {
    return isotach::map(
        [&]<class Field>(Field& field) {
            using held = std::conditional_t<std::is_lvalue_reference_v<Output>, Field&, Field>;
            return detail::placed_output<held, domain<Dims...>>{std::forward<held>(field), where};
        },
        output);
}

}  // namespace isotach
