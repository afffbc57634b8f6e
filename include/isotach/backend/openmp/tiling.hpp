// Dividing a box into tiles, which threads take in contiguous runs so that each stays on the pages it touched first.
#pragma once

#include <isotach/core/box.hpp>

namespace isotach::detail {

template <int Rank>
class tiling {
public:
    /// Tiles have at most the size `shape`. They shrink, but not below `least`, until each thread has several.
    constexpr tiling(box<Rank> const& whole, point<Rank> const& shape, point<Rank> const& least, int threads)
        : whole_(whole) {
        for (int axis = 0; axis < Rank; ++axis) resize(axis, shape[axis], least[axis]);
        for (int axis = Rank - 1; axis >= 0; --axis)
            while (count() % threads != 0 && count() < index{8} * threads && shape_[axis] >= 2 * least[axis])
                resize(axis, shape_[axis] / 2, least[axis]);
    }

    constexpr box<Rank> largest() const { return {{}, shape_}; }

    constexpr index count() const {
        index total = 1;
        for (int axis = 0; axis < Rank; ++axis) total *= counts_[axis];
        return total;
    }

    /// Visits one thread's tiles. They follow each other along `first_axis`, and then along the others in order.
    template <class Visit>
    void for_each(int thread, int threads, int first_axis, Visit const& visit) const {
        auto const start = [&](index t) { return count() / threads * t + count() % threads * t / threads; };
        for (index n = start(thread), end = start(thread + 1); n < end; ++n) {
            box<Rank> part;
            index rest = n;
            auto const place = [&](int axis) {
                part.lo[axis] = whole_.lo[axis] + rest % counts_[axis] * shape_[axis];
                part.hi[axis] = min_of(part.lo[axis] + shape_[axis], whole_.hi[axis]);
                rest /= counts_[axis];
            };
            place(first_axis);
            for (int axis = 0; axis < Rank; ++axis)
                if (axis != first_axis) place(axis);
            visit(part);
        }
    }

private:
    /// Evens out the tiles along an axis, in multiples of `unit`.
    [[gnu::noinline]] constexpr void resize(int axis, index most, index unit) {
        index const size = whole_.size(axis);
        shape_[axis] = min_of(ceil_divide(ceil_divide(size, ceil_divide(size, most)), unit) * unit, size);
        counts_[axis] = ceil_divide(size, shape_[axis]);
    }

    box<Rank> whole_;
    point<Rank> shape_, counts_;
};

/// Starting a row costs about as much as this many more points in it (Intel Xeon).
inline constexpr index row_start_points = 64;

/// Starting a tile costs too, so a small one grows along its axes in turn, until it has `points` or is the whole.
template <int Rank>
constexpr point<Rank> with_points(point<Rank> shape, box<Rank> const& whole, index points) {
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = min_of(shape[axis], whole.size(axis));
    for (int axis = 0; axis < Rank; ++axis)
        shape[axis] = min_of(shape[axis] * max_of<index>(points / static_cast<index>(box<Rank>{{}, shape}.volume()), 1),
                             whole.size(axis));
    return shape;
}

/// The work that a tile does, over what it yields, when it also computes `halo` more points along each axis.
template <int Rank>
constexpr double redundancy(point<Rank> const& shape, point<Rank> const& halo) {
    return box<Rank>{{}, shape + halo}.volume() / box<Rank>{{}, shape}.volume();
}

/// The shape, grown from `least`, that wastes the least on its halo while it has at most `points` points with it.
template <int Rank>
constexpr point<Rank> cache_tile(box<Rank> const& whole, point<Rank> const& least, point<Rank> const& halo,
                                 double points) {
    point<Rank> waste = halo;
    waste[0] += row_start_points;
    point<Rank> shape;
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = min_of(least[axis], whole.size(axis));
    while (true) {
        point<Rank> best = shape;
        // A smaller tile mixes its kernels' loads and stores more finely, so growing has to gain something.
        double min_waste = 0.995 * redundancy(shape, waste);
        for (int axis = 0; axis < Rank; ++axis) {
            point<Rank> grown = shape;
            grown[axis] = min_of(2 * shape[axis], whole.size(axis));
            if (box<Rank>{{}, grown + halo}.volume() > points || redundancy(grown, waste) >= min_waste) continue;
            best = grown;
            min_waste = redundancy(grown, waste);
        }
        if (best == shape) return shape;
        shape = best;
    }
}

}  // namespace isotach::detail
