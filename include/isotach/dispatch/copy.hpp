// `copy`: moving elements between any layouts and, where the backend can, between memory spaces.
#pragma once

#include <isotach/dispatch/run.hpp>
#include <isotach/kernel/points.hpp>

#include <type_traits>

namespace isotach {
namespace detail {

/// A program without stages.
struct identity_program {
    template <class Wire>
    constexpr Wire operator()(Wire input) const {
        return input;
    }
};

inline constexpr identity_program identity;

/// Shows a copy that the backend's `transfer` makes. A value crosses for each point, in the host's element type.
template <class To, class From, class Backend>
[[gnu::cold]] void begin_transfer(observation& seen, Backend const& executor, call_site site, index points,
                                  index touched) {
    if constexpr (!std::is_same_v<memory_of<To>, host_memory>) {
        index const bytes = points * index{sizeof(element_at<cursor_of<From>>)};
        seen.begin(executor, {call_kind::copy_to_device, nullptr, site, bytes, bytes, 0});
    } else if constexpr (std::is_same_v<memory_of<From>, device_memory>) {
        index const bytes = points * index{sizeof(element_at<cursor_of<To>>)};
        seen.begin(executor, {call_kind::copy_to_host, nullptr, site, bytes, 0, bytes});
    } else {
        seen.begin<true>(executor, {call_kind::copy, nullptr, site, touched});
    }
}

template <class Backend, class Domain, class To, class From>
void copy_sid(Backend const& executor, Domain const& where, call_site site, To& to, From const& from) {
    using space = typename Backend::memory_space;
    if constexpr (require_dimensions<Domain, To, From const>() &&
                  require_storable<element_at<cursor_of<To>>, holds_reals<element_at<cursor_of<From const>>>>()) {
        using loop = loop_domain<Domain, To>;
        using program = typed_graph<program_graph<identity, loop, 1>, mp::mp_list<element_at<cursor_of<From const>>>>;
        default_float_modes const modes;
        loop const points = as_loop<loop>(where);
        constexpr auto here = extent<loop::rank>::of({});
        checked_argument<loop::rank> const checked[] = {check_argument(to, points, here, "the destination", 0, site),
                                                        check_argument(from, points, here, "the source", 0, site)};
        require_on_device(device_to_check(executor, site), checked, 2, site);
        bool const in_place = check_overlap(checked, 1, 2, site);

        auto arguments = compose<space>(points, detail::bind(points, to), detail::bind(points, from));
        using arguments_type = decltype(arguments);
        check_integers<program, element_at<cursor_of<To>>>(
            arguments.members, uniform_regions<typename program::program_graph_type>{points.box},
            [&](int) { return checked[0].called; }, site);
        observation seen;
        if constexpr (!(is_readable_in<To, space> && is_readable_in<From, space>) &&
                      requires { typename backend_traits<Backend>::transfers; }) {
            if (is_observed())
                begin_transfer<To, From const>(seen, executor, site, points.size(site), touched_bytes(checked, 1, 2));
            backend_traits<Backend>::template transfer<memory_of<To>, memory_of<From>>(executor, arguments, site);
        } else if constexpr (require_memory<Backend, To, From>()) {
            job<program, arguments_type> const work{arguments, {points.box}, in_place, site};
            if (is_observed()) seen.begin(executor, {call_kind::copy, nullptr, site, touched_bytes(checked, 1, 2)});
            // Other layouts gain little from a tuned kernel, and would compile several.
            if constexpr (arguments_type::padded && requires { backend_traits<Backend>::run(executor, work); })
                backend_traits<Backend>::run(executor, work);
            else
                for_each_on(executor, points, assignment{arguments}, site);
        }
    }
}

}  // namespace detail

/// Fills `to` from `from` on `where`.
template <backend Backend, class... Dims, class To, class From>
void copy(Backend const& executor, domain<Dims...> const& where, into<To> to, From const& from) {
    if (where.empty()) return;
    if constexpr (detail::require_inputs<From>())
        detail::internals_of(to).unpack([&](detail::call_site site, auto& output) {
            detail::copy_sid(executor, where, site, output, detail::as_sid(from));
        });
}

/// Fills all of `to` from `from`.
template <backend Backend, class To, class From>
void copy(Backend const& executor, into<To> to, From const& from) {
    detail::internals_of(to).unpack([&](detail::call_site site, auto& output) {
        isotach::copy(executor, output.bounds(), into<decltype(output)>(output, site), from);
    });
}

}  // namespace isotach
