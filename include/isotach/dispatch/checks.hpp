// The checks that every operation makes before it writes, in every build type: bounds, pointers and overlap.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/dispatch/overlap.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/sid/blocks.hpp>
#include <isotach/sid/erased.hpp>
#include <isotach/sid/lookup_cursor.hpp>
#include <isotach/storage/host_memory.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// The blocks of an argument along an axis, and the index of its first point.
struct blocks_along {
    int axis = -1;
    index first = 0;
    block_shape shape{};

    friend constexpr bool operator==(blocks_along const&, blocks_along const&) = default;
};

/// An argument as the overlap check sees it.
template <int Rank>
struct checked_argument {
    label called;
    footprint<Rank> elements{};  // Of no bytes if it is not read, or is not in memory.
    bool on_device = false;
    bool pointwise = false;  // Whether it is touched only at offset zero.
    bool distinct = false;   // Whether its points are known to have elements of their own.
    box<Rank> touched{};
    erased_array<Rank> array{};  // Without the gaps between any blocks.
    blocks_along blocks{};

    /// The elements that it has, or would have, on any box. Across blocks, a whole block's row counts as one.
    constexpr footprint<Rank> elements_on(box<Rank> const& points) const {
        footprint<Rank> result{
            static_cast<index>(array.address_of(points.lo)), array.element_bytes, points.hi - points.lo, {}};
        for (int axis = 0; axis < Rank; ++axis)
            if (points.size(axis) != 1) result.strides[axis] = static_cast<index>(array.strides[axis]);
        if (auto const& [axis, first, shape] = blocks; axis >= 0) {
            index const lo = points.lo[axis] - first, block = floor_divide<index>(lo, shape.size);
            index const count = ceil_divide<index>(points.hi[axis] - first, shape.size) - block;
            result.address += (block * shape.gap - (count > 1 ? lo - block * shape.size : 0)) * array.element_bytes;
            result.element_bytes *= count > 1 ? shape.size : points.size(axis);
            result.sizes[axis] = count;
            result.strides[axis] = count > 1 ? (index{shape.size} + shape.gap) * array.element_bytes : 0;
        }
        return result;
    }
};

/// Whether every element that two arguments on different boxes share is the same point of both.
template <int Rank>
[[gnu::cold, gnu::noinline]] constexpr bool are_same_points(checked_argument<Rank> const& a,
                                                            checked_argument<Rank> const& b) {
    box<Rank> both = a.touched;
    both.extend(b.touched);
    return a.elements_on(both) == b.elements_on(both) && overlap_within(a.elements_on(both)) == overlap::none;
}

template <class Memory>
void require_pointer(void const* origin, index alignment, bool owned, label const& called, call_site site) {
    if (origin == nullptr) refuse(site, "%s needs memory, but its pointer is null", called.spelled().text);
    if (reinterpret_cast<std::uintptr_t>(origin) % alignment != 0)
        refuse(site, "%s needs a pointer aligned to %d bytes, but has %p", called.spelled().text,
               static_cast<int>(alignment), origin);
    if (!owned && !memory<Memory>::holds(origin))
        refuse(site, "%s must be in %s memory, but %p is a host address", called.spelled().text, memory<Memory>::name,
               origin);
}

/// The backend's GPU, or -1 unless the machine has others that an argument could be on.
template <class Backend>
int device_to_check([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) {
    if constexpr (wrapper<Backend>)
        return device_to_check(executor.inner(), site);
    else if constexpr (requires { backend_traits<Backend>::device(executor, site); })
        return memory<typename Backend::memory_space>::has_several_devices()
                   ? backend_traits<Backend>::device(executor, site)
                   : -1;
    else
        return -1;
}

/// A template on `Memory`, since only nvcc knows that of devices.
template <int Rank, class Memory = device_memory>
void require_on_device([[maybe_unused]] int device, [[maybe_unused]] checked_argument<Rank> const* arguments,
                       [[maybe_unused]] int count, [[maybe_unused]] call_site site) {
#ifdef __CUDACC__
    for (int n = 0; device >= 0 && n < count; ++n)
        if (arguments[n].on_device)
            memory<Memory>::require_reachable(device, reinterpret_cast<void const*>(arguments[n].elements.address),
                                              arguments[n].called, site);
#endif
}

/// What follows from an argument's array and its box. `strides` count elements, and have not wrapped.
template <int Rank>
[[gnu::noinline]] void describe_elements(checked_argument<Rank>& argument, point<Rank> const& strides,
                                         extent<Rank> const& reach, call_site site) {
    double const span = footprint<Rank>{0, 1, argument.touched.hi - argument.touched.lo, strides}.span();
    if (span * argument.array.element_bytes > 0x1p60)
        refuse(site, "the strides of %s span %.3g elements; the limit is 2^60 bytes", argument.called.spelled().text,
               span);
    argument.elements = argument.elements_on(argument.touched);
    argument.pointwise = reach == extent<Rank>::of({});
}

/// Any entry of a look-up table may be read, so it counts as all elements from its lowest to its highest.
template <class Member, int Rank>
footprint<Rank> span_of_table(Member const& corner, box<Rank> const& touched) {
    constexpr index bytes = sizeof(typename Member::element_type);
    footprint<Rank> all{reinterpret_cast<index>(corner.cursor.first), bytes, point<Rank>::all(1), {{bytes}}};
    auto const widen = [&]<int Axes>(box<Axes> const& indices, point<Axes> const& strides) {
        for (int axis = 0; axis < Axes; ++axis) {
            index const length = strides[axis] * max_of<index>(indices.size(axis) - 1, 0);
            all.address += min_of<index>(length, 0) * bytes;
            all.sizes[0] += max_of(length, -length);
        }
    };
    widen(touched, corner.stride_values());
    widen(corner.cursor.indices, corner.cursor.strides);
    return all;
}

template <class Cursor>
void const* first_element(Cursor const& origin) {
    if constexpr (is_block_cursor<Cursor>)
        return origin.first;
    else
        return origin;
}

/// A member at `corner` as an array whose blocks follow each other at once. `found` gets the true ones.
template <class Member, int Rank>
auto without_gaps(Member given, [[maybe_unused]] point<Rank> const& corner, [[maybe_unused]] blocks_along& found) {
    if constexpr (constexpr int axis = block_axis_of<Member>; axis >= 0) {
        found = {axis, corner[axis] - given.cursor.point(), given.cursor.blocks};
        given.cursor.blocks.gap = 0;
        return within_block(given);
    } else {
        return given;
    }
}

/// Checks one argument that is touched around `where`, and describes it.
template <class Sid, class... Dims>
[[gnu::noinline]] checked_argument<sizeof...(Dims)> check_argument(Sid& data, domain<Dims...> const& where,
                                                                   extent<sizeof...(Dims)> const& reach,
                                                                   char const* role, int number, call_site site) {
    checked_argument<sizeof...(Dims)> result{{role, number, name_of(data), site.members}};
    if (reach.empty()) return result;
    require_cover(data.bounds(), where, reach, result.called, site);

    if constexpr (addressable<cursor_of<Sid>>) {
        using element = element_at<cursor_of<Sid>>;
        using space = std::conditional_t<std::is_same_v<memory_of<Sid>, any_memory>, host_memory, memory_of<Sid>>;
        constexpr bool owned = is_padded<std::remove_const_t<Sid>>;
        require_pointer<space>(first_element(data.origin()), alignof(element), owned, result.called, site);

        domain<Dims...> const touched(where.box + reach);
        auto const corner = without_gaps(detail::bind(touched, data), touched.box.lo, result.blocks);
        result.on_device = std::is_same_v<space, device_memory>;
        result.distinct = owned && (bounds_of<Sid>::template has<Dims> && ...);
        result.touched = touched.box;
        result.array = {corner, touched.box.lo};
        describe_elements(result, corner.stride_values(), reach, site);
    } else if constexpr (is_lookup_cursor<cursor_of<Sid>>) {
        require_pointer<memory_of<Sid>>(data.origin().first, alignof(element_at<cursor_of<Sid>>), false, result.called,
                                        site);
        domain<Dims...> const touched(where.box + reach);
        result.on_device = std::is_same_v<memory_of<Sid>, device_memory>;
        result.elements = span_of_table(detail::bind(touched, data), touched.box);
    }
    return result;
}

[[noreturn, gnu::cold]] inline void refuse_overlap(overlap diagnostic, label const& output, label const* other,
                                                   char const* rule, call_site site) {
    auto const second = other != nullptr ? other->spelled() : label::spelling{"itself"};
    if (diagnostic == overlap::undecided)
        refuse(site, "%s must not overlap %s, and the strides are too irregular to prove that it does not",
               output.spelled().text, second.text);
    refuse(site, "%s overlaps %s; %s", output.spelled().text, second.text, rule);
}

/// The outputs come first. Returns whether one of them is also an input.
template <int Rank>
[[gnu::noinline]] bool check_overlap(checked_argument<Rank> const* arguments, int outputs, int count, call_site site) {
    bool in_place = false;
    for (int o = 0; o < outputs; ++o) {
        auto const& output = arguments[o];
        if (output.elements.element_bytes == 0) continue;
        if (auto const diagnostic = output.distinct ? overlap::none : overlap_within(output.elements);
            diagnostic != overlap::none)
            refuse_overlap(diagnostic, output.called, nullptr,
                           "each point of the domain needs an element of its own, so an output needs every dimension "
                           "along which its result varies, and strides that keep its points apart",
                           site);
        for (int n = o + 1; n < count; ++n) {
            auto const& other = arguments[n];
            if (other.elements.element_bytes == 0 || other.on_device != output.on_device) continue;
            if (n >= outputs && other.pointwise && output.blocks == other.blocks &&
                (output.touched == other.touched ? output.elements == other.elements
                                                 : are_same_points(output, other))) {
                in_place = true;
            } else if (auto const diagnostic = overlap_between(output.elements, other.elements);
                       diagnostic != overlap::none) {
                refuse_overlap(diagnostic, output.called, &other.called,
                               n < outputs ? "outputs need separate elements"
                                           : "an output can share elements only with an input that is the very same "
                                             "points and is read at offset zero alone, so write to another field",
                               site);
            }
        }
    }
    return in_place;
}

}  // namespace isotach::detail
