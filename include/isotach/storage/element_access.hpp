// `at`, which reads one element of a field or a view from the host. It checks its indices and waits for a GPU, so it is
// for looking at data, and not for loops.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/sid/concept.hpp>
#include <isotach/storage/buffer.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace isotach::detail {

template <class... Dims>
struct location;

template <class Memory>
constexpr bool require_reader() {
    constexpr bool known = !std::is_same_v<Memory, device_memory> || requires { memory<Memory>::name; };
    static_assert(known, "isotach: only a source that nvcc compiles can read device memory");
    return known;
}

/// Copies one element to the host, after any work that a GPU has been given.
template <class Memory>
void fetch_element(void* to, void const* from, std::size_t bytes, label const& called, call_site site) {
    if (from == nullptr) refuse(site, "%s needs memory, but its pointer is null", called.spelled().text);
    if constexpr (!std::is_same_v<Memory, device_memory>)
        std::memcpy(to, from, bytes);
    else if constexpr (require_reader<Memory>())
        memory<Memory>::fetch(to, from, bytes, called, site);
}

template <class T>
concept index_like = requires(T given) { requires std::is_integral_v<decltype(+given)>; };

/// A base of `Array`, whose bounds are a `Domain`.
template <class Array, class T, class Domain>
class element_access {};

template <class Array, class T, class... Dims>
class element_access<Array, T, domain<Dims...>> {
    template <class>
    using index_along = index;

public:
    T at(index_along<Dims>... indices, call_site site = call_site::here()) const {
        Array const& data = static_cast<Array const&>(*this);
        label const called{"the field", 0, data.name()};
        auto const bounds = data.bounds().box;
        index const given[] = {indices..., 0};
        index const strides[] = {index{data.stride(Dims{})}..., 0};
        index distance = 0;
        for (int axis = 0; axis != int{sizeof...(Dims)}; ++axis) {
            if (given[axis] < bounds.lo[axis] || given[axis] >= bounds.hi[axis])
                refuse(site, "%s has no element at %s = %lld; it has [%lld, %lld) along that", called.spelled().text,
                       dimension_names<domain<Dims...>>[axis], static_cast<long long>(given[axis]),
                       static_cast<long long>(bounds.lo[axis]), static_cast<long long>(bounds.hi[axis]));
            distance += (given[axis] - bounds.lo[axis]) * strides[axis];
        }
        // A byte that was never written need not be a valid `bool`.
        std::conditional_t<std::is_same_v<T, bool>, unsigned char, T> found{};
        fetch_element<typename Array::memory_space>(
            &found, data.origin() == nullptr ? nullptr : data.origin() + distance, sizeof found, called, site);
        return static_cast<T>(found);
    }

    /// The location may have more dimensions, in any order.
    template <class... Others>
    T at(location<Others...> const& place, call_site site = call_site::here()) const {
        constexpr bool fits = has_dimensions_within<domain<Dims...>, domain<Others...>>;
        static_assert(fits, "isotach: this position lacks one of the field's dimensions; write at(place[i], ...)");
        if (!place)
            refuse(site, "%s has no element at this position, which is none: its reduction had no points",
                   label{"the field", 0, static_cast<Array const&>(*this).name()}.spelled().text);
        if constexpr (fits)
            return at(place[Dims{}]..., site);
        else
            return T{};
    }

    template <class... Given>
        requires(!(sizeof...(Given) == sizeof...(Dims) && (index_like<Given> && ...)) &&
                 !(std::is_same_v<Given, call_site> || ...))
    T at(Given const&...) const {
        static_assert(never<Given...>,
                      "isotach: at(...) takes one integer for each of the field's dimensions, in their order, or a "
                      "position from argmin or argmax");
        return T{};
    }
};

}  // namespace isotach::detail
