// Host memory and parallel loops over it. The references use them whatever device is measured.
#pragma once

#include <cstddef>

#include "harness/array.hpp"

namespace perftests::host {

/// Untouched memory on huge pages, aligned to 256 bytes. A pack that overhangs its end can be read.
buffer allocate(std::size_t bytes);

/// Calls `visit(j, k)` for each row, halo included. Threads take contiguous parts of `array`, for first touch.
template <class T>
void for_each_row(array_ref<T> array, shape size, auto const& visit) {
    int const rows = size.nj + 2 * size.halo;
    bool const j_is_inner = array.stride_j <= array.stride_k;
#pragma omp parallel for schedule(static)
    for (int n = 0; n < rows * size.nk; ++n) {
        visit((j_is_inner ? n % rows : n / size.nk) - size.halo, j_is_inner ? n / rows : n % size.nk);
    }
}

template <class T>
void fill_random(array_ref<T> array, shape size, int seed, T amplitude) {
    for_each_row(array, size, [=](int j, int k) {
        for (int i = -size.halo; i < size.ni + size.halo; ++i) array(i, j, k) = noise(seed, amplitude, i, j, k);
    });
}

}  // namespace perftests::host
