// The hand-written OpenMP twins of diffusion: one recomputes the Laplacian, the other keeps its last rows.
#include "diffusion.hpp"

#include <cstddef>
#include <utility>

#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"
#include "openmp/scratch.hpp"

namespace perftests {
namespace {

template <class T>
pack<T> laplacian_at(T const* u, std::ptrdiff_t row) {
    return five_point(load(u), load(u + 1), load(u - 1), load(u + row), load(u - row));
}

/// Asks for what the next row will be the first to read.
template <class T>
void prefetch_next_row(T const* u, T const* nu, std::ptrdiff_t row) {
    __builtin_prefetch(u + 3 * row);
    __builtin_prefetch(nu + row);
}

template <stores Stores, class T>
[[gnu::flatten]] void fused(storage<T> const& fields, int k, int j_begin, int j_end) {
    std::ptrdiff_t const row = fields.arrays[1].stride_j;
    for (int j = j_begin; j < j_end; ++j) {
        T const* const u_row = &fields.arrays[1](0, j, k);
        T const* const nu = &fields.arrays[2](0, j, k);
        write_row<Stores>(&fields.arrays[0](0, j, k), fields.size.ni, [=](int i) {
            T const* const u = u_row + i;
            prefetch_next_row(u, nu + i, row);
            auto const centre = load(u);
            auto const lap = laplacian_at(u, row);
            auto const east = limited(centre, load(u + 1), lap, laplacian_at(u + 1, row));
            auto const west = limited(load(u - 1), centre, laplacian_at(u - 1, row), lap);
            auto const north = limited(centre, load(u + row), lap, laplacian_at(u + row, row));
            auto const south = limited(load(u - row), centre, laplacian_at(u - row, row), lap);
            return centre - load(nu + i) * (east - west + north - south);
        });
    }
}

/// Each row's loop also computes the next row's Laplacian, and leaves its northern flux for the next row.
template <stores Stores, class T>
[[gnu::flatten]] void rolling(storage<T> const& fields, int k, int j_begin, int j_end) {
    int const ni = fields.size.ni;
    std::ptrdiff_t const row = fields.arrays[1].stride_j;
    auto const scratch = scratch_rows<T, 3>(ni);
    T* laps = scratch[0];
    T* next_laps = scratch[1];
    T* const fluxes = scratch[2];

    for (int i = 0; i < ni; i += lanes<T>) {
        T const* const u = &fields.arrays[1](i, j_begin, k);
        auto const lap = laplacian_at(u, row);
        store(laps + i, lap);
        store(fluxes + i, limited(load(u - row), load(u), laplacian_at(u - row, row), lap));
    }
    auto const fill_ends = [&](T* to, T const* u) {
        for (int const i : {-1, ni}) to[i] = five_point(u[i], u[i + 1], u[i - 1], u[i + row], u[i - row]);
    };
    fill_ends(laps, &fields.arrays[1](0, j_begin, k));

    for (int j = j_begin; j < j_end; ++j) {
        T const* const u_row = &fields.arrays[1](0, j, k);
        T const* const nu = &fields.arrays[2](0, j, k);
        write_row<Stores>(&fields.arrays[0](0, j, k), ni, [=](int i) {
            T const* const u = u_row + i;
            prefetch_next_row(u, nu + i, row);
            auto const centre = load(u);
            auto const lap = load(laps + i);
            auto const next_lap = laplacian_at(u + row, row);
            auto const east = limited(centre, load(u + 1), lap, load(laps + i + 1));
            auto const west = limited(load(u - 1), centre, load(laps + i - 1), lap);
            auto const north = limited(centre, load(u + row), lap, next_lap);
            auto const south = load(fluxes + i);
            store(next_laps + i, next_lap);
            store(fluxes + i, north);
            return centre - load(nu + i) * (east - west + north - south);
        });
        fill_ends(next_laps, u_row + row);
        std::swap(laps, next_laps);
    }
}

template <stores Stores>
bool enrol_fused(char const* name) noexcept {
    return enrol<padded_arrays>("diffusion", name, [](auto const& fields) {
        for_each_slab(fields.size, [&](int k, int begin, int end) { fused<Stores>(fields, k, begin, end); });
    });
}

template <stores Stores>
bool enrol_rolling(char const* name) noexcept {
    return enrol<padded_arrays>("diffusion", name, [](auto const& fields) {
        for_each_slab(fields.size, [&](int k, int begin, int end) { rolling<Stores>(fields, k, begin, end); });
    });
}

bool const enrolled = enrol_fused<stores::streaming>("twin/fused_streaming") &&
                      enrol_rolling<stores::plain>("twin/rolling_plain") &&
                      enrol_rolling<stores::streaming>("twin/rolling_streaming");

}  // namespace
}  // namespace perftests
