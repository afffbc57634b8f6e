// ICON's vertically implicit solver, tuned by hand.
#include "dynamics/icon_twin.hpp"

namespace perftests::dynamics::twin {
namespace {

using icon::cpd, icon::cvd, icon::rd;
constexpr double dt = icon::solver_dt, iau = icon::increment_weight;
struct Solver {
    Ix c2e;
    double *ow, *orho, *oex, *oth, *dwdz, *inc;
    In wc, rh, w, th, mf, tf, adv, buoy, ex, rho, t, idz, pr, phy, ri, ei, dzh, ref, gdiv, expl, impl, rayl;
    int se, sc, sh;
};

// A block takes C whole columns with Y threads each; C must divide the number of cells. All threads do the work
// before and after the tridiagonal solve, and C of them do the solve in shared memory. What the last part needs
// from the first stays in registers. Rows: all threads form the matrix rows, at the cost of two more shared arrays.
template <bool LF, bool Exact, int C, int Y, int Blocks, bool Rows>
__global__ void __launch_bounds__(C* Y, Blocks) solver_kernel(Solver a) {
    constexpr int N = K / Y, size = C * (K + 1), D = LF ? 1 : C;
    static_assert(K % Y == 0 && (K - 2) % 6 == 0);
    extern __shared__ double beta[];
    double *alpha = beta + size, *ee = alpha + size, *q = ee + size, *x = q + size, *lower = x + size,
           *diagonal = lower + size;
    int i = LF ? threadIdx.x / Y : threadIdx.x % C, y = LF ? threadIdx.x % Y : threadIdx.x / C, c = blockIdx.x * C + i,
        top = LF ? i * (K + 1) : i;
    auto level = [&](int j) { return LF ? y + j * Y : y * N + j; };
    struct Half {
        double rh, w, wc, th;
    } l;
    struct Kept {
        double re, idz, rh0, rh1, rho_t, ex, dwc, ref;
    } kept[N];
    auto half = [&](int z) {
        int p = at<LF>(c, z, a.sh);
        return Half{__ldg(a.rh + p), __ldg(a.w + p), __ldg(a.wc + p), __ldg(a.th + p)};
    };
    Row<LF, 3> div(a.c2e, a.gdiv, c, a.sc);
    double expl = __ldg(a.expl + c), impl = __ldg(a.impl + c);
    PERFTESTS_UNROLL for (int j = 0; j < N; ++j) {
        int z = level(j), s = top + z * D, p = at<LF>(c, z, a.sc);
        Half u = LF || j == 0 ? half(z) : l;
        l = half(z + 1);
        auto in = [&](In f) { return __ldg(f + p); };
        auto sum = [&](In f) {
            auto n = [&](int k) { return __ldg(f + at<LF>(div.to[k], z, a.se)); };
            return div.w[0] * n(0) + div.w[1] * n(1) + div.w[2] * n(2);
        };
        double ex = in(a.ex), rho = in(a.rho), t = in(a.t), idz = in(a.idz), ri = in(a.ri), pr = in(a.pr),
               phy = in(a.phy), ei = in(a.ei);
        double dzh = in(a.dzh), adv = in(a.adv), buoy = in(a.buoy), dm = sum(a.mf), dh = sum(a.tf);
        double f0 = z == 0 ? 0 : u.rh * (expl * u.w - u.wc), f1 = z == K - 1 ? 0 : l.rh * (expl * l.w - l.wc);
        kept[j] = {rho - dt * idz * (dm + f0 - f1) + iau * ri, idz, u.rh, l.rh, rho * t, ex, u.wc - l.wc};
        double d = u.w + dt * (adv - cpd * buoy), al = impl * u.th * u.rh,
               be = divide<Exact>(dt * rd * ex, cvd * rho * t) * idz;
        double e = pr - be * (dh + u.th * f0 - l.th * f1) + dt * phy + iau * ei,
               g = divide<Exact>(dt * cpd * impl * u.th, dzh);
        beta[s] = be, alpha[s] = al, ee[s] = e, q[s] = g, x[s] = d, a.inc[p] = ex;
        if (j == N - 1 && z == K - 1) alpha[s + D] = 0, a.ow[at<LF>(c, K, a.sh)] = x[s + D] = l.wc;
    }
    __syncthreads();
    struct Equation {
        double lower, diagonal, upper, right;
    };
    auto form = [&](int s) {
        double g = q[s];
        return Equation{-g * beta[s - D] * alpha[s - D], 1 + g * alpha[s] * (beta[s - D] + beta[s]),
                        g * beta[s] * alpha[s + D], x[s] - g * (ee[s - D] - ee[s])};
    };
    PERFTESTS_UNROLL for (int j = 0; j < N; ++j) {
        int z = level(j), s = top + z * D;
        kept[j].ref = __ldg(a.ref + at<LF>(c, z, a.sc));
        if (Rows && z > 0) {
            auto r = form(s);
            lower[s] = r.lower, diagonal[s] = r.diagonal, q[s] = r.upper, x[s] = r.right;
        }
    }
    if (Rows) __syncthreads();
    if (threadIdx.x < C) {
        int b = LF ? threadIdx.x * (K + 1) : threadIdx.x;
        auto row = [&](int s) { return Rows ? Equation{lower[s], diagonal[s], q[s], x[s]} : form(s); };
        double Q = 0, X = x[b] = 0;
        auto next = row(b + D);  // Read one row ahead; the last one is not used.
        _Pragma("unroll 4") for (int z = 1; z < K; ++z) {
            int s = b + z * D;
            auto r = next;
            next = row(s + D);
            double g = divide<Exact>(1, r.diagonal + r.lower * Q);
            q[s] = Q = r.upper * g, x[s] = X = (r.right - r.lower * X) * g;
        }
        PERFTESTS_ROLLED for (int z = K - 2; z > 0; z -= 6) {
            double u[6], v[6];
            PERFTESTS_UNROLL for (int j = 0; j < 6; ++j) u[j] = x[b + (z - j) * D], v[j] = q[b + (z - j) * D];
            PERFTESTS_UNROLL for (int j = 0; j < 6; ++j) x[b + (z - j) * D] = X = u[j] + X * v[j];
        }
    }
    __syncthreads();
    PERFTESTS_UNROLL for (int j = 0; j < N; ++j) {
        int z = level(j), s = top + z * D, p = at<LF>(c, z, a.sc);
        double w0 = x[s], w1 = x[s + D];
        if (z < 12) w0 *= __ldg(a.rayl + z);
        if (z < 11) w1 *= __ldg(a.rayl + z + 1);
        Kept k = kept[j];
        double r = k.re - impl * dt * k.idz * (k.rh0 * w0 - k.rh1 * w1),
               e = ee[s] + k.ref - beta[s] * (alpha[s] * w0 - alpha[s + D] * w1);
        a.ow[at<LF>(c, z, a.sh)] = w0, a.orho[p] = r, a.oex[p] = e, a.dwdz[p] = k.idz * (w0 - w1 - k.dwc);
        a.oth[p] = divide<Exact>(k.rho_t * ((divide<Exact>(e, k.ex) - 1) * (cvd / rd) + 1), r);
    }
}
template <bool LF, bool Exact, int C, int Y, int Blocks, bool Rows>
void solver_with(Solver const& a, int cells) {
    constexpr int bytes = (Rows ? 7 : 5) * C * (K + 1) * 8;
    auto kernel = solver_kernel<LF, Exact, C, Y, Blocks, Rows>;
    [[maybe_unused]] static auto once =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    kernel<<<cells / C, C * Y, bytes>>>(a);
}
template <bool LF, bool Exact>
void solver(Solver const& a, int cells) {
    if constexpr (!LF)
        solver_with<LF, Exact, 16, 16, 2, Exact>(a, cells);
    else if constexpr (Exact)
        solver_with<LF, Exact, 8, 16, 3, true>(a, cells);
    else
        solver_with<LF, Exact, 2, 80, 8, true>(a, cells);
}

template <bool LF, bool Exact>
struct prepared {
    static auto of(arrays<LF> const& a) {
        Solver const all{a.c2e.data,
                         a.out[0].data,
                         a.out[1].data,
                         a.out[2].data,
                         a.out[3].data,
                         a.out[4].data,
                         a.out[5].data,
                         a.w_surface.data,
                         a.rho_half.data,
                         a.w.data,
                         a.theta_half.data,
                         a.mass_flux.data,
                         a.heat_flux.data,
                         a.advection.data,
                         a.buoyancy.data,
                         a.exner.data,
                         a.rho.data,
                         a.theta.data,
                         a.inverse_dz.data,
                         a.exner_old.data,
                         a.heating.data,
                         a.rho_increment.data,
                         a.exner_increment.data,
                         a.dz_half.data,
                         a.exner_reference.data,
                         a.divergence.data,
                         a.explicit_weight,
                         a.implicit_weight,
                         a.rayleigh,
                         static_cast<int>(a.mass_flux.stride),
                         static_cast<int>(a.rho.stride),
                         static_cast<int>(a.w.stride)};
        return [all, &a] { solver<LF, Exact>(all, a.cells); };
    }
};

bool const is_enrolled = enrol_forms<prepared>("solver");

}  // namespace
}  // namespace perftests::dynamics::twin
