// The star of a multigrid level: found by probing a user's operator, passed on to coarser levels, and packed for the
// cycle. All of this is setting up.
#pragma once

#include <isotach/solver/cycle_programs.hpp>
#include <isotach/solver/level_axis.hpp>
#include <isotach/solver/linear_operator.hpp>

#include <array>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace isotach::detail {

template <class Field, int Rank>
struct star {
    std::array<Field, Rank> lower, upper;
    Field sum;

    constexpr Field& coupling(int axis, int side) { return (side == 0 ? lower : upper)[axis]; }
};

/// A weight for each axis and index.
using axis_weights = std::function<double(int axis, index n)>;

/// A coefficient that is stored once along the axes, but the first, on which it does not vary.
template <class Field>
struct packed_coefficient {
    Field stored;
    decltype(isotach::view(std::declval<Field&>())) all;
};

/// Makes and combines the fields of one level. `Where` is a domain or a decomposition.
template <class Real, class Backend, class Where, class Domain, class = this_source>
struct level_fields;

template <class Real, class Backend, class Where, class... Dims, class Source>
struct level_fields<Real, Backend, Where, domain<Dims...>, Source> {
    static constexpr int rank = sizeof...(Dims), halo = 2;
    using domain_type = domain<Dims...>;
    using field_type = field<Real, typename Backend::memory_space, domain_type>;
    template <class Dim>
    using line_type = field<Real, typename Backend::memory_space, domain<Dim>>;

    Backend executor;
    Where where;
    domain_type bounds;  // Of a field that a finer level reads, which this rank may need though its part is empty.
    std::array<level_axis, rank> axes;
    call_site site;

    domain_type part() const { return points_of(where); }
    domain_type own_bounds() const { return part().empty() ? domain_type{} : bounds; }

    field_type make(domain_type const& points, Real value = 0) const {
        field_type made = isotach::make_field<Real>(executor, points, "a multigrid level", site);
        isotach::copy(executor, into<field_type&>(made, site), value);
        return made;
    }

    star<field_type, rank> make_star() const {
        star<field_type, rank> made;
        for (int axis = 0; axis < rank; ++axis)
            made.lower[axis] = make(own_bounds()), made.upper[axis] = make(own_bounds());
        made.sum = make(own_bounds());
        return made;
    }

    template <class Dim>
    line_type<Dim> make_line(domain_type const& points, axis_weights const& weight) const {
        domain<Dim> const indices{Dim::range(points.lo(Dim{}), points.hi(Dim{}))};
        std::vector<Real> values;
        for (index n = indices.lo(Dim{}); n < indices.hi(Dim{}); ++n)
            values.push_back(static_cast<Real>(weight(domain_type::template axis<Dim>, n)));
        auto made = isotach::make_field<Real>(executor, indices, "multigrid's weights", site);
        isotach::copy(executor, into<decltype(made)&>(made, site), dense_view<host_memory>(values.data(), indices));
        wait_on(executor, site);
        return made;
    }

    /// `to = kept * to + more * weights`.
    void add(domain_type const& points, field_type& to, double kept, field_type const& more,
             axis_weights const& weight) const {
        isotach::run<weighted_onto>(executor, points, into<field_type&>(to, site), to, kept, more,
                                    make_line<Dims>(points, weight)...);
        wait_on(executor, site);
    }

    /// Takes what lies beyond each wall for a multiple of the cell within.
    void fold_walls(star<field_type, rank>& given) const {
        for (int axis = 0; axis < rank; ++axis)
            for (int side = 0; side < 2 && !axes[axis].wraps(); ++side) {
                auto const at_wall = [&](double there, double elsewhere) {
                    return [=, this](int along, index n) {
                        return along != axis ? 1 : axes[axis].is_at_wall(n, side) ? there : elsewhere;
                    };
                };
                add(part(), given.sum, 1, given.coupling(axis, side), at_wall(axes[axis].reflection(side) - 1, 0));
                add(part(), given.coupling(axis, side), 0, given.coupling(axis, side), at_wall(0, 1));
            }
    }

    /// `given` has its halo.
    packed_coefficient<field_type> packed(field_type given) const {
        using view_type = decltype(packed_coefficient<field_type>::all);
        auto const spread = [&](field_type& data, axis_set held, domain_type const& points) {
            point<rank> strides{{index{data.stride(Dims{})}...}};
            index skipped = 0;
            for (int axis = 0; axis < rank; ++axis) {
                skipped += strides[axis] * (points.box.lo[axis] - data.bounds().box.lo[axis]);
                if (has_axis(held, axis)) strides[axis] = 0;
            }
            return std::pair(data.origin() + skipped, strides);
        };
        if (part().empty()) return {std::move(given), {}};
        // Beyond a wall, only products with 0 read it.
        domain_type used = own_bounds(), kept = own_bounds();
        for (int axis = 0; axis < rank; ++axis)
            if (axes[axis].rules[0] != edge_rule::periodic)
                used.box = used.box.intersect(used.box.with(axis, axes[axis].lo(), axes[axis].hi()));
        axis_set held = 0;
        for (int axis = 1; axis < rank; ++axis) {
            auto const [origin, strides] = spread(given, only_axis(axis), used);
            if (isotach::reduce<are_unequal>(executor, used, op::any, isotach::view(given),
                                             view_type(origin, used, strides, "")))
                continue;
            held |= only_axis(axis);
            kept.box = kept.box.with(axis, used.box.lo[axis], used.box.lo[axis] + 1);
        }
        packed_coefficient<field_type> made{make(kept), {}};
        add(kept, made.stored, 0, given, [](int, index) { return 1; });
        auto const [origin, strides] = spread(made.stored, held, kept);
        made.all = view_type(origin, own_bounds(), strides, "a multigrid level");
        return made;
    }
};

/// Applies the operator to planes of ones, which lie so far apart that each cell reads one. So a wider operator is
/// lumped onto a star with the same second moments. The cells beyond a wall count as unknowns here.
template <class Operator, class Level>
auto probed_star(Operator const& system, Level const& level) {
    using field_type = typename Operator::field_type;
    auto found = system.agreed([&] { return level.make_star(); });
    field_type probe = system.make_vector("probe"), image = system.make_vector("image");
    field_type const zeros = system.make_vector("zeros");
    field_type const ones = system.agreed([&] { return level.make(probe.bounds(), 1); });
    auto const apply = [&](axis_weights const& pattern) {
        level.add(probe.bounds(), probe, 0, ones, pattern);
        // The planes do not wrap round, which a checked backend would take for a stale halo.
        system.residual(level.executor, image, zeros, isotach::fresh(probe), system.site);
    };
    apply([](int, index) { return 1; });
    level.add(level.part(), found.sum, 0, image, [](int along, index) { return along == 0 ? -1 : 1; });
    for (int axis = 0; axis < Level::rank; ++axis) {
        index const reach = system.reach()[axis], period = 2 * reach + 1;
        for (index plane = 0; plane < period && reach > 0; ++plane) {
            auto const distance = [=](index n) { return floor_modulo(plane - n + reach, period) - reach; };
            apply([=](int along, index n) { return along != axis || distance(n) == 0 ? 1 : 0; });
            for (int side = 0; side < 2; ++side)
                level.add(level.part(), found.coupling(axis, side), 1, image, [=](int along, index n) {
                    if (along != axis) return 1.0;
                    return (side == 0 ? distance(n) < 0 : distance(n) > 0)
                               ? -static_cast<double>(distance(n) * distance(n))
                               : 0;
                });
        }
    }
    return found;
}

}  // namespace isotach::detail
