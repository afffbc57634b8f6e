// `fill_halo` on a decomposition: the conditions at the true edges, and then an exchange for the rest of the halos.
#pragma once

#include <isotach/boundary/fill_halo.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/distributed/edges.hpp>
#include <isotach/distributed/halos.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Group>
struct given_in : std::type_identity<mp::mp_list<>> {};
template <class... Fields, class... Conditions>
struct given_in<halo_group<into<Fields...>, Conditions...>>
    : std::type_identity<mp::mp_list<std::remove_reference_t<Fields>...>> {};

/// Calls `visit(field, number, site)` for a group's fields if it has a condition along a dimension that is split or
/// periodic. `count` numbers all.
template <class Backend, class Domain, class Into, class... Conditions, class Visit>
void for_each_exchanged(grid const& owners, halo_group<Into, Conditions...>& group, int& count, Visit const& visit) {
    using opened = opened_group<halo_group<Into, Conditions...>>;
    if constexpr (opened::template is_valid<Backend, Domain>()) {
        opened const fields(group, count);
        if (((Conditions::rule != edge_rule::none && owners.has_copies_along(Conditions::along::name)) || ...))
            fields.for_each([&]<class Field>(int n, Field& field) {
                if constexpr (array<Field>) visit(field, fields.number_of(n), fields.site);
            });
    }
}

/// The fill reports anything that is no group.
template <class Backend, class Domain>
void for_each_exchanged(grid const&, auto const&, int&, auto const&) {}

/// `fill()` applies the conditions. One place can fill fields of several sizes, which only some ranks may be able to
/// tell apart, so an exchange opens with a meeting.
template <class Backend, class Fill>
void fill_and_exchange(Backend const& executor, grid& owners, call_key const& key, transfer::arrays arrays,
                       Fill const& fill) {
    call_site const site = key.site;
    auto const start = [&] {
        owners.steps.require_thread_level(executor, site);
        fill();
        std::uint64_t code = 0;
        for (any_array const& each : arrays) code = with_box(code, each.bounds);
        return code;
    };
    auto const set_up = [&](prepared_call& made) {
        if (arrays.empty()) return;
        made.planned = owners.plan(arrays, bounds_in(arrays), coverage::whole_at_least, site);
        owners.prepare_halos(executor, made, arrays);
    };
    prepared_call const& call = owners.enter(key, !arrays.empty(), start, set_up);
    if (arrays.empty()) return;
    call.halos->start(executor, arrays, site);
    call.halos->finish(executor, arrays, site);
    if (call.travelling != 0) ++owners.fills;
}

}  // namespace detail

/// Applies the conditions at the true edges, and gives the other points of the halos their owners' values.
template <backend Backend, class Domain, class First, class... Rest>
void fill_halo(Backend const& executor, decomposition<Domain> const& where, First first, Rest... rest) {
    if constexpr (detail::is_halo_group<First>) {
        using domain_type = decltype(where.part());
        detail::grid& owners = *detail::internals_of(where);
        auto const for_each_exchanged = [&](auto const& visit) {
            int count = 0;
            detail::for_each_exchanged<Backend, domain_type>(owners, first, count, visit);
            (detail::for_each_exchanged<Backend, domain_type>(owners, rest, count, visit), ...);
        };
        std::size_t count = 0;
        for_each_exchanged([&](auto&, int, detail::call_site) { ++count; });
        using all =
            detail::mp::mp_append<typename detail::given_in<First>::type, typename detail::given_in<Rest>::type...>;
        auto exchanged =
            detail::one_for_each<detail::any_array, detail::mp::mp_apply<detail::fields_among, all>::count>(
                static_cast<int>(std::exchange(count, 0)));
        for_each_exchanged([&](auto& field, int n, detail::call_site site) {
            exchanged[count++] = detail::erase(field, "field", n, site.members);
        });
        detail::call_key const key{&detail::call_kind_tag<detail::identity, Backend, First, Rest...>,
                                   detail::code_of_call<detail::identity, detail::grid>(),
                                   detail::internals_of(first.fields).site};
        detail::fill_and_exchange(executor, owners, key, {exchanged.data(), count}, [&] {
            for_each_exchanged([&](auto& field, int n, detail::call_site site) {
                detail::check_array(field, true, "field", n, site);
            });
            detail::require_own_reads<Backend>(owners, where.part(), first);
            (detail::require_own_reads<Backend>(owners, where.part(), rest), ...);
            detail::fill_interior(detail::filling{}, executor, where.part(), owners.periodic, first, rest...);
        });
    } else {
        isotach::fill_halo(executor, where, isotach::halo(std::move(first), rest...));
    }
}

}  // namespace isotach
