// A composite binds SIDs to one domain and is itself a SID: its cursor holds theirs, and its stride along a
// dimension holds theirs, so one shift moves every argument. It is trivially copyable, and all that a kernel gets.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/structure.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/sid/concept.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// What is left of a SID in a composite: a cursor at the domain's lower corner, and a stride for each axis.
/// `Padded` says that a kernel may read past the ends of axis 0, and take rows as aligned.
template <class Cursor, bool Padded, class... Strides>
struct member {
    using cursor_type = Cursor;
    using element_type = element_at<Cursor>;
    template <int Axis>
    using stride_type = type_at<mp::mp_list<Strides...>, Axis>;
    using first_stride = stride_type<0>;
    static constexpr int rank = sizeof...(Strides);
    static constexpr bool padded = Padded;
    /// Those along which it can vary.
    static constexpr axis_set axes = [] {
        axis_set found = 0;
        int axis = 0;
        ((found |= std::is_same_v<Strides, no_stride> ? 0 : only_axis(axis), ++axis), ...);
        return found;
    }();

    Cursor cursor;
    tuple<Strides...> strides;

    /// How far an element lies from a cursor. A ring has its own.
    template <class T>
    [[gnu::always_inline]] constexpr index distance(coordinates<T, rank> const& by) const {
        return distance(by, std::index_sequence_for<Strides...>{});
    }

    /// How far a cursor moves for a displacement: by its strides, even in a ring.
    [[gnu::always_inline]] constexpr index step(point<rank> const& by) const { return distance(by); }

    constexpr member moved_by(point<rank> const& by) const { return {cursor + distance(by), strides}; }

    template <class Other>
    [[gnu::always_inline]] constexpr member<Other, Padded, Strides...> with(Other const& other) const {
        return {other, strides};
    }

    template <class... Others>
    constexpr member<Cursor, Padded, Others...> with_strides(tuple<Others...> const& others) const {
        return {cursor, others};
    }

    constexpr point<rank> stride_values() const {
        return strides.unpack([](auto... each) { return point<rank>{{index{each}...}}; });
    }

private:
    template <class T, std::size_t... Axis>
    [[gnu::always_inline]] constexpr index distance(coordinates<T, rank> const& by,
                                                    std::index_sequence<Axis...>) const {
        return ((index{item<Axis>(strides)} * by.along[Axis]) + ...);
    }
};

/// A SID's stride as an `index` or a constant one. A SID is constant along a dimension that it lacks.
template <class Dim, class Sid>
constexpr auto stride_along(Sid& data) {
    if constexpr (bounds_of<Sid>::template has<Dim>) {
        using own = type_at<bounds_of<Sid>, bounds_of<Sid>::template axis<Dim>>;
        using given = std::remove_cvref_t<decltype(data.stride(own{}))>;
        if constexpr (std::is_empty_v<given>)
            return std::integral_constant<index, given::value>{};
        else
            return static_cast<index>(data.stride(own{}));
    } else {
        return no_stride{};
    }
}

template <class Dim, class Bounds>
constexpr index lower_bound_or(Bounds const& bounds, index otherwise) {
    if constexpr (Bounds::template has<Dim>)
        return bounds.lo(Dim{});
    else
        return otherwise;
}

/// An argument that is never read may have no memory, and moving a null pointer is undefined. So it gets an address.
template <class Cursor>
constexpr Cursor movable(Cursor origin) {
    if constexpr (std::is_pointer_v<Cursor>)
        if (origin == nullptr) return __builtin_bit_cast(Cursor, std::uintptr_t{1} << (8 * sizeof(std::uintptr_t) - 2));
    return origin;
}

/// A SID as a member whose cursor is at the lower corner of `where`.
template <class First, class... Dims, class Sid>
constexpr auto bind(domain<First, Dims...> const& where, Sid&& data) {
    constexpr int axis = bounds_of<Sid>::template axis<First>;
    constexpr bool padded = axis < 0 || (axis == 0 && is_padded<std::remove_cvref_t<Sid>>);
    using bound =
        member<cursor_of<Sid>, padded, decltype(stride_along<First>(data)), decltype(stride_along<Dims>(data))...>;
    auto const bounds = data.bounds();
    point<1 + sizeof...(Dims)> const corner{{lower_bound_or<First>(bounds, 0), lower_bound_or<Dims>(bounds, 0)...}};
    return bound{movable(data.origin()), {stride_along<First>(data), stride_along<Dims>(data)...}}.moved_by(
        where.box.lo - corner);
}

template <class... Strides>
struct composite_stride {
    tuple<Strides...> each;
    index times = 1;

    constexpr composite_stride operator*(index n) const { return {each, times * n}; }
};

template <class... Cursors>
struct composite_cursor {
    tuple<Cursors...> each;

    constexpr auto operator*() const {
        return each.unpack([](auto const&... cursors) { return tuple<element_at<Cursors>...>(*cursors...); });
    }

    template <class... Strides>
    [[gnu::always_inline]] constexpr composite_cursor operator+(composite_stride<Strides...> const& by) const {
        return plus(by, std::index_sequence_for<Cursors...>{});
    }

private:
    template <class Stride, std::size_t... M>
    [[gnu::always_inline]] constexpr composite_cursor plus(Stride const& by, std::index_sequence<M...>) const {
        return {{item<M>(each) + index{item<M>(by.each)} * by.times...}};
    }
};

template <class Memory, class Domain, class... Members>
struct composite {
    using memory_space = Memory;
    using domain_type = Domain;
    using cursor_type = composite_cursor<typename Members::cursor_type...>;
    template <std::size_t M>
    using member_type = type_at<mp::mp_list<Members...>, M>;
    static constexpr int rank = Domain::rank;
    static constexpr int size = sizeof...(Members);
    static constexpr bool padded = all_hold<Members::padded...>;
    static constexpr int arrays =
        mp::mp_count_if<mp::mp_list<typename Members::cursor_type...>, std::is_pointer>::value;

    Domain where;
    tuple<Members...> members;

    constexpr Domain bounds() const { return where; }

    [[gnu::always_inline]] constexpr cursor_type origin() const {
        return origin(std::index_sequence_for<Members...>{});
    }

    /// The arrays that can vary along an axis.
    static constexpr int arrays_along(int axis) {
        bool const each[] = {(std::is_pointer_v<typename Members::cursor_type> && has_axis(Members::axes, axis))...};
        int count = 0;
        for (bool const varies : each) count += varies ? 1 : 0;
        return count;
    }

    template <class Dim>
    [[gnu::always_inline]] constexpr auto stride(Dim) const {
        return stride<Domain::template axis<Dim>>(std::index_sequence_for<Members...>{});
    }

    /// The cursor at a displacement from the lower corner.
    [[gnu::always_inline]] constexpr cursor_type at(point<rank> const& by) const { return moved(origin(), by); }

    [[gnu::always_inline]] constexpr cursor_type moved(cursor_type const& from, point<rank> const& by) const {
        return moved(from, by, std::index_sequence_for<Members...>{});
    }

    /// Member `M`'s cursor at an offset from the composite's cursor `from`.
    template <std::size_t M>
    [[gnu::always_inline]] constexpr auto near(cursor_type const& from, offset<rank> const& by) const {
        return item<M>(from.each) + item<M>(members).distance(by);
    }

    /// The same data on other bounds.
    constexpr composite on(box<rank> const& part) const {
        return members.unpack([&](Members const&... each) {
            return composite{Domain(part), {each.moved_by(part.lo - where.box.lo)...}};
        });
    }

private:
    template <std::size_t... M>
    [[gnu::always_inline]] constexpr cursor_type origin(std::index_sequence<M...>) const {
        return {{item<M>(members).cursor...}};
    }

    template <std::size_t... M>
    [[gnu::always_inline]] constexpr cursor_type moved(cursor_type const& from, point<rank> const& by,
                                                       std::index_sequence<M...>) const {
        return {{item<M>(from.each) + item<M>(members).step(by)...}};
    }

    template <int Axis, std::size_t... M>
    [[gnu::always_inline]] constexpr auto stride(std::index_sequence<M...>) const {
        return composite_stride<std::remove_cvref_t<decltype(item<Axis>(item<M>(members).strides))>...>{
            {item<Axis>(item<M>(members).strides)...}};
    }
};

template <class Memory, class Domain, class... Members>
constexpr composite<Memory, Domain, Members...> compose(Domain const& where, Members const&... members) {
    return {where, {members...}};
}

}  // namespace isotach::detail
