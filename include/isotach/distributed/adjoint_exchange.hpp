// The adjoint of an exchange, which adds each copy of a point to its owner and leaves 0 in the copy, and with it that
// of a fill on a decomposition.
#pragma once

#include <isotach/derivative/fills.hpp>
#include <isotach/distributed/exchange.hpp>
#include <isotach/distributed/fill.hpp>

#include <span>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// Opens a call with `start()`, and gives the adjoint of the exchange that brings each array its `wanted` points.
template <class Backend, class Start>
prepared_call& enter_adjoint(Backend const& executor, ownership& owners, call_key const& key,
                             std::vector<any_array> const& arrays, std::vector<any_box> const& wanted, coverage needed,
                             Start const& start) {
    auto const open = [&] {
        owners.steps.require_thread_level(executor, key.site);
        start();
        std::uint64_t code = 0;
        for (std::size_t n = 0; n < arrays.size(); ++n) code = with_box(with_box(code, arrays[n].bounds), wanted[n]);
        return code;
    };
    return owners.enter(key, true, open, [&](prepared_call& made) {
        made.planned = owners.plan(arrays, wanted, needed, key.site);
        std::swap(made.planned.sent, made.planned.received);
        made.halos = owners.prepare(executor, made.planned, arrays, purpose::adjoint, key.site);
    });
}

/// `for_each(visit)` calls `visit(field, number, site)`. Only fields of reals count.
template <class Backend, class ForEach>
void return_halos(Backend const& executor, ownership& owners, call_key const& key, ForEach const& for_each) {
    std::vector<any_array> arrays;
    for_each([&]<class Field>(Field& field, int n, call_site site) {
        if constexpr (real_array<Field>) arrays.push_back(erase(field, "field", n, site.members));
    });
    auto const check = [&] {
        for_each([](auto& field, int n, call_site site) { check_array(field, true, "field", n, site); });
    };
    enter_adjoint(executor, owners, key, arrays, bounds_in(arrays), coverage::whole_at_least, check)
        .halos->add_to_owners(executor, arrays, key.site);
}

template <class Backend, class Domain, class ReverseLayer, class First, class... Rest>
void reverse_fill(Backend const& executor, decomposition<Domain> const& where, ReverseLayer const& reverse_layer,
                  First& first, Rest&... rest) {
    using domain_type = decltype(where.part());
    grid& owners = *internals_of(where);
    call_key const key{&call_kind_tag<identity, Backend, ReverseLayer, First, Rest...>,
                       code_of_call<identity, purpose>(), internals_of(first.fields).site};
    return_halos(executor, owners, key, [&](auto const& visit) {
        int count = 0;
        for_each_exchanged<Backend, domain_type>(owners, first, count, visit);
        (for_each_exchanged<Backend, domain_type>(owners, rest, count, visit), ...);
    });
    reversing_fill<Backend, domain_type, ReverseLayer> const direction{executor, reverse_layer};
    together(
        owners.ranks.comm(), [&] { fill_interior(direction, executor, where.part(), owners.periodic, first, rest...); },
        key.site);
}

}  // namespace detail

/// The adjoint of a `halo_exchange`, on gradients.
template <backend Backend, detail::distribution Parts, class... Fields>
void adjoint_exchange(Backend const& executor, Parts const& parts, into<Fields...> fields) {
    using types = typename detail::fields_among<std::remove_reference_t<Fields>...>::types;
    static_assert(detail::require_arrays<Backend>(types{}) && detail::require_outputs(types{}));
    auto const site = detail::naming_fields<std::remove_reference_t<Fields>...>(detail::internals_of(fields).site);
    detail::call_key const key{&detail::call_kind_tag<detail::identity, Backend, Parts, Fields...>,
                               detail::code_of_call<detail::identity, detail::ownership>(), site};
    detail::return_halos(executor, *detail::internals_of(parts), key, [&](auto const& visit) {
        detail::internals_of(fields).unpack_as_given([&](detail::call_site, auto&... each) {
            detail::for_each_numbered([&](auto& field, int n) { visit(field, n, site); }, each...);
        });
    });
}

}  // namespace isotach
