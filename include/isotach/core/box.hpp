// Geometry by axis number, for the code behind domains: points, offsets and boxes of either.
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

template <int Rank>
[[gnu::always_inline]] constexpr point<Rank> lengthened(offset<Rank> const& by) {
    point<Rank> result;
    for (int axis = 0; axis < Rank; ++axis) result.along[axis] = by.along[axis];
    return result;
}

/// A half-open box. It is empty if it has no points along some axis, and then still counts along the others in a sum.
template <int Rank, class T = index>
struct box {
    coordinates<T, Rank> lo, hi;

    static constexpr box of(coordinates<T, Rank> const& only) { return {only, only + only.all(1)}; }

    constexpr T size(int axis) const { return max_of<T>(hi.along[axis] - lo.along[axis], 0); }

    /// How far its last index lies from its first, or 0 if it has none.
    constexpr T spread(int axis) const { return max_of<T>(size(axis) - 1, 0); }
    constexpr T last(int axis) const { return lo.along[axis] + spread(axis); }
    constexpr coordinates<T, Rank> last() const { return hi - hi.all(1); }

    constexpr bool empty() const {
        for (int axis = 0; axis < Rank; ++axis)
            if (hi.along[axis] <= lo.along[axis]) return true;
        return false;
    }

    /// The number of points, as a real, which cannot overflow.
    constexpr double volume() const {
        double points = 1;
        for (int axis = 0; axis < Rank; ++axis) points *= static_cast<double>(size(axis));
        return points;
    }

    constexpr bool contains(coordinates<T, Rank> const& at) const {
        for (int axis = 0; axis < Rank; ++axis)
            if (at[axis] < lo[axis] || at[axis] >= hi[axis]) return false;
        return true;
    }
    constexpr bool covers(box const& other) const { return other.empty() || intersect(other) == other; }

    /// The same, with other indices along one axis.
    constexpr box with(int axis, T from, T to) const {
        box result = *this;
        result.lo.along[axis] = from, result.hi.along[axis] = to;
        return result;
    }
    constexpr box with(int axis, box const& other) const { return with(axis, other.lo[axis], other.hi[axis]); }

    /// Grows to the box around both.
    constexpr void extend(box const& other) {
        if (other.empty()) return;
        if (empty()) *this = other;
        for (int axis = 0; axis < Rank; ++axis) {
            lo.along[axis] = min_of(lo.along[axis], other.lo.along[axis]);
            hi.along[axis] = max_of(hi.along[axis], other.hi.along[axis]);
        }
    }

    constexpr box intersect(box other) const {
        for (int axis = 0; axis < Rank; ++axis) {
            other.lo.along[axis] = max_of(lo.along[axis], other.lo.along[axis]);
            other.hi.along[axis] = min_of(hi.along[axis], other.hi.along[axis]);
        }
        return other;
    }

    /// Every sum of one of its points and one of the offsets: what is read when each point reads at those.
    constexpr box operator+(box<Rank, int> const& offsets) const {
        box sum;
        for (int axis = 0; axis < Rank; ++axis) {
            bool const has_points = hi.along[axis] > lo.along[axis] && offsets.hi.along[axis] > offsets.lo.along[axis];
            sum.lo.along[axis] = lo.along[axis] + offsets.lo.along[axis];
            sum.hi.along[axis] = has_points ? hi.along[axis] + offsets.hi.along[axis] - 1 : sum.lo.along[axis];
        }
        return sum;
    }

    friend constexpr bool operator==(box const&, box const&) = default;
};

/// The box around a set of offsets. It need not hold zero.
template <int Rank>
using extent = box<Rank, int>;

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
