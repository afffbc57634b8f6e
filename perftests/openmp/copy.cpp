// The hand-written OpenMP twin of copy.
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"

namespace perftests {
namespace {

template <stores Stores, class T>
void copy(storage<T> const& fields) {
    for_each_slab(fields.size, [&](int k, int j_begin, int j_end) {
        for (int j = j_begin; j < j_end; ++j) {
            T const* const in = &fields.arrays[1](0, j, k);
            write_row<Stores>(&fields.arrays[0](0, j, k), fields.size.ni, [=](int i) { return load(in + i); });
        }
    });
}

template <stores Stores>
bool enrol_copy(char const* name) noexcept {
    return enrol<padded_arrays>("copy", name, [](auto const& fields) { copy<Stores>(fields); });
}

bool const enrolled = enrol_copy<stores::plain>("twin/plain") && enrol_copy<stores::streaming>("twin/streaming");

}  // namespace
}  // namespace perftests
