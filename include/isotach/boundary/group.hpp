// Fields that share their conditions: what their types must satisfy, and their place in a fill.
#pragma once

#include <isotach/boundary/binding.hpp>
#include <isotach/boundary/conditions.hpp>
#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/field_walk.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Domain, class... Conditions>
constexpr bool require_conditions() {
    constexpr bool conditions = (is_condition<Conditions> && ...);
    static_assert(conditions, "isotach: the fields of a halo are followed by conditions, such as periodic(i)");
    if constexpr (conditions) {
        constexpr bool known =
            ((Conditions::rule != edge_rule::none) || ...) && (Domain::template has<typename Conditions::along> && ...);
        static_assert(known,
                      "isotach: fill_halo takes conditions, as in periodic(i), along dimensions of the interior");
        if constexpr (known) {
            constexpr bool distinct = [] {
                constexpr int axes[] = {Domain::template axis<typename Conditions::along>...};
                constexpr unsigned claims[] = {Conditions::claims...};
                for (int n = 0; n < int{sizeof...(Conditions)}; ++n)
                    for (int m = 0; m < n; ++m)
                        if (axes[m] == axes[n] && (claims[m] & claims[n]) != 0) return false;
                return true;
            }();
            static_assert(distinct, "isotach: a side takes one condition; name one side with lower(i) or upper(i)");
            return distinct;
        }
    }
    return false;
}

template <class T, class... Conditions>
constexpr bool require_fitting() {
    constexpr bool negatable = std::is_signed_v<T> || ((Conditions::rule != edge_rule::odd_mirror) && ...);
    static_assert(negatable, "isotach: an odd mirror needs signed elements; give this field a halo(...) of its own");
    return negatable && require_storable<T, (real<typename Conditions::data_type> || ...)>();
}

template <class... Dims, class Field>
[[gnu::noinline]] void fit_field(domain<Dims...> const&, fill_frame<sizeof...(Dims)> const& frame,
                                 halo_region<sizeof...(Dims)> const& shared, Field& field, int number, call_site site,
                                 halo_region<sizeof...(Dims)>& region) {
    region = shared;
    region.called = {"field", number, name_of(field), site.members};
    region.fit(frame, as_loop<domain<Dims...>>(field.bounds()).box, {{bounds_of<Field>::template has<Dims>...}}, site);
    using element = element_at<cursor_of<Field>>;
    if constexpr (!real<element>)
        for (axis_conditions const& each : region.along)
            for (int side = 0; side < 2; ++side)
                if (each.line.rules[side] == edge_rule::constant)
                    require_held({each.reals[side], each.reals[side]}, range_of_type<element>(), region.called, "",
                                 site);
}

template <class Backend, class Domain, class... Conditions, class... Fields>
constexpr bool require_filled(mp::mp_list<Fields...> fields) {
    constexpr bool plain = sizeof...(Fields) > 0 && (sid<Fields> && ...);
    static_assert(plain,
                  "isotach: fill_halo takes plain fields, or bundles, arrays or lists of them; say staggered(i) for "
                  "those on faces");
    if constexpr (plain)
        if constexpr (require_conditions<Domain, Conditions...>())
            return require_memory<Backend, Fields...>() && require_dimensions<Domain, Fields...>() &&
                   (require_fitting<element_at<cursor_of<Fields>>, Conditions...>() && ...) && require_outputs(fields);
    return false;
}

/// A group's fields, and their place among those of the call.
template <class Group>
struct opened_group;

template <class... Fields, class... Conditions>
struct opened_group<halo_group<into<Fields...>, Conditions...>> {
    using given_types = mp::mp_list<std::remove_reference_t<Fields>...>;
    static constexpr bool has_members = ((structured<Fields> || field_list<std::remove_reference_t<Fields>>) || ...);
    tuple<std::remove_reference_t<Fields>*...> fields;
    tuple<Conditions...> const& conditions;
    int first;
    call_site site;

    template <class Backend, class Domain>
    static constexpr bool is_valid() {
        return require_filled<Backend, Domain, Conditions...>(
            mp::mp_unique<typename mp::mp_apply<fields_among, given_types>::types>{});
    }

    opened_group(halo_group<into<Fields...>, Conditions...>& group, int& count)
        : fields(internals_of(group.fields).pointers()),
          conditions(group.conditions),
          first(count),
          site(naming_fields<std::remove_reference_t<Fields>...>(internals_of(group.fields).site)) {
        for_each([&](int, auto&) { ++count; });
    }

    /// Calls `visit(place, field)`, with the places in the call.
    template <class Visit>
    void for_each(Visit const& visit) const {
        int place = first;
        fields.unpack(
            [&](auto*... each) { (for_each_field(*each, [&](auto& field) { visit(place++, field); }), ...); });
    }

    /// For messages, which name a member by its place in this group.
    int number_of(int place) const { return place + 1 - (site.members != nullptr ? first : 0); }

    template <class... Dims>
    void describe(domain<Dims...>, fill_frame<sizeof...(Dims)> const& frame,
                  halo_region<sizeof...(Dims)>* regions) const {
        halo_region<sizeof...(Dims)> shared{};
        conditions.unpack([&](Conditions const&... each) {
            (shared.along[axis_of<typename Conditions::along, Dims...>].add(Conditions::claims, Conditions::rule,
                                                                            each.data),
             ...);
        });
        for_each([&](int n, auto& field) {
            fit_field(domain<Dims...>{}, frame, shared, field, number_of(n), site, regions[n]);
        });
    }

    /// The stencil conditions along `Dim`, checked and bound to each field.
    template <class Backend, class Loop, class Dim>
    auto bind_along([[maybe_unused]] fill_context<Loop::rank> const& call,
                    [[maybe_unused]] halo_region<Loop::rank> const* regions) const {
        bind_members<Backend, Loop, Dim>(call, regions, [](auto const&) {});
        if constexpr (!has_members && (is_computed_along<Conditions, Dim> || ...))
            return bind_fields<Backend, Loop, Dim>({call.frame, call.fields, call.count, site, call.device},
                                                   regions + first, std::index_sequence_for<Fields...>{});
        else
            return computed_sides<>{};
    }

    /// The members of bundles and lists are too many for one launch. So this gives `use` the sides of each in turn.
    template <class Backend, class Loop, class Dim, class Use>
    void bind_members([[maybe_unused]] fill_context<Loop::rank> const& call,
                      [[maybe_unused]] halo_region<Loop::rank> const* regions, [[maybe_unused]] Use const& use) const {
        if constexpr (has_members && (is_computed_along<Conditions, Dim> || ...))
            for_each([&](int n, auto& field) {
                use(bind_field<Backend, Loop, Dim>({call.frame, call.fields, call.count, site, call.device}, regions[n],
                                                   field, std::index_sequence_for<Conditions...>{}));
            });
    }

private:
    template <class Backend, class Loop, class Dim, std::size_t... N>
    auto bind_fields(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const* regions,
                     std::index_sequence<N...>) const {
        return joined_sides(bind_field<Backend, Loop, Dim>(call, regions[N], *item<N>(fields),
                                                           std::index_sequence_for<Conditions...>{})...);
    }

    template <class Backend, class Loop, class Dim, class Field, std::size_t... N>
    auto bind_field(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const& region, Field& field,
                    std::index_sequence<N...>) const {
        return joined_sides(bind_condition<Backend, Loop, Dim>(call, region, item<N>(conditions), field)...);
    }
};

}  // namespace isotach::detail
