// Weno in GridTools, staged with cached fluxes.
#include "weno.hpp"

#include <cstddef>
#include <type_traits>

#include "peers/gridtools.hpp"

namespace perftests {
namespace {

template <int I, int J>
struct upwind_flux {
    using flux = inout_accessor<0>;
    using q = in_accessor<1, extent<-3 * I, 2 * I, -3 * J, 2 * J>, 2>;
    using velocity = in_accessor<2>;
    using param_list = make_param_list<flux, q, velocity>;

    template <class Eval>
    [[gnu::flatten]] GT_FUNCTION static void apply(Eval&& at) {
        using real = std::remove_cvref_t<decltype(at(flux()))>;
        at(flux()) = weno_flux<real>(at(velocity()), at(q(-3 * I, -3 * J)), at(q(-2 * I, -2 * J)), at(q(-I, -J)),
                                     at(q()), at(q(I, J)), at(q(2 * I, 2 * J)));
    }
};

struct divergence {
    using out = inout_accessor<0>;
    using fx = in_accessor<1, extent<0, 1>>;
    using fy = in_accessor<2, extent<0, 0, 0, 1>>;
    using param_list = make_param_list<out, fx, fy>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(fx(1)) - at(fx()) + at(fy(0, 1)) - at(fy());
    }
};

template <class T>
struct staged {
    static constexpr std::size_t fields = 4;

    auto operator()(auto out, auto q, auto u, auto v) const {
        GT_DECLARE_TMP(T, fx, fy);
        return gt::stencil::execute_parallel()
            .ij_cached(fx, fy)
            .stage(upwind_flux<1, 0>(), fx, q, u)
            .stage(upwind_flux<0, 1>(), fy, q, v)
            .stage(divergence(), out, fx, fy);
    }
};

#ifdef __CUDACC__
bool const enrolled = enrol_peer<staged, gpu<64, 8>>("weno", "staged_gpu64x8") &&
                      enrol_peer<staged, gpu<32, 8>>("weno", "staged_gpu32x8") &&
                      enrol_peer<staged, gpu_horizontal<128, 16>>("weno", "staged_horizontal128x16");
#else
bool const enrolled = enrol_peer<staged, gt::stencil::cpu_ifirst<>>("weno", "staged_ijk") &&
                      enrol_peer<staged, gt::stencil::cpu_ifirst<>, data_stores>("weno", "staged_ikj");
#endif

}  // namespace
}  // namespace perftests
