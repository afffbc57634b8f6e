// The derivatives of diffusion, vertical advection and the shallow-water step.
#include <isotach/derivative/checks.hpp>
#include <isotach/isotach.hpp>

#include <array>

#include "advection_program.hpp"
#include "derivatives/compare.hpp"
#include "shallow_water/model.hpp"

namespace perftests {
namespace {

constexpr iso::domain cells{i.range(0, 512), j.range(0, 512), k.range(0, 80)};
constexpr iso::stencil slowed = [](auto w) { return w() / 64; };

/// By `u`.
bool time_diffusion() {
    backend const device;
    auto const u = filled(cells.grown(2, i, j), 0.3);
    auto const du = filled(u.bounds(), 0.4);
    auto const nu = filled(cells, 0.5);
    auto const seed = filled(cells, 0.6);
    auto out = filled(cells, 0);
    auto gradient = filled(u.bounds(), 0);
    return compare(
        "diffusion", [&] { iso::run<diffusion>(device, cells, iso::into(out), u, nu); },
        [&] { iso::run<iso::tangent<diffusion, 0>>(device, cells, iso::into(out), u, nu, du); },
        [&] { iso::run<iso::adjoint<diffusion, 0>>(device, cells, iso::into(gradient), u, nu, seed); },
        [&] { return iso::dot_product_error(device, du, gradient, out, seed); });
}

/// By the two winds, of which the vertical one makes the matrix.
bool time_advection() {
    backend const device;
    auto const stage = filled(cells, 0.1);
    auto const u = filled(cells, 0.2);
    auto w = filled(cells.grown(1, i), 0.3);
    iso::run<slowed>(device, w.bounds(), iso::into(w), w);
    auto const pos = filled(cells, 0.4);
    auto const tend = filled(cells, 0.5);
    auto const du = filled(cells, 0.6);
    auto const dw = filled(w.bounds(), 0.7);
    auto const seed = filled(cells, 0.8);
    auto out = filled(cells, 0);
    auto by_u = filled(cells, 0);
    auto by_w = filled(iso::reach<advection, 2>.around(cells), 0);
    return compare(
        "advection", [&] { iso::run<advection>(device, cells, iso::into(out), stage, u, w, pos, tend); },
        [&] { iso::run<iso::tangent<advection, 1, 2>>(device, cells, iso::into(out), stage, u, w, pos, tend, du, dw); },
        [&] {
            iso::run<iso::adjoint<advection, 1, 2>>(device, cells, iso::into(by_u, by_w), stage, u, w, pos, tend, seed);
        },
        [&] {
            return iso::dot_product_error(device, std::array{iso::view(du), iso::view(dw, by_w.bounds())},
                                          std::array{iso::view(by_u), iso::view(by_w)}, out, seed);
        });
}

/// A step of the example, by both of its states.
bool time_shallow_water() {
    backend const device;
    using examples::shallow_water::advance, examples::shallow_water::state;
    constexpr iso::domain plane{i.range(0, 3072), j.range(0, 3072)};
    auto const make = [&](int halo, double seed) {
        auto const bounds = plane.grown(halo, i, j);
        return state{filled(bounds, seed), filled(bounds, seed + 0.01), filled(bounds, seed + 0.02)};
    };
    auto const inputs = std::array{make(1, 0.1), make(0, 0.2)};
    auto const changes = std::array{make(1, 0.3), make(0, 0.4)};
    auto const seeds = std::array{make(0, 0.5), make(0, 0.6)};
    auto out = std::array{make(0, 0), make(0, 0)};
    auto by = std::array{make(1, 0), make(0, 0)};
    iso::copy(device, iso::into(by), 0);
    return compare(
        "shallow_water",
        [&] { iso::run<advance>(device, plane, iso::into(out[0], out[1]), inputs[0], inputs[1], 180.0, 0.001); },
        [&] {
            iso::run<iso::tangent<advance, 0, 1>>(device, plane, iso::into(out[0], out[1]), inputs[0], inputs[1], 180.0,
                                                  0.001, changes[0], changes[1]);
        },
        [&] {
            iso::run<iso::adjoint<advance, 0, 1>>(device, plane, iso::into(by[0], by[1]), inputs[0], inputs[1], 180.0,
                                                  0.001, seeds[0], seeds[1]);
        },
        [&] { return iso::dot_product_error(device, changes, by, out, seeds); });
}

}  // namespace

bool time_grids() { return time_diffusion() && time_advection() && time_shallow_water(); }

}  // namespace perftests
