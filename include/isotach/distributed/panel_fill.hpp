// A fill through the links of panels, on a decomposition. One exchange brings the halos beyond the links and those
// between the parts of a panel.
#pragma once

#include <isotach/dispatch/copy.hpp>
#include <isotach/distributed/decomposition.hpp>
#include <isotach/panels/fill.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// Collective. Beyond an edge without a link, points come if their owner has them.
inline message_regions plan_panel_fill(grid const& owners, panel_state const& links, panel_fields const& fields) {
    call_site const site = fields.site;
    std::uint64_t code = links.code;
    for (std::size_t n = 0; n < fields.arrays.size(); ++n)
        code = hashed(hashed(hashed(code, fields.arrays[n].rank), fields.arrays[n].place.element_bytes),
                      fields.roles[n].component);
    owners.ranks.require_same(code, "panels, and number and types of fields", site);

    std::vector<halo_piece> const pieces = together(
        owners.ranks.comm(), [&] { return owners.own().empty() ? std::vector<halo_piece>{} : fields.pieces(links); },
        site);
    std::vector<wish> wishes;
    wishes.reserve(pieces.size());
    for (halo_piece const& each : pieces)
        wishes.push_back({each.from, owners.own().lo, each.source, each.turn, each.is_in_place() ? 1 : 0});
    std::vector<any_box> offered;
    offered.reserve(fields.arrays.size());
    for (any_array const& each : fields.arrays)
        offered.push_back(owners.own().empty() ? any_box{} : owners.cut(each.bounds, each.names, owners.owned()));

    grid_plan planned(owners, fields.arrays, offered, std::move(wishes), -1, site);
    message_regions result{std::move(planned.sent), {}};
    auto const take = [&] {
        for (std::size_t n = 0; n < pieces.size(); ++n) {
            any_array const& data = fields.arrays[pieces[n].field];
            planned.require_met(n, owners.cut(pieces[n].from, data.names, owners.whole), data.called, site);
            for (grid_plan::share const& each : planned.shares[n])
                if (each.moves)
                    result.received.push_back({each.giver, pieces[n].field, pieces[n].points_from(each.points)});
        }
    };
    together(owners.ranks.comm(), take, site);
    return result;
}

template <class Backend, class Domain, class... Dims, class... Groups>
void fill_panels(Backend const& executor, decomposition<Domain> const& where, panels<Dims...> const& links,
                 bool is_adjoint, Groups... groups) {
    grid& owners = *internals_of(where);
    panel_state const& state = internals_of(links);
    call_site const sites[] = {internals_of(groups.fields).site...};
    call_site const site = sites[0];
    call_key const key{&call_kind_tag<identity, Backend, panel_state, Groups...>,
                       code_of_call<identity, panel_state>() + (is_adjoint ? 1 : 0), site};
    std::optional<panel_fields> fields;
    auto const start = [&] {
        owners.steps.require_thread_level(executor, site);
        if (((has_axis(owners.periodic, axis_named(owners.names, Dims::name))) || ...))
            refuse(site, "links take the place of periodic along the panels' dimensions; leave it out of decompose");
        fields.emplace(executor, links, is_adjoint, groups...)
            .require_fit(state, owners.own(), owners.whole, owners.names);
        return scrambled(fields->code(state), is_adjoint ? 1 : 0);
    };
    // NOLINTBEGIN(bugprone-unchecked-optional-access): without a value, `enter` has thrown.
    prepared_call const& call = owners.enter(key, true, start, [&](prepared_call& made) {
        made.planned = plan_panel_fill(owners, state, *fields);
        if (!is_adjoint) return owners.prepare_halos(executor, made, fields->arrays);
        std::swap(made.planned.sent, made.planned.received);
        made.halos = owners.prepare(executor, made.planned, fields->arrays, purpose::adjoint, site);
    });
    if (is_adjoint) return call.halos->add_to_owners(executor, fields->arrays, site);
    call.halos->start(executor, fields->arrays, site);
    call.halos->finish(executor, fields->arrays, site);
    // NOLINTEND(bugprone-unchecked-optional-access)
    if (call.travelling != 0) ++owners.fills;
}

}  // namespace detail

template <backend Backend, class Domain, class... Dims, class... Groups>
void fill_halo(Backend const& executor, decomposition<Domain> const& where, panels<Dims...> links, Groups... groups) {
    if constexpr (detail::require_panels_within<decomposition<Domain>, Dims...>())
        detail::fill_panels(executor, where, links, false, detail::as_panel_group(std::move(groups))...);
}

}  // namespace isotach
