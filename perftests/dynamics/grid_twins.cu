// The hand-tuned 7-point steps and star in double. Both march along k. The sizes are multiples of 16.
#include "dynamics/constants.hpp"
#include "dynamics/device_words.hpp"
#include "dynamics/versions.hpp"
#include "harness/launch.hpp"

namespace perftests::dynamics {
namespace {

struct Grid {
    int n, sj, sk;
};

// Two 7-point steps in registers. A warp makes 60 columns by R rows of `depth` planes; its outer lanes only serve the
// others.
constexpr int R = 2;
PERFTESTS_DEVICE double2 operator+(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }
PERFTESTS_DEVICE double2 tenth(double2 a) { return {0.1 * a.x, 0.1 * a.y}; }
PERFTESTS_DEVICE double2 in_plane(double2 s, double2 c, double2 n) {
    double const west = __shfl_up_sync(~0u, c.y, 1), east = __shfl_down_sync(~0u, c.x, 1);
    return {fma(4., c.x, (west + c.y) + (s.x + n.x)), fma(4., c.y, (c.x + east) + (s.y + n.y))};
}
__global__ __launch_bounds__(256, 2) void seven_twice(double* __restrict__ out, double const* __restrict__ u, Grid g,
                                                      int depth) {
    await_earlier_kernel();
    int const lane = threadIdx.x % 32, x = blockIdx.x * 60 + 2 * lane - 2, y = (blockIdx.y * 8 + threadIdx.x / 32) * R,
              k0 = blockIdx.z * depth;
    u += min(x, g.n) + (y - 2) * g.sj + long(k0 - 2) * g.sk, out += x + y * g.sj + long(k0 - 4) * g.sk;
    bool const mine = lane > 0 && lane < 31 && x < g.n;
    double2 next[R + 4], c[R + 4], mid[R + 2], last_u[R + 2] = {}, sum_u[R + 2] = {}, last_mid[R] = {}, sum_mid[R] = {};
    PERFTESTS_UNROLL for (int r = 0; r < R + 4; ++r) next[r] = __ldg((double2 const*)(u + r * g.sj));
    _Pragma("unroll 2") for (int k = 0; k < depth + 4; ++k, out += g.sk) {
        if (k < depth + 3) u += g.sk;
        PERFTESTS_UNROLL for (int r = 0; r < R + 4; ++r) c[r] = next[r],
                                                         next[r] = __ldg((double2 const*)(u + r * g.sj));
        PERFTESTS_UNROLL for (int r = 0; r < R + 2; ++r) mid[r] = tenth(sum_u[r] + c[r + 1]),
                                                         sum_u[r] = last_u[r] + in_plane(c[r], c[r + 1], c[r + 2]),
                                                         last_u[r] = c[r + 1];
        PERFTESTS_UNROLL for (int r = 0; r < R; ++r) {
            if (mine && k >= 4) __stwb((double2*)(out + r * g.sj), tenth(sum_mid[r] + mid[r + 1]));
            sum_mid[r] = last_mid[r] + in_plane(mid[r], mid[r + 1], mid[r + 2]), last_mid[r] = mid[r + 1];
        }
    }
}

/// A block takes 32 x 16 columns. Each thread keeps its own column in registers, and shares the middle plane.
__global__ __launch_bounds__(512, 2) void star(double* __restrict__ out, double const* __restrict__ u, Grid g,
                                               int depth) {
    await_earlier_kernel();
    __shared__ double planes[2][16 + 8][32 + 8];
    int const x = threadIdx.x, y = threadIdx.y;
    long const start = blockIdx.x * 32 + x + (blockIdx.y * 16 + y) * g.sj + long{blockIdx.z} * depth * g.sk;
    u += start, out += start;
    // Half of the threads each fetch a point of the rim above and below, and a quarter one at the sides.
    int const dx = y < 8 ? 0 : x % 8 < 4 ? x % 8 - 4 - x : 28 + x % 8 - x;
    int const dy = y < 4 ? -4 : y < 8 ? 12 : (y - 8) * 4 + x / 8 - y;
    double column[9], rim = y < 12 ? u[dx + dy * g.sj] : 0, next = u[4 * g.sk];
    PERFTESTS_UNROLL for (int n = 1; n < 9; ++n) column[n] = u[(n - 5) * g.sk];
    _Pragma("unroll 4") for (int k = 0; k < depth; ++k, out += g.sk) {
        PERFTESTS_UNROLL for (int n = 0; n < 9; ++n) column[n] = n < 8 ? column[n + 1] : next;
        auto& plane = planes[k % 2];
        plane[y + 4][x + 4] = column[4];
        if (y < 12) plane[y + dy + 4][x + dx + 4] = rim;
        u += g.sk;
        if (k + 1 < depth) next = u[4 * g.sk], rim = y < 12 ? u[dx + dy * g.sj] : 0;
        __syncthreads();
        double sum = star_weight(0) * column[4];
        PERFTESTS_UNROLL for (int n = 1; n <= 4; ++n) sum +=
            star_weight(n) * (plane[y + 4][x + 4 - n] + plane[y + 4][x + 4 + n] + plane[y + 4 - n][x + 4] +
                              plane[y + 4 + n][x + 4] + column[4 - n] + column[4 + n]);
        *out = sum;
    }
}

Grid grid_of(grid_arrays<double> const& a) {
    return {a.size.ni, static_cast<int>(a.spare.stride_j), static_cast<int>(a.spare.stride_k)};
}

/// The levels are cut into `Parts`.
template <int Parts>
bool enrol_both(char const* name) noexcept {
    enrol<grid_arrays<double>>("two_steps", name, [](grid_arrays<double> const& a) {
        launched(seven_twice, dim3((a.size.ni + 59) / 60, a.size.nj / (8 * R), Parts), 256)(
            a.out[0].zero, a.in[0].zero, grid_of(a), a.size.nk / Parts);
    });
    return enrol<grid_arrays<double>>("star", name, [](grid_arrays<double> const& a) {
        launched(star, dim3(a.size.ni / 32, a.size.nj / 16, Parts), dim3(32, 16))(a.out[0].zero, a.in[0].zero,
                                                                                  grid_of(a), a.size.nk / Parts);
    });
}

bool const is_enrolled = enrol_both<1>("twin/whole") && enrol_both<2>("twin/halves") && enrol_both<8>("twin/eighths");

}  // namespace
}  // namespace perftests::dynamics
