// The hand-written CUDA twin of diffusion: a tile with its halo in registers, all loads before the first store.
#include "cuda/tile.hpp"
#include "diffusion.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

template <class T, class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::min_blocks)
    diffusion(T* __restrict__ out, T const* __restrict__ u_field, T const* __restrict__ nu_field, layout at) {
    await_earlier_kernel();
    constexpr int columns = Tiling::columns;
    constexpr int rows = Tiling::rows;
    constexpr int side = columns > 1 ? 2 : 1;
    int const columns_left = at.ni - Tiling::first_i();
    int const rows_left = at.nj - Tiling::first_j();
    if (columns_left <= 0 || rows_left <= 0) return;
    int const offset = Tiling::offset(at);

    // The compiler drops the corners, which nothing reads, and shares equal Laplacians and fluxes.
    T tile[rows + 4][columns + 4];
#pragma unroll
    for (int r = 0; r < rows + 4; ++r) {
        T const* const line = u_field + offset + (r - 2) * at.row;
        auto const middle = load_chunk<columns>(line);
#pragma unroll
        for (int c = 0; c < columns; ++c) tile[r][c + 2] = middle[c];
#pragma unroll
        for (int c = 0; c < 2; c += side) {
            auto const west = load_chunk<side>(line - 2 + c);
            auto const east = load_chunk<side>(line + columns + c);
#pragma unroll
            for (int n = 0; n < side; ++n) {
                tile[r][c + n] = west[n];
                tile[r][columns + 2 + c + n] = east[n];
            }
        }
    }
    auto const u = [&](int c, int r) { return tile[r + 2][c + 2]; };
    auto const lap = [&](int c, int r) {
        return five_point(u(c, r), u(c + 1, r), u(c - 1, r), u(c, r + 1), u(c, r - 1));
    };
    auto const fx = [&](int c, int r) { return limited(u(c, r), u(c + 1, r), lap(c, r), lap(c + 1, r)); };
    auto const fy = [&](int c, int r) { return limited(u(c, r), u(c, r + 1), lap(c, r), lap(c, r + 1)); };

    chunk<T, columns> results[rows];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
        auto const nu = load_chunk<columns>(nu_field + offset + r * at.row);
#pragma unroll
        for (int c = 0; c < columns; ++c) {
            results[r][c] = u(c, r) - nu[c] * (fx(c, r) - fx(c - 1, r) + fy(c, r) - fy(c, r - 1));
        }
    }
    store_tile(out + offset, at.row, results, columns_left, rows_left);
}

template <class T, class Tiling>
void launch(storage<T> const& fields) {
    launched(diffusion<T, Tiling>, Tiling::grid(fields.size), Tiling::block())(
        fields.arrays[0].zero, fields.arrays[1].zero, fields.arrays[2].zero, layout_of(fields));
}

template <class T, class... Tilings>
bool enrol_tilings() {
    return (enrol_for<padded_arrays, T>("diffusion", Tilings::name(), launch<T, Tilings>) && ...);
}

bool const enrolled = enrol_tilings<double, tiling<1, 8, 128, 1, 6>, tiling<1, 4, 128, 2, 4>, tiling<2, 4, 64, 2, 5>,
                                    tiling<2, 4, 128, 1, 4>, tiling<2, 8, 64, 2, 3>>() &&
                      enrol_tilings<float, tiling<1, 8, 128, 1, 8>, tiling<2, 8, 64, 2, 6>, tiling<4, 4, 32, 4, 6>,
                                    tiling<4, 4, 128, 1, 5>, tiling<4, 8, 32, 4, 4>>() &&
                      enrol_for<padded_arrays, double>("launch", "twin/bare", launch<double, tiling<1, 8, 128, 1, 6>>);

}  // namespace
}  // namespace perftests
