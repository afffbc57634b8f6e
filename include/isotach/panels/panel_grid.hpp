// Panels with links, and the three grids that models have: the cubed sphere, the tripolar fold and the poles.
#pragma once

#include <isotach/core/internals.hpp>
#include <isotach/panels/local_transfer.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace isotach {
namespace detail {

struct panel_state {
    link_table links;
    std::array<char const*, 3> names;
    int leading = 1;
    std::uint64_t code = 0;  // Of all the above.

    std::mutex guard{};
    std::map<std::uint64_t, std::shared_ptr<local_transfer const>> transfers{};
};

}  // namespace detail

/// A cheap handle: copies share what their fills have set up. `Dims` are the two dimensions of a panel, and then any
/// that numbers the panels.
template <class... Dims>
class panels {
    static_assert(
        sizeof...(Dims) == 2 || sizeof...(Dims) == 3,
        "isotach: panels take a domain of their two dimensions, and then one that numbers them, if they are many");

public:
    panels(domain<Dims...> const& cells, std::vector<panel_link> const& links,
           detail::call_site site = detail::call_site::here()) {
        detail::any_box const all = detail::as_any_box(cells.box);
        state_.reset(new detail::panel_state{
            {{{{all.lo[0], all.lo[1]}}, {{all.hi[0], all.hi[1]}}}, {all.lo[2], all.hi[2]}, links, site},
            {Dims::name...}});
        auto const note = [this](auto... numbers) { ((state_->code = detail::scrambled(state_->code, numbers)), ...); };
        for (int axis = 0; axis < 3; ++axis) note(all.lo[axis], all.hi[axis]);
        for (panel_link const& each : links)
            for (panel_edge const& edge : {each.first, each.second})
                note(edge.panel, static_cast<int>(edge.side), edge.lo, edge.hi, int{each.reversed},
                     int{each.negates_along});
    }
    // Without moves, which would leave a handle on nothing.
    panels(panels const&) = default;
    panels& operator=(panels const&) = default;

    /// The same, whose fills continue the lines along `Dim` into a corner that has no source.
    template <class Dim>
    [[nodiscard]] panels with_corners_along(Dim) const {
        constexpr int axis = detail::axis_of<Dim, Dims...>;
        static_assert(axis == 0 || axis == 1, "isotach: corners continue one of a panel's two dimensions");
        panels result = *this;
        result.state_.reset(
            new detail::panel_state{state_->links, state_->names, 1 - axis, detail::scrambled(state_->code, axis)});
        return result;
    }

private:
    friend detail::private_access;
    detail::panel_state& internals() const { return *state_; }

    std::shared_ptr<detail::panel_state> state_;
};

/// The directions in space of a panel's two dimensions, and of its centre.
struct panel_axes {
    std::array<int, 3> first, second, centre;
};

/// As in FV3: panels 2 and 5 hold the north and the south pole.
inline constexpr std::array<panel_axes, 6> cube_axes{{{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
                                                      {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                                      {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
                                                      {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
                                                      {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}},
                                                      {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}}};

template <class I, class J, class Panel>
panels<I, J, Panel> cubed_sphere(domain<I, J, Panel> const& cells, detail::call_site site = detail::call_site::here()) {
    if (cells.size(Panel{}) != 6 || cells.size(I{}) != cells.size(J{}))
        detail::refuse(site, "a cubed sphere has 6 square panels; found %lld of %lld x %lld cells",
                       static_cast<long long>(cells.size(Panel{})), static_cast<long long>(cells.size(I{})),
                       static_cast<long long>(cells.size(J{})));
    auto const edge = [&](int panel, int which) {
        return panel_edge{cells.lo(Panel{}) + panel, static_cast<panel_side>(which), cells.box.lo[1 - which / 2],
                          cells.box.hi[1 - which / 2]};
    };
    std::vector<panel_link> links;
    for (int even = 0; even < 6; even += 2) {
        int const odd = even + 1;
        links.push_back({edge(even, 1), edge(odd, 0)});
        links.push_back({edge(even, 3), edge((even + 2) % 6, 0), true});
        links.push_back({edge(odd, 3), edge((odd + 1) % 6, 2)});
        links.push_back({edge(odd, 1), edge((odd + 2) % 6, 2), true});
    }
    return {cells, links, site};
}

namespace detail {

/// Periodic along the first dimension. On each of the `sides`, one half of the row meets the other.
template <class I, class J>
panels<I, J> halves_joined(domain<I, J> const& cells, std::vector<panel_side> const& sides, bool is_fold,
                           call_site site) {
    if (cells.size(I{}) % 2 != 0)
        refuse(site, "a %s needs an even number of cells along %s; found %lld", is_fold ? "fold" : "pole", I::name,
               static_cast<long long>(cells.size(I{})));
    index const lo = cells.lo(I{}), hi = cells.hi(I{}), middle = lo + cells.size(I{}) / 2;
    std::vector<panel_link> links{
        {{0, panel_side::west, cells.lo(J{}), cells.hi(J{})}, {0, panel_side::east, cells.lo(J{}), cells.hi(J{})}}};
    for (panel_side const each : sides)
        links.push_back({{0, each, lo, middle}, {0, each, middle, hi}, is_fold, !is_fold});
    return {cells, links, site};
}

}  // namespace detail

/// An ocean grid: periodic along its first dimension, and folded at the upper end of its second.
template <class I, class J>
panels<I, J> tripolar(domain<I, J> const& cells, detail::call_site site = detail::call_site::here()) {
    return detail::halves_joined(cells, {panel_side::north}, true, site);
}

/// Longitude and latitude, from pole to pole.
template <class I, class J>
panels<I, J> between_poles(domain<I, J> const& cells, detail::call_site site = detail::call_site::here()) {
    return detail::halves_joined(cells, {panel_side::south, panel_side::north}, false, site);
}

}  // namespace isotach
