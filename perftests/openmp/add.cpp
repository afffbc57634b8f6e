// The floor: `c = a + b` on flat arrays.
#include <omp.h>

#include <algorithm>
#include <cstddef>

#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"

namespace perftests {
namespace {

template <stores Stores, class T>
void add(storage<T> const& fields) {
    std::ptrdiff_t const points = fields.size.points();
#pragma omp parallel
    {
        auto const share = [&](int thread) {
            constexpr std::ptrdiff_t line = line_length<T>;
            return std::min(points, (points / line + 1) * thread / omp_get_num_threads() * line);
        };
        std::ptrdiff_t const begin = share(omp_get_thread_num());
        auto const length = static_cast<int>(share(omp_get_thread_num() + 1) - begin);
        T const* const a = fields.arrays[1].zero + begin;
        T const* const b = fields.arrays[2].zero + begin;
        write_row<Stores>(fields.arrays[0].zero + begin, length, [=](int i) { return load(a + i) + load(b + i); });
        finish_stores();
    }
}

template <stores Stores>
bool enrol_add(char const* name) noexcept {
    return enrol<plain_arrays>("add", name, [](auto const& fields) { add<Stores>(fields); });
}

bool const enrolled = enrol_add<stores::plain>("floor/plain") && enrol_add<stores::streaming>("floor/streaming");

}  // namespace
}  // namespace perftests
