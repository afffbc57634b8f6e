// One of ICON's programs in Isotach, with its default plan. The build defines PROBLEM, REAL and LAYOUT.
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "dynamics/fields.hpp"
#include "dynamics/icon_programs.hpp"
#include "dynamics/triangles.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics::icon {
namespace {

inline constexpr iso::dimension<"block"> block;

/// With the levels first, they are Isotach's own fields. Otherwise they are views of a model's arrays.
template <layout Layout, class Real>
struct arguments {
    static constexpr bool levels_first = Layout == layout::levels_first;
    icon_arrays<Layout, Real> const& a;

    template <class Location>
    [[nodiscard]] auto all(Location where) const {
        return where.range(0, std::is_same_v<Location const, decltype(cell)>   ? a.cells
                              : std::is_same_v<Location const, decltype(edge)> ? a.edges
                                                                               : a.vertices);
    }

    [[nodiscard]] auto in_blocks(auto where, mesh_array<Layout, Real> array, auto second) const {
        auto const count = static_cast<int>(iso::domain{all(where)}.size(where));
        iso::domain const bounds{where.range(0, nproma), second, block.range(0, blocks_for(count))};
        return iso::unblocked(iso::view<memory>(array.data, bounds, {1, nproma, array.stride}), all(where), block);
    }

    [[nodiscard]] auto domain(auto where, int more_levels = 0) const {
        if constexpr (levels_first)
            return iso::domain{k.range(0, a.levels + more_levels), all(where)};
        else
            return iso::domain{all(where), k.range(0, a.levels + more_levels)};
    }

    template <class Location>
    [[nodiscard]] decltype(auto) on(Location where, mesh_array<Layout, Real> array, int more_levels = 0) const {
        if constexpr (levels_first)
            return *static_cast<column_field<Real, Location>*>(array.field);
        else if constexpr (Layout == layout::blocked)
            return in_blocks(where, array, k.range(0, a.levels + more_levels));
        else
            return iso::view<memory>(array.data, domain(where, more_levels), {1, array.stride});
    }

    [[nodiscard]] auto slots(auto where, mesh_array<Layout, Real> array, int count) const {
        if constexpr (Layout == layout::blocked)
            return in_blocks(where, array, slot.range(0, count));
        else
            return iso::view<memory>(array.data, iso::domain{all(where), slot.range(0, count)},
                                     {levels_first ? array.stride : 1, levels_first ? 1 : array.stride});
    }

    [[nodiscard]] auto line(auto where, Real* data) const {
        return iso::view<memory>(data, iso::domain{all(where)}, {1});
    }
    [[nodiscard]] auto profile(Real* data) const {
        return iso::view<memory>(data, iso::domain{k.range(0, a.levels)}, {1});
    }

    template <int Slots, iso::completeness Kind = iso::complete>
    [[nodiscard]] auto table(std::vector<int> const& entries, auto from, auto to) const {
        auto const given = iso::view(entries.data(), iso::domain{slot.range(0, Slots), all(from)}, {1, Slots});
        auto made = iso::make_connectivity<Slots, Kind>(backend{}, given, all(to), {.missing = {triangles::missing}});
        return std::make_shared<decltype(made)>(std::move(made));
    }
};

auto prepare_smagorinsky(auto const& a, auto const s) {
    return [&a, s, e2c2v = s.template table<4>(a.mesh->e2c2v, edge, vertex)] {
        iso::run<smagorinsky>(backend{}, s.domain(edge),
                              iso::into(s.on(edge, a.out[0]), s.on(edge, a.out[1]), s.on(edge, a.out[2])), *e2c2v,
                              s.profile(a.factor), s.line(edge, a.orientation), s.line(edge, a.inverse_length),
                              s.line(edge, a.inverse_span), s.on(vertex, a.u), s.on(vertex, a.v),
                              s.slots(edge, a.normal_x, 4), s.slots(edge, a.normal_y, 4), s.slots(edge, a.tangent_x, 4),
                              s.slots(edge, a.tangent_y, 4), s.on(edge, a.vn), s.profile(a.limit), viscosity_offset);
    };
}

auto prepare_advection(auto const& a, auto const s) {
    return [&a, s, e2c = s.template table<2>(a.mesh->e2c, edge, cell),
            e2v = s.template table<2>(a.mesh->e2v, edge, vertex), c2e = s.template table<3>(a.mesh->c2e, cell, edge),
            e2e = s.template table<5>(a.mesh->e2e, edge, edge),
            v2e = s.template table<6, iso::incomplete>(a.mesh->v2e, vertex, edge)] {
        iso::run<advect_vn>(backend{}, s.domain(edge), iso::into(s.on(edge, a.out[0])), *e2c, *e2v, *c2e, *v2e, *e2e,
                            s.on(edge, a.vn), s.on(edge, a.energy), s.on(edge, a.vt), s.line(edge, a.coriolis),
                            s.on(cell, a.w_cell), s.on(edge, a.vn_half, 1), s.slots(cell, a.to_cell, 3),
                            s.slots(vertex, a.curl, 6), s.slots(edge, a.gradient, 2), s.slots(edge, a.to_edge, 2),
                            s.on(edge, a.dz), s.line(edge, a.area), s.line(edge, a.orientation),
                            s.line(edge, a.inverse_length), s.slots(edge, a.grad_div, 5), cfl_limit, damping,
                            advection_dt, first_damped, a.levels - undamped_below);
    };
}

auto prepare_solver(auto const& a, auto const s) {
    return [&a, s, c2e = s.template table<3>(a.mesh->c2e, cell, edge)] {
        auto const full = [&](auto array) -> decltype(auto) { return s.on(cell, array); };
        auto const half = [&](auto array) -> decltype(auto) { return s.on(cell, array, 1); };
        iso::domain const levels{k.range(0, a.levels)};
        iso::run<solver>(backend{}, s.domain(cell, 1),
                         iso::into(half(a.out[0]), iso::on(levels, full(a.out[1])), iso::on(levels, full(a.out[2])),
                                   iso::on(levels, full(a.out[3])), iso::on(levels, full(a.out[4])),
                                   iso::on(levels, full(a.out[5]))),
                         *c2e, half(a.w_surface), s.slots(cell, a.divergence, 3), s.on(edge, a.mass_flux),
                         s.on(edge, a.heat_flux), full(a.advection), full(a.buoyancy), half(a.rho_half),
                         s.line(cell, a.explicit_weight), full(a.exner), full(a.rho), full(a.theta), half(a.w),
                         full(a.inverse_dz), s.line(cell, a.implicit_weight), half(a.theta_half), full(a.exner_old),
                         full(a.heating), full(a.rho_increment), full(a.exner_increment), full(a.dz_half),
                         s.profile(a.rayleigh), full(a.exner_reference), increment_weight, solver_dt, sponge_end);
    };
}

template <layout Layout, class Real>
auto prepare(icon_arrays<Layout, Real> const& a) {
    constexpr std::string_view problem = PROBLEM;
    if constexpr (problem == "smagorinsky")
        return prepare_smagorinsky(a, arguments<Layout, Real>{a});
    else if constexpr (problem == "vn_advection")
        return prepare_advection(a, arguments<Layout, Real>{a});
    else
        return prepare_solver(a, arguments<Layout, Real>{a});
}

bool const is_enrolled =
    enrol_prepared<icon_arrays<layout::LAYOUT, REAL>>(PROBLEM, "isotach/run", prepare<layout::LAYOUT, REAL>);

}  // namespace
}  // namespace perftests::dynamics::icon
