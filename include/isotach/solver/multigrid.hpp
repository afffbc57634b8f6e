// Geometric multigrid on cells: V-cycles with two Chebyshev sweeps on each way, means going down and linear
// interpolation going up.
#pragma once

#include <isotach/kernel/hinted.hpp>
#include <isotach/solver/iteration.hpp>
#include <isotach/solver/star.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

template <class Dim>
struct along_lines {};

/// The checked backend watches the user's operator, and leaves the cycle to the one that it wraps.
template <class Backend>
auto inner_backend(Backend const& executor) {
    if constexpr (wrapper<Backend>)
        return executor.inner();
    else
        return executor;
}

/// On a GPU, three kernels take half the time of one that holds the coefficients of all its stages in registers.
template <class Backend>
auto storing_guesses(Backend const& executor) {
    if constexpr (std::is_same_v<typename Backend::memory_space, device_memory>)
        return isotach::hinted(executor, isotach::stored<"guess">);
    else
        return executor;
}

template <class Dim, class... Conditions>
constexpr edge_rule rule_on(int side, mp::mp_identity<tuple<Conditions...>>) {
    edge_rule found = edge_rule::none;
    ((std::is_same_v<typename Conditions::along, Dim> && (Conditions::claims >> side & 1) != 0
          ? found = Conditions::rule
          : found),
     ...);
    return found;
}

}  // namespace detail

/// A smoother that solves each line along `Dim` exactly. The other dimensions are coarsened.
template <class Dim>
constexpr detail::along_lines<Dim> lines(Dim) {
    static_assert(detail::is_dimension<Dim>, "isotach: lines takes a dimension, as in lines(k)");
    return {};
}

/// A solver, and a preconditioner for the others. It takes the operator's coefficients as they are when it is made.
template <class Operator, class Line = void, class Domain = typename Operator::domain_type>
class multigrid;

template <class Operator, class Line, class... Dims>
class multigrid<Operator, Line, domain<Dims...>> {
    using domain_type = domain<Dims...>;
    using real_type = typename Operator::real_type;
    using field_type = typename Operator::field_type;
    using boundary = detail::mp::mp_identity<decltype(Operator::boundary)>;
    using coarsened = detail::mp::mp_remove<domain_type, Line>;
    using programs = detail::cycle_programs<domain_type, coarsened, Line>;
    using fields =
        detail::level_fields<real_type,
                             decltype(detail::inner_backend(std::declval<typename Operator::backend_type>())),
                             decltype(Operator::where), domain_type>;
    static constexpr int rank = sizeof...(Dims);
    using star = detail::star<field_type, rank>;

    static_assert(
        detail::is_tuple<decltype(Operator::boundary)>,
        "isotach: multigrid takes a tuple of conditions; on panels, use conjugate_gradients or gcr without it");
    template <class Dim>
    static constexpr bool is_periodic = detail::rule_on<Dim>(0, boundary{}) == detail::edge_rule::periodic;
    static_assert(std::is_void_v<Line> || (coarsened::rank == rank - 1 && rank > 1 && !is_periodic<Line>),
                  "isotach: lines lie along one of two or more dimensions of the domain, which is not periodic");

public:
    explicit multigrid(Operator system, detail::along_lines<Line> = {},
                       detail::call_site site = detail::call_site::here())
        : system_(std::move(system)) {
        system_.site = site;
        if (((detail::has_axis(detail::wrapped_axes(system_.where), domain_type::template axis<Dims>) &&
              !is_periodic<Dims>) ||
             ...))
            detail::refuse(site,
                           "multigrid needs a periodic condition along each dimension that its decomposition wraps");
        if constexpr (!std::is_void_v<Line>)
            system_.agreed([&] {
                domain_type const part = detail::points_of(system_.where);
                if (!part.empty() && part.size(Line{}) != system_.where.whole().size(Line{}))
                    detail::refuse(site, "multigrid solves whole lines, so their dimension cannot be split over ranks");
            });
        if (!system_.where.whole().empty()) set_up(coarsened{});
    }

    /// `solution` holds the first guess. An iteration is one cycle.
    template <class Unknown, class Given>
    solve_report solve(into<Unknown> solution, Given const& right_hand_side,
                       solve_options<real_type> const& options = {}) {
        if (!std::exchange(has_residual_, true)) residual_ = system_.make_vector("residual");
        return detail::solve_by(system_, residual_, solution, right_hand_side, options,
                                [this](auto& x, detail::solve_progress const& progress) {
                                    progress.require_time();
                                    detail::combine(system_, x, x, 1, apply(residual_));
                                    return false;
                                });
    }

    /// One cycle from 0, on a vector of the operator's. The result lasts until the next.
    field_type const& apply(field_type& residual) {
        cycle(0, residual, coarsened{});
        return levels_[0].result;
    }

private:
    template <class Dim>
    using line_type = typename fields::template line_type<Dim>;
    template <class Dim>
    struct transfer_weights {
        line_type<Dim> share;
        std::array<line_type<Dim>, 2> interpolation;
    };
    template <class... Coarse>
    struct all_weights : transfer_weights<Coarse>... {};

    using coefficient = detail::packed_coefficient<field_type>;
    using coefficient_view = decltype(coefficient::all);

    struct level {
        fields grid;
        std::vector<field_type> stored{};
        detail::star<coefficient_view, rank> operator_{};
        coefficient_view inverse{};
        detail::mp::mp_rename<coarsened, all_weights> weights{};
        field_type given{}, smoothed{}, result{};

        template <class Dim>
        transfer_weights<Dim>& along() {
            return weights;
        }
    };

    /// They damp the half of the spectrum that a coarser level cannot see.
    static double chebyshev_weight(int sweep) {
        double const lowest = 1.0 / coarsened::rank;
        return 2 / (2 + lowest + (sweep == 0 ? 1 : -1) * (2 - lowest) / std::numbers::sqrt2);
    }

    template <class Dim>
    static auto periodic_or_zero() {
        if constexpr (is_periodic<Dim>)
            return isotach::periodic(Dim{});
        else
            return isotach::constant(Dim{}, 0);
    }

    /// Beyond a wall, a field stays 0. A run on a decomposition fetches the rest.
    static void wrap(fields const& grid, field_type& data) {
        [&]<class... Round>(domain<Round...>) {
            detail::fill_own_edges(grid.executor, grid.where, data, grid.site, isotach::periodic(Round{})...);
        }(detail::mp::mp_copy_if<domain_type, periodic_dimension>{});
    }

    template <class Dim>
    using periodic_dimension = std::bool_constant<is_periodic<Dim>>;

    static void exchange(fields const& grid, field_type& data) {
        fill_halo(grid.executor, grid.where, into<field_type&>(data, grid.site), periodic_or_zero<Dims>()...);
    }

    template <class... Coarse>
    void cycle(std::size_t depth, field_type& given, domain<Coarse...> each) {
        level& own = levels_[depth];
        auto const& [executor, where, bounds, axes, site] = own.grid;
        auto const lower = isotach::fresh(own.operator_.lower), upper = isotach::fresh(own.operator_.upper);
        bool const is_last = depth + 1 == levels_.size();
        bool const is_exact =
            is_last &&
            ((axes[domain_type::template axis<Coarse>].hi() - axes[domain_type::template axis<Coarse>].lo() == 1) &&
             ...);
        double const first = is_exact ? 1 : chebyshev_weight(0), second = is_exact ? 1 : chebyshev_weight(1);
        wrap(own.grid, given);
        run<programs::smooth_down>(executor, where, into<field_type&>(is_last ? own.result : own.smoothed, site), given,
                                   lower, upper, isotach::fresh(own.inverse), first, second);
        if (is_last) return;
        level& next = levels_[depth + 1];
        wrap(own.grid, own.smoothed);
        restrict_to(next.grid, next.given, own.smoothed, given, own.operator_, own.template along<Coarse>().share...);
        cycle(depth + 1, next.given, each);
        wrap(next.grid, next.result);
        run<programs::smooth_up>(detail::storing_guesses(executor), where, into<field_type&>(own.result, site),
                                 own.smoothed, next.result, isotach::fresh(given), lower, upper,
                                 isotach::fresh(own.inverse), first, second,
                                 isotach::fresh(own.template along<Coarse>().interpolation)...);
    }

    template <class... Shares>
    static void restrict_to(fields const& coarse, field_type& to, field_type& u, field_type const& f,
                            detail::star<coefficient_view, rank> const& couplings, Shares const&... shares) {
        run<programs::restrict_residual>(coarse.executor, coarse.where, into<field_type&>(to, coarse.site), u,
                                         isotach::fresh(f), isotach::fresh(couplings.lower),
                                         isotach::fresh(couplings.upper), isotach::fresh(couplings.sum),
                                         isotach::fresh(shares)...);
    }

    fields finest() const {
        domain_type const part = detail::points_of(system_.where), whole = part.whole();
        return {detail::inner_backend(system_.executor),
                system_.where,
                part.empty() ? domain_type{} : part.grown(fields::halo, Dims{}...),
                {detail::level_axis{{whole.lo(Dims{}), whole.hi(Dims{})},
                                    {detail::rule_on<Dims>(0, boundary{}), detail::rule_on<Dims>(1, boundary{})}}...},
                system_.site};
    }

    template <class... Coarse>
    static fields coarser(fields const& fine, domain<Coarse...>) {
        fields made = fine;
        made.where = fine.where.coarsened({2, fine.site}, Coarse{}...);
        made.bounds =
            fine.part().empty() ? domain_type{} : fine.part().coarsened(2, Coarse{}...).grown(fields::halo, Dims{}...);
        for (int const axis : {domain_type::template axis<Coarse>...}) made.axes[axis] = fine.axes[axis].coarser();
        return made;
    }

    /// Without a condition, an operator that reads beyond a side finds a fixed value there.
    void settle_open_sides(fields& grid, star& found) const {
        for (int axis = 0; axis < rank; ++axis)
            for (int side = 0; side < 2; ++side) {
                detail::level_axis& line = grid.axes[axis];
                if (line.rules[side] != detail::edge_rule::none) continue;
                field_type beyond = system_.make_vector("couplings");
                grid.add(grid.part(), beyond, 0, found.coupling(axis, side),
                         [&](int along, index n) { return along != axis || line.is_at_wall(n, side) ? 1 : 0; });
                line.rules[side] = detail::dot(system_, beyond, beyond) > 0 ? detail::edge_rule::constant
                                                                            : detail::edge_rule::even_mirror;
            }
    }

    /// Each coefficient is a mean over the fine cells, which is the restriction of a residual with no unknown.
    template <class... Coarse>
    star coarser_star(fields const& fine, fields const& coarse, star& given, domain<Coarse...>) const {
        star made = system_.agreed([&] { return coarse.make_star(); });
        field_type zeros = system_.agreed([&] { return fine.make(fine.own_bounds()); });
        detail::star<coefficient_view, rank> none;
        none.lower.fill(none.sum = isotach::view(zeros)), none.upper = none.lower;
        auto const take = [&](field_type& to, field_type& from, int axis, int side) {
            exchange(fine, from);
            auto const weight = [&](int along, index n) {
                return fine.axes[along].share(n) * (along == axis ? fine.axes[along].conductance(n, side) : 1);
            };
            restrict_to(coarse, to, zeros, from, none, fine.template make_line<Coarse>(fine.own_bounds(), weight)...);
            detail::wait_on(fine.executor, fine.site);
        };
        take(made.sum, given.sum, -1, 0);
        for (int axis = 0; axis < rank; ++axis)
            for (int side = 0; side < 2; ++side)
                take(made.coupling(axis, side), given.coupling(axis, side), axis, side);
        return made;
    }

    template <class... Coarse>
    void add_level(fields const& grid, star found, domain<Coarse...>) {
        level& made = levels_.emplace_back(level{grid});
        field_type inverse = system_.agreed([&] {
            field_type pivots = grid.make(grid.own_bounds());
            grid.fold_walls(found);
            isotach::run<programs::inverse_pivots>(grid.executor, grid.part(), into<field_type&>(pivots, grid.site),
                                                   found.sum, found.lower, found.upper);
            return pivots;
        });
        auto const keep = [&](field_type& from, coefficient_view& to) {
            exchange(grid, from);
            coefficient packed = system_.agreed([&] { return grid.packed(std::move(from)); });
            to = packed.all, made.stored.push_back(std::move(packed.stored));
        };
        keep(inverse, made.inverse), keep(found.sum, made.operator_.sum);
        for (int axis = 0; axis < rank; ++axis)
            for (int side = 0; side < 2; ++side) keep(found.coupling(axis, side), made.operator_.coupling(axis, side));
        system_.agreed([&] {
            auto const line = [&]<class Dim>(Dim, auto const& weight) {
                return grid.template make_line<Dim>(grid.own_bounds(),
                                                    [&](int axis, index n) { return weight(grid.axes[axis], n); });
            };
            auto const between = [](int side) {
                return [side](detail::level_axis const& own, index n) { return own.interpolation(n, side); };
            };
            ((made.template along<Coarse>() = {line(Coarse{}, std::mem_fn(&detail::level_axis::share)),
                                               {line(Coarse{}, between(0)), line(Coarse{}, between(1))}}),
             ...);
            if (levels_.size() > 1) made.given = grid.make(grid.own_bounds());
            made.smoothed = grid.make(grid.own_bounds()), made.result = grid.make(grid.bounds);
        });
    }

    /// The cells -1 and 0 never join, so a few levels of them end the cycle in place of one cell.
    template <class... Coarse>
    void set_up(domain<Coarse...> each) {
        constexpr int max_repeats = 10;
        fields grid = finest();
        star found = detail::probed_star(system_, grid);
        isotach::run<programs::cleaned_sum>(grid.executor, grid.part(), into<field_type&>(found.sum, grid.site),
                                            found.sum, found.lower, found.upper,
                                            16 * double{std::numeric_limits<real_type>::epsilon()});
        settle_open_sides(grid, found);
        for (int repeats = 0; ((grid.where.whole().size(Coarse{}) > 1) || ...) && repeats < max_repeats;) {
            fields const coarse = coarser(grid, each);
            star next = coarser_star(grid, coarse, found, each);
            repeats += coarse.where.whole() == grid.where.whole() ? 1 : 0;
            add_level(std::exchange(grid, coarse), std::exchange(found, std::move(next)), each);
        }
        add_level(grid, std::move(found), each);
    }

    Operator system_;
    std::vector<level> levels_;
    field_type residual_;
    bool has_residual_ = false;
};

template <class Operator>
multigrid(Operator) -> multigrid<Operator>;
template <class Operator, class Line>
multigrid(Operator, detail::along_lines<Line>) -> multigrid<Operator, Line>;

}  // namespace isotach
