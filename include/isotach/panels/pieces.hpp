// The halos of fields on panels as boxes, each of which is a copy of one box, turned and perhaps negated.
#pragma once

#include <isotach/halo/copier.hpp>
#include <isotach/panels/links.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace isotach::detail {

/// What a field is to the links.
struct panel_role {
    offset<2> is_staggered;
    int component = -1;  // Of a pair, whose two fields follow each other.
    bool is_vector = false;
};

/// The `points` of `field` come from the box `from` of the field `source`.
struct halo_piece {
    int field, source;
    any_box points, from;
    orientation turn;

    bool is_in_place() const { return field == source && points == from && turn == orientation{}; }

    /// Those of its points that come from `some` of `from`.
    any_box points_from(any_box const& some) const {
        any_box found;
        for (int axis = 0; axis < max_dimensions; ++axis) {
            int const own = turn.own_axis(axis);
            found.lo[axis] = points.lo[axis] + (has_axis(turn.reversed, axis) ? from.hi[own] - some.hi[own]
                                                                              : some.lo[own] - from.lo[own]);
            found.hi[axis] = found.lo[axis] + some.size(own);
        }
        return found;
    }
};

/// `names` are the panels' two dimensions, and the one that numbers them or else null.
class piece_finder {
public:
    piece_finder(link_table const& links, std::array<char const*, 3> const& names, int leading, call_site site)
        : links_(links), names_(names), leading_(leading), site_(site) {}

    /// Appends pieces that make up all of the field's bounds.
    void add(any_array const& data, int field, panel_role const& role, std::vector<halo_piece>& pieces) const {
        if (data.bounds.empty()) return;
        offset<3> axes;
        for (int n = 0; n < 3; ++n) axes[n] = names_[n] == nullptr ? -1 : axis_named(data.names, names_[n]);
        interval<index> const numbers =
            axes[2] < 0 ? interval<index>{0, 1} : interval<index>{data.bounds.lo[axes[2]], data.bounds.hi[axes[2]]};
        if (numbers.lo < links_.panel_numbers.lo || numbers.hi > links_.panel_numbers.hi)
            refuse(site_, "%s has [%lld, %lld) along %s, but the panels are [%lld, %lld)", data.called.spelled().text,
                   static_cast<long long>(numbers.lo), static_cast<long long>(numbers.hi), names_[2],
                   static_cast<long long>(links_.panel_numbers.lo), static_cast<long long>(links_.panel_numbers.hi));
        box<2> const plane{{{data.bounds.lo[axes[0]], data.bounds.lo[axes[1]]}},
                           {{data.bounds.hi[axes[0]], data.bounds.hi[axes[1]]}}};
        for (index panel = numbers.lo; panel < numbers.hi; ++panel)
            for (patch const& each : patches_of(panel, plane, role))
                pieces.push_back(piece_of(data, field, role, axes, panel, each));
    }

private:
    /// Points that go the same way. `origin` is where that would lead the place 0.
    struct patch {
        box<2> points;
        panel_point origin;

        bool goes_like(patch const& other) const {
            return origin.panel == other.origin.panel && origin.at == other.origin.at &&
                   origin.axis == other.origin.axis && origin.direction == other.origin.direction &&
                   origin.sign == other.origin.sign;
        }
    };

    static point<2> place_of(point<2> const& at, panel_role const& role) {
        return {{2 * at[0] + 1 - role.is_staggered[0], 2 * at[1] + 1 - role.is_staggered[1]}};
    }

    patch patch_at(index panel, point<2> const& at, panel_role const& role) const {
        point<2> const place = place_of(at, role);
        patch made{box<2>::of(at), links_.owner_of({panel, place}, leading_, site_)};
        for (int n = 0; n < 2; ++n) made.origin.at[made.origin.axis[n]] -= made.origin.direction[n] * place[n];
        return made;
    }

    /// It goes point by point, but for the inside of the panel.
    std::vector<patch> patches_of(index panel, box<2> const& plane, panel_role const& role) const {
        box<2> const inside{links_.cells.lo + lengthened(role.is_staggered), links_.cells.hi};
        std::vector<patch> done, row;
        for (index y = plane.lo[1]; y < plane.hi[1]; ++y) {
            row.clear();
            for (index x = plane.lo[0]; x < plane.hi[0]; x = row.back().points.hi[0]) {
                patch next = patch_at(panel, {{x, y}}, role);
                if (inside.contains({{x, y}})) next.points.hi[0] = min_of(inside.hi[0], plane.hi[0]);
                if (!row.empty() && row.back().goes_like(next))
                    row.back().points.hi[0] = next.points.hi[0];
                else
                    row.push_back(next);
            }
            for (patch const& each : row) {
                auto const below = std::ranges::find_if(done, [&](patch const& other) {
                    return other.points.hi[1] == y && other.points.with(1, each.points) == each.points &&
                           other.goes_like(each);
                });
                below == done.end() ? done.push_back(each) : void(++below->points.hi[1]);
            }
        }
        return done;
    }

    static halo_piece piece_of(any_array const& data, int field, panel_role const& role, offset<3> const& axes,
                               index panel, patch const& given) {
        panel_point const& way = given.origin;
        halo_piece made{field, field, data.bounds, data.bounds, {}};
        if (role.component >= 0) made.source += way.axis[role.component] - role.component;
        made.turn.negates = role.is_vector && way.sign[role.component] < 0 ? 1 : 0;
        point<2> const ends[] = {place_of(given.points.lo, role), place_of(given.points.last(), role)};
        for (int n = 0; n < 2; ++n) {
            index const first =
                floor_divide<index>(way.at[way.axis[n]] + way.direction[n] * ends[way.direction[n] < 0][n], 2);
            made.points = made.points.with(axes[n], given.points.lo[n], given.points.hi[n]);
            made.from = made.from.with(axes[way.axis[n]], first, first + given.points.size(n));
            made.turn.set(axes[n], axes[way.axis[n]], way.direction[n] < 0);
        }
        if (axes[2] >= 0) {
            made.points = made.points.with(axes[2], panel, panel + 1);
            made.from = made.from.with(axes[2], way.panel, way.panel + 1);
        }
        return made;
    }

    link_table const& links_;
    std::array<char const*, 3> names_;
    int leading_;
    call_site site_;
};

}  // namespace isotach::detail
