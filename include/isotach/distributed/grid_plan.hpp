// Planning what passes between the ranks of a grid. Each rank writes its wishes to the owners, who answer with what
// they offer. Both then find the same boxes: where the wanted one meets the offered one, or a periodic image of that.
// So corners, uneven widths and halos that span several parts need no cases of their own.
#pragma once

#include <isotach/distributed/grid.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace isotach::detail {

/// Points of the array `source` that `taker` wants. Along the axes that the array lacks, it takes from the parts that
/// hold `anchor`.
struct wish {
    any_box wanted;
    any_index anchor;
    index source = 0;
    orientation turn{};
    index stays = 1;  // Whether the taker has its own points in place already.
    index taker = 0, number = 0;
};

class grid_plan {
public:
    /// Where a wish is met: its `points` come from `giver`.
    struct share {
        int giver;
        any_box points;
        bool moves;
    };

    std::vector<message_region> sent;
    std::vector<std::vector<share>> shares;  // For each wish.

    /// Collective. `offered` has a box for each array. A `giver` of 0 or more serves all wishes.
    grid_plan(grid const& owners, std::span<any_array const> arrays, std::span<any_box const> offered,
              std::vector<wish> wishes, int giver, call_site site)
        : shares(wishes.size()), owners_(owners), arrays_(arrays) {
        int const rank = owners.ranks.rank();
        for (std::size_t n = 0; n < wishes.size(); ++n)
            wishes[n].taker = rank, wishes[n].number = static_cast<index>(n);
        letters<offer> answers;
        for (wish const& each : to_givers(wishes, giver, site)) {
            int const taker = static_cast<int>(each.taker), source = static_cast<int>(each.source);
            answers[taker].push_back({offered[source], each.number});
            for_each_meeting(each, offered[source], [&](any_box const& points, any_index const& shift) {
                if (each.stays == 0 || taker != rank || shift != any_index{})
                    sent.push_back({taker, source, {points.lo - shift, points.hi - shift}, -1, {}, each.turn});
            });
        }
        for (auto const& answer : owners.steps.deliver(std::move(answers), site))
            for (offer const& each : answer.second)
                for_each_meeting(wishes[each.number], each.points, [&](any_box const& points, any_index const& shift) {
                    bool const moves = wishes[each.number].stays == 0 || answer.first != rank || shift != any_index{};
                    shares[each.number].push_back({answer.first, points, moves});
                });
    }

    /// Refuses unless all of `required`, which is a part of a wish, comes.
    void require_met(std::size_t number, any_box const& required, label const& called, call_site site) const {
        double found = 0;
        for (share const& each : shares[number]) found += each.points.intersect(required).volume();
        if (found < required.volume())
            refuse(site,
                   "%s needs %.0f points, but the fields that they come from hold only %.0f of them; each must "
                   "cover its part, and have the same bounds along the dimensions that are not split",
                   called.spelled().text, required.volume(), found);
    }

private:
    struct offer {
        any_box points;
        index number;
    };

    grid const& grid_of(wish const& given) const { return owners_.holding(arrays_[given.source]); }

    /// Boxes of the whole whose owners are those of the wanted points.
    std::vector<any_box> places_of(wish const& given) const {
        grid const& own = grid_of(given);
        std::vector<any_box> all{own.whole};
        for (int axis = 0; own.names[axis] != nullptr && !own.whole.empty(); ++axis) {
            int const n = axis_named(arrays_[given.source].names, own.names[axis]);
            index const lo = own.whole.lo[axis], size = own.whole.size(axis);
            auto const inside = [&](index at) { return min_of(max_of(at, lo), lo + size - 1); };
            interval<index> span{inside(given.anchor[axis]), inside(given.anchor[axis]) + 1};
            if (n >= 0 && has_axis(own.periodic, axis)) {
                span.lo = lo + floor_modulo(given.wanted.lo[n] - lo, size);
                span.hi = span.lo + min_of(given.wanted.size(n), size);
            } else if (n >= 0) {
                span = {inside(given.wanted.lo[n]), inside(given.wanted.last(n)) + 1};
            }
            for (std::size_t m = 0, count = all.size(); m < count; ++m) {
                if (span.hi > lo + size) all.push_back(all[m].with(axis, lo, span.hi - size));
                all[m] = all[m].with(axis, span.lo, min_of(span.hi, lo + size));
            }
        }
        return all;
    }

    /// The wishes that this rank may have points for, in the order of their takers and numbers.
    std::vector<wish> to_givers(std::vector<wish> const& wishes, int giver, call_site site) const {
        letters<wish> asked;
        for (wish const& each : wishes)
            if (!each.wanted.empty())
                for (int const peer :
                     giver >= 0 ? std::vector{giver} : grid_of(each).directory.keepers(places_of(each)))
                    asked[peer].push_back(each);
        asked = owners_.steps.deliver(std::move(asked), site);

        auto const is_exact = [&](any_array const& each) { return owners_.holding(each).directory.is_exact(); };
        if (giver < 0 && !std::ranges::all_of(arrays_, is_exact)) {
            letters<wish> passed;
            for (auto const& letter : asked)
                for (wish const& each : letter.second)
                    for (int const peer : is_exact(arrays_[each.source])
                                              ? std::vector{owners_.ranks.rank()}
                                              : grid_of(each).directory.owners(places_of(each)))
                        passed[peer].push_back(each);
            asked = owners_.steps.deliver(std::move(passed), site);
        }

        std::vector<wish> all;
        for (auto const& letter : asked) all.insert(all.end(), letter.second.begin(), letter.second.end());
        auto const key = [](wish const& each) { return std::pair(each.taker, each.number); };
        std::ranges::sort(all, {}, key);
        all.erase(std::ranges::unique(all, {}, key).begin(), all.end());
        return all;
    }

    /// Calls `visit(points that are wanted, how far they lie from the offered ones)`.
    template <class Visit>
    void for_each_meeting(wish const& given, any_box const& offered, Visit const& visit) const {
        if (offered.empty()) return;
        grid const& own = grid_of(given);
        any_array const& data = arrays_[given.source];
        any_box turns{{}, any_index::all(1)};
        any_index periods;
        for (int axis = 0; own.names[axis] != nullptr; ++axis) {
            int const n = axis_named(data.names, own.names[axis]);
            if (n < 0 || !has_axis(own.periodic, axis)) continue;
            periods[n] = own.whole.size(axis);
            turns.lo[n] = floor_divide(given.wanted.lo[n] - offered.hi[n], periods[n]) + 1;
            turns.hi[n] = ceil_divide(given.wanted.hi[n] - offered.lo[n], periods[n]);
        }
        any_index turn = turns.lo;
        for (bool more = !turns.empty(); more; more = advance_in(turns, turn, 0)) {
            any_index shift;
            for (int n = 0; n < data.rank; ++n) shift[n] = turn[n] * periods[n];
            any_box const points = given.wanted.intersect({offered.lo + shift, offered.hi + shift});
            if (!points.empty()) visit(points, shift);
        }
    }

    grid const& owners_;
    std::span<any_array const> arrays_;
};

/// With one wish for each array, which is its own source.
inline message_regions regions_between(grid const& owners, std::span<any_array const> arrays,
                                       std::span<any_box const> offered, std::vector<wish> const& wishes, int giver,
                                       coverage needed, call_site site) {
    grid_plan planned(owners, arrays, offered, wishes, giver, site);
    message_regions result{std::move(planned.sent), {}};
    auto const take = [&] {
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            grid const& own = owners.holding(arrays[n]);
            if (needed != coverage::none)
                planned.require_met(n,
                                    needed == coverage::all
                                        ? wishes[n].wanted
                                        : own.cut(wishes[n].wanted, arrays[n].names, own.whole, ~own.periodic),
                                    arrays[n].called, site);
            for (grid_plan::share const& each : planned.shares[n]) {
                result.served.push_back({each.giver, static_cast<int>(n), each.points});
                if (each.moves) result.received.push_back(result.served.back());
            }
        }
    };
    together(owners.ranks.comm(), take, site);
    return result;
}

inline message_regions grid::plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted,
                                        coverage needed, call_site site) const {
    std::vector<any_box> offered(arrays.size());
    std::vector<wish> wishes(arrays.size());
    for (std::size_t n = 0; n < arrays.size(); ++n) {
        grid const& at = holding(arrays[n]);
        wishes[n].source = static_cast<index>(n);
        if (!at.own().empty()) offered[n] = at.cut(arrays[n].bounds, arrays[n].names, at.owned());
        if (own().empty()) continue;
        wishes[n].anchor = at.own().empty() ? at.whole.lo : at.own().lo;
        wishes[n].wanted =
            needed == coverage::whole_only ? at.cut(wanted[n], arrays[n].names, at.whole, ~periodic) : wanted[n];
    }
    return regions_between(*this, arrays, offered, wishes, -1, needed, site);
}

inline message_regions grid::plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                             call_site site) const {
    any_box const held = own().empty() ? any_box{} : local.bounds;
    any_box const all = ranks.rank() == root ? global.bounds : any_box{};
    any_box const offered = gathers ? cut(held, local.names, owned()) : cut(all, local.names, whole, periodic);
    return regions_between(*this, {gathers ? &global : &local, 1}, {&offered, 1},
                           {{.wanted = gathers ? all : held, .anchor = whole.lo, .stays = 0}}, gathers ? -1 : root,
                           coverage::whole_at_least, site);
}

}  // namespace isotach::detail
