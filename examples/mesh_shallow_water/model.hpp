// Shallow water on a Voronoi mesh, by the TRiSK scheme in its energy-conserving form (Ringler et al. 2010).
// The thickness h lies on cells, the normal velocity u on edges and the potential vorticity q on vertices.
// An edge has the length l, and the distance d between its cells. A is the area of a cell, or of a vertex's triangle.
#pragma once

#include "mesh_shallow_water/mesh.hpp"
#include "mesh_shallow_water/transfer.hpp"
#include "mesh_shallow_water/williamson.hpp"

#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

// A model sees only those forms of `iso::run` that are declared before it.
#ifdef EXAMPLES_HAVE_MPI
#include <isotach/distributed/mesh.hpp>
#endif

#include <utility>

namespace examples::mesh_shallow_water {

/// F = u h, with h averaged over the edge's two cells.
inline constexpr iso::stencil mass_flux = [](auto e2c, auto h, auto u) { return u() * iso::sum_over(e2c, h) / 2; };

/// q = (f + curl u) / h, where A curl u = sum(+-d u) round the triangle and A h = sum(kite h).
inline constexpr iso::stencil potential_vorticity = [](auto v2e, auto v2c, auto triangle, auto d, auto h, auto u) {
    auto circulation = iso::sum_over(v2e, triangle.sign, [&](auto e) { return d(e) * u(e); });
    return (triangle.area() * triangle.f() + circulation) / iso::sum_over(v2c, triangle.kite, h);
};

inline constexpr iso::stencil edge_mean = [](auto e2v, auto q) { return iso::sum_over(e2v, q) / 2; };

/// B = g h + K, with the kinetic energy K = sum(l d u^2) / 4A.
inline constexpr iso::stencil bernoulli = [](auto c2e, auto area, auto l, auto d, auto h, auto u) {
    return gravity * h() + iso::sum_over(c2e, [&](auto e) { return l(e) * d(e) * u(e) * u(e); }) / (4 * area());
};

/// dh/dt = -div F = -sum(+-l F) / A.
inline constexpr iso::stencil convergence = [](auto c2e, auto sign, auto area, auto l, auto flux) {
    return -iso::sum_over(c2e, sign, [&](auto e) { return l(e) * flux(e); }) / area();
};

/// du/dt = q F_tangential - grad B. With q averaged over each pair of edges, the first term does no work.
inline constexpr iso::stencil acceleration = [](auto e2e, auto e2c, auto weight, auto d, auto flux, auto q, auto b) {
    return iso::sum_over(e2e, weight, [&](auto e) { return flux(e) * (q() + q(e)); }) / 2 -
           (b(e2c[1]) - b(e2c[0])) / d();
};

/// The state at the start of the step, moved on by the tendencies of a later guess, on the tables m and the geometry g.
inline constexpr auto advance = [](auto start, auto guess, auto span, auto m, auto g) {
    auto [h, u] = guess;
    auto flux = mass_flux(m.e2c, h, u);
    auto q = edge_mean(m.e2v, potential_vorticity(m.v2e, m.v2c, g.triangle, g.d, h, u));
    auto b = bernoulli(m.c2e, g.cell_area, g.l, g.d, h, u);
    return start + span * state{.h = convergence(m.c2e, g.cell_sign, g.cell_area, g.l, flux),
                                .u = acceleration(m.e2e, m.e2c, g.weight, g.d, flux, q, b)};
};

/// `Parts` is `undivided`, or a partition of the mesh.
template <class Backend, class Parts>
class model {
public:
    using fields = state<field_on<Backend, decltype(cell)>, field_on<Backend, decltype(edge)>>;

    /// `tables` have the numbering of `parts`, and `mesh` and `start` the global one. It does not communicate.
    model(Backend backend, Parts const& parts, tables_on<Backend> tables, voronoi_mesh const& mesh,
          host_state const& start)
        : backend_(backend),
          parts_(parts),
          tables_(std::move(tables)),
          geometry_(upload_geometry(backend, parts, mesh)),
          now_(uploaded(start)),
          first_(uploaded(start)),
          second_(uploaded(start)) {}

    /// The three Runge-Kutta stages of Wicker and Skamarock.
    void step(double dt) {
        stage(first_, now_, dt / 3);
        stage(second_, first_, dt / 2);
        stage(now_, second_, dt);
    }

    [[nodiscard]] fields const& now() const { return now_; }

private:
    /// The coefficients never change, so their halos are `fresh`, and only those of the guess are exchanged.
    void stage(fields& next, fields& guess, double span) {
        iso::run<advance>(backend_, parts_.part(cell), iso::into(next.h, iso::on(parts_.owned(edge), next.u)), now_,
                          guess, span, tables_, iso::fresh(geometry_));
    }

    [[nodiscard]] fields uploaded(host_state const& host) const {
        return {upload(backend_, parts_, cell, host.h, "h"), upload(backend_, parts_, edge, host.u, "u")};
    }

    Backend backend_;
    Parts parts_;
    tables_on<Backend> tables_;
    decltype(upload_geometry(backend_, parts_, {})) geometry_;
    fields now_, first_, second_;
};

}  // namespace examples::mesh_shallow_water
