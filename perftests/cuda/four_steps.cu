// The hand-written CUDA twin of four steps. A warp walks down a strip, and each step keeps its last two rows in
// registers. Neighbours in i come by shuffle, so the warp's outer lanes are halo.
#include <string>

#include "cuda/tile.hpp"
#include "four_steps.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

constexpr int warp = 32;
constexpr int threads = 128;

/// A thread a point of the halo: first the whole rows below and above, then the ends of the interior's rows.
template <class T>
__global__ void wrap_level(array_ref<T> array, shape size) {
    await_earlier_kernel();
    constexpr int sides = 2 * step_count;
    auto const beyond = [](int n, int length) { return n < step_count ? n - step_count : length + n - step_count; };
    auto const inside = [](int n, int length) { return n < 0 ? n + length : n < length ? n : n - length; };
    int const width = size.ni + sides;
    int const n = blockIdx.x * threads + threadIdx.x;
    int const end = n - sides * width;
    if (end >= sides * size.nj) return;
    int const i = end < 0 ? n % width - step_count : beyond(end % sides, size.ni);
    int const j = end < 0 ? beyond(n / width, size.nj) : end / sides;
    array(i, j, blockIdx.y) = array(inside(i, size.ni), inside(j, size.nj), blockIdx.y);
}

}  // namespace

template <class T>
void wrap(array_ref<T> array, shape size) {
    int const points = 2 * step_count * (size.ni + 2 * step_count + size.nj);
    launched(wrap_level<T>, dim3((points - 1) / threads + 1, size.nk), threads)(array, size);
}

template void wrap(array_ref<float>, shape);
template void wrap(array_ref<double>, shape);

namespace {

template <int Columns, int Rows, int Ahead>
struct walk {
    static_assert(step_count % Columns == 0, "the halo must be whole lanes");
    static_assert(Rows <= padded_arrays<float>::spare_rows, "the last strip would read beyond the arrays");

    static constexpr int columns = Columns;
    static constexpr int rows = Rows;
    static constexpr int ahead = Ahead;
    static constexpr int width = warp * Columns - 2 * step_count;  ///< The columns that a warp writes.

    static std::string name() {
        return "twin/strip" + std::to_string(Columns) + "x" + std::to_string(Rows) + "_ahead" + std::to_string(Ahead);
    }
};

template <class T, int Columns>
__device__ chunk<T, Columns> step_row(chunk<T, Columns> south, chunk<T, Columns> centre, chunk<T, Columns> north) {
    T line[Columns + 2];
    line[0] = __shfl_up_sync(~0U, centre[Columns - 1], 1);
    line[Columns + 1] = __shfl_down_sync(~0U, centre[0], 1);
#pragma unroll
    for (int c = 0; c < Columns; ++c) line[c + 1] = centre[c];
    chunk<T, Columns> next;
#pragma unroll
    for (int c = 0; c < Columns; ++c) next[c] = diffused<T>(line[c + 1], line[c + 2], line[c], north[c], south[c]);
    return next;
}

template <class T, class Walk>
__global__ void __launch_bounds__(threads)
    four_steps(T* __restrict__ out, T const* __restrict__ u, layout at, int strips) {
    await_earlier_kernel();
    constexpr int columns = Walk::columns;
    constexpr int rows_read = Walk::rows + 2 * step_count;
    int const task = (blockIdx.x * threads + threadIdx.x) / warp;
    int const first_j = task / strips * Walk::rows;
    if (first_j >= at.nj) return;
    int const in_strip = static_cast<int>(threadIdx.x % warp) * columns - step_count;
    int const first_i = task % strips * Walk::width + in_strip;
    int const columns_left = in_strip >= 0 && in_strip < Walk::width ? at.ni - first_i : 0;
    int const offset = first_i + first_j * at.row + static_cast<int>(blockIdx.y) * at.plane;

    chunk<T, columns> loaded[Walk::ahead];
    chunk<T, columns> south[step_count] = {};
    chunk<T, columns> centre[step_count] = {};
#pragma unroll
    for (int r = 0; r < Walk::ahead; ++r) loaded[r] = load_chunk<columns>(u + offset + (r - step_count) * at.row);
#pragma unroll
    for (int r = 0; r < rows_read; ++r) {
        auto newest = loaded[r % Walk::ahead];
        if (r + Walk::ahead < rows_read) {
            loaded[r % Walk::ahead] = load_chunk<columns>(u + offset + (r + Walk::ahead - step_count) * at.row);
        }
#pragma unroll
        for (int s = 0; s < step_count; ++s) {
            auto const north = newest;
            if (r >= 2 * s + 2) newest = step_row(south[s], centre[s], north);
            south[s] = centre[s];
            centre[s] = north;
        }
        if (int const j = r - 2 * step_count; j >= 0) {
            store_chunk(out + offset + j * at.row, newest, first_j + j < at.nj ? columns_left : 0);
        }
    }
}

template <class T, class Walk>
void launch(storage<T> const& fields) {
    shape const size = fields.size;
    int const strips = (size.ni - 1) / Walk::width + 1;
    int const warps = strips * ((size.nj - 1) / Walk::rows + 1);
    wrap(fields.arrays[1], size);
    launched(four_steps<T, Walk>, dim3((warps * warp - 1) / threads + 1, size.nk), threads)(
        fields.arrays[0].zero, fields.arrays[1].zero, layout_of(fields), strips);
}

template <class T, class... Walks>
bool enrol_walks() {
    return (enrol_for<padded_arrays, T>("four_steps", Walks::name(), launch<T, Walks>) && ...);
}

bool const enrolled = enrol_walks<double, walk<2, 32, 8>, walk<2, 32, 4>, walk<2, 64, 8>>() &&
                      enrol_walks<float, walk<2, 32, 8>, walk<2, 64, 8>, walk<4, 32, 8>>();

}  // namespace
}  // namespace perftests
