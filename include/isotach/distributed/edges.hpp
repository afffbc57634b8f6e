// A fill applies its conditions before it exchanges, so they may read only this rank's own points.
#pragma once

#include <isotach/boundary/group.hpp>
#include <isotach/distributed/grid.hpp>
#include <isotach/storage/fresh.hpp>

#include <type_traits>

namespace isotach::detail {

/// A condition along `along` that reads `depth` points inwards from the lower or the upper edge.
inline void require_own_depth(grid const& owners, int along, int side, index depth, label const& called,
                              call_site site) {
    any_box const& own = owners.own();
    bool const touches[] = {own.lo[along] == owners.whole.lo[along], own.hi[along] == owners.whole.hi[along]};
    if (!has_axis(owners.periodic, along) && touches[side] && !touches[1 - side] && depth > own.size(along))
        refuse(site, "a condition along %s reads %lld points of %s, but this rank owns only %lld; give a wider part",
               owners.names[along], static_cast<long long>(depth), called.spelled().text,
               static_cast<long long>(own.size(along)));
}

/// An input of a stencil condition. Along `along` it is read from the first point of the halo.
template <int Rank>
void require_own_input(grid const& owners, int along, unsigned claims, extent<Rank> const& reach, axis_set has,
                       label const& called, call_site site) {
    for (int axis = 0; axis < Rank && !reach.empty(); ++axis) {
        if (!has_axis(has, axis)) continue;
        if (axis == along) {
            if ((claims & lower_claim) != 0) require_own_depth(owners, along, 0, reach.last(axis), called, site);
            if ((claims & upper_claim) != 0) require_own_depth(owners, along, 1, -reach.lo[axis], called, site);
        } else if (has_axis(owners.split | owners.periodic, axis) && (reach.lo[axis] != 0 || reach.last(axis) != 0)) {
            refuse(
                site,
                "%s is read at offsets along %s, but fill_halo exchanges no inputs; exchange its halo first, and pass "
                "it as isotach::fresh(field)",
                called.spelled().text, owners.names[axis]);
        }
    }
}

/// Checks a condition's inputs, and returns how many points of the field it reads from the lower edge.
template <class Domain, auto const& Stencil, class... Held>
index check_stencil(grid const& owners, int along, unsigned claims,
                    stencil_call<this_source, Stencil, Held...> const& given, call_site site) {
    constexpr int arity = 1 + sizeof...(Held);
    if constexpr (is_plain_stencil<std::remove_cvref_t<decltype(Stencil)>> && takes_arguments<Stencil, Domain, arity>) {
        constexpr auto const& reach = reaches_of<program_graph<Stencil, Domain, arity>>;
        int n = 0;
        [[maybe_unused]] auto const check = [&]<class Input>(Input const& input) {
            ++n;
            if constexpr (array<Input const> && !is_fresh<Input>)
                require_own_input(owners, along, claims, reach.read[n], axes_in<Domain, bounds_of<Input const>>,
                                  {"the condition's input", n, name_of(input)}, site);
        };
        given.inputs.unpack([&](Held const&... each) { (check(each.get()), ...); });
        return reach.read[0].last(along);
    } else {
        return 0;
    }
}

/// The fill's own checks count the last face of a staggered part as interior, but it is the next rank's.
template <class Backend, class Domain, class Into, class... Conditions>
void require_own_reads(grid const& owners, Domain const& part, halo_group<Into, Conditions...>& group) {
    using opened = opened_group<halo_group<Into, Conditions...>>;
    if constexpr (opened::template is_valid<Backend, Domain>()) {
        if (part.empty()) return;
        int count = 0;
        opened const fields(group, count);
        constexpr axis_set staggered =
            (0U | ... |
             (Conditions::claims == staggering_claim ? only_axis(Domain::template axis<typename Conditions::along>)
                                                     : 0));
        auto const check = [&]<class Condition>([[maybe_unused]] Condition const& given) {
            using along = typename Condition::along;
            constexpr int axis = Domain::template axis<along>;
            [[maybe_unused]] index depth = 0;
            if constexpr (Condition::rule == edge_rule::computed)
                depth = check_stencil<Domain>(owners, axis, Condition::claims, given.data, fields.site);
            if constexpr (has_axis(staggered, axis) && (Condition::claims & lower_claim) != 0)
                fields.for_each([&]<class Field>(int n, Field& field) {
                    if constexpr (bounds_of<Field>::template has<along>)
                        if (index const width = part.lo(along{}) - field.bounds().lo(along{}); width > 0)
                            require_own_depth(owners, axis, 0, is_mirror(Condition::rule) ? width + 1 : depth,
                                              {"field", fields.number_of(n), name_of(field), fields.site.members},
                                              fields.site);
                });
        };
        group.conditions.unpack([&](Conditions const&... each) { (check(each), ...); });
    }
}

/// The fill reports anything that is no group.
template <class Backend>
void require_own_reads(grid const&, auto const&, auto const&) {}

}  // namespace isotach::detail
