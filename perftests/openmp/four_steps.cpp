// The hand-written OpenMP twin of four steps. Each step keeps a ring of four rows, and one loop over a row runs all
// the steps, each two rows behind the last, so that none waits for a store of the same loop.
#include "four_steps.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "harness/array.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"
#include "openmp/scratch.hpp"

namespace perftests {

template <class T>
void wrap(array_ref<T> array, shape size) {
    int const halo = size.halo;
#pragma omp parallel for schedule(static)
    for (int k = 0; k < size.nk; ++k) {
        for (int j = 0; j < size.nj; ++j) {
            T* const row = &array(0, j, k);
            for (int i = 0; i < halo; ++i) {
                row[i - halo] = row[size.ni + i - halo];
                row[size.ni + i] = row[i];
            }
        }
        for (int j = 0; j < halo; ++j) {
            std::copy_n(&array(-halo, size.nj + j - halo, k), size.ni + 2 * halo, &array(-halo, j - halo, k));
            std::copy_n(&array(-halo, j, k), size.ni + 2 * halo, &array(-halo, size.nj + j, k));
        }
    }
}

template void wrap(array_ref<float>, shape);
template void wrap(array_ref<double>, shape);

namespace {

template <class T>
struct three_rows {
    T const* south;
    T const* centre;
    T const* north;

    [[nodiscard]] pack<T> step(int i) const {
        return diffused<T>(load(centre + i), load(centre + i + 1), load(centre + i - 1), load(north + i),
                           load(south + i));
    }
};

/// While the rings fill, and beyond the ends of a row, the steps compute values that no result depends on.
template <stores Stores, class T>
[[gnu::flatten]] void pipeline(storage<T> const& fields, int k, int j_begin, int j_end) {
    constexpr int rings = step_count - 1;
    constexpr int ring_rows = 4;
    constexpr int margin = (rings + lanes<T> - 1) / lanes<T> * lanes<T>;
    int const ni = fields.size.ni;
    std::ptrdiff_t const row = fields.arrays[1].stride_j;
    auto const scratch = scratch_rows<T, std::size_t{rings} * ring_rows>(ni + 2 * margin);

    for (int front = j_begin - rings; front < j_end + 2 * rings; ++front) {
        T const* const u = &fields.arrays[1](0, std::min(front, j_end + rings - 1), k);
        std::array<three_rows<T>, step_count> from{{{u - row, u, u + row}}};
        std::array<T*, rings> to{};
        for (std::size_t s = 0; s < rings; ++s) {
            auto const aged = [&](int age) {
                return scratch[s * ring_rows + static_cast<std::size_t>(front - age) % ring_rows] + margin;
            };
            to[s] = aged(0);
            from[s + 1] = {aged(3), aged(2), aged(1)};
        }
        auto const early_steps = [=](int i) {
            __builtin_prefetch(u + 3 * row + i);
            store(to[0] + i, from[0].step(i));
            store(to[1] + i, from[1].step(i));
            store(to[2] + i, from[2].step(i));
        };

        int i = -margin;
        if (int const j = front - 2 * rings; j >= j_begin) {
            for (; i < 0; i += lanes<T>) early_steps(i);
            write_row<Stores>(&fields.arrays[0](0, j, k), ni, [=](int column) {
                early_steps(column);
                return from[rings].step(column);
            });
            i = (ni + lanes<T> - 1) / lanes<T> * lanes<T>;
        }
        for (; i < ni + rings; i += lanes<T>) early_steps(i);
    }
}

template <stores Stores>
bool enrol_pipeline(char const* name) noexcept {
    return enrol<padded_arrays>("four_steps", name, [](auto const& fields) {
        wrap(fields.arrays[1], fields.size);
        for_each_slab(fields.size, [&](int k, int begin, int end) { pipeline<Stores>(fields, k, begin, end); });
    });
}

bool const enrolled =
    enrol_pipeline<stores::plain>("twin/rings_plain") && enrol_pipeline<stores::streaming>("twin/rings_streaming");

}  // namespace
}  // namespace perftests
