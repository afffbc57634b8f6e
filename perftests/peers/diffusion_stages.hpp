// The four stages of diffusion in GridTools, for the benchmark and for the program whose compile time is taken.
#pragma once

#include <cstddef>
#include <gridtools/stencil/cartesian.hpp>

#include "diffusion.hpp"

namespace perftests::stages {

using gridtools::stencil::extent;
using gridtools::stencil::make_param_list;
using gridtools::stencil::cartesian::in_accessor;
using gridtools::stencil::cartesian::inout_accessor;

struct laplacian {
    using lap = inout_accessor<0>;
    using u = in_accessor<1, extent<-1, 1, -1, 1>>;
    using param_list = make_param_list<lap, u>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(lap()) = five_point(at(u()), at(u(1, 0)), at(u(-1, 0)), at(u(0, 1)), at(u(0, -1)));
    }
};

template <int I, int J>
struct limited_flux {
    using flux = inout_accessor<0>;
    using u = in_accessor<1, extent<0, I, 0, J>, 2>;
    using lap = in_accessor<2, extent<0, I, 0, J>, 2>;
    using param_list = make_param_list<flux, u, lap>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(flux()) = limited(at(u()), at(u(I, J)), at(lap()), at(lap(I, J)));
    }
};

struct update {
    using out = inout_accessor<0>;
    using u = in_accessor<1>;
    using nu = in_accessor<2>;
    using fx = in_accessor<3, extent<-1, 0>>;
    using fy = in_accessor<4, extent<0, 0, -1, 0>>;
    using param_list = make_param_list<out, u, nu, fx, fy>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(u()) - at(nu()) * (at(fx()) - at(fx(-1)) + at(fy()) - at(fy(0, -1)));
    }
};

template <class T>
struct diffusion {
    static constexpr std::size_t fields = 3;

    auto operator()(auto out, auto u, auto nu) const {
        GT_DECLARE_TMP(T, lap, fx, fy);
        return gridtools::stencil::execute_parallel()
            .ij_cached(lap, fx, fy)
            .stage(laplacian(), lap, u)
            .stage(limited_flux<1, 0>(), fx, u, lap)
            .stage(limited_flux<0, 1>(), fy, u, lap)
            .stage(update(), out, u, nu, fx, fy);
    }
};

}  // namespace perftests::stages
