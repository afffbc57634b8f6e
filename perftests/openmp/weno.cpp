// The hand-written OpenMP twin of weno. Each face's flux is computed once and waits in a row buffer.
#include "weno.hpp"

#include <cstddef>
#include <utility>

#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"
#include "openmp/scratch.hpp"

namespace perftests {
namespace {

/// The flux through the lower faces of the cells at `q`, along the dimension whose stride is `step`.
template <class T>
pack<T> flux_at(T const* velocity, T const* q, std::ptrdiff_t step) {
    return weno_flux<T>(load(velocity), load(q - 3 * step), load(q - 2 * step), load(q - step), load(q), load(q + step),
                        load(q + 2 * step));
}

/// Two loops a row: the fluxes in i, then those in j with the divergence.
template <stores Stores, class T>
[[gnu::flatten]] void two_loops(storage<T> const& fields, int k, int j_begin, int j_end) {
    int const ni = fields.size.ni;
    std::ptrdiff_t const row = fields.arrays[1].stride_j;
    auto const scratch = scratch_rows<T, 2>(ni);
    T* const fx = scratch[0];
    T* const fy = scratch[1];

    for (int i = 0; i < ni; i += lanes<T>) {
        store(fy + i, flux_at(&fields.arrays[3](i, j_begin, k), &fields.arrays[1](i, j_begin, k), row));
    }
    for (int j = j_begin; j < j_end; ++j) {
        T const* const q = &fields.arrays[1](0, j, k);
        T const* const u = &fields.arrays[2](0, j, k);
        T const* const v = &fields.arrays[3](0, j, k);
        for (int i = 0; i <= ni; i += lanes<T>) store(fx + i, flux_at(u + i, q + i, 1));
        write_row<Stores>(&fields.arrays[0](0, j, k), ni, [=](int i) {
            auto const north = flux_at(v + row + i, q + row + i, row);
            auto const south = load(fy + i);
            store(fy + i, north);
            return load(fx + i + 1) - load(fx + i) + north - south;
        });
    }
}

/// One loop a row, with the fluxes in i a row ahead. All four fields then stream from memory at an even pace.
template <stores Stores, class T>
[[gnu::flatten]] void one_loop(storage<T> const& fields, int k, int j_begin, int j_end) {
    int const ni = fields.size.ni;
    std::ptrdiff_t const row = fields.arrays[1].stride_j;
    auto const scratch = scratch_rows<T, 3>(ni);
    T* fx = scratch[0];
    T* next_fx = scratch[1];
    T* const fy = scratch[2];

    for (int i = 0; i <= ni; i += lanes<T>) {
        T const* const q = &fields.arrays[1](i, j_begin, k);
        store(fx + i, flux_at(&fields.arrays[2](i, j_begin, k), q, 1));
        store(fy + i, flux_at(&fields.arrays[3](i, j_begin, k), q, row));
    }
    for (int j = j_begin; j < j_end; ++j) {
        T const* const q = &fields.arrays[1](0, j + 1, k);
        T const* const u = &fields.arrays[2](0, j + 1, k);
        T const* const v = &fields.arrays[3](0, j + 1, k);
        write_row<Stores>(&fields.arrays[0](0, j, k), ni, [=](int i) {
            __builtin_prefetch(q + 3 * row + i);
            __builtin_prefetch(u + row + i);
            __builtin_prefetch(v + row + i);
            auto const north = flux_at(v + i, q + i, row);
            auto const south = load(fy + i);
            store(next_fx + i, flux_at(u + i, q + i, 1));
            store(fy + i, north);
            return load(fx + i + 1) - load(fx + i) + north - south;
        });
        if (ni % lanes<T> == 0) store(next_fx + ni, flux_at(u + ni, q + ni, 1));
        std::swap(fx, next_fx);
    }
}

template <stores Stores>
bool enrol_two_loops(char const* name) noexcept {
    return enrol<padded_arrays>("weno", name, [](auto const& fields) {
        for_each_slab(fields.size, [&](int k, int begin, int end) { two_loops<Stores>(fields, k, begin, end); });
    });
}

template <stores Stores>
bool enrol_one_loop(char const* name) noexcept {
    return enrol<padded_arrays>("weno", name, [](auto const& fields) {
        for_each_slab(fields.size, [&](int k, int begin, int end) { one_loop<Stores>(fields, k, begin, end); });
    });
}

bool const enrolled = enrol_two_loops<stores::streaming>("twin/two_loops_streaming") &&
                      enrol_one_loop<stores::plain>("twin/one_loop_plain") &&
                      enrol_one_loop<stores::streaming>("twin/one_loop_streaming");

}  // namespace
}  // namespace perftests
