// Cutting a box into even parts, one for each rank. This is plain geometry, which needs no MPI and no list of parts.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/kernel/points.hpp>

#include <cmath>
#include <utility>
#include <vector>

namespace isotach {

struct split_options {
    int ranks = 0;    // The parts along the dimension. 0 leaves them to the library.
    index least = 1;  // The points of the thinnest.
};

namespace detail {

/// The parts form a grid. Where the number of ranks has no good factors, they lie in slabs instead, of which some have
/// one rank more than the others, and are thicker for it.
class even_parts {
    using box_type = box<max_dimensions>;
    using counts = point<max_dimensions>;

public:
    even_parts() = default;

    /// One part along each axis that is not given to `allow`.
    even_parts(box_type const& whole, int ranks) : whole_(whole), ranks_(ranks) {}

    void allow(int axis, char const* name, split_options const& given, call_site site) {
        if (given.ranks < 0 || given.least < 1)
            refuse(site, "split(%s) needs ranks >= 0 and least >= 1; found %d and %lld", name, given.ranks,
                   static_cast<long long>(given.least));
        max_[axis] = max_of<index>(whole_.size(axis) / given.least, 1);
        least_[axis] = given.least;
        if (given.ranks == 0) return;
        asked_ *= given.ranks;
        if (asked_ > static_cast<double>(ranks_))
            refuse(site, "the splits ask for %.0f ranks, but the communicator has %d", asked_,
                   static_cast<int>(ranks_));
        fewest_[axis] = max_[axis] = min_of<index>(max_[axis], given.ranks);
    }

    /// Comes after all calls of `allow`. It takes the most ranks, and then the least cost.
    void cut() {
        index most = 1;
        for (index const count : max_.along) most = min_of(most * min_of(count, ranks_), ranks_);
        for (; used_ == 0; --most) search(0, most, {});
        if (ranks_ <= max_ranks_in_grid) return;
        double const of_grid = cost_;
        for (int axis = 0; axis < max_dimensions; ++axis) try_slabs(axis, min_of(cost_, 0.9 * of_grid));
    }

    /// The first axis counts fastest, and its first parts are the larger ones. An empty one is so along every axis.
    box_type part(index rank) const {
        if (rank >= used_ || whole_.empty()) return {};
        if (!within_slabs_.empty()) {
            index const slab = piece_at(rank, ranks_, slabs_);
            return within(slab).part(rank - first_rank(slab)).with(slab_axis_, slab_start(slab), slab_start(slab + 1));
        }
        box_type found;
        for (int axis = 0; axis < max_dimensions; rank /= best_[axis++]) {
            found.lo[axis] = whole_.lo[axis] + piece_start(rank % best_[axis], whole_.size(axis), best_[axis]);
            found.hi[axis] = whole_.lo[axis] + piece_start(rank % best_[axis] + 1, whole_.size(axis), best_[axis]);
        }
        return found;
    }

    /// Appends the ranks whose parts meet `points`, which count from `first`.
    void find(box_type points, std::vector<int>& ranks, index first = 0) const {
        points = points.intersect(whole_);
        if (points.empty()) return;
        if (!within_slabs_.empty()) {
            index slab = 0;
            for (index end = slabs_; end - slab > 1;)
                (slab_start((slab + end) / 2) <= points.lo[slab_axis_] ? slab : end) = (slab + end) / 2;
            for (; slab < slabs_ && slab_start(slab) < points.hi[slab_axis_]; ++slab)
                within(slab).find(points, ranks, first + first_rank(slab));
            return;
        }
        box_type pieces;
        for (int axis = 0; axis < max_dimensions; ++axis) {
            pieces.lo[axis] = piece_at(points.lo[axis] - whole_.lo[axis], whole_.size(axis), best_[axis]);
            pieces.hi[axis] = piece_at(points.last(axis) - whole_.lo[axis], whole_.size(axis), best_[axis]) + 1;
        }
        counts at = pieces.lo;
        do {
            index rank = 0;
            for (int axis = max_dimensions - 1; axis >= 0; --axis) rank = rank * best_[axis] + at[axis];
            ranks.push_back(static_cast<int>(first + rank));
        } while (advance_in(pieces, at, 0));
    }

private:
    /// So few ranks lose little by a poor grid, and its parts are the more even.
    static constexpr index max_ranks_in_grid = 16;

    static index piece_start(index n, index size, index count) { return size / count * n + min_of(n, size % count); }

    static index piece_at(index at, index size, index count) {
        index const each = size / count, larger = size % count;
        return at < larger * (each + 1) ? at / (each + 1) : (at - larger) / each;
    }

    index first_rank(index slab) const { return piece_start(slab, ranks_, slabs_); }
    even_parts const& within(index slab) const { return within_slabs_[slab < ranks_ % slabs_ ? 1 : 0]; }

    index slab_start(index slab) const {
        index const size = whole_.size(slab_axis_), before = first_rank(slab);
        return whole_.lo[slab_axis_] + size / ranks_ * before + size % ranks_ * before / ranks_;
    }

    /// Across the first axis a border takes whole cache lines.
    static double border_width(int axis) { return axis == 0 ? 16 : 4; }

    /// The points of a part and of its borders.
    double cost_of(box_type const& part) const {
        double borders = 0;
        for (int axis = 0; axis < max_dimensions; ++axis)
            if (part.size(axis) < whole_.size(axis))
                borders += border_width(axis) / static_cast<double>(part.size(axis));
        return part.volume() * (1 + borders);
    }

    /// Tries each way to make `rest` parts along the axes from `axis` on.
    void search(int axis, index rest, counts tried) {
        if (axis == max_dimensions) {
            if (rest > 1) return;
            box_type largest;
            index used = 1;
            for (int n = 0; n < max_dimensions; ++n)
                largest.hi[n] = max_of<index>(ceil_divide(whole_.size(n), tried[n]), 1), used *= tried[n];
            if (used_ == 0 || cost_of(largest) < cost_) best_ = tried, used_ = used, cost_ = cost_of(largest);
            return;
        }
        auto const take = [&](index count) {
            tried[axis] = count;
            if (count >= fewest_[axis] && count <= max_[axis]) search(axis + 1, rest / count, tried);
        };
        index low = 1;
        for (; low * low < rest && low <= max_[axis]; ++low)
            if (rest % low == 0) take(low);
        for (; low > 0 && rest / low <= max_[axis]; --low)
            if (low * low <= rest && rest % low == 0) take(rest / low);
    }

    /// With as many slabs as make the borders shortest.
    void try_slabs(int axis, double to_beat) {
        auto const in_borders = [&](int n) { return static_cast<double>(whole_.size(n)) / border_width(n); };
        double room = asked_ / static_cast<double>(ranks_);
        int free = 0;
        for (int n = 0; n < max_dimensions; ++n)
            if (max_[n] > fewest_[n]) room *= in_borders(n), ++free;
        if (free < 2 || max_[axis] == fewest_[axis] || asked_ > 1) return;

        even_parts tried(whole_, static_cast<int>(ranks_));
        tried.slab_axis_ = axis, tried.used_ = ranks_;
        double const ideal = in_borders(axis) / std::pow(room, 1.0 / free);
        tried.slabs_ = min_of<index>(max_of<index>(std::llround(ideal), 2), min_of(max_[axis], ranks_ / 2));
        for (index const count : {ranks_ / tried.slabs_, ranks_ / tried.slabs_ + 1}) {
            even_parts& inner = tried.within_slabs_.emplace_back(whole_, static_cast<int>(count));
            inner.max_ = max_, inner.least_ = least_, inner.max_[axis] = 1;
            inner.cut();
            double const thickness = static_cast<double>(whole_.size(axis)) / ranks_ * count;
            if (inner.used_ < count || thickness < static_cast<double>(least_[axis] + 1)) return;
            tried.cost_ = max_of(tried.cost_, cost_of(inner.part(0).with(axis, 0, std::llround(std::ceil(thickness)))));
        }
        if (tried.cost_ >= to_beat) return;
        slab_axis_ = axis, slabs_ = tried.slabs_, used_ = ranks_, cost_ = tried.cost_;
        within_slabs_ = std::move(tried.within_slabs_);
    }

    box_type whole_;
    index ranks_ = 1, used_ = 0;
    counts fewest_ = counts::all(1), max_ = counts::all(1), least_ = counts::all(1), best_;
    double asked_ = 1, cost_ = 0;
    int slab_axis_ = 0;
    index slabs_ = 1;
    std::vector<even_parts> within_slabs_;  // Those of the thinner slabs, and of the thicker.
};

}  // namespace detail
}  // namespace isotach
