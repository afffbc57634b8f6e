// The outputs of an operation. They also note the caller's line, which a variadic function cannot do for itself.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/sid/concept.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

namespace hana = boost::hana;

/// A named output is referred to, and a temporary view is kept.
template <class Output>
struct held_output {
    Output data;
};

}  // namespace detail

template <class... Outputs>
class into {
    static_assert(sizeof...(Outputs) > 0, "isotach: into(...) needs at least one output");
    static_assert((sid<std::remove_reference_t<Outputs>> && ...), "isotach: an output is a field, a view or a SID");
    static_assert(((std::is_pointer_v<detail::cursor_of<Outputs>> &&
                    !std::is_const_v<std::remove_pointer_t<detail::cursor_of<Outputs>>>) &&
                   ...),
                  "isotach: an output must be writable; a const field, or a view of const elements, is an input only");

public:
    explicit into(Outputs&&... outputs, detail::call_site site = detail::call_site::here())
        : outputs_(detail::held_output<Outputs>{std::forward<Outputs>(outputs)}...), site_(site) {}

    /// For the library: calls `function(site, outputs...)`.
    template <class Function>
    void unpack(Function const& function) {
        detail::hana::unpack(outputs_, [&](auto&... each) { function(site_, each.data...); });
    }

private:
    detail::hana::basic_tuple<detail::held_output<Outputs>...> outputs_;
    detail::call_site site_;
};

template <class... Outputs>
into(Outputs&&...) -> into<Outputs...>;

}  // namespace isotach
