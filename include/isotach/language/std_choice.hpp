// `std::max(u(), 0.0)` and its like would fail with pages of candidates. These overloads let such a call reach the
// trace, which stops since they are not constexpr. They take only a traced value, so no correct call chooses them.
#pragma once

#include <isotach/core/value.hpp>

#include <concepts>
#include <initializer_list>

namespace isotach::detail {

/// It needs a conversion, so that the library's own functions win where both are visible.
struct traced_data {
    constexpr traced_data(std::same_as<symbol> auto) {}
};

}  // namespace isotach::detail

namespace std {

isotach::detail::symbol min(isotach::detail::traced_data, isotach::detail::number auto);  // Use isotach::min.
isotach::detail::symbol min(isotach::detail::number auto, isotach::detail::traced_data);  // Use isotach::min.
isotach::detail::symbol max(isotach::detail::traced_data, isotach::detail::number auto);  // Use isotach::max.
isotach::detail::symbol max(isotach::detail::number auto, isotach::detail::traced_data);  // Use isotach::max.
isotach::detail::symbol clamp(isotach::detail::traced_data, auto, auto);                  // Use isotach::clamp.

template <same_as<isotach::detail::symbol> T>
T min(initializer_list<T>);  // Use isotach::min, without braces.
template <same_as<isotach::detail::symbol> T>
T max(initializer_list<T>);  // Use isotach::max, without braces.

}  // namespace std
