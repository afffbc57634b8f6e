// Links between the edges of panels, and where they lead a point.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace isotach {

/// The lower and the upper side along a panel's first dimension, and then along its second.
enum class panel_side : std::uint8_t { west, east, south, north };

/// The cells from `lo` to before `hi` along one side of a panel.
struct panel_edge {
    index panel = 0;
    panel_side side = panel_side::west;
    index lo = 0, hi = 0;
};

/// Each edge's halo is what lies inside the other.
struct panel_link {
    panel_edge first, second;
    bool reversed = false;  // Whether the first cell of one meets the last of the other.
    /// Whether a vector's component along the edge changes sign besides, as the eastward wind does across a pole.
    bool negates_along = false;
};

namespace detail {

/// A place on a panel, in half cells: a face has an even number, and a cell's centre an odd one. It carries the
/// directions that the first and the second axis of its start have here.
struct panel_point {
    index panel = 0;
    point<2> at;
    offset<2> axis{{0, 1}}, direction{{1, 1}};
    offset<2> sign{{1, 1}};  // Of a vector's components.
};

class link_table {
public:
    box<2> cells;
    interval<index> panel_numbers;

    link_table(box<2> const& each, interval<index> numbers, std::vector<panel_link> const& links, call_site site)
        : cells(each), panel_numbers(numbers) {
        if (cells.empty() || numbers.hi <= numbers.lo) refuse(site, "panels need cells, but their domain is empty");
        for (panel_link const& given : links) {
            int const number = static_cast<int>(ways_.size() / 2) + 1;
            if (given.first.hi - given.first.lo != given.second.hi - given.second.lo)
                refuse(site, "the edges of link %d must be equally long; found %lld and %lld cells", number,
                       static_cast<long long>(given.first.hi - given.first.lo),
                       static_cast<long long>(given.second.hi - given.second.lo));
            add(given, number, site);
            add({given.second, given.first, given.reversed, given.negates_along}, number, site);
        }
    }

    /// Whether any link leads from one axis to the other.
    bool swaps_axes() const {
        for (panel_link const& each : ways_)
            if (normal_of(each.first) != normal_of(each.second)) return true;
        return false;
    }

    /// The point that holds the value of `start`. That is the same place inside a panel, or beyond an edge without a
    /// link. Of several such, as on a shared face, it is the first by `order_of`. In a corner, the axis `leading` is
    /// crossed first.
    panel_point owner_of(panel_point const& start, int leading, call_site site) const {
        constexpr int max_crossings = 64;
        panel_point here = start;
        for (int crossings = 0; cross_beyond(here, leading) || cross_beyond(here, 1 - leading) || give_way(here);)
            if (++crossings > max_crossings)
                refuse(site, "a halo may cross at most %d panels; give the fields a narrower one", max_crossings);
        return here;
    }

private:
    static int normal_of(panel_edge const& edge) { return static_cast<int>(edge.side) / 2; }
    static bool is_upper(panel_edge const& edge) { return static_cast<int>(edge.side) % 2 == 1; }

    index line_of(panel_edge const& edge) const { return 2 * (is_upper(edge) ? cells.hi : cells.lo)[normal_of(edge)]; }

    void add(panel_link const& way, int number, call_site site) {
        panel_edge const& edge = way.first;
        int const along = 1 - normal_of(edge);
        if (edge.side > panel_side::north || edge.panel < panel_numbers.lo || edge.panel >= panel_numbers.hi ||
            edge.lo >= edge.hi || edge.lo < cells.lo[along] || edge.hi > cells.hi[along])
            refuse(site, "link %d has the cells [%lld, %lld) on a side of panel %lld, which the domain lacks", number,
                   static_cast<long long>(edge.lo), static_cast<long long>(edge.hi),
                   static_cast<long long>(edge.panel));
        for (std::size_t n = 0; n < ways_.size(); ++n)
            if (panel_edge const& other = ways_[n].first;
                other.panel == edge.panel && other.side == edge.side && other.lo < edge.hi && edge.lo < other.hi)
                refuse(site, "links %d and %d share cells of an edge of panel %lld, which can lead only one way",
                       static_cast<int>(n / 2) + 1, number, static_cast<long long>(edge.panel));
        ways_.push_back(way);
    }

    /// A link at the end of a side goes on into the corner.
    bool spans(panel_edge const& edge, panel_point const& here) const {
        int const along = 1 - normal_of(edge);
        index const at = min_of(max_of(here.at[along], 2 * cells.lo[along]), 2 * cells.hi[along]);
        return edge.panel == here.panel && at >= 2 * edge.lo && at <= 2 * edge.hi;
    }

    panel_point across(panel_link const& way, panel_point const& here) const {
        int const normal = normal_of(way.first), other_normal = normal_of(way.second);
        int const inwards = is_upper(way.first) == is_upper(way.second) ? -1 : 1;
        index const along = here.at[1 - normal] - 2 * way.first.lo;
        panel_point there = here;
        there.panel = way.second.panel;
        there.at[other_normal] = line_of(way.second) + inwards * (here.at[normal] - line_of(way.first));
        there.at[1 - other_normal] = way.reversed ? 2 * way.second.hi - along : 2 * way.second.lo + along;
        for (int n = 0; n < 2; ++n) {
            bool const is_normal = here.axis[n] == normal;
            int const turn = is_normal ? inwards : way.reversed ? -1 : 1;
            there.axis[n] = is_normal ? other_normal : 1 - other_normal;
            there.direction[n] *= turn;
            there.sign[n] *= !is_normal && way.negates_along ? -turn : turn;
        }
        return there;
    }

    bool cross_beyond(panel_point& here, int axis) const {
        for (panel_link const& way : ways_) {
            if (normal_of(way.first) != axis || !spans(way.first, here)) continue;
            if (is_upper(way.first) ? here.at[axis] <= line_of(way.first) : here.at[axis] >= line_of(way.first))
                continue;
            here = across(way, here);
            return true;
        }
        return false;
    }

    /// A face belongs to the cell above it, if it has one.
    std::tuple<int, index, index, index> order_of(panel_point const& here) const {
        return {int{here.at[0] == 2 * cells.hi[0]} + int{here.at[1] == 2 * cells.hi[1]}, here.panel, here.at[1],
                here.at[0]};
    }

    bool give_way(panel_point& here) const {
        for (panel_link const& way : ways_) {
            if (!spans(way.first, here) || here.at[normal_of(way.first)] != line_of(way.first)) continue;
            if (panel_point const there = across(way, here); order_of(there) < order_of(here))
                return here = there, true;
        }
        return false;
    }

    std::vector<panel_link> ways_;  // Each link in both directions.
};

}  // namespace detail
}  // namespace isotach
