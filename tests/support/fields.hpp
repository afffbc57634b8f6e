// What a test of every backend includes: the backends of this executable, and fields and views filled by formula.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <isotach/isotach.hpp>
#include <limits>
#include <type_traits>

#include "support/box.hpp"
#include "support/elements.hpp"
#include "support/foreign.hpp"

namespace tests {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

#ifdef __CUDACC__
using backends = testing::Types<iso::cuda>;
using tuned_backend = iso::cuda;
using tested_memory = iso::device_memory;
#else
// clang-tidy reads a test once. Other sources show it the openmp backend.
#ifdef __clang_analyzer__
using backends = testing::Types<iso::naive>;
#else
using backends = testing::Types<iso::naive, iso::openmp>;
#endif
using tuned_backend = iso::openmp;
using tested_memory = iso::host_memory;
#endif

/// Declares a suite whose `TYPED_TEST`s run on each backend, with `TypeParam` as its type.
#define BACKEND_SUITE(name)         \
    template <class Backend>        \
    struct name : testing::Test {}; \
    TYPED_TEST_SUITE(name, backends, )

/// A backend whose thread count, if it has one, changes with `n`.
template <class Backend>
Backend varied(std::size_t n) {
    if constexpr (std::is_same_v<Backend, iso::openmp>)
        return Backend{std::array{2, 1, 3, 2, 7, 4, 1, 5, 2, 16, 3}[n % 11]};
    else
        return Backend{};
}

/// Enough for a few dozen roundings.
template <class T>
inline constexpr double rounding = 64 * double(std::numeric_limits<T>::epsilon());

inline auto domain_of(box bounds) {
    return iso::domain{i.range(bounds.x0, bounds.x1), j.range(bounds.y0, bounds.y1), k.range(bounds.z0, bounds.z1)};
}

box box_of(auto const& given) {
    return {int(given.lo(i)), int(given.hi(i)), int(given.lo(j)), int(given.hi(j)), int(given.lo(k)), int(given.hi(k))};
}

/// The elements of a field or view, with `dimensions` as the axes x, y and z. An axis left over has the one index 0.
elements elements_along(auto const& array, auto... dimensions) {
    std::array<int, 3> const lo{int(array.bounds().lo(dimensions))...};
    std::array<int, 3> hi{int(array.bounds().hi(dimensions))...};
    for (std::size_t axis = sizeof...(dimensions); axis < 3; ++axis) hi[axis] = 1;
    return {
        array.origin(), box{lo[0], hi[0], lo[1], hi[1], lo[2], hi[2]}, {std::ptrdiff_t(array.stride(dimensions))...}};
}

elements elements_of(auto const& array) { return elements_along(array, i, j, k); }

testing::AssertionResult holds(auto const& array, box written, formula const& expected, double tolerance = 0) {
    return elements_of(array).holds(written, expected, tolerance);
}

testing::AssertionResult is_untouched(auto const& array) { return holds(array, box{}, sentinel); }

template <class T = double>
auto make(auto const& backend, box bounds, formula const& value = sentinel, char const* name = "field") {
    auto field = iso::make_field<T>(backend, domain_of(bounds), name);
    elements_of(field).fill(value);
    return field;
}

template <class T>
auto view_of(T* origin, box bounds, stride_list strides, char const* name = "view") {
    return iso::view<tested_memory>(origin, domain_of(bounds), {strides[0], strides[1], strides[2]}, name);
}

/// A filled array in someone else's layout, and the view of it.
template <class T = double>
struct foreign : foreign_memory {
    foreign(box bounds, layout const& shape, formula const& value = sentinel, char const* name = "foreign")
        : foreign_memory(bounds, shape, sizeof(T)), view(view_of(static_cast<T*>(origin()), bounds, strides(), name)) {
        elements_of(view).fill(value);
    }

    decltype(view_of<T>(nullptr, {}, {})) view;
};

}  // namespace tests
