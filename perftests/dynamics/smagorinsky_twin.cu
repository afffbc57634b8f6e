// ICON's Smagorinsky diffusion, tuned by hand.
#include "dynamics/icon_twin.hpp"

namespace perftests::dynamics::twin {
namespace {

// se, sc, sv, sh are the strides of edge, cell, vertex and half-level fields.
struct Smagorinsky {
    Ix e2c2v;
    double *kh, *khc, *lap;
    In vn, u, v, nx, ny, tx, ty, mult, lim, orient, il, ivv;
    int se, sv;
};

template <bool LF, bool Exact>
__global__ void __launch_bounds__(128, 4) smagorinsky_kernel(Smagorinsky a, int edges) {
    using P = Pack<LF>;
    int e = LF ? blockIdx.x * 8 + threadIdx.x / 16 : blockIdx.y * 128 + threadIdx.x;
    int first = LF ? threadIdx.x % 16 : blockIdx.x * (K / 2), end = first + (LF ? 1 : K / 2), t[4];
    if (e >= edges) return;
    double nx[4], ny[4], tx[4], ty[4], il = __ldg(a.il + e), ivv = __ldg(a.ivv + e), lp = __ldg(a.orient + e) * il;
    PERFTESTS_UNROLL for (int s = 0; s < 4; ++s) {
        auto of = [&](auto p) { return slot<LF, 4>(p, e, s, a.se); };
        t[s] = of(a.e2c2v), nx[s] = of(a.nx), ny[s] = of(a.ny), tx[s] = of(a.tx), ty[s] = of(a.ty);
    }
    PERFTESTS_ROLLED for (int z = first; z < end; z += P::size) {
        P n[4], g[4], vn = P::load(a.vn, e, z, a.se), kh, capped;
        if (!LF && z + 4 < end)
            PERFTESTS_UNROLL for (int y = z + 4; y < z + 8; ++y) prefetch(a.vn + e + y * a.se),
                prefetch(a.u + t[3] + y * a.sv), prefetch(a.v + t[3] + y * a.sv);
        PERFTESTS_UNROLL for (int s = 0; s < 4; ++s) {
            P u = P::load(a.u, t[s], z, a.sv), v = P::load(a.v, t[s], z, a.sv);
            n[s] = nx[s] * u + ny[s] * v, g[s] = tx[s] * u + ty[s] * v;
        }
        P tension = ivv * (n[3] - n[2]) - lp * (g[1] - g[0]), shear = lp * (n[1] - n[0]) + ivv * (g[3] - g[2]),
          q = tension * tension + shear * shear;
        (4. * (il * il * (n[0] + n[1] - 2. * vn) + ivv * ivv * (n[2] + n[3] - 2. * vn))).store(a.lap, e, z, a.se);
        PERFTESTS_UNROLL for (int i = 0; i < P::size; ++i) {
            kh[i] = __ldg(a.mult + z + i * P::gap) * root<Exact>(q[i]);
            capped[i] = lesser(kh[i] > 0.25 ? kh[i] - 0.25 : 0., __ldg(a.lim + z + i * P::gap));
        }
        kh.store(a.khc, e, z, a.se), capped.store(a.kh, e, z, a.se);
    }
}
template <bool LF, bool Exact>
void smagorinsky(Smagorinsky const& a, int edges) {
    smagorinsky_kernel<LF, Exact><<<LF ? dim3((edges + 7) / 8) : dim3(2, (edges + 127) / 128), 128>>>(a, edges);
}

template <bool LF, bool Exact>
struct prepared {
    static auto of(arrays<LF> const& a) {
        Smagorinsky const all{a.e2c2v.data,
                              a.out[0].data,
                              a.out[1].data,
                              a.out[2].data,
                              a.vn.data,
                              a.u.data,
                              a.v.data,
                              a.normal_x.data,
                              a.normal_y.data,
                              a.tangent_x.data,
                              a.tangent_y.data,
                              a.factor,
                              a.limit,
                              a.orientation,
                              a.inverse_length,
                              a.inverse_span,
                              static_cast<int>(a.vn.stride),
                              static_cast<int>(a.u.stride)};
        return [all, &a] { smagorinsky<LF, Exact>(all, a.edges); };
    }
};

bool const is_enrolled = enrol_forms<prepared>("smagorinsky");

}  // namespace
}  // namespace perftests::dynamics::twin
