// Who owns a point of a grid, without a list of all parts. Every rank can work out an even cut of the whole. Each keeps
// the true parts that meet its piece of that, and passes letters on to their owners.
#pragma once

#include <isotach/distributed/even_parts.hpp>
#include <isotach/distributed/lockstep.hpp>
#include <isotach/halo/any_array.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace isotach::detail {

class part_directory {
public:
    part_directory() = default;

    /// Collective. It refuses parts that overlap.
    part_directory(rank_group const& ranks, lockstep const& steps, even_parts cut, any_box const& own, call_site site)
        : cut_(std::move(cut)), is_exact_(cut_.part(ranks.rank()) == own) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &is_exact_, 1, MPI_INT, MPI_MIN, ranks.comm()), site);
        if (is_exact()) return;
        letters<any_box> sent;
        for (int const keeper : keepers({&own, 1})) sent[keeper] = {own};
        for (auto const& [owner, part] : steps.deliver(std::move(sent), site)) kept_.emplace_back(owner, part[0]);
        together(ranks.comm(), [&] { require_apart(site); }, site);
    }

    /// Whether each keeper is the owner.
    bool is_exact() const { return is_exact_ != 0; }

    /// The ranks that know the owners of some boxes.
    std::vector<int> keepers(std::span<any_box const> boxes) const {
        std::vector<int> found;
        for (any_box const& each : boxes) cut_.find(each, found);
        std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
        return found;
    }

    /// Those of their owners that this rank knows.
    std::vector<int> owners(std::span<any_box const> boxes) const {
        std::vector<int> found;
        for (auto const& entry : kept_)
            if (std::ranges::any_of(boxes, [&](any_box const& each) { return !each.intersect(entry.second).empty(); }))
                found.push_back(entry.first);
        return found;
    }

private:
    void require_apart(call_site site) const {
        for (auto later = kept_.begin(); later != kept_.end(); ++later)
            for (auto earlier = kept_.begin(); earlier != later; ++earlier)
                if (!earlier->second.intersect(later->second).empty())
                    refuse(site, "the parts must not overlap, but that of rank %d shares points with that of rank %d",
                           earlier->first, later->first);
    }

    even_parts cut_;
    int is_exact_ = 1;
    std::vector<std::pair<int, any_box>> kept_;
};

}  // namespace isotach::detail
