// SID, "stencil iterable data": all that a kernel needs to know about an argument.
//
// A SID has bounds, a cursor at their lower corner, a stride along each of their dimensions, and a memory space.
// `*cursor` is an element, and `cursor + stride * n` is the cursor n points further. A stride is an `index` or a
// `std::integral_constant`; one code path serves both, and the compiler folds the constants. Nothing says that a cursor
// points at memory, so numbers and positions are SIDs as well as arrays, and so is a composite of SIDs.
#pragma once

#include <isotach/core/domain.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace isotach {

struct host_memory {};
struct device_memory {};
/// For values that are computed or carried in the cursor, which every backend can read.
struct any_memory {};

namespace detail {

template <class T>
concept memory_space =
    std::is_same_v<T, host_memory> || std::is_same_v<T, device_memory> || std::is_same_v<T, any_memory>;

template <class Sid>
using bounds_of = std::remove_cvref_t<decltype(std::declval<Sid&>().bounds())>;

template <class Sid>
using cursor_of = std::remove_cvref_t<decltype(std::declval<Sid&>().origin())>;

template <class Cursor>
using element_at = std::remove_cvref_t<decltype(*std::declval<Cursor const&>())>;

template <class Sid>
using memory_of = typename std::remove_cvref_t<Sid>::memory_space;

template <class Sid, class Dim>
concept moves_along = requires(Sid& data, cursor_of<Sid> cursor) {
    { cursor + data.stride(Dim{}) * index{} } -> std::convertible_to<cursor_of<Sid>>;
};

template <class Sid, class Bounds>
inline constexpr bool moves_within = false;
template <class Sid, class... Dims>
inline constexpr bool moves_within<Sid, domain<Dims...>> = (moves_along<Sid, Dims> && ...);

using no_stride = std::integral_constant<index, 0>;
using unit_stride = std::integral_constant<index, 1>;

/// Whether a kernel may read a little past the bounds along the SID's first dimension, and whether its rows are
/// aligned as `padded_layout` says. Kernels on such arguments need no separate code for their edges.
template <class Sid>
inline constexpr bool is_padded = false;

template <class Sid>
constexpr char const* name_of(Sid const& data) {
    if constexpr (requires { static_cast<char const*>(data.name()); })
        return data.name();
    else
        return "";
}

}  // namespace detail

template <class Sid>
concept sid = requires(Sid& data) {
    requires detail::memory_space<detail::memory_of<Sid>>;
    requires detail::moves_within<Sid, detail::bounds_of<Sid>>;
    requires std::is_trivially_copyable_v<detail::cursor_of<Sid>>;
    *data.origin();
};

}  // namespace isotach
