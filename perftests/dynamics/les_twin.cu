// The hand-tuned large-eddy tendencies in double, for Hopper. Tiles of 32 x 16 points must divide the domain.
#include "dynamics/constants.hpp"
#include "dynamics/device_words.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics {
namespace {

struct Grid {
    int levels, sj, sk;
};
struct Args {
    Grid g;
    double *in[4], *out[4], r[3], length2;
};
struct Offset {
    int x, y, z;
};
PERFTESTS_DEVICE Offset operator+(Offset a, Offset b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
PERFTESTS_DEVICE Offset e(int d, int n = 1) { return {d == 0 ? n : 0, d == 1 ? n : 0, d == 2 ? n : 0}; }
using les::buoyancy, les::prandtl;
constexpr int HEAT = 3, NU = 4;  // Fields 0 to 2 are the velocities.

// Divisions and square roots are inexact. weno_one has one denominator, which overflows for data beyond about 1e33.
enum Scheme { upwind, weno, weno_one };
PERFTESTS_DEVICE double sq(double x) { return x * x; }
// Both are free of branches, and are for finite, normal operands; root also takes 0.
PERFTESTS_DEVICE double reciprocal(double d) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(d));
    double const error = fma(-d, r, 1.);
    return fma(r, fma(error, error, error), r);
}
PERFTESTS_DEVICE double root(double x) {
    double r;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x + 1e-300));
    double const g = x * r, error = fma(-g, r, 1.);
    return fma(g * error, fma(error, 0.375, 0.5), g);
}
// The value between c and d, for a wind that blows from a to e.
template <Scheme S>
PERFTESTS_DEVICE double reconstruct(double a, double b, double c, double d, double e) {
    if (S == weno_one) {
        double const d1 = b - a, d2 = c - b, d3 = d - c, d4 = e - d, s0 = d2 - d1, s1 = d3 - d2, s2 = d4 - d3;
        auto rough = [](double s, double t) { return sq(fma(13. / 3 * s, s, fma(t, t, 4e-6))); };
        double const b0 = rough(s0, fma(2., d2, s0)), b1 = rough(s1, d2 + d3), b2 = rough(s2, fma(-2., d3, s2));
        double const w0 = b1 * b2, w2 = b0 * b1, sum = fma(6., b0 * b2, fma(3., w2, w0));
        return fma(1. / 3, fma(fma(1.5, w2 * (s1 - s2), w0 * (s0 - s1)), reciprocal(sum), fma(0.5, d2, d3)), c);
    }
    auto over = [](double x, double y) { return x * reciprocal(y); };
    double const w0 = over(0.1, sq(1e-6 + 13. / 12 * sq(a - 2 * b + c) + 0.25 * sq(a - 4 * b + 3 * c)));
    double const w1 = over(0.6, sq(1e-6 + 13. / 12 * sq(b - 2 * c + d) + 0.25 * sq(b - d)));
    double const w2 = over(0.3, sq(1e-6 + 13. / 12 * sq(c - 2 * d + e) + 0.25 * sq(3 * c - 4 * d + e)));
    return over(w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e),
                6 * (w0 + w1 + w2));
}

// In what follows, q(f, o) is the field f at the offset o.
PERFTESTS_DEVICE double shear(auto q, Args const& A, int a, int b, Offset o) {
    return fma(A.r[b], q(a, o) - q(a, o + e(b, -1)), A.r[a] * (q(b, o) - q(b, o + e(a, -1))));
}
// The squared shears on the four edges of a cell's bottom face.
PERFTESTS_DEVICE double bottom(auto q, Args const& A, Offset o) {
    return sq(shear(q, A, 0, 2, o)) + sq(shear(q, A, 0, 2, o + e(0))) + sq(shear(q, A, 1, 2, o)) +
           sq(shear(q, A, 1, 2, o + e(1)));
}
PERFTESTS_DEVICE double viscosity(auto q, Args const& A, Offset o, double bottom_and_top) {
    auto xy = [&](int x, int y) { return sq(shear(q, A, 0, 1, o + Offset{x, y, 0})); };
    auto stretch = [&](int a) { return sq(A.r[a] * (q(a, o + e(a)) - q(a, o))); };
    double const s =
        fma(8., stretch(0) + stretch(1) + stretch(2), bottom_and_top + xy(0, 0) + xy(1, 0) + xy(0, 1) + xy(1, 1));
    return 0.5 * A.length2 * root(s);
}
// The advective less the diffusive flux of the field f through the lower face along d.
template <Scheme S>
PERFTESTS_DEVICE double flux(auto q, Args const& A, int f, int d, Offset o = {}) {
    auto c = [&](int n) { return q(f, o + e(d, n)); };
    auto nu = [&](Offset p) { return q(NU, o + p); };
    int const a = f < d ? f : d, b = f + d - a;  // One order for both fluxes on an edge, so that they share its stress.
    double const m3 = c(-3), m2 = c(-2), m1 = c(-1), p0 = c(0), p1 = c(1), p2 = c(2);
    double const scale = f == HEAT ? 1 : 0.5, wind = f == HEAT ? q(d, o) : q(d, o + e(f, -1)) + q(d, o);
    double const stress =
        f == HEAT ? 0.5 / prandtl * A.r[d] * (nu({}) + nu(e(d, -1))) * (p0 - m1)
        : f == d  ? 2 * A.r[d] * nu(e(d, -1)) * (p0 - m1)
                  : 0.25 * ((nu({}) + nu(e(a, -1))) + (nu(e(b, -1)) + nu(e(a, -1) + e(b, -1)))) * shear(q, A, a, b, o);
    bool const up = __double2hiint(wind) >= 0;
    if (S == upwind) {
        auto side = [](double a, double b, double c, double d, double e) {
            return fma(-1.5, e, fma(13.5, d, fma(23.5, c, fma(-6.5, b, a))));
        };
        double left = side(m3, m2, m1, p0, p1), right = side(p2, p1, p0, m1, m2);
        asm("" : "+d"(left), "+d"(right));  // Keeps one selection of results from becoming five of operands.
        return fma(scale / 30 * wind, up ? left : right, -stress);
    }
    return scale * wind * reconstruct<S>(up ? m3 : p2, up ? m2 : p1, up ? m1 : p0, up ? p0 : m1, up ? p1 : m2) - stress;
}

// A block marches a tile of 32 x TY points along k, with one barrier a plane. Step k computes the fluxes through the
// lower faces of plane k and the viscosity of plane k + 1, and finishes plane k - 1. The first steps only fill the
// queues.
constexpr int TY = 16, ROWS = 2, WARPS = TY / ROWS, INNER = 32 * WARPS, RING = 6;
constexpr int PITCH = 42, PLANE = PITCH * (TY + 6),
              NU_PLANE = PITCH * (TY + 4);  // With this pitch a column spreads over the banks.
struct Shared {
    double fields[RING * 4 * PLANE], nu[3 * NU_PLANE], fy[2][4][INNER], fx[2][4][TY];
};
// Where the planes from k - 1 on lie in the rings.
struct Slots {
    int fields[RING], nu[3] = {0, NU_PLANE, 2 * NU_PLANE}, side = 0;
    PERFTESTS_DEVICE Slots() { PERFTESTS_UNROLL for (int n = 0; n < RING; ++n) fields[n] = n * 4 * PLANE; }
    template <int N>
    static PERFTESTS_DEVICE void rotate(int (&a)[N]) {
        int const old = a[0];
        PERFTESTS_UNROLL for (int n = 0; n < N; ++n) a[n] = n + 1 < N ? a[n + 1] : old;
    }
    PERFTESTS_DEVICE void advance() { rotate(fields), rotate(nu), side ^= 1; }
    PERFTESTS_DEVICE auto at(Shared const& s, int p) const {
        return [&s, p, this](int f, Offset o) {
            return f == NU ? s.nu[nu[o.z + 1] + p + o.x + o.y * PITCH]
                           : s.fields[fields[o.z + 1] + f * PLANE + p + o.x + o.y * PITCH];
        };
    }
};
PERFTESTS_DEVICE int place(int x, int y) { return (y + 3) * PITCH + x + 4; }
PERFTESTS_DEVICE int end(Args const& A) { return (A.g.levels + 5 + RING) / RING * RING - 5; }
PERFTESTS_DEVICE void barrier() { asm volatile("bar.sync 0;" ::: "memory"); }

// Four warps copy the planes in, and compute the viscosity round the tile and the fluxes through its far faces.
template <Scheme S>
PERFTESTS_DEVICE void rim(Shared& s, Args const& A, int corner, int warp) {
    int const tid = threadIdx.x - INNER, lane = tid % 32, x = tid % 20 * 2 - 4, y = tid / 20 - 3;
    Slots slots;
    auto fetch = [&](int slot, int k) {
        if (k <= A.g.levels + 2 && tid < 120)
            PERFTESTS_UNROLL for (int dy = 0; dy < TY + 6; dy += 6) if (y + dy < TY + 3)
                PERFTESTS_UNROLL for (int f = 0; f < 4; ++f) asm volatile(
                    "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                        unsigned(__cvta_generic_to_shared(&s.fields[slot + f * PLANE + place(x, y + dy)]))),
                    "l"(A.in[f] + (corner + x + (y + dy) * A.g.sj + k * A.g.sk)) : "memory");
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    fetch(slots.fields[3], -3), fetch(slots.fields[4], -2);
    int const p = warp < 2    ? place(lane, warp ? TY : -1)
                  : warp == 2 ? place(lane < 16 ? -1 : 32, lane % 16)
                              : place(lane & 1 ? 32 : -1, lane & 2 ? TY : -1);
    double below = 0;
    PERFTESTS_ROLLED for (int k = -5; k < end(A); ++k, slots.advance()) {
        asm volatile("cp.async.wait_group 1;" ::: "memory");
        barrier();
        fetch(slots.fields[5], k + 4);
        if (tid < 100) {
            double const above = bottom(slots.at(s, p), A, e(2, 2));
            s.nu[slots.nu[2] + p] = viscosity(slots.at(s, p), A, e(2), below + above), below = above;
        }
        PERFTESTS_UNROLL for (int f = 0; f < 4; ++f) if (warp == f) {
            double const fy = flux<S>(slots.at(s, place(lane, TY)), A, f, 1),
                         fx = flux<S>(slots.at(s, place(32, lane % TY)), A, f, 0);
            s.fy[slots.side][f][INNER - 32 + lane] = fy;
            if (lane < TY) s.fx[slots.side][f][lane] = fx;
        }
    }
}
// A thread owns ROWS columns, and keeps their planes k - 3 to k + 2 in registers.
template <Scheme S>
PERFTESTS_DEVICE void inner(Shared& s, Args const& A, int corner, int warp) {
    int const tid = threadIdx.x, lane = tid % 32, me = place(lane, warp * ROWS);
    int to = corner + warp * ROWS * A.g.sj + lane - 6 * A.g.sk;
    double column[4][ROWS][6] = {}, sum[4][ROWS] = {}, below[ROWS] = {}, nu[ROWS][2] = {};
    constexpr int copies =
        S == upwind ? RING : 1;  // Unrolling saves the queues' moves, but WENO would outgrow the instruction cache.
    Slots slots;
    for (int first = -5; first < end(A); first += copies)
        PERFTESTS_UNROLL for (int copy = 0; copy < copies; ++copy, slots.advance(), to += A.g.sk) {
            int const k = first + copy, side = slots.side;
            barrier();
            auto shared = slots.at(s, me);
            auto q = [&](int f, Offset o) {
                bool const own = o.x == 0 && o.y >= 0 && o.y < ROWS;
                return !own ? shared(f, o) : f == NU ? nu[o.y][o.z + 1] : column[f][o.y][o.z + 3];
            };
            PERFTESTS_UNROLL for (int f = 0; f < 4; ++f) PERFTESTS_UNROLL for (int r = 0; r < ROWS; ++r)
                PERFTESTS_UNROLL for (int n = 0; n < 6; ++n) column[f][r][n] =
                    n < 5 ? column[f][r][n + 1] : shared(f, Offset{0, r, 2});
            double fy[4][ROWS + 1] = {};
            PERFTESTS_UNROLL for (int f = 0; f < 4; ++f) {
                PERFTESTS_UNROLL for (int r = 0; r < ROWS; ++r) fy[f][r] = flux<S>(q, A, f, 1, e(1, r));
                PERFTESTS_UNROLL for (int r = 0; r < ROWS; ++r) {
                    double const fz = flux<S>(q, A, f, 2, e(1, r)), fx = flux<S>(q, A, f, 0, e(1, r)),
                                 next = __shfl_down_sync(~0u, fx, 1);
                    double done = fma(-A.r[2], fz, sum[f][r]);
                    if (r == ROWS - 1) done = fma(-A.r[1], s.fy[side ^ 1][f][tid], done);
                    if (lane == 31) done = fma(-A.r[0], s.fx[side ^ 1][f][warp * ROWS + r], done);
                    if (k > 0 && k <= A.g.levels) __stcs(A.out[f] + (to + r * A.g.sj), done);
                    sum[f][r] =
                        fma(A.r[0], fx - (lane == 31 ? 0 : next), fma(A.r[1], fy[f][r] - fy[f][r + 1], A.r[2] * fz));
                    if (f == 2) sum[f][r] = fma(0.5 * buoyancy, q(HEAT, {0, r, 0}) + q(HEAT, {0, r, -1}), sum[f][r]);
                }
            }
            PERFTESTS_UNROLL for (int r = 0; r < ROWS; ++r) {
                double const above = bottom(q, A, {0, r, 2});
                nu[r][0] = nu[r][1], nu[r][1] = viscosity(q, A, {0, r, 1}, below[r] + above), below[r] = above;
            }
            PERFTESTS_UNROLL for (int r = 0; r < ROWS; ++r) s.nu[slots.nu[2] + me + r * PITCH] = nu[r][1];
            PERFTESTS_UNROLL for (int f = 0; f < 4; ++f) if (warp) s.fy[side][f][tid - 32] = fy[f][0];
        }
}
template <Scheme S>
__global__ __launch_bounds__(INNER + 128, 1) void tendencies(__grid_constant__ const Args A) {
    extern __shared__ __align__(16) Shared s[];
    int const warp = __shfl_sync(~0u, threadIdx.x / 32, 0), corner = blockIdx.x * 32 + blockIdx.y * TY * A.g.sj;
    if (warp >= WARPS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
        rim<S>(*s, A, corner, warp - WARPS);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        inner<S>(*s, A, corner, warp);
    }
}

template <Scheme S>
void launch(grid_arrays<double> const& a) {
    Args all{{a.size.nk, static_cast<int>(a.spare.stride_j), static_cast<int>(a.spare.stride_k)},
             {},
             {},
             {les::rx, les::ry, les::rz},
             les::length2};
    for (int f = 0; f < 4; ++f) all.in[f] = a.in[f].zero, all.out[f] = a.out[f].zero;
    cudaFuncSetAttribute(tendencies<S>, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
    tendencies<S><<<dim3(a.size.ni / 32, a.size.nj / TY), INNER + 128, sizeof(Shared)>>>(all);
}

bool is_hopper() noexcept {
    int major = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    return major == 9;
}

bool const is_enrolled = is_hopper() && enrol<grid_arrays<double>>("les_upwind", "twin/planes", launch<upwind>) &&
                         enrol<grid_arrays<double>>("les_weno", "twin/planes", launch<weno>) &&
                         enrol<grid_arrays<double>>("les_weno", "twin/one_division", launch<weno_one>);

}  // namespace
}  // namespace perftests::dynamics
