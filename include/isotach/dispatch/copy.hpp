// `copy`: moving elements between any layouts and, where the backend can, between memory spaces.
#pragma once

#include <isotach/dispatch/field_walk.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/language/stencil.hpp>

#include <type_traits>
#include <vector>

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
inline constexpr stencil sum_of_two = [](auto a, auto b) { return a() + b(); };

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

/// One of several copies in a call. They are all checked, each on its own and then against each other, before any runs.
struct copy_among_several {
    int to, from;                                             // Their numbers.
    checked_argument<max_dimensions>* destination = nullptr;  // With these, it is only checked, and described there.
    checked_argument<max_dimensions>* source = nullptr;
};

template <int Rank>
checked_argument<max_dimensions> on_all_axes(checked_argument<Rank> const& given) {
    footprint<max_dimensions> elements{
        given.elements.address, given.elements.element_bytes, point<max_dimensions>::all(1), {}};
    for (int axis = 0; axis < Rank; ++axis)
        elements.sizes[axis] = given.elements.sizes[axis], elements.strides[axis] = given.elements.strides[axis];
    return {given.called, elements, given.on_device, false, true};
}

template <class Backend, class Domain, class To, class From>
void copy_sid(Backend const& executor, Domain const& where, call_site site, To& to, From const& from,
              copy_among_several const* one = nullptr) {
    using space = typename Backend::memory_space;
    if constexpr (require_dimensions<Domain, To, From const>() &&
                  require_storable<element_at<cursor_of<To>>, holds_reals<element_at<cursor_of<From const>>>>()) {
        using loop = loop_domain<Domain, To>;
        using program = typed_graph<program_graph<identity, loop, 1>, mp::mp_list<element_at<cursor_of<From const>>>>;
        default_float_modes const modes;
        loop const points = as_loop<loop>(where);
        constexpr auto here = extent<loop::rank>::of({});
        checked_argument<loop::rank> const checked[] = {
            check_argument(to, points, here, one != nullptr ? "output" : "the destination",
                           one != nullptr ? one->to : 0, site),
            check_argument(from, points, here, one != nullptr ? "input" : "the source", one != nullptr ? one->from : 0,
                           site)};
        require_on_device(device_to_check(executor, site), checked, 2, site);
        bool const in_place = check_overlap(checked, 1, 2, site);

        auto arguments = compose<space>(points, detail::bind(points, to), detail::bind(points, from));
        using arguments_type = decltype(arguments);
        check_integers<program, element_at<cursor_of<To>>>(
            arguments.members, uniform_regions<typename program::program_graph_type>{points.box},
            [&](int) { return checked[0].called; }, site);
        if (one != nullptr && one->destination != nullptr) {
            *one->destination = on_all_axes(checked[0]);
            // The very same points have passed, and can clash with another pair only as their destination does.
            if (!in_place) *one->source = on_all_axes(checked[1]);
            return;
        }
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

/// Calls `visit(to, from)` for each field or number of `to`. A `from` without members serves them all.
template <class To, class From, class Visit>
void for_each_copy(To& to, From const& from, call_site site, Visit const& visit) {
    if constexpr (field_list<To> && field_list<From const>) {
        if (to.size() != from.size())
            refuse(site, "a copy between lists needs as many fields in each; found %zu and %zu", to.size(),
                   from.size());
        auto next = from.begin();
        for (auto&& each : to) for_each_copy(each, *next++, site, visit);
    } else if constexpr (field_list<To>) {
        for (auto&& each : to) for_each_copy(each, from, site, visit);
    } else if constexpr (structured<To>) {
        isotach::map([&](auto& written, auto const& read) { for_each_copy(written, read, site, visit); }, to, from);
    } else {
        visit(to, from);
    }
}

struct own_bounds {};

/// Of a bundle, `where` counts along the dimensions that each member has.
template <class Backend, class Where, class To, class From>
void copy_members(Backend const& executor, Where const& where, call_site site, To& to, From const& from) {
    if constexpr (fields_among<To>::count != uncounted) site.members = &spellers_for<roles_of<To>, roles_of<From>>;
    std::size_t count = 0;
    for_each_copy(to, from, site, [&](auto&, auto const&) { ++count; });
    std::vector<checked_argument<max_dimensions>> checked(2 * count);
    for (bool const only_checks : {true, false}) {
        int n = 0;
        for_each_copy(to, from, site, [&]<class Output, class Input>(Output& output, Input const& input) {
            copy_among_several one{n + 1, structured<From> || field_list<From const> ? n + 1 : 1};
            if (only_checks) one.destination = &checked[n], one.source = &checked[count + n];
            ++n;
            if constexpr (number<Output>) {
                if constexpr (structured<From> || field_list<From const>) {
                    static_assert(std::is_same_v<Output, Input>,
                                  "isotach: a bundle's number is copied from a number of the same type");
                    if constexpr (std::is_same_v<Output, Input>) output = only_checks ? output : input;
                }
            } else if constexpr (require_writable<Output>() && require_inputs<Input>() && require_no_lookup<Input>()) {
                auto points = output.bounds();
                if constexpr (is_domain<Where>)
                    points = bounds_of<Output>(overlaid<bounds_of<Output>>(points.box, where));
                if (!points.empty()) copy_sid(executor, points, site, output, as_sid(input), &one);
            }
        });
        if (only_checks) check_overlap(checked.data(), n, 2 * n, site);
    }
}

template <class To>
inline constexpr bool has_several_fields = structured<To> || field_list<std::remove_reference_t<To>>;

}  // namespace detail

/// Fills `to` from `from` on `where`.
template <backend Backend, class... Dims, class To, class From>
void copy(Backend const& executor, domain<Dims...> const& where, into<To> to, From const& from) {
    if (where.empty()) return;
    auto& output = detail::internals_of(to).template output<0>();
    detail::call_site const site = detail::internals_of(to).site;
    if constexpr (detail::has_several_fields<To>)
        detail::copy_members(executor, where, site, output, from);
    else if constexpr (detail::require_inputs<From>() && detail::require_no_lookup<From>() &&
                       detail::require_writable<std::remove_reference_t<To>>())
        detail::copy_sid(executor, where, site, output, detail::as_sid(from));
}

/// Fills all of `to` from `from`.
template <backend Backend, class To, class From>
void copy(Backend const& executor, into<To> to, From const& from) {
    auto& output = detail::internals_of(to).template output<0>();
    detail::call_site const site = detail::internals_of(to).site;
    if constexpr (detail::has_several_fields<To>)
        detail::copy_members(executor, detail::own_bounds{}, site, output, from);
    else if constexpr (detail::require_writable<std::remove_reference_t<To>>())
        isotach::copy(executor, output.bounds(), into<decltype(output)>(output, site), from);
}

}  // namespace isotach
