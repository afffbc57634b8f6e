// The hand-written CUDA twin of weno. A warp walks up a strip and computes each face's flux once: the flux in j stays
// in a register for the next row, and the flux through a thread's eastern face comes from the next lane.
#include "cuda/tile.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "weno.hpp"

namespace perftests {
namespace {

constexpr unsigned all_lanes = 0xffffffff;

/// What one row needs from memory, beside the rows of `q` that earlier ones loaded.
template <class T, int Columns>
struct row_inputs {
    T west[3];
    T east[2];
    chunk<T, Columns> u;
    chunk<T, Columns> v_north;
    chunk<T, Columns> q_north;
};

template <int Columns, class T>
__device__ row_inputs<T, Columns> load_row(T const* q, T const* u, T const* v, int row) {
    row_inputs<T, Columns> in;
    in.west[0] = q[-3];
    if constexpr (Columns > 1) {
        auto const west = load_chunk<2>(q - 2);
        auto const east = load_chunk<2>(q + Columns);
        in.west[1] = west[0], in.west[2] = west[1], in.east[0] = east[0], in.east[1] = east[1];
    } else {
        in.west[1] = q[-2], in.west[2] = q[-1], in.east[0] = q[1], in.east[1] = q[2];
    }
    in.u = load_chunk<Columns>(u);
    in.v_north = load_chunk<Columns>(v + row);
    in.q_north = load_chunk<Columns>(q + 3 * row);
    return in;
}

template <class T, class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::min_blocks)
    weno(T* __restrict__ out, T const* __restrict__ q, T const* __restrict__ u, T const* __restrict__ v, layout at) {
    await_earlier_kernel();
    constexpr int columns = Tiling::columns;
    constexpr int rows = Tiling::rows;
    static_assert(rows <= 32, "a lane holds the strip's last face for one row");
    int const lane = threadIdx.x % 32;
    int const columns_left = at.ni - Tiling::first_i();
    int const rows_left = at.nj - Tiling::first_j();
    // Only whole warps leave, since the shuffles need every lane.
    if (columns_left + lane * columns <= 0 || rows_left <= 0) return;
    int const offset = Tiling::offset(at);
    out += offset, q += offset, u += offset, v += offset;

    // Rows r - 3 to r + 2 of `q` while row r is computed.
    chunk<T, columns> window[6];
#pragma unroll
    for (int n = 0; n < 6; ++n) window[n] = load_chunk<columns>(q + (n - 3) * at.row);
    auto const flux_j = [&](T velocity, int c) {
        return weno_flux<T>(velocity, window[0][c], window[1][c], window[2][c], window[3][c], window[4][c],
                            window[5][c]);
    };
    auto south = load_chunk<columns>(v);
    auto next = load_row<columns>(q, u, v, at.row);

    // No lane owns the face at the strip's eastern end, so lane r computes it for row r, all rows at once.
    int const end = (32 - lane) * columns + lane % rows * at.row;
    T const last_faces = weno_flux<T>(u[end], q[end - 3], q[end - 2], q[end - 1], q[end], q[end + 1], q[end + 2]);
#pragma unroll
    for (int c = 0; c < columns; ++c) south[c] = flux_j(south[c], c);

#pragma unroll
    for (int r = 0; r < rows; ++r) {
        auto const in = next;
        if (r + 1 < rows) {
            int const ahead = (r + 1) * at.row;
            next = load_row<columns>(q + ahead, u + ahead, v + ahead, at.row);
        }

        auto const cell = [&](int c) {
            return c < 0 ? in.west[c + 3] : c < columns ? window[3][c] : in.east[c - columns];
        };
        T fx[columns + 1];
#pragma unroll
        for (int c = 0; c < columns; ++c) {
            fx[c] = weno_flux<T>(in.u[c], cell(c - 3), cell(c - 2), cell(c - 1), cell(c), cell(c + 1), cell(c + 2));
        }
        T const neighbour = __shfl_down_sync(all_lanes, fx[0], 1);
        T const last_face = __shfl_sync(all_lanes, last_faces, r);
        fx[columns] = lane == 31 ? last_face : neighbour;

#pragma unroll
        for (int n = 0; n < 5; ++n) window[n] = window[n + 1];
        window[5] = in.q_north;
        chunk<T, columns> result;
#pragma unroll
        for (int c = 0; c < columns; ++c) {
            T const north = flux_j(in.v_north[c], c);
            result[c] = fx[c + 1] - fx[c] + north - south[c];
            south[c] = north;
        }
        store_chunk(out + r * at.row, result, r < rows_left ? columns_left : 0);
    }
}

template <class T, class Tiling>
void launch(storage<T> const& fields) {
    launched(weno<T, Tiling>, Tiling::grid(fields.size), Tiling::block())(
        fields.arrays[0].zero, fields.arrays[1].zero, fields.arrays[2].zero, fields.arrays[3].zero, layout_of(fields));
}

template <class T, class... Tilings>
bool enrol_tilings() {
    return (enrol_for<padded_arrays, T>("weno", Tilings::name(), launch<T, Tilings>) && ...);
}

bool const enrolled = enrol_tilings<double, tiling<1, 8, 128, 1, 6>, tiling<1, 16, 128, 1, 6>, tiling<1, 32, 128, 1, 5>,
                                    tiling<2, 8, 64, 2, 4>, tiling<2, 16, 64, 2, 4>>() &&
                      enrol_tilings<float, tiling<1, 16, 128, 1, 10>, tiling<2, 8, 64, 2, 8>, tiling<2, 16, 64, 2, 8>,
                                    tiling<4, 8, 32, 4, 5>, tiling<4, 16, 32, 4, 5>>();

}  // namespace
}  // namespace perftests
