// The lesson's backend and SIDs in one run.
#pragma once

#include "sids.hpp"
#include "threaded.hpp"

namespace lesson {

inline constexpr isotach::stencil turn = [](auto v, auto f) { return (f() * v() + f(j - 1) * v(j - 1)) / 2; };

inline plane coriolis_force(plane const& v, double f0, double beta) {
    plane force{v.nx, v.ny};
    threaded const backend{.threads = 3};
    isotach::domain const inner{i.range(1, v.nx + 1), j.range(2, v.ny + 1)};
    isotach::run<turn>(backend, inner, isotach::into(force), v, beta_plane{f0, beta, v.ny});
    backend.wait();
    return force;
}

}  // namespace lesson
