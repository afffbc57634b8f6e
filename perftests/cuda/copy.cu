// The hand-written CUDA twin of copy.
#include "cuda/tile.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

template <class T, class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::min_blocks)
    copy(T* __restrict__ out, T const* __restrict__ in, layout at) {
    await_earlier_kernel();
    int const columns_left = at.ni - Tiling::first_i();
    int const rows_left = at.nj - Tiling::first_j();
    if (columns_left <= 0 || rows_left <= 0) return;
    int const offset = Tiling::offset(at);

    chunk<T, Tiling::columns> values[Tiling::rows];
#pragma unroll
    for (int r = 0; r < Tiling::rows; ++r) values[r] = load_chunk<Tiling::columns>(in + offset + r * at.row);
    store_tile(out + offset, at.row, values, columns_left, rows_left);
}

template <class T, class Tiling>
void launch(storage<T> const& fields) {
    launched(copy<T, Tiling>, Tiling::grid(fields.size), Tiling::block())(fields.arrays[0].zero, fields.arrays[1].zero,
                                                                          layout_of(fields));
}

template <class T, class... Tilings>
bool enrol_tilings() {
    return (enrol_for<padded_arrays, T>("copy", Tilings::name(), launch<T, Tilings>) && ...);
}

bool const enrolled =
    enrol_tilings<double, tiling<2, 1, 128, 2, 8>, tiling<2, 2, 64, 4, 8>, tiling<2, 4, 128, 1, 12>>() &&
    enrol_tilings<float, tiling<4, 1, 128, 2, 8>, tiling<4, 2, 32, 8, 8>, tiling<4, 4, 128, 1, 12>>();

}  // namespace
}  // namespace perftests
