// Geometry by axis number, for the code behind domains: points, offsets and half-open boxes.
#pragma once

#include <isotach/core/dimension.hpp>

#include <type_traits>

namespace isotach::detail {

template <class T>
constexpr T min_of(T a, T b) {
    return b < a ? b : a;
}

template <class T>
constexpr T max_of(T a, T b) {
    return a < b ? b : a;
}

/// The divisor is positive in these three.
template <class T>
constexpr T floor_divide(T a, T b) {
    return a / b - (a % b < 0 ? 1 : 0);
}

template <class T>
constexpr T ceil_divide(T a, T b) {
    return floor_divide<T>(a + b - 1, b);
}

template <class T>
constexpr T floor_modulo(T a, T b) {
    return a - floor_divide(a, b) * b;
}

template <class T>
struct interval {
    T lo, hi;
};

template <class T, int Rank>
struct coordinates {
    T along[Rank > 0 ? Rank : 1]{};

    static constexpr coordinates all(T value) {
        coordinates result;
        for (T& each : result.along) each = value;
        return result;
    }

    constexpr T& operator[](int axis) { return along[axis]; }
    constexpr T operator[](int axis) const { return along[axis]; }

    friend constexpr bool operator==(coordinates const& a, coordinates const& b) {
        for (int axis = 0; axis < Rank; ++axis)
            if (a.along[axis] != b.along[axis]) return false;
        return true;
    }
    friend constexpr coordinates operator+(coordinates a, coordinates const& b) {
        for (int axis = 0; axis < Rank; ++axis) a.along[axis] += b.along[axis];
        return a;
    }
    friend constexpr coordinates operator-(coordinates a, coordinates const& b) {
        for (int axis = 0; axis < Rank; ++axis) a.along[axis] -= b.along[axis];
        return a;
    }
};

template <int Rank>
using point = coordinates<index, Rank>;

template <int Rank>
using offset = coordinates<int, Rank>;

/// The box around a set of offsets, with both ends included. It need not hold zero.
template <int Rank>
struct extent {
    offset<Rank> lo, hi;
    bool any = false;

    static constexpr extent of(offset<Rank> const& only) { return {only, only, true}; }

    constexpr int size(int axis) const { return hi[axis] - lo[axis] + 1; }

    constexpr double volume() const {
        double points = 1;
        for (int axis = 0; axis < Rank; ++axis) points *= size(axis);
        return points;
    }

    constexpr void extend(extent const& other) {
        if (!other.any) return;
        if (!any) *this = other;
        for (int axis = 0; axis < Rank; ++axis) {
            lo.along[axis] = min_of(lo.along[axis], other.lo.along[axis]);
            hi.along[axis] = max_of(hi.along[axis], other.hi.along[axis]);
        }
    }

    /// The offsets that both boxes hold.
    constexpr extent intersect(extent other) const {
        other.any &= any;
        for (int axis = 0; axis < Rank; ++axis) {
            other.lo.along[axis] = max_of(lo.along[axis], other.lo.along[axis]);
            other.hi.along[axis] = min_of(hi.along[axis], other.hi.along[axis]);
            other.any &= other.size(axis) > 0;
        }
        return other;
    }

    /// The box around every sum of an offset in `a` and one in `b`.
    friend constexpr extent operator+(extent const& a, extent const& b) {
        return a.any && b.any ? extent{a.lo + b.lo, a.hi + b.hi, true} : extent{};
    }
    friend constexpr bool operator==(extent const&, extent const&) = default;
};

template <int Rank>
struct box {
    point<Rank> lo, hi;

    constexpr index size(int axis) const { return max_of<index>(hi[axis] - lo[axis], 0); }

    constexpr bool empty() const {
        for (int axis = 0; axis < Rank; ++axis)
            if (hi[axis] <= lo[axis]) return true;
        return false;
    }

    /// The number of points, as a real, which cannot overflow.
    constexpr double volume() const {
        double points = 1;
        for (int axis = 0; axis < Rank; ++axis) points *= static_cast<double>(size(axis));
        return points;
    }

    /// The points that are read when every point of this box reads at the offsets in `reach`.
    constexpr box around(extent<Rank> const& reach) const {
        box result = *this;
        for (int axis = 0; axis < Rank; ++axis) {
            result.lo[axis] += reach.lo[axis];
            result.hi[axis] += reach.hi[axis];
        }
        return result;
    }

    constexpr bool contains(point<Rank> const& at) const {
        for (int axis = 0; axis < Rank; ++axis)
            if (at[axis] < lo[axis] || at[axis] >= hi[axis]) return false;
        return true;
    }

    /// Grows to the box around both.
    constexpr void extend(box const& other) {
        if (other.empty()) return;
        if (empty()) *this = other;
        for (int axis = 0; axis < Rank; ++axis) {
            lo[axis] = min_of(lo[axis], other.lo[axis]);
            hi[axis] = max_of(hi[axis], other.hi[axis]);
        }
    }

    constexpr box intersect(box other) const {
        for (int axis = 0; axis < Rank; ++axis) {
            other.lo[axis] = max_of(lo[axis], other.lo[axis]);
            other.hi[axis] = min_of(hi[axis], other.hi[axis]);
        }
        return other;
    }

    friend constexpr bool operator==(box const&, box const&) = default;
};

/// A set of axes, with a bit for each.
using axis_set = unsigned;

constexpr axis_set only_axis(int axis) { return axis < 0 ? 0 : 1U << axis; }
constexpr bool has_axis(axis_set axes, int axis) { return (axes & only_axis(axis)) != 0; }

/// Calls `visit` on parts of `whole`, in order, that have at most `limit` points. The last axis is split first.
template <int Rank, class Visit>
[[gnu::noinline]] void for_each_part(box<Rank> const& whole, double limit, Visit const& visit) {
    if (Rank == 0 || whole.volume() <= limit) return visit(whole);
    int axis = Rank - 1;
    while (whole.size(axis) == 1) --axis;
    box<Rank> lower = whole;
    box<Rank> upper = whole;
    lower.hi[axis] = upper.lo[axis] = whole.lo[axis] + whole.size(axis) / 2;
    for_each_part(lower, limit, visit);
    for_each_part(upper, limit, visit);
}

/// The place of `Dim` among `Dims`, or -1.
template <class Dim, class... Dims>
inline constexpr int axis_of = [] {
    bool const matches[] = {(std::is_same_v<Dim, Dims> || lies_on<Dim, Dims> || lies_on<Dims, Dim>)..., false};
    for (int axis = 0; axis < int{sizeof...(Dims)}; ++axis)
        if (matches[axis]) return axis;
    return -1;
}();

}  // namespace isotach::detail
