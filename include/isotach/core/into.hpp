// `into`: what an operation writes, or the variables that a block updates. It also notes the caller's line, which a
// variadic function cannot do for itself.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/internals.hpp>
#include <isotach/core/tuple.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// It is defined in dispatch/into.hpp.
template <class Output>
constexpr bool require_output();

template <class Numbers, class... Outputs>
struct output_list;

/// A variable is referred to, and a temporary is kept.
template <std::size_t... N, class... Outputs>
struct output_list<std::index_sequence<N...>, Outputs...> : leaf<N, Outputs>... {
    call_site site;

    /// Calls `function(site, outputs...)`, which must be writable SIDs.
    template <class Function>
    void unpack(Function const& function) {
        if constexpr ((require_output<std::remove_reference_t<Outputs>>() && ...)) unpack_as_given(function);
    }

    /// The same without the check, for outputs that may have a place, a name or members.
    template <class Function>
    decltype(auto) unpack_as_given(Function const& function) {
        return function(site, this->leaf<N, Outputs>::item...);
    }

    template <std::size_t M>
    constexpr auto& output() {
        return detail::item<M>(*this);
    }

    [[gnu::always_inline]] constexpr auto pointers() {
        return tuple<std::remove_reference_t<Outputs>*...>(&this->leaf<N, Outputs>::item...);
    }
};

}  // namespace detail

template <class... Outputs>
class into {
    static_assert(sizeof...(Outputs) > 0, "isotach: into(...) needs at least one output");

public:
    [[gnu::always_inline]] constexpr explicit into(Outputs&&... outputs,
                                                   detail::call_site site = detail::call_site::here())
        : list_{{std::forward<Outputs>(outputs)}..., site} {}

private:
    friend detail::private_access;
    constexpr auto& internals() { return list_; }

    detail::output_list<std::index_sequence_for<Outputs...>, Outputs...> list_;
};

template <class... Outputs>
into(Outputs&&...) -> into<Outputs...>;

}  // namespace isotach
