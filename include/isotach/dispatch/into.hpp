// The outputs of an operation. They also note the caller's line, which a variadic function cannot do for itself.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/internals.hpp>
#include <isotach/sid/concept.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

namespace hana = boost::hana;

/// A variable is referred to, and a temporary view is kept.
template <class Output>
struct held_output {
    Output data;
};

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

template <class Output>
constexpr bool require_output() {
    static_assert(
        sid<Output>,
        "isotach: an output is a field, a view or a SID; only a program's `run` also takes on(domain, field)");
    if constexpr (sid<Output>) {
        constexpr bool writable =
            std::is_pointer_v<cursor_of<Output>> && !std::is_const_v<std::remove_pointer_t<cursor_of<Output>>>;
        static_assert(
            writable,
            "isotach: an output must be writable; a const field, or a view of const elements, is an input only");
        return writable;
    } else {
        return false;
    }
}

template <class... Outputs>
struct output_list {
    hana::basic_tuple<held_output<Outputs>...> held;
    call_site site;

    /// Calls `function(site, outputs...)`, which must be writable SIDs.
    template <class Function>
    void unpack(Function const& function) {
        if constexpr ((require_output<std::remove_reference_t<Outputs>>() && ...)) unpack_as_given(function);
    }

    /// The same without the check, for outputs that may have a place or a name.
    template <class Function>
    void unpack_as_given(Function const& function) {
        [&]<std::size_t... N>(std::index_sequence<N...>) {
            function(site, output<N>()...);
        }(std::index_sequence_for<Outputs...>{});
    }

    template <std::size_t N>
    auto& output() {
        return hana::at_c<N>(held).data;
    }
};

}  // namespace detail

template <class... Outputs>
class into {
    static_assert(sizeof...(Outputs) > 0, "isotach: into(...) needs at least one output");

public:
    explicit into(Outputs&&... outputs, detail::call_site site = detail::call_site::here())
        : list_{decltype(list_.held)(detail::held_output<Outputs>{std::forward<Outputs>(outputs)}...), site} {}

private:
    friend detail::private_access;
    detail::output_list<Outputs...>& internals() { return list_; }

    detail::output_list<Outputs...> list_;
};

template <class... Outputs>
into(Outputs&&...) -> into<Outputs...>;

/// In a run's `into`: `output` is written on `where`, and on the run's domain along the dimensions that this lacks.
template <class... Dims, class Output>
constexpr detail::placed_output<Output, domain<Dims...>> on(domain<Dims...> const& where, Output&& output) {
    return {std::forward<Output>(output), where};
}

}  // namespace isotach
