// Cutting a box into even parts, one for each rank. This is plain geometry, which needs no MPI.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>
#include <isotach/core/limits.hpp>

#include <cstddef>
#include <vector>

namespace isotach {

struct split_options {
    int ranks = 0;    // The parts along the dimension. 0 leaves them to the library.
    index least = 1;  // The points of the thinnest.
};

namespace detail {

class even_parts {
    using box_type = box<max_dimensions>;
    using counts = point<max_dimensions>;

public:
    /// One part along each axis that is not given to `allow`.
    even_parts(box_type const& whole, int ranks) : whole_(whole), ranks_(ranks) {}

    void allow(int axis, char const* name, split_options const& given, call_site site) {
        if (given.ranks < 0 || given.least < 1)
            refuse(site, "split(%s) needs ranks >= 0 and least >= 1; found %d and %lld", name, given.ranks,
                   static_cast<long long>(given.least));
        max_[axis] = max_of<index>(whole_.size(axis) / given.least, 1);
        if (given.ranks == 0) return;
        asked_ *= given.ranks;
        if (asked_ > ranks_) refuse(site, "the splits ask for %.0f ranks, but the communicator has %d", asked_, ranks_);
        fewest_[axis] = max_[axis] = min_of<index>(max_[axis], given.ranks);
    }

    /// The first axis counts fastest. The first parts along an axis are the larger ones.
    std::vector<box_type> parts() {
        search(0, ranks_, {});
        std::vector<box_type> all(static_cast<std::size_t>(ranks_));
        for (index rank = 0; rank < used_ && !whole_.empty(); ++rank) {
            index rest = rank;
            for (int axis = 0; axis < max_dimensions; rest /= best_[axis++]) {
                index const size = whole_.size(axis);
                auto const start = [&](index n) {
                    return whole_.lo[axis] + size / best_[axis] * n + min_of(n, size % best_[axis]);
                };
                all[rank].lo[axis] = start(rest % best_[axis]);
                all[rank].hi[axis] = start(rest % best_[axis] + 1);
            }
        }
        return all;
    }

private:
    /// The points of the largest part, and of its borders. Across the first axis a border takes whole cache lines.
    double cost_of(counts const& tried) const {
        double points = 1;
        double borders = 0;
        for (int axis = 0; axis < max_dimensions; ++axis) {
            auto const size = static_cast<double>(max_of<index>(ceil_divide(whole_.size(axis), tried[axis]), 1));
            points *= size;
            if (tried[axis] > 1) borders += (axis == 0 ? 16 : 4) / size;
        }
        return points * (1 + borders);
    }

    /// The most ranks, and then the least cost.
    void search(int axis, index room, counts tried) {
        if (axis < max_dimensions) {
            for (tried[axis] = fewest_[axis]; tried[axis] <= min_of(max_[axis], room); ++tried[axis])
                search(axis + 1, room / tried[axis], tried);
            return;
        }
        index used = 1;
        for (index const count : tried.along) used *= count;
        if (used > used_ || (used == used_ && cost_of(tried) < cost_of(best_))) best_ = tried, used_ = used;
    }

    box_type whole_;
    int ranks_;
    counts fewest_ = counts::all(1), max_ = counts::all(1), best_;
    index used_ = 0;
    double asked_ = 1;
};

}  // namespace detail
}  // namespace isotach
