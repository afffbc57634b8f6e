// Filling, reading and comparing strided arrays. Types are erased, so that all of it is compiled once.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>

#include "support/box.hpp"

namespace tests {

/// What outputs hold before a run. It fits every numeric element type.
inline number sentinel(int /*x*/, int /*y*/, int /*z*/) { return 113; }

using stride_list = std::array<std::ptrdiff_t, 3>;

/// The elements of an array in host or device memory. The caller waits for pending work on it.
class elements {
public:
    template <class T>
    elements(T const* origin, box bounds, stride_list strides)
        : origin_(reinterpret_cast<std::byte*>(const_cast<T*>(origin))),
          bounds_(bounds),
          strides_(strides),
          element_size_(sizeof(T)),
          load_([](void const* from) { return number(*static_cast<T const*>(from)); }),
          store_([](void* to, number value) { *static_cast<T*>(to) = T(value); }) {}

    /// Sets each element, and leaves alone whatever lies between them.
    void fill(formula const& value) const;
    table read() const;

    /// Whether the array holds `expected` on `written`, within `tolerance * (1 + |expected|)`, and exactly
    /// `elsewhere` on the rest. A NaN never matches.
    testing::AssertionResult holds(box written, formula const& expected, double tolerance = 0,
                                   formula const& elsewhere = sentinel) const;

private:
    class host_copy;

    std::byte* origin_;
    box bounds_;
    stride_list strides_;
    std::ptrdiff_t element_size_;
    number (*load_)(void const*);
    void (*store_)(void*, number);
};

}  // namespace tests
