// What a column kernel's body gets: ranges of indices, and accessors that take indices at run time. An accessor checks
// each against its bounds. It returns an input's elements by value, so a wrapper with the same members can watch reads.
#pragma once

#include <isotach/core/host_device.hpp>
#include <isotach/core/number.hpp>
#include <isotach/core/stray.hpp>
#include <isotach/core/tuple.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/sid/concept.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Indices lie strictly within this distance of zero, so that sizes and sums of two fit an `int`.
inline constexpr index column_index_limit = index{1} << 30;

template <int Step>
struct index_walk {
    struct iterator {
        int at;

        constexpr int operator*() const { return at; }
        constexpr void operator++() { at += Step; }
        /// In a form from which compilers see that the loop keeps to its range.
        constexpr bool operator!=(iterator other) const { return Step > 0 ? at < other.at : at > other.at; }
    };

    int start, stop;

    constexpr iterator begin() const { return {start}; }
    constexpr iterator end() const { return {stop}; }
};

/// It must not be a literal type. A body that takes one is then never `constexpr`, so nvcc refuses a body without the
/// macro. It would otherwise accept it, and silently drop the kernel's code at a host-only call.
class index_range {
public:
    ISOTACH_HOST_DEVICE index_range(int lo, int hi) : lo_(lo), hi_(hi) {}

    ISOTACH_HOST_DEVICE int lo() const { return lo_; }
    ISOTACH_HOST_DEVICE int hi() const { return hi_; }
    ISOTACH_HOST_DEVICE int size() const { return hi_ - lo_; }

    ISOTACH_HOST_DEVICE index_walk<1>::iterator begin() const { return {lo_}; }
    ISOTACH_HOST_DEVICE index_walk<1>::iterator end() const { return {hi_}; }
    ISOTACH_HOST_DEVICE index_walk<-1> reversed() const { return {hi_ - 1, lo_ - 1}; }

private:
    int lo_, hi_;
};

/// What a stray index along one axis of an argument reports, and where.
struct axis_note {
    stray_record* record;
    stray_access about;
};

/// A dimension along which the body gives the index. `lo <= hi`. One that `HoldsLevels` has all of the run's levels.
template <class Dim, class Stride, bool HoldsLevels>
struct open_axis {
    using dimension_type = Dim;
    static constexpr bool holds_levels = HoldsLevels;
    int lo, hi;
    Stride stride;
    axis_note const* note = nullptr;  // In an accessor; it lies in the job.

    [[gnu::always_inline]] constexpr index distance_to(index n) const { return (n - lo) * stride; }
};

/// What an accessor does with an index, unless the user has opted out.
template <class Source>
struct index_check {
    int lo, hi;  // The levels.
    column_exit way_out;

    constexpr index_check(int first, int end, column_exit exit) : lo(first), hi(end), way_out(exit) {}
    /// Member by member: g++ 12 would copy the whole through memory at each `at`, and stall.
    constexpr index_check(index_check const& other) : index_check(other.lo, other.hi, other.way_out) {}
    constexpr index_check& operator=(index_check const&) = default;

    /// The levels come first: a loop over them needs no test, and all arguments share the test of any other index.
    template <class Axis, class N>
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE void operator()(Axis const& axis, N n) const {
        if constexpr (Axis::holds_levels)
            if (__builtin_expect(lo <= n && n < hi, 1)) return;
        using word = std::make_unsigned_t<N>;
        if (static_cast<word>(n) - static_cast<word>(axis.lo) >= static_cast<word>(axis.hi - axis.lo))
            stray(axis.note, n, way_out);
    }

private:
    [[noreturn, gnu::cold, gnu::noinline]] ISOTACH_HOST_DEVICE static void stray(axis_note const* note, index n,
                                                                                 column_exit way_out) {
        note->record->report(note->about, n);
        way_out.leave();
    }
};

template <class Source>
struct no_index_check {
    constexpr no_index_check(int = 0, int = 0, column_exit = {}) {}
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE void operator()(auto const&, auto) const {}
};

template <class Plain>
class watched_accessor;

/// An output or scratch has a pointer to mutable elements as its cursor; an input has any other.
template <class Cursor, class Check, class... Axes>
class column_accessor {
    static constexpr int rank = sizeof...(Axes);
    static constexpr bool writable = std::is_pointer_v<Cursor> && !std::is_const_v<std::remove_pointer_t<Cursor>>;

    template <class Dim>
    static constexpr int place_of = axis_of<Dim, typename Axes::dimension_type...>;

public:
    using reference = std::conditional_t<writable, element_at<Cursor>&, element_at<Cursor>>;

    /// `corner` is at the lowest index of every axis.
    constexpr explicit column_accessor(Cursor corner, Check const& check, Axes... axes)
        : corner_(corner), check_(check), axes_(axes...) {}

    [[gnu::always_inline]] constexpr reference operator()() const {
        static_assert(rank == 0, "isotach: this argument of the column kernel needs an index, as in q[n]");
        return *corner_;
    }

    template <class N>
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE reference operator[](N n) const {
        static_assert(rank <= 1, "isotach: this argument has several dimensions to index; use q.at(tracer, m)[n]");
        static_assert(rank > 0 || !writable, "isotach: this output has no dimension to index; write rain() = x");
        if constexpr (rank == 0)
            return *corner_;
        else
            return *(corner_ + distance_to(item<0>(axes_), n));
    }

    /// The accessor of the elements with index `n` along `Dim`.
    template <class Dim, class N>
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE auto at(Dim, N n) const {
        static_assert(is_dimension<Dim> && (place_of<Dim> >= 0 || !writable),
                      "isotach: at(d, n) takes a dimension, which an output or scratch must have");
        if constexpr (place_of<Dim> < 0)
            return *this;
        else
            return without<place_of<Dim>>(corner_ + distance_to(item<place_of<Dim>>(axes_), n),
                                          std::make_index_sequence<rank - 1>{});
    }

    template <class Dim>
    ISOTACH_HOST_DEVICE index_range indices(Dim) const {
        static_assert(place_of<Dim> >= 0, "isotach: this argument has no indices along that dimension");
        if constexpr (place_of<Dim> >= 0)
            return {item<place_of<Dim>>(axes_).lo, item<place_of<Dim>>(axes_).hi};
        else
            return {0, 0};
    }

private:
    friend class watched_accessor<column_accessor>;

    template <class Axis, class N>
    [[gnu::always_inline]] ISOTACH_HOST_DEVICE index distance_to(Axis const& axis, N n) const {
        static_assert(integer<N> || std::is_enum_v<N>,
                      "isotach: an index is an integer or an enumerator; convert a real with isotach::cast<int>(x)");
        check_(axis, static_cast<std::conditional_t<holds_all<int, N> && !std::is_enum_v<N>, int, index>>(n));
        return axis.distance_to(static_cast<index>(n));
    }

    template <std::size_t Dropped, std::size_t... N>
    [[gnu::always_inline]] constexpr auto without(Cursor corner, std::index_sequence<N...>) const {
        return column_accessor<Cursor, Check, type_at<mp::mp_list<Axes...>, N + (N >= Dropped)>...>(
            corner, check_, item<N + (N >= Dropped)>(axes_)...);
    }

    Cursor corner_;
    Check check_;
    tuple<Axes...> axes_;
};

}  // namespace isotach::detail
