// The faces between the cells along a dimension. Face `n` lies below cell `n`, and one more lies above the last cell.
#pragma once

#include <isotach/core/dimension.hpp>

namespace isotach {
namespace detail {

template <class Dim>
struct staggering {
    static_assert(is_dimension<Dim>, "isotach: staggered takes a dimension, as in staggered(k)");
};

template <class T>
inline constexpr bool is_staggering = false;
template <class Dim>
inline constexpr bool is_staggering<staggering<Dim>> = true;

template <class Dim>
struct unstaggered {
    using type = Dim;
};
template <class Dim>
struct unstaggered<staggering<Dim>> : unstaggered<Dim> {};

}  // namespace detail

/// Says that a piecewise stencil, a scan, a level or the fields of a fill lie on the faces.
template <class Dim>
constexpr detail::staggering<Dim> staggered(Dim) {
    return {};
}

}  // namespace isotach
