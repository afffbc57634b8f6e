// The hand-written CUDA twin of nabla, in both layouts. A thread recomputes the values on its vertex's edges, and keeps
// their indices in registers over several levels.
#include <string>

#include "cuda/tile.hpp"
#include "harness/columns.hpp"
#include "harness/launch.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_registry.hpp"
#include "harness/mesh_storage.hpp"

namespace perftests::cuda_nabla {
namespace {

/// Every benchmark's offsets fit in 32 bits.
template <class T>
struct inputs {
    columns_ref<int const> e2v;
    columns_ref<int const> v2e;
    columns_ref<T const> signs;
    T const* volumes;
    int levels;
    int vertex_pitch;
    int edge_pitch;
};

/// A missing slot repeats the vertex itself and edge 0, with a weight of 0.
template <class T>
struct neighbourhood {
    int edges[mesh::slots];
    int far_ends[mesh::slots];
    T weights[mesh::slots];

    /// The indices come multiplied by `stride`.
    __device__ neighbourhood(inputs<T> const& in, int v, int stride) {
        T const scale = T{0.5} / in.volumes[v];
#pragma unroll
        for (int slot = 0; slot < mesh::slots; ++slot) {
            int const entry = in.v2e(v, slot);
            int const e = max(entry, 0);
            int const far_end = in.e2v(e, 0) + in.e2v(e, 1) - v;
            edges[slot] = e * stride;
            far_ends[slot] = (entry == mesh::missing ? v : far_end) * stride;
            weights[slot] = in.signs(v, slot) * scale;
        }
    }

    /// Computes `Width` adjacent elements. `own` is the vertex's index times the stride.
    template <int Width>
    __device__ void apply(T* out_x, T* out_y, T const* p, T const* normal_x, T const* normal_y, int own) const {
        auto const centre = load_chunk<Width>(p + own);
        chunk<T, Width> x{};
        chunk<T, Width> y{};
#pragma unroll
        for (int slot = 0; slot < mesh::slots; ++slot) {
            auto const far = load_chunk<Width>(p + far_ends[slot]);
            auto const along_x = load_chunk<Width>(normal_x + edges[slot]);
            auto const along_y = load_chunk<Width>(normal_y + edges[slot]);
#pragma unroll
            for (int n = 0; n < Width; ++n) {
                T const mean = weights[slot] * (centre[n] + far[n]);
                x[n] += mean * along_x[n];
                y[n] += mean * along_y[n];
            }
        }
        store_chunk(out_x + own, x, Width);
        store_chunk(out_y + own, y, Width);
    }
};

/// The blocks of one range of vertices follow each other, so that all but the first find its tables in the cache.
template <class T, int Levels, int Threads, int MinBlocks>
__global__ void __launch_bounds__(Threads, MinBlocks)
    by_index(T* __restrict__ out_x, T* __restrict__ out_y, T const* __restrict__ p, T const* __restrict__ normal_x,
             T const* __restrict__ normal_y, inputs<T> in) {
    await_earlier_kernel();
    int const v = blockIdx.y * Threads + threadIdx.x;
    if (v >= in.v2e.count) return;
    neighbourhood<T> const near(in, v, 1);
    int const first = blockIdx.x * Levels;
    int const end = min(first + Levels, in.levels);
#pragma unroll 1
    for (int k = first; k < end; ++k) {
        int const on_vertices = k * in.vertex_pitch;
        int const on_edges = k * in.edge_pitch;
        near.template apply<1>(out_x + on_vertices, out_y + on_vertices, p + on_vertices, normal_x + on_edges,
                               normal_y + on_edges, v);
    }
}

/// `Lanes` threads share a column, and take `Width` levels at a time. The last chunk may reach into the padding.
template <class T, int Width, int Lanes, int Threads, int MinBlocks>
__global__ void __launch_bounds__(Threads, MinBlocks)
    by_level(T* __restrict__ out_x, T* __restrict__ out_y, T const* __restrict__ p, T const* __restrict__ normal_x,
             T const* __restrict__ normal_y, inputs<T> in) {
    await_earlier_kernel();
    int const thread = blockIdx.x * Threads + threadIdx.x;
    int const v = thread / Lanes;
    if (v >= in.v2e.count) return;
    neighbourhood<T> const near(in, v, in.vertex_pitch);
#pragma unroll 1
    for (int k = thread % Lanes * Width; k < in.levels; k += Lanes * Width) {
        near.template apply<Width>(out_x + k, out_y + k, p + k, normal_x + k, normal_y + k, v * in.vertex_pitch);
    }
}

template <class T, fastest Layout, int Alignment>
void launch(auto kernel, dim3 grid, int threads, mesh_arrays<T, Layout, Alignment> const& fields) {
    auto const pitch = [](columns_ref<T> field) {
        return static_cast<int>(Layout == fastest::levels ? field.stride : field.stride_k);
    };
    inputs<T> const in{fields.e2v,      fields.v2e,      fields.signs,           fields.volumes,
                       fields.p.levels, pitch(fields.p), pitch(fields.normal[0])};
    launched(kernel, grid, threads)(fields.out[0].zero, fields.out[1].zero, fields.p.zero, fields.normal[0].zero,
                                    fields.normal[1].zero, in);
}

std::string block_name(int threads, int min_blocks) {
    return "_block" + std::to_string(threads) + "_min" + std::to_string(min_blocks);
}

template <class T, int Levels, int Threads, int MinBlocks>
bool enrol_by_index() {
    std::string const name = "twin/index_levels" + std::to_string(Levels) + block_name(Threads, MinBlocks);
    return enrol_on_mesh_for<padded_levels, T>("nabla", name, [](padded_levels<T> const& fields) {
        dim3 const grid((fields.p.levels - 1) / Levels + 1, (fields.p.count - 1) / Threads + 1);
        launch(by_index<T, Levels, Threads, MinBlocks>, grid, Threads, fields);
    });
}

template <class T, int Width, int Lanes, int Threads, int MinBlocks>
bool enrol_by_level() {
    std::string const name =
        "twin/levels_" + std::to_string(Lanes) + "x" + std::to_string(Width) + block_name(Threads, MinBlocks);
    return enrol_on_mesh_for<padded_columns, T>("nabla", name, [](padded_columns<T> const& fields) {
        dim3 const grid((fields.p.count * Lanes - 1) / Threads + 1);
        launch(by_level<T, Width, Lanes, Threads, MinBlocks>, grid, Threads, fields);
    });
}

template <class T>
bool enrol_twins() {
    constexpr int wide = 16 / sizeof(T);
    return enrol_by_index<T, 8, 128, 6>() && enrol_by_index<T, 8, 256, 4>() && enrol_by_index<T, 4, 256, 3>() &&
           enrol_by_index<T, 16, 256, 3>() && enrol_by_index<T, 8, 512, 1>() &&
           enrol_by_level<T, wide, 16 / wide, 128, 4>() && enrol_by_level<T, wide, 16 / wide, 256, 3>() &&
           enrol_by_level<T, wide / 2, 32 / wide, 256, 3>() && enrol_by_level<T, wide, 20, 320, 2>();
}

bool const enrolled = enrol_twins<double>() && enrol_twins<float>();

}  // namespace
}  // namespace perftests::cuda_nabla
