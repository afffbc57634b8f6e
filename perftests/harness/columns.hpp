// How the harness sees a field on a mesh: a column of levels at each vertex or edge, in any layout and numbering.
#pragma once

#include <cstddef>

#include "harness/array.hpp"

namespace perftests {

template <class T>
struct columns_ref {
    T* zero = nullptr;
    int count = 0;
    int levels = 0;
    std::ptrdiff_t stride = 0;  ///< From one column to the next.
    std::ptrdiff_t stride_k = 0;
    int const* old_indices = nullptr;  ///< Of a renumbered field's columns, in the same memory.

    constexpr T& operator()(int n, int k) const { return zero[n * stride + k * stride_k]; }
    [[nodiscard]] constexpr int old_index(int n) const { return old_indices == nullptr ? n : old_indices[n]; }
};

/// A column's values follow from its old index, so that renumbering moves them with it.
template <class T>
struct set_column_noise {
    columns_ref<T> field;
    int seed;
    T amplitude;

    constexpr void operator()(int n, int k) const { field(n, k) = noise(seed, amplitude, field.old_index(n), 0, k); }
};

template <class T>
struct column_mismatch {
    columns_ref<T> found;
    columns_ref<T> expected;
    T tolerance;

    constexpr bool operator()(int n, int k) const {
        return !is_close(found(n, k), expected(found.old_index(n), k), tolerance);
    }
};

}  // namespace perftests
