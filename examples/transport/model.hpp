// Flux-form transport of a density q on the sphere: dq/dt + div(q wind) = 0.
// Finite volumes with a linear profile in each cell, upwind fluxes and Heun's two-stage step: second order in space
// and time, conservative, and positive for steps up to `stable_step`.
#pragma once

#include "common/plane.hpp"
#include "transport/grid.hpp"

#include <isotach/isotach.hpp>

#include <iterator>
#include <vector>

namespace examples::transport {

/// What a `face_set` gives the fluxes across one dimension.
ISOTACH_BUNDLE(face_fields, flow, behind, ahead);

/// The change of q from a cell's centre to its upper face along d, limited so that neither face value is negative.
template <auto d>
inline constexpr iso::stencil half_change = [](auto q, auto behind, auto ahead) {
    return iso::clamp(behind() * (q() - q(d - 1)) + ahead() * (q(d + 1) - q()), -q(), q());
};

/// F = swept q, with the face value of q from the upwind side.
template <auto d>
inline constexpr iso::stencil upwind_flux = [](auto q, auto change, auto swept) {
    return swept() * iso::where(swept() > 0, q(d - 1) + change(d - 1), q() - change());
};

/// The mass that crosses a cell's lower face along d in the time dt.
template <auto d>
inline constexpr auto flux = [](auto q, auto faces, auto dt) {
    return upwind_flux<d>(q, half_change<d>(q, faces.behind, faces.ahead), faces.flow * dt);
};

inline constexpr iso::stencil loss = [](auto fx, auto fy) { return fx(i + 1) - fx() + fy(j + 1) - fy(); };

/// A forward Euler step from q, blended into `start`. Heun's method is a share of 1 and then one of 1/2.
inline constexpr auto heun_stage = [](auto start, auto share, auto q, auto dt, auto area, auto x, auto y) {
    return (1 - share) * start + share * (q - loss(flux<i>(q, x, dt), flux<j>(q, y, dt)) / area);
};

/// Adds a stage's flux to a face's running total. Each of Heun's stages counts half.
template <auto d>
inline constexpr auto tally = [](auto total, auto q, auto faces, auto dt) { return total + flux<d>(q, faces, dt) / 2; };

template <class Backend, class Domain = rectangle_type>
using field = iso::field<double, typename Backend::memory_space, Domain>;

/// A `face_set` in the backend's memory, with the mass that has crossed each face on an open edge.
template <class Backend, auto d>
struct direction {
    using line = field<Backend, decltype(iso::domain{d.range(0, 0)})>;

    direction(Backend const& backend, face_set const& host)
        : faces{upload(backend, host.flow, "flow"), upload_weights(backend, host.behind),
                upload_weights(backend, host.ahead)},
          crossed(upload(backend, plane{.nx = host.flow.nx, .ny = host.flow.ny}, "crossed")),
          edges(host.edges) {}

    void count(Backend const& backend, field<Backend> const& q, double dt) {
        for (open_edge const& edge : edges)
            iso::run<tally<d>>(backend, edge.faces, iso::into(crossed), crossed, q, faces, dt);
    }

    [[nodiscard]] double outflow(Backend const& backend) const {
        plane const mass = download(backend, crossed, crossed.bounds().size(i), crossed.bounds().size(j));
        double total = 0;
        for (open_edge const& edge : edges)
            iso::naive{}.for_each(edge.faces, [&](auto x, auto y) { total += edge.outward * mass(x, y); });
        return total;
    }

    static line upload_weights(Backend const& backend, std::vector<double> const& weights) {
        iso::domain const cells{d.range(-1, std::ssize(weights) - 1)};
        auto result = iso::make_field<double>(backend, cells, "slope weights");
        iso::copy(backend, iso::into(result), iso::view(weights.data(), cells, {1}));
        backend.wait();
        return result;
    }

    face_fields<field<Backend>, line, line> faces;
    field<Backend> crossed;
    std::vector<open_edge> edges;
};

/// Beyond an open edge the halo stays zero, so the air that enters is clean.
template <class Backend>
class model {
public:
    model(Backend backend, grid const& cells, plane const& tracer)
        : backend_(backend),
          cells_(rectangle(tracer.nx, tracer.ny)),
          periodic_(cells.periodic),
          q_(upload(backend, tracer, "tracer", 2)),
          guess_(upload(backend, tracer, "first stage", 2)),
          area_(upload(backend, cells.area, "area")),
          x_(backend, cells.x),
          y_(backend, cells.y) {}

    /// Advances by `dt` seconds. The winds are scaled by `before` at the step's start and by `after` at its end.
    void step(double dt, double before = 1, double after = 1) {
        stage(guess_, 1.0, q_, dt * before);
        stage(q_, 0.5, guess_, dt * after);
    }

    [[nodiscard]] plane tracer() const { return download(backend_, q_, cells_.size(i), cells_.size(j)); }

    /// The mass that has left through the edges so far.
    [[nodiscard]] double outflow() const { return x_.outflow(backend_) + y_.outflow(backend_); }

private:
    void stage(field<Backend>& out, double share, field<Backend>& q, double dt) {
        if (periodic_) iso::fill_halo(backend_, cells_.grown(2, j), iso::into(q), iso::periodic(i));
        x_.count(backend_, q, dt);
        y_.count(backend_, q, dt);
        iso::run<heun_stage>(backend_, cells_, iso::into(out), q_, share, q, dt, area_, x_.faces, y_.faces);
    }

    Backend backend_;
    rectangle_type cells_;
    bool periodic_;
    field<Backend> q_, guess_, area_;
    direction<Backend, i> x_;
    direction<Backend, j> y_;
};

}  // namespace examples::transport
