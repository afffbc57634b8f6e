// ICON's advection of vn, tuned by hand.
#include <algorithm>
#include <memory>
#include <vector>

#include "dynamics/icon_twin.hpp"
#include "dynamics/triangles.hpp"
#include "harness/target.hpp"

namespace perftests::dynamics::twin {
namespace {

struct Advection {
    Ix e2c, e2v, c2e, v2e, e2e;
    double* out;
    In vn, ke, vt, dz, vh, wc, bln, rot, g, lin, grdiv, f, area, orient, il;
    int se, sc, sv, sh;
    double cfl;
};

// The last stage, at one edge. load() starts the edge's own reads; finish() takes the values at its cells and vertices.
template <bool LF, bool Exact>
struct Edge {
    using P = Pack<LF>;
    int e;
    Row<LF, 5> ring;
    double g0, g1, lin0, lin1, f, area, tangent;
    P ke, vt, dz, dvh, lap;
    PERFTESTS_DEVICE Edge(Advection const& a, int e)
        : e(e),
          ring(a.e2e, a.grdiv, e, a.se),
          g0(slot<LF, 2>(a.g, e, 0, a.se)),
          g1(slot<LF, 2>(a.g, e, 1, a.se)),
          lin0(slot<LF, 2>(a.lin, e, 0, a.se)),
          lin1(slot<LF, 2>(a.lin, e, 1, a.se)),
          f(__ldg(a.f + e)),
          area(__ldg(a.area + e)),
          tangent(__ldg(a.orient + e) * __ldg(a.il + e)) {}
    PERFTESTS_DEVICE void load(Advection const& a, int z) {
        ke = P::load(a.ke, e, z, a.se), vt = P::load(a.vt, e, z, a.se), dz = P::load(a.dz, e, z, a.se);
        P vh = P::load(a.vh, e, z, a.sh), below = P::load(a.vh, e, z + 1, a.sh);
        PERFTESTS_UNROLL for (int i = 0; i < P::size; ++i) dvh[i] =
            vh[i] - (!LF && i + 1 < P::size ? vh[i + 1] : below[i]);
        if (LF) lap = ring.sum(a.vn, z, a.se);
    }
    PERFTESTS_DEVICE void finish(Advection const& a, int z, P zeta0, P zeta1, P kc0, P kc1, P wc0, P wc1) {
        P we = lin0 * wc0 + lin1 * wc1, t = (g0 - g1) * ke + (g1 * kc1 - g0 * kc0) + vt * (f + 0.5 * (zeta0 + zeta1)),
          dzeta = zeta1 - zeta0;
        bool damped[P::size], any = LF;
        PERFTESTS_UNROLL for (int i = 0; i < P::size; ++i) {
            t[i] = -(t[i] + divide<Exact>(we[i] * dvh[i], dz[i]));
            any |= damped[i] = (z + i * P::gap >= 10) & (z + i * P::gap < K - 4) & (fabs(we[i]) > a.cfl * dz[i]);
        }
        if (any) {
            if (!LF) lap = ring.sum(a.vn, z, a.se);
            lap = lap + tangent * dzeta;
            PERFTESTS_UNROLL for (int i = 0; i < P::size; ++i) {
                double extra = 0.6 * lesser(divide<Exact>(fabs(we[i]) * 0.1, dz[i]) - a.cfl * 0.1, 0.85 - a.cfl * 0.1) *
                               area * lap[i];
                t[i] += damped[i] ? extra : 0.;
            }
        }
        t.store(a.out, e, z, a.se);
    }
};

// Levels first: each edge recomputes the sums at its two cells and two vertices.
template <bool Exact>
__global__ void __launch_bounds__(128, 4) advection_recomputed(Advection a, int edges) {
    int e = blockIdx.x * 8 + threadIdx.x / 16, z = threadIdx.x % 16;
    if (e >= edges) return;
    Edge<true, Exact> edge(a, e);
    Pack<true> zeta[2], kc[2], wc[2];
    edge.load(a, z);
    PERFTESTS_UNROLL for (int s = 0; s < 2; ++s) {
        int c = __ldg(a.e2c + 2 * e + s), v = __ldg(a.e2v + 2 * e + s);
        wc[s] = Pack<true>::load(a.wc, c, z, a.sc);
        kc[s] = Row<true, 3>(a.c2e, a.bln, c, 0).sum(a.ke, z, a.se);
        zeta[s] = Row<true, 6>(a.v2e, a.rot, v, 0).sum(a.vn, z, a.se);
    }
    edge.finish(a, z, zeta[0], zeta[1], kc[0], kc[1], wc[0], wc[1]);
}

// A tile is a run of at most 128 edges that touch at most 128 cells and 128 vertices, which it lists.
// `local` has four bytes an edge: the places of its two cells and two vertices in those lists.
constexpr int tile = 128;
struct Tiles {
    Ix start, cells, vertices, local;
    int count;
};
template <class Upload>
Tiles make_tiles(std::vector<int> const& e2c, std::vector<int> const& e2v, Upload upload) {
    int edges = e2c.size() / 2;
    std::vector<int> start{0}, cells, vertices, local(edges), c, v;
    for (int first = 0, end; first < edges; start.push_back(first = end)) {
        auto touched = [&](std::vector<int> const& t) {
            std::vector<int> x(t.begin() + 2 * first, t.begin() + 2 * end);
            std::sort(x.begin(), x.end()), x.erase(std::unique(x.begin(), x.end()), x.end());
            return x;
        };
        for (end = std::min(edges, first + tile);
             c = touched(e2c), v = touched(e2v), c.size() > tile || v.size() > tile;)
            --end;
        auto place = [](auto& x, int n) { return int(std::lower_bound(x.begin(), x.end(), n) - x.begin()); };
        for (int e = first; e < end; ++e)
            local[e] = place(c, e2c[2 * e]) | place(c, e2c[2 * e + 1]) << 8 | place(v, e2v[2 * e]) << 16 |
                       place(v, e2v[2 * e + 1]) << 24;
        for (size_t i = 0; i < tile; ++i)
            cells.push_back(c[std::min(i, c.size() - 1)]), vertices.push_back(v[std::min(i, v.size() - 1)]);
    }
    return {upload(start), upload(cells), upload(vertices), upload(local), int(start.size() - 1)};
}

// Mesh first: a thread owns one cell, one vertex and one edge of its tile and walks down the levels.
// The cell and vertex sums pass through shared memory; two buffers make one barrier a step enough.
template <bool Exact>
__global__ void __launch_bounds__(tile, 3) advection_tiled(Advection a, Tiles t) {
    using P = Pack<false>;
    __shared__ double shared[2][3][P::size][tile];
    int b = blockIdx.x, i = threadIdx.x, e = min(t.start[b] + i, t.start[b + 1] - 1), c = t.cells[b * tile + i],
        local = t.local[e];
    Edge<false, Exact> edge(a, e);
    Row<false, 3> cell(a.c2e, a.bln, c, a.sc);
    Row<false, 6> vertex(a.v2e, a.rot, t.vertices[b * tile + i], a.sv);
    PERFTESTS_ROLLED for (int z = 0, p = 0; z < K; z += P::size, p ^= 1) {
        edge.load(a, z);
        P wc = P::load(a.wc, c, z, a.sc), kc = cell.sum(a.ke, z, a.se), zeta = vertex.sum(a.vn, z, a.se);
        if (z + 4 < K) PERFTESTS_UNROLL for (int y = z + 4; y < z + 8; ++y) {
                int o = e + y * a.se;
                prefetch(a.ke + o), prefetch(a.vt + o), prefetch(a.dz + o), prefetch(a.vn + o),
                    prefetch(a.vh + e + (y + 1) * a.sh), prefetch(a.wc + c + y * a.sc);
            }
        PERFTESTS_UNROLL for (int j = 0; j < P::size; ++j) shared[p][0][j][i] = zeta[j], shared[p][1][j][i] = kc[j],
                                                           shared[p][2][j][i] = wc[j];
        __syncthreads();
        auto get = [&](int field, int byte) {
            P r;
            PERFTESTS_UNROLL for (int j = 0; j < P::size; ++j) r[j] = shared[p][field][j][local >> 8 * byte & 255];
            return r;
        };
        edge.finish(a, z, get(0, 2), get(0, 3), get(1, 0), get(1, 1), get(2, 0), get(2, 1));
    }
}
template <bool LF, bool Exact>
void advection(Advection const& a, int edges, Tiles const& t) {
    if constexpr (LF)
        advection_recomputed<Exact><<<(edges + 7) / 8, 128>>>(a, edges);
    else
        advection_tiled<Exact><<<t.count, tile>>>(a, t);
}

template <bool LF, bool Exact>
struct prepared {
    static auto of(arrays<LF> const& a) {
        Advection const all{a.e2c.data,
                            a.e2v.data,
                            a.c2e.data,
                            a.v2e.data,
                            a.e2e.data,
                            a.out[0].data,
                            a.vn.data,
                            a.energy.data,
                            a.vt.data,
                            a.dz.data,
                            a.vn_half.data,
                            a.w_cell.data,
                            a.to_cell.data,
                            a.curl.data,
                            a.gradient.data,
                            a.to_edge.data,
                            a.grad_div.data,
                            a.coriolis,
                            a.area,
                            a.orientation,
                            a.inverse_length,
                            static_cast<int>(a.vn.stride),
                            static_cast<int>(a.w_cell.stride),
                            static_cast<int>(a.vorticity.stride),
                            static_cast<int>(a.vn_half.stride),
                            icon::cfl_limit};
        std::vector<std::shared_ptr<void>> lists;
        Tiles const tiles = make_tiles(a.mesh->e2c, a.mesh->e2v, [&](std::vector<int> const& list) {
            void* const data = lists.emplace_back(target::allocate(list.size() * sizeof(int))).get();
            cudaMemcpy(data, list.data(), list.size() * sizeof(int), cudaMemcpyHostToDevice);
            return static_cast<Ix>(data);
        });
        return [all, tiles, lists, &a] { advection<LF, Exact>(all, a.edges, tiles); };
    }
};

bool const is_enrolled = enrol_forms<prepared>("vn_advection");

}  // namespace
}  // namespace perftests::dynamics::twin
