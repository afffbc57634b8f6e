// The hand-written OpenMP twin of vertical advection: both sweeps on one strip of columns, with scratch in the cache.
#include "advection.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"
#include "openmp/scratch.hpp"

namespace perftests {
namespace {

/// Solves up to `Columns` columns from (`first`, `j`). Unless `Ahead` is zero, it prefetches that many levels up.
template <int Columns, int Ahead, class T>
[[gnu::flatten]] void solve_strip(storage<T> const& fields, int first, int j) {
    int const nk = fields.size.nk;
    int const width = std::min(Columns, fields.size.ni - first);
    std::ptrdiff_t const plane = fields.arrays[0].stride_k;
    T* const stage = &fields.arrays[0](first, j, 0);
    T const* const u = &fields.arrays[1](first, j, 0);
    T const* const w = &fields.arrays[2](first, j, 0);
    T const* const pos = &fields.arrays[3](first, j, 0);
    T const* const tend = &fields.arrays[4](first, j, 0);

    // A level of zeros beyond each end lets the first and last levels share the loops of the others.
    auto const scratch = scratch_rows<T, 3>((nk + 2) * Columns);
    auto const level_of = [](T* values, int k) { return values + std::ptrdiff_t{k + 1} * Columns; };
    T* const weights = scratch[2];
    for (T* const zeros : {level_of(scratch[0], -1), level_of(scratch[1], -1), level_of(scratch[1], nk), weights}) {
        std::fill_n(zeros, Columns, T{0});
    }

    for (int k = 0; k < nk; ++k) {
        std::ptrdiff_t const here = k * plane;
        std::ptrdiff_t const below = std::max(k - 1, 0) * plane;
        std::ptrdiff_t const above = std::min(k + 1, nk - 1) * plane;
        T const is_open = k + 1 < nk ? 1 : 0;
        T* const c = level_of(scratch[0], k);
        T* const d = level_of(scratch[1], k);
        for (int i = 0; i < width; i += lanes<T>) {
            if constexpr (Ahead > 0) {
                std::ptrdiff_t const later = std::min(k + Ahead, nk - 1) * plane + i;
                std::ptrdiff_t const above_later = std::min(k + Ahead + 1, nk - 1) * plane + i;
                __builtin_prefetch(u + above_later);
                __builtin_prefetch(w + above_later + 1);
                __builtin_prefetch(pos + later);
                __builtin_prefetch(tend + later);
                __builtin_prefetch(stage + later);
            }
            pack<T> const upper = is_open * face_weight(load(w + above + i), load(w + above + i + 1));
            auto const level =
                eliminate_level<T>({load(c + i - Columns), load(d + i - Columns)}, load(weights + i), upper,
                                   load(u + below + i), load(u + here + i), load(u + above + i),
                                   source_term<T>(load(pos + here + i), load(tend + here + i), load(stage + here + i)));
            store(weights + i, upper);
            store(c + i, level.c);
            store(d + i, level.d);
        }
    }

    for (int k = nk - 1; k >= 0; --k) {
        T const* const c = level_of(scratch[0], k);
        T* const d = level_of(scratch[1], k);
        T const* const pos_row = pos + k * plane;
        T* const stage_row = stage + k * plane;
        std::ptrdiff_t const later = -std::min(Ahead, k) * plane;
        write_row<stores::plain>(stage_row, width, [=](int i) {
            if constexpr (Ahead > 0) {
                __builtin_prefetch(pos_row + later + i);
                __builtin_prefetch(stage_row + later + i);
            }
            pack<T> const x = load(d + i) - load(c + i) * load(d + i + Columns);
            store(d + i, x);
            return new_stage<T>(x, load(pos_row + i));
        });
    }
}

template <int Columns, int Ahead, class T>
void advection(storage<T> const& fields) {
    int const strips = (fields.size.ni - 1) / Columns + 1;
#pragma omp parallel for schedule(static)
    for (int n = 0; n < strips * fields.size.nj; ++n) {
        solve_strip<Columns, Ahead>(fields, n % strips * Columns, n / strips);
    }
}

template <int Columns, int Ahead>
bool enrol_strips() noexcept {
    std::string const name = "twin/strip" + std::to_string(Columns) + "_ahead" + std::to_string(Ahead);
    return enrol<padded_arrays>("advection", name, [](auto const& fields) { advection<Columns, Ahead>(fields); });
}

bool const enrolled =
    enrol_strips<128, 0>() && enrol_strips<128, 2>() && enrol_strips<256, 1>() && enrol_strips<512, 1>();

}  // namespace
}  // namespace perftests
