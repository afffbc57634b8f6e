// The benchmark kernels as a modeller writes them: staged, with nothing said about the schedule.
#pragma once

#include <isotach/isotach.hpp>

#include "weno.hpp"

namespace perftests {

namespace iso = isotach;
using iso::dims::i;
using iso::dims::j;
using iso::dims::k;

inline constexpr iso::stencil identity = [](auto u) { return u(); };

inline constexpr iso::stencil product = [](auto a, auto b) { return a() * b(); };

inline constexpr iso::stencil laplacian = [](auto u) { return 4 * u() - (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1)); };

template <auto d>
inline constexpr iso::stencil limited_flux = [](auto u, auto lap) {
    auto flux = lap(d + 1) - lap();
    return iso::where(flux * (u(d + 1) - u()) > 0, 0, flux);
};

inline constexpr iso::stencil update = [](auto u, auto nu, auto fx, auto fy) {
    return u() - nu() * (fx() - fx(i - 1) + fy() - fy(j - 1));
};

/// `u` needs a halo of two.
inline constexpr auto diffusion = [](auto u, auto nu) {
    auto lap = laplacian(u);
    return update(u, nu, limited_flux<i>(u, lap), limited_flux<j>(u, lap));
};

/// The flux through each cell's lower face along `d`, which is where `velocity` lives.
template <auto d>
inline constexpr iso::stencil upwind_flux = [](auto q, auto velocity) {
    auto forward = velocity() > 0;
    return velocity() * weno_edge(iso::where(forward, q(d - 3), q(d + 2)), iso::where(forward, q(d - 2), q(d + 1)),
                                  iso::where(forward, q(d - 1), q()), iso::where(forward, q(), q(d - 1)),
                                  iso::where(forward, q(d + 1), q(d - 2)), weno_epsilon);
};

inline constexpr iso::stencil divergence = [](auto fx, auto fy) { return fx(i + 1) - fx() + fy(j + 1) - fy(); };

/// `q` needs a halo of three, and each velocity one more face.
inline constexpr auto weno = [](auto q, auto u, auto v) {
    return divergence(upwind_flux<i>(q, u), upwind_flux<j>(q, v));
};

}  // namespace perftests
