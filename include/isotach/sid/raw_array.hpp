// An array whose element type and dimensions are values, for the code that prints, probes, saves and loads.
// That code is then compiled once, whatever the fields.
#pragma once

#include <isotach/core/limits.hpp>
#include <isotach/core/message.hpp>
#include <isotach/core/number.hpp>
#include <isotach/sid/concept.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace isotach::detail {

enum class number_kind : std::uint8_t { truth, signed_integer, unsigned_integer, floating };

struct element_format {
    number_kind kind = number_kind::truth;
    int bytes = 1;

    template <class T>
    static constexpr element_format of() {
        return {std::is_same_v<T, bool>       ? number_kind::truth
                : std::is_floating_point_v<T> ? number_kind::floating
                : std::is_signed_v<T>         ? number_kind::signed_integer
                                              : number_kind::unsigned_integer,
                sizeof(T)};
    }

    [[gnu::cold]] std::string name() const {
        if (kind == number_kind::truth) return "bool";
        if (kind == number_kind::floating) return bytes == 4 ? "float" : "double";
        return (kind == number_kind::signed_integer ? "int" : "uint") + std::to_string(8 * bytes);
    }

    friend constexpr bool operator==(element_format, element_format) = default;
};

/// The axes that it lacks have the one index 0.
struct raw_array {
    std::byte* origin =
        nullptr;  // The element at the lower corner. It is written only where the caller's was not const.
    element_format format;
    int rank = 0;
    char const* const* dimensions = dimension_names<domain<>>;
    box<max_dimensions> bounds{{}, point<max_dimensions>::all(1)};
    point<max_dimensions> strides{};  // In bytes.
    bool on_device = false;

    constexpr std::byte* address_of(point<max_dimensions> const& at) const {
        index distance = 0;
        for (int axis = 0; axis < rank; ++axis) distance += (at[axis] - bounds.lo[axis]) * strides[axis];
        return origin + distance;
    }

    /// The same points at `memory`, without gaps and with the first axis the fastest.
    constexpr raw_array dense_at(std::byte* memory) const {
        raw_array dense = *this;
        dense.origin = memory;
        for (int axis = 0; axis < rank; ++axis)
            dense.strides[axis] = axis == 0 ? format.bytes : dense.strides[axis - 1] * bounds.size(axis - 1);
        return dense;
    }
};

/// A field, a view, or any other SID that points at its elements.
template <class T>
concept stored_array = sid<T> && std::is_pointer_v<cursor_of<T>>;

template <class T>
raw_array raw_number(T const& number) {
    return {reinterpret_cast<std::byte*>(const_cast<T*>(&number)), element_format::of<T>()};
}

template <class Sid, class... Dims>
raw_array raw_array_on(Sid& data, domain<Dims...> const& bounds) {
    using element = element_at<cursor_of<Sid>>;
    raw_array made{reinterpret_cast<std::byte*>(const_cast<element*>(data.origin())), element_format::of<element>(),
                   sizeof...(Dims), dimension_names<domain<Dims...>>};
    made.on_device = std::is_same_v<memory_of<Sid>, device_memory>;
    index const strides[] = {index{data.stride(Dims{})}..., 0};
    for (int axis = 0; axis != made.rank; ++axis) {
        made.bounds = made.bounds.with(axis, bounds.box.lo[axis], bounds.box.hi[axis]);
        // A stride that is never taken may be anything.
        if (!bounds.empty() && bounds.box.size(axis) > 1) made.strides[axis] = strides[axis] * made.format.bytes;
    }
    return made;
}

template <stored_array Sid>
raw_array raw_array_of(Sid& data) {
    return raw_array_on(data, data.bounds());
}

/// The point in place `n` of a box, with the first axis the fastest.
constexpr point<max_dimensions> point_in(box<max_dimensions> const& points, int rank, index n) {
    point<max_dimensions> at = points.lo;
    for (int axis = 0; axis < rank; n /= points.size(axis++)) at[axis] += n % points.size(axis);
    return at;
}

/// "[-1, 5)".
[[gnu::cold]] inline std::string spell_range(index lo, index hi) {
    return "[" + std::to_string(lo) + ", " + std::to_string(hi) + ")";
}

}  // namespace isotach::detail
