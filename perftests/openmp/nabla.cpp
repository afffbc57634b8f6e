// The hand-written OpenMP twin of nabla. A vertex finds its columns once, and then runs up them in packs.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "harness/columns.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_registry.hpp"
#include "harness/mesh_storage.hpp"
#include "openmp/pack.hpp"

namespace perftests::openmp_nabla {
namespace {

/// Offsets of columns. A missing slot repeats the vertex itself and edge 0, with a weight of 0.
template <class T>
struct neighbourhood {
    std::array<std::ptrdiff_t, mesh::slots> edges;
    std::array<std::ptrdiff_t, mesh::slots> far_ends;
    std::array<T, mesh::slots> weights;
};

template <class T>
neighbourhood<T> around(padded_columns<T> const& fields, int v) {
    neighbourhood<T> result{};
    T const scale = T{0.5} / fields.volumes[v];
    for (int slot = 0; slot < mesh::slots; ++slot) {
        int const e = fields.v2e(v, slot);
        bool const is_present = e != mesh::missing;
        result.edges[slot] = (is_present ? e : 0) * fields.p.stride;
        result.far_ends[slot] = (is_present ? fields.e2v(e, 0) + fields.e2v(e, 1) - v : v) * fields.p.stride;
        result.weights[slot] = fields.signs(v, slot) * scale;
    }
    return result;
}

/// Prefetches the columns of the vertex that is `Ahead` further on, which gained a tenth on two Xeon cores.
template <stores Stores, int Ahead, class T>
void run_share(padded_columns<T> const& fields, int begin, int end) {
    T const* const p = fields.p.zero;
    T const* const normal_x = fields.normal[0].zero;
    T const* const normal_y = fields.normal[1].zero;
    // The padding is computed too, so that every cache line is stored whole.
    std::ptrdiff_t const pitch = fields.p.stride;
    for (int v = begin; v < end; ++v) {
        neighbourhood<T> const near = around(fields, v);
        neighbourhood<T> const next = around(fields, std::min(v + Ahead, end - 1));
        std::ptrdiff_t const newest = std::ranges::max(next.far_ends);
        T* const out_x = &fields.out[0](v, 0);
        T* const out_y = &fields.out[1](v, 0);
        for (std::ptrdiff_t k = 0; k < pitch; k += lanes<T>) {
            if (k % line_length<T> == 0) {
                __builtin_prefetch(p + newest + k);
#pragma GCC unroll 6
                for (std::ptrdiff_t const edge : next.edges) {
                    __builtin_prefetch(normal_x + edge + k);
                    __builtin_prefetch(normal_y + edge + k);
                }
            }
            pack<T> const centre = load(p + v * pitch + k);
            pack<T> x{};
            pack<T> y{};
#pragma GCC unroll 6
            for (int slot = 0; slot < mesh::slots; ++slot) {
                pack<T> const mean = near.weights[slot] * (centre + load(p + near.far_ends[slot] + k));
                x += mean * load(normal_x + near.edges[slot] + k);
                y += mean * load(normal_y + near.edges[slot] + k);
            }
            store<Stores>(out_x + k, x);
            store<Stores>(out_y + k, y);
        }
    }
}

template <stores Stores, int Ahead>
struct run {
    template <class T>
    void operator()(padded_columns<T> const& fields) const {
        std::ptrdiff_t const vertices = fields.p.count;
#pragma omp parallel
        {
            auto const share = [&](int thread) { return static_cast<int>(vertices * thread / omp_get_num_threads()); };
            run_share<Stores, Ahead>(fields, share(omp_get_thread_num()), share(omp_get_thread_num() + 1));
            finish_stores();
        }
    }
};

template <stores Stores, int Ahead>
bool enrol_twin() noexcept {
    std::string const name = Stores == stores::plain ? "twin/plain" : "twin/streaming";
    return enrol_on_mesh<padded_columns>("nabla", name + "_ahead" + std::to_string(Ahead), run<Stores, Ahead>{});
}

bool const enrolled =
    enrol_twin<stores::plain, 1>() && enrol_twin<stores::streaming, 1>() && enrol_twin<stores::streaming, 3>();

}  // namespace
}  // namespace perftests::openmp_nabla
