// Column kernels: ordinary C++ on one column at a time, for physics that does not fit fixed offsets. A body is not
// traced, so it computes with plain numbers and may loop, branch and return early.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/host_device.hpp>

#include <type_traits>

// nvcc only warns of a host-only call in a template for host and device, and then drops the kernel's code. The setting
// that counts is the one at the call, in the user's file, and nvcc 13.0 crashes on a pragma inside the macro.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_error 20011, 20014
#endif

namespace isotach {

namespace detail {

struct without_checks {};

template <int Count>
struct register_budget {};

}  // namespace detail

/// As in `column(k, unchecked, body)`: the kernel's indices are taken on trust, and its scratch starts uninitialised.
inline constexpr detail::without_checks unchecked{};

/// As in `column(k, registers<128>, body)`: a GPU runs as many threads at once as can each have that many.
template <int Count>
inline constexpr detail::register_budget<Count> registers{};

/// `body(levels, outputs..., inputs...)` runs once for each line of the domain's points along `Dim`.
template <class Dim, class Body, bool ChecksIndices = true, int Registers = 0>
struct column {
    static_assert(detail::is_dimension<Dim>,
                  "isotach: a column kernel starts with its dimension, as in column(k, ...)");
    static_assert(std::is_empty_v<Body> && std::is_default_constructible_v<Body>,
                  "isotach: a column kernel captures nothing; pass run-time values as arguments");
    static_assert(Registers == 0 || (Registers >= 64 && Registers <= 255),
                  "isotach: a register budget is from 64 to 255");

    constexpr column(Dim, Body) {}
    constexpr column(Dim, detail::without_checks, Body) {}
    constexpr column(Dim, detail::register_budget<Registers>, Body) {}
    constexpr column(Dim, detail::without_checks, detail::register_budget<Registers>, Body) {}
};

template <class Dim, class Body>
column(Dim, detail::without_checks, Body) -> column<Dim, Body, false>;
template <class Dim, int Registers, class Body>
column(Dim, detail::without_checks, detail::register_budget<Registers>, Body) -> column<Dim, Body, false, Registers>;

namespace detail {

template <class Kernel>
struct column_traits {};

template <class Dim, class Body, bool ChecksIndices, int Registers>
struct column_traits<column<Dim, Body, ChecksIndices, Registers>> {
    static constexpr int registers = Registers;
    static constexpr bool checks_indices = ChecksIndices;
    using dimension_type = Dim;
    using body_type = Body;
};

template <auto const& Kernel>
using column_traits_of = column_traits<std::remove_cvref_t<decltype(Kernel)>>;

template <class Kernel>
concept column_kernel = requires { typename column_traits<std::remove_cvref_t<Kernel>>::body_type; };

/// Without dimensions, it asks for the column's levels.
template <class T, class... Dims>
struct scratch_request {
    domain<Dims...> bounds;
};

template <class T>
inline constexpr bool is_scratch_request = false;
template <class T, class... Dims>
inline constexpr bool is_scratch_request<scratch_request<T, Dims...>> = true;

/// Every scratch array starts on a cache line.
inline constexpr index scratch_alignment = 64;

}  // namespace detail

/// An argument of a column kernel: an array of each column's own, on the levels or on the given ranges.
template <class T, class... Dims>
constexpr detail::scratch_request<T, Dims...> scratch(detail::range<Dims>... ranges) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= detail::scratch_alignment,
                  "isotach: scratch holds a trivially copyable type, not const and aligned to at most 64 bytes");
    return {domain<Dims...>(ranges...)};
}

}  // namespace isotach
