// Adaptors: the elements of a SID under other indices. One of an array is a view, and copies nothing.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/sid/blocks.hpp>
#include <isotach/storage/view.hpp>

#include <boost/mp11/algorithm.hpp>

#include <array>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// What an adaptor makes of a SID that computes its elements.
template <class Cursor, class Memory, class Domain>
struct computed_view {
    using memory_space = Memory;
    Cursor first;
    Domain where;
    point<Domain::rank> strides;

    constexpr Domain bounds() const { return where; }
    constexpr Cursor origin() const { return first; }
    template <class Dim>
    constexpr index stride(Dim) const {
        return strides[Domain::template axis<Dim>];
    }
};

template <class Data>
concept reindexable = viewable<Data> || (sid<std::remove_reference_t<Data>> && !addressable<cursor_of<Data>>);

template <class Data, class Dim>
constexpr bool require_own_dimension() {
    static_assert(bounds_of<Data>::template has<Dim>, "isotach: an adaptor takes a dimension that its field has");
    return bounds_of<Data>::template has<Dim>;
}

template <class Data, class Dim>
constexpr bool require_new_dimension() {
    static_assert(is_dimension<Dim> && !bounds_of<Data>::template has<Dim>,
                  "isotach: the new dimension of an adaptor is one that its field lacks");
    return is_dimension<Dim> && !bounds_of<Data>::template has<Dim>;
}

/// The bounds and strides of `Data` on the axes of `Domain`, until an adaptor changes those of one dimension.
template <class Data, class Domain>
struct reindexing;

template <class Data, class... Dims>
struct reindexing<Data, domain<Dims...>> {
    Data& data;
    box<sizeof...(Dims)> bounds{};
    point<sizeof...(Dims)> strides{};
    index skipped = 0;  // Elements from the old origin to the new one.

    constexpr explicit reindexing(Data& given) : data(given) { (take<Dims>(), ...); }

    /// Gives `Dim` the indices from `lo` to `hi`.
    template <class Dim>
    constexpr void set(index lo, index hi, index stride) {
        constexpr int axis = axis_of<Dim, Dims...>;
        bounds.lo[axis] = lo, bounds.hi[axis] = hi, strides[axis] = stride;
    }

    /// An owning field's padding lies along its first dimension, so it survives a change of any other, `Changed`.
    template <class Changed>
    auto view() const {
        domain<Dims...> const where(bounds);
        auto const origin = data.origin() + (where.empty() ? 0 : skipped);
        constexpr bool padded = is_padded<std::remove_const_t<Data>> && bounds_of<Data>::template axis<Changed> != 0;
        if constexpr (std::is_pointer_v<cursor_of<Data>>)
            return strided<std::remove_pointer_t<cursor_of<Data>>, memory_of<Data>, domain<Dims...>, padded>(
                origin, where, strides, name_of(data));
        else
            return computed_view<cursor_of<Data>, memory_of<Data>, domain<Dims...>>{origin, where, strides};
    }

private:
    template <class Dim>
    constexpr void take() {
        if constexpr (bounds_of<Data>::template has<Dim>)
            set<Dim>(data.bounds().lo(Dim{}), data.bounds().hi(Dim{}), data.stride(Dim{}));
    }
};

template <class Data, class Domain = bounds_of<Data>>
using reindexing_of = reindexing<std::remove_reference_t<Data>, Domain>;

/// It can wrap only where the result is never used: for a field without points, or a stride along one point.
constexpr index times(index a, index b) { return operations::multiply::on(a, b); }

}  // namespace detail

/// `data` at the index `at` along `Dim`, which the result lacks.
template <detail::reindexable Data, class Dim>
auto sliced(Data&& data, Dim, detail::integer auto at, detail::call_site site = detail::call_site::here()) {
    if constexpr (detail::require_own_dimension<Data, Dim>()) {
        index const lo = data.bounds().lo(Dim{});
        index const hi = data.bounds().hi(Dim{});
        if (std::cmp_less(at, lo) || std::cmp_greater_equal(at, hi))
            detail::refuse(site, "a slice at %s = %lld lies outside its field, which has [%lld, %lld)", Dim::name,
                           static_cast<long long>(at), static_cast<long long>(lo), static_cast<long long>(hi));
        detail::reindexing_of<Data, detail::mp::mp_remove<detail::bounds_of<Data>, Dim>> made(data);
        made.skipped = detail::times(static_cast<index>(at) - lo, data.stride(Dim{}));
        return made.template view<Dim>();
    }
}

/// An array of the slices at all of `data`'s indices along `Dim`, which must be `Count`.
template <int Count, detail::reindexable Data, class Dim>
auto slices(Data&& data, Dim along, detail::call_site site = detail::call_site::here()) {
    static_assert(Count > 0, "isotach: slices<N> needs N > 0");
    if constexpr (detail::require_own_dimension<Data, Dim>()) {
        if (data.bounds().size(along) != Count)
            detail::refuse(site, "slices<%d> needs as many indices along %s, but its field has [%lld, %lld)", Count,
                           Dim::name, static_cast<long long>(data.bounds().lo(along)),
                           static_cast<long long>(data.bounds().hi(along)));
        return detail::shaped_like<std::array<int, Count>>(
            [&](int n) { return isotach::sliced(data, along, data.bounds().lo(along) + n, site); });
    }
}

/// Its index `n` along `Dim` is `data`'s `by * n + offset`, for all `n` that `data` has.
template <detail::reindexable Data, class Dim>
auto stepped(Data&& data, Dim, index by, index offset = 0, detail::call_site site = detail::call_site::here()) {
    if constexpr (detail::require_own_dimension<Data, Dim>()) {
        constexpr index most = detail::largest_index;
        if (by == 0 || by < -most || by > most || offset < -most || offset > most)
            detail::refuse(site,
                           "a step is not 0, and it and its offset must lie within 2^60 of zero; found %lld and %lld",
                           static_cast<long long>(by), static_cast<long long>(offset));
        index const lo = data.bounds().lo(Dim{});
        index const last = data.bounds().hi(Dim{}) - 1;
        index const size = by > 0 ? by : -by;
        index const first = detail::ceil_divide(by > 0 ? lo - offset : offset - last, size);
        index const end = detail::floor_divide(by > 0 ? last - offset : offset - lo, size) + 1;
        detail::reindexing_of<Data> made(data);
        made.template set<Dim>(first, detail::max_of(first, end), detail::times(by, data.stride(Dim{})));
        made.skipped = detail::times(by * first + offset - lo, data.stride(Dim{}));
        return made.template view<Dim>();
    }
}

/// `data` with the dimension `To` in the place of `From`.
template <detail::reindexable Data, class From, class To>
auto renamed(Data&& data, From, To) {
    if constexpr (detail::require_own_dimension<Data, From>() && detail::require_new_dimension<Data, To>()) {
        detail::reindexing_of<Data, detail::mp::mp_replace<detail::bounds_of<Data>, From, To>> made(data);
        made.template set<To>(data.bounds().lo(From{}), data.bounds().hi(From{}), data.stride(From{}));
        return made.template view<To>();
    }
}

/// `data` with `Dim` cut into blocks of `size` points. Both `Dim` and `Blocks`, which comes last, count from 0.
template <detail::reindexable Data, class Dim, class Blocks>
auto blocked(Data&& data, Dim, index size, Blocks, detail::call_site site = detail::call_site::here()) {
    if constexpr (detail::require_own_dimension<Data, Dim>() && detail::require_new_dimension<Data, Blocks>()) {
        index const points = data.bounds().size(Dim{});
        if (size < 1 || points % size != 0)
            detail::refuse(site,
                           "blocks of %lld points do not divide the %lld points along %s; take a part that they do",
                           static_cast<long long>(size), static_cast<long long>(points), Dim::name);
        detail::reindexing_of<Data, detail::mp::mp_push_back<detail::bounds_of<Data>, Blocks>> made(data);
        made.template set<Dim>(0, size, data.stride(Dim{}));
        made.template set<Blocks>(0, points / size, detail::times(size, data.stride(Dim{})));
        return made.template view<Dim>();
    }
}

}  // namespace isotach
