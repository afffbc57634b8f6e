// The outputs of an operation. They also note the caller's line, which a variadic function cannot do for itself.
#pragma once

#include <isotach/core/error.hpp>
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

}  // namespace detail

template <class... Outputs>
class into {
    static_assert(sizeof...(Outputs) > 0, "isotach: into(...) needs at least one output");

public:
    explicit into(Outputs&&... outputs, detail::call_site site = detail::call_site::here())
        : outputs_(detail::held_output<Outputs>{std::forward<Outputs>(outputs)}...), site_(site) {}

    /// For the library: calls `function(site, outputs...)`, which must be writable SIDs.
    template <class Function>
    void unpack(Function const& function) {
        if constexpr ((detail::require_output<std::remove_reference_t<Outputs>>() && ...)) unpack_as_given(function);
    }

    /// For the library: the same without the check, for outputs that may have a place or a name.
    template <class Function>
    void unpack_as_given(Function const& function) {
        [&]<std::size_t... N>(std::index_sequence<N...>) {
            function(site_, output<N>()...);
        }(std::index_sequence_for<Outputs...>{});
    }

    /// For the library.
    template <std::size_t N>
    auto& output() {
        return detail::hana::at_c<N>(outputs_).data;
    }
    detail::call_site site() const { return site_; }

private:
    detail::hana::basic_tuple<detail::held_output<Outputs>...> outputs_;
    detail::call_site site_;
};

template <class... Outputs>
into(Outputs&&...) -> into<Outputs...>;

/// In a run's `into`: `output` is written on `where`, and on the run's domain along the dimensions that this lacks.
template <class... Dims, class Output>
constexpr detail::placed_output<Output, domain<Dims...>> on(domain<Dims...> const& where, Output&& output) {
    return {std::forward<Output>(output), where};
}

}  // namespace isotach
