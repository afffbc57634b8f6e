// The rules that place a call's arrays along one dimension, in the order in which docs/guides/routines.md lists them.
#pragma once

#include <isotach/interop/call.hpp>

#include <algorithm>
#include <span>
#include <string>

namespace isotach::detail {

/// The first of the arrays leads: the others are measured against its interior.
class placement_along {
public:
    placement_along(std::span<foreign_parameter const> declared, std::span<array_axis const> arrays, bool has_domain,
                    foreign_call& call, call_site site)
        : declared_(declared), arrays_(arrays), leader_(arrays[0]), has_domain_(has_domain), call_(call), site_(site) {}

    /// By indices and coordinates. The leader is then placed, and the domain known.
    void place_indexed() {
        for (array_axis const each : arrays_) {
            if (!is_placed(each) && has_domain_) lower(each) = call_.lower[leader_.axis];
            if (is_placed(each)) require_range(each);
        }
        for (array_axis const each : arrays_)
            if (is_placed(each)) place_aligned(each);
        if (size(leader_) > 0 && size(leader_) < 2 * halo(leader_))
            refuse(site_, "%s needs a halo of %d on both sides along %s, but has only %lld points", name(leader_),
                   static_cast<int>(halo(leader_)), dimension(), static_cast<long long>(size(leader_)));
        if (!is_placed(leader_)) place_leader();
        if (!has_domain_) return;
        index &lo = call_.lo[leader_.axis], &hi = call_.hi[leader_.axis];
        if (lo == no_index) lo = interior().lo;
        if (hi == no_index) hi = interior().hi;
        for (index const bound : {lo, hi})
            if (bound < -largest_index || bound > largest_index)
                refuse(site_, "the domain must lie within 2^60 of zero; found %lld along %s",
                       static_cast<long long>(bound), dimension());
    }

    /// By declarations and sizes. `touched(parameter)` gives the points of it that the call touches.
    template <class Touched>
    void place_others(Touched const& touched, bool is_idle) {
        if (std::ranges::all_of(arrays_, [&](array_axis each) { return is_placed(each); })) return;
        auto const read = [&](array_axis each) {
            if (!has_domain_) return domain();
            foreign_box const& points = touched(each.parameter);
            return range{points.lo[leader_.axis], points.hi[leader_.axis]};
        };
        auto const for_unplaced = [&](auto const& rule) {
            for (array_axis const each : arrays_)
                if (!is_placed(each)) rule(each);
        };
        if (is_idle) return for_unplaced([&](array_axis each) { place(each, cells().lo); });
        for_unplaced([&](array_axis each) { place_as_declared(each); });
        for (bool const only_even : {true, false})
            for_unplaced([&](array_axis each) { place_as_read(each, read(each), only_even); });
        for_unplaced([&](array_axis each) { place_like_another(each); });
        for_unplaced([&](array_axis each) {
            // What is never read can lie anywhere.
            read(each).size() > 0 ? refuse_unplaced(each, read(each)) : place(each, cells().lo);
        });
    }

private:
    struct range {
        index lo, hi;
        index size() const { return hi - lo; }
    };

    foreign_parameter const& parameter(array_axis each) const { return declared_[each.parameter]; }
    char const* name(array_axis each) const { return parameter(each).name.c_str(); }
    char const* dimension() const { return parameter(leader_).dimensions[leader_.axis]; }
    index halo(array_axis each) const { return parameter(each).halo[each.axis]; }
    index stagger(array_axis each) const { return has_axis(parameter(each).staggered, each.axis) ? 1 : 0; }
    index size(array_axis each) const { return call_.arguments[each.parameter].sizes[each.axis]; }
    index& lower(array_axis each) const { return call_.arguments[each.parameter].lower[each.axis]; }
    bool is_placed(array_axis each) const { return lower(each) != no_index; }
    range points(array_axis each) const { return {lower(each), lower(each) + size(each)}; }

    range interior() const {
        index const lo = lower(leader_) + halo(leader_);
        return {lo, max_of(points(leader_).hi - halo(leader_), lo)};
    }
    /// The interior, less the last face of a staggered leader.
    range cells() const { return {interior().lo, max_of(interior().hi - stagger(leader_), interior().lo)}; }
    range domain() const { return has_domain_ ? range{call_.lo[leader_.axis], call_.hi[leader_.axis]} : interior(); }
    bool has_even_halo(range given) const { return cells().lo - given.lo == given.hi - cells().hi; }

    void require_range(array_axis each) const {
        if (lower(each) < -largest_index || lower(each) > largest_index - size(each))
            refuse(site_, "an array's indices must lie within 2^60 of zero; found %lld points from %lld",
                   static_cast<long long>(size(each)), static_cast<long long>(lower(each)));
    }

    void place(array_axis each, index first) {
        lower(each) = first;
        require_range(each);
        place_aligned(each);
    }

    /// Places the arrays whose coordinates tie them to this one.
    void place_aligned(array_axis placed) {
        for (auto const& [array, reference, shift] : call_.alignments) {
            if (array != placed && reference != placed) continue;
            array_axis const other = array == placed ? reference : array;
            index const first = lower(placed) + (array == placed ? -shift : shift);
            if (!is_placed(other)) place(other, first);
            if (lower(other) != first)
                refuse(site_,
                       "the coordinates along %s disagree with the indices: %s starts at %lld, so %s does at %lld, "
                       "and not at %lld",
                       dimension(), name(placed), static_cast<long long>(lower(placed)), name(other),
                       static_cast<long long>(first), static_cast<long long>(lower(other)));
        }
    }

    /// Its interior starts where the language counts from, unless another array's indices speak against that.
    void place_leader() {
        bool const is_bounded =
            has_domain_ && (call_.lo[leader_.axis] != no_index || call_.hi[leader_.axis] != no_index);
        bool const is_indexed = std::ranges::any_of(arrays_, [&](array_axis each) { return is_placed(each); });
        if (call_.hides_bounds && has_domain_ && (is_bounded || is_indexed))
            refuse(site_, "a call that gives indices needs the first array's lower bounds; pass lower or %s_lower",
                   name(leader_));
        place(leader_, call_.first_index - halo(leader_));
        for (array_axis const each : arrays_) {
            if (!is_placed(each)) continue;
            // Nobody has said that a field's own indices are also the leader's, so it must lie evenly round that.
            bool const is_off_centre = has_axis(call_.arguments[each.parameter].self_indexed, each.axis) &&
                                       !has_even_halo({lower(each), points(each).hi - stagger(each)});
            if (size(each) == size(leader_) ? lower(each) != lower(leader_) : is_off_centre)
                refuse(site_, "%s has [%lld, %lld) along %s, which does not say where %s lies; pass %s_lower",
                       name(each), static_cast<long long>(lower(each)), static_cast<long long>(points(each).hi),
                       dimension(), name(leader_), name(leader_));
        }
    }

    void place_as_declared(array_axis each) {
        index const surplus = (2 * halo(each)) + stagger(each);
        if (surplus == 0) return;
        if (size(each) != cells().size() + surplus)
            refuse(site_,
                   "%s is declared to have %lld points along %s, since %s has %lld cells, but has %lld; pass "
                   "%s_lower",
                   name(each), static_cast<long long>(cells().size() + surplus), dimension(), name(leader_),
                   static_cast<long long>(cells().size()), static_cast<long long>(size(each)), name(each));
        place(each, cells().lo - halo(each));
    }

    /// Not if it is as large as something that lies elsewhere: it is then more likely to have too small a halo.
    void place_as_read(array_axis each, range read, bool only_even) {
        if (read.size() <= 0) return;
        if (size(each) != read.size()) read = {min_of(read.lo, domain().lo), max_of(read.hi, domain().hi)};
        if (size(each) != read.size() || (only_even && !has_even_halo(read))) return;
        auto const is_rival = [&](range other) { return other.size() == read.size() && other.lo != read.lo; };
        if (is_rival(domain()) || is_rival(cells()) || is_rival(points(leader_))) return;
        for (array_axis const other : arrays_)
            if (is_placed(other) && has_even_halo(points(other)) && is_rival(points(other))) return;
        place(each, read.lo);
    }

    /// If all that has its size lies in one place.
    void place_like_another(array_axis each) {
        index first = no_index;
        bool agree = true;
        auto const compare = [&](range other) {
            if (other.size() != size(each)) return;
            agree = agree && (first == no_index || first == other.lo);
            first = other.lo;
        };
        for (range const other : {domain(), interior(), cells()}) compare(other);
        for (array_axis const other : arrays_)
            if (is_placed(other)) compare(points(other));
        if (first != no_index && agree) place(each, first);
    }

    [[noreturn, gnu::cold]] void refuse_unplaced(array_axis each, range read) const {
        std::string const reads =
            read.size() == domain().size() ? "" : " and the program reads " + std::to_string(read.size());
        refuse(site_,
               "nothing says where %s lies along %s: it has %lld points, where the domain has %lld%s; pass %s_lower, "
               "or declare it with_halo or staggered",
               name(each), dimension(), static_cast<long long>(size(each)), static_cast<long long>(domain().size()),
               reads.c_str(), name(each));
    }

    std::span<foreign_parameter const> declared_;
    std::span<array_axis const> arrays_;
    array_axis leader_;
    bool has_domain_;  // Whether the leader is the routine's first array.
    foreign_call& call_;
    call_site site_;
};

}  // namespace isotach::detail
