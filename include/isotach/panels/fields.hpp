// What the fields of a fill on panels are: scalars, vectors and pairs of scalars, and where in a cell they lie.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/field_walk.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/panels/panel_grid.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {

/// Arakawa's grids. A pair lies at the cells' centres on `a`, and at their corners on `b`. Each component lies on the
/// faces across its own dimension on `c`, and across the other on `d`.
enum class arakawa : std::uint8_t { a, b, c, d };

namespace detail {

template <class Into, bool IsPair>
struct panel_group {
    Into fields;
    arakawa places = arakawa::a;
    bool is_vector = false;

    panel_role role_of(int component) const {
        if (!IsPair) component = 0;
        panel_role role{offset<2>::all(places == arakawa::b ? 1 : 0), IsPair ? component : -1, is_vector};
        if (places >= arakawa::c) role.is_staggered[places == arakawa::c ? component : 1 - component] = 1;
        return role;
    }

    /// Calls `visit(field, role)`.
    template <class Visit>
    void for_each(Visit const& visit) {
        int component = 0;
        internals_of(fields).pointers().unpack([&](auto*... each) {
            ((for_each_field(*each, [&](auto& field) { visit(field, role_of(component)); }), ++component), ...);
        });
    }
};

template <class... Fields>
panel_group<into<Fields...>, false> as_panel_group(into<Fields...> fields) {
    return {std::move(fields)};
}

template <class Into, bool IsPair>
panel_group<Into, IsPair> as_panel_group(panel_group<Into, IsPair> given) {
    return given;
}

template <class First, class Second>
constexpr bool require_pair() {
    using first = std::remove_reference_t<First>;
    using second = std::remove_reference_t<Second>;
    constexpr bool fits = [] {
        if constexpr (sid<first> && sid<second>)
            return std::is_same_v<bounds_of<first>, bounds_of<second>> && real<element_at<cursor_of<first>>> &&
                   std::is_same_v<element_at<cursor_of<first>>, element_at<cursor_of<second>>>;
        return false;
    }();
    static_assert(fits, "isotach: a pair is two fields of the same reals, with the same dimensions in the same order");
    return fits;
}

/// The fields of a call without their types. Pairs come first.
struct panel_fields {
    std::vector<any_array> arrays;
    std::vector<panel_role> roles;
    call_site site;

    /// `Dims` are those of the panels.
    template <class Backend, class... Dims, class... Groups>
    panel_fields(Backend const& executor, panels<Dims...> const&, bool only_reals, Groups&... groups) {
        call_site const sites[] = {internals_of(groups.fields).site...};
        site = sites[0];
        std::vector<checked_argument<max_dimensions>> checked;
        std::size_t paired = 0;
        auto const add = [&]<class Field>(Field& field, panel_role const& role) {
            if constexpr (require_output<Field>() && require_memory<Backend, Field>()) {
                static_assert((bounds_of<Field>::template has<Dims> && ...),
                              "isotach: a field on panels has all of their dimensions");
                int const number = static_cast<int>(checked.size()) + 1;
                checked.push_back(checked_in_any_rank(field, number));
                if (only_reals && !real<element_at<cursor_of<Field>>>) return;
                auto const place = static_cast<std::ptrdiff_t>(role.component >= 0 ? paired++ : arrays.size());
                arrays.insert(arrays.begin() + place, erase(field, "field", number));
                roles.insert(roles.begin() + place, role);
            }
        };
        (groups.for_each(add), ...);
        int const count = static_cast<int>(checked.size());
        require_on_device(device_to_check(executor, site), checked.data(), count, site);
        check_overlap(checked.data(), count, count, site);
    }

    /// Refuses fields that do not fit the panels, or lack points of `part`, which has the dimensions `names`.
    void require_fit(panel_state const& grid, any_box const& part, any_box const& whole,
                     char const* const* names) const {
        any_box const all =
            as_any_box(grid.links.cells).with(2, grid.links.panel_numbers.lo, grid.links.panel_numbers.hi);
        for (int n = 0; n < 3 && grid.names[n] != nullptr; ++n)
            if (int const axis = axis_named(names, grid.names[n]);
                whole.lo[axis] != all.lo[n] || whole.hi[axis] != all.hi[n])
                refuse(site, "the panels have [%lld, %lld) along %s, but the interior's whole has [%lld, %lld)",
                       static_cast<long long>(all.lo[n]), static_cast<long long>(all.hi[n]), grid.names[n],
                       static_cast<long long>(whole.lo[axis]), static_cast<long long>(whole.hi[axis]));
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            any_array const& data = arrays[n];
            if (roles[n].component < 0 && roles[n].is_staggered[0] != roles[n].is_staggered[1] &&
                grid.links.swaps_axes())
                refuse(site,
                       "a link turns these panels, so %s on faces needs the field on the other faces; fill both as a "
                       "scalar_pair",
                       data.called.spelled().text);
            any_box needed = data.bounds;
            for (int m = 0; m < 3 && grid.names[m] != nullptr; ++m) {
                int const axis = axis_named(names, grid.names[m]);
                index const last_face = m < 2 && part.hi[axis] == whole.hi[axis] ? roles[n].is_staggered[m] : 0;
                needed = needed.with(axis_named(data.names, grid.names[m]), part.lo[axis], part.hi[axis] + last_face);
            }
            if (!part.empty()) data.require(needed, site);
        }
    }

    std::vector<halo_piece> pieces(panel_state const& grid) const {
        std::vector<halo_piece> all;
        piece_finder const finder(grid.links, grid.names, grid.leading, site);
        for (std::size_t n = 0; n < arrays.size(); ++n) finder.add(arrays[n], static_cast<int>(n), roles[n], all);
        return all;
    }

    /// Of all that the pieces depend on.
    std::uint64_t code(panel_state const& grid) const {
        std::uint64_t all = grid.code;
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            auto const& [is_staggered, component, is_vector] = roles[n];
            all = scrambled(all, ((is_staggered[0] * 2 + is_staggered[1]) * 4 + component + 1) * 2 + int{is_vector});
            all = scrambled(all, arrays[n].place.element_bytes);
            for (int m = 0; m < 3 && grid.names[m] != nullptr; ++m)
                all = scrambled(all, axis_named(arrays[n].names, grid.names[m]));
            all = with_box(scrambled(all, arrays[n].rank), arrays[n].bounds);
        }
        return all;
    }

private:
    template <class Field>
    checked_argument<max_dimensions> checked_in_any_rank(Field& field, int number) const {
        constexpr int rank = bounds_of<Field>::rank;
        checked_argument<max_dimensions> made{{"field", number, name_of(field)}};
        if (field.bounds().empty()) return made;
        auto const own = check_argument(field, field.bounds(), extent<rank>::of({}), "field", number, site);
        made.elements = {own.elements.address, own.elements.element_bytes, any_index::all(1), {}};
        std::copy_n(own.elements.sizes.along, rank, made.elements.sizes.along);
        std::copy_n(own.elements.strides.along, rank, made.elements.strides.along);
        made.on_device = own.on_device, made.distinct = own.distinct;
        return made;
    }
};

}  // namespace detail

/// Fields that are not at the cells' centres. With `c` or `d`, they lie where the first component of a pair would.
template <class... Fields>
auto scalars(into<Fields...> fields, arakawa places) {
    return detail::panel_group<into<Fields...>, false>{std::move(fields), places};
}

/// The components along the panels' two dimensions, which swap and change sign as a link turns.
template <class First, class Second>
auto vector_pair(into<First, Second> components, arakawa places) {
    static_assert(detail::require_pair<First, Second>());
    return detail::panel_group<into<First, Second>, true>{std::move(components), places, true};
}

/// The same without signs, as for the lengths of faces.
template <class First, class Second>
auto scalar_pair(into<First, Second> components, arakawa places) {
    static_assert(detail::require_pair<First, Second>());
    return detail::panel_group<into<First, Second>, true>{std::move(components), places};
}

}  // namespace isotach
