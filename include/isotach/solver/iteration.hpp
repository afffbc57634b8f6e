// What all solvers share: when to stop, and the error if they cannot. Only the true residual ends a solve, and not
// the one that a method carries along.
#pragma once

#include <isotach/solver/linear_operator.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {

enum class residual_norm : std::uint8_t { root_mean_square, largest };

/// A solve ends once the residual's norm is at most the larger of `tolerance` times that of the right-hand side, and
/// `absolute_tolerance`. If the right-hand side is 0, the first residual stands in for it.
template <class Real = double>
struct solve_options {
    double tolerance = std::is_same_v<Real, float> ? 1e-4 : 1e-8;
    double absolute_tolerance = 0;
    int max_iterations = 1000;
    residual_norm norm = residual_norm::root_mean_square;
};

struct solve_report {
    int iterations = 0;
    std::vector<double> residuals;  // Their norms, at the start and after each iteration.
};

class convergence_error : public error {
public:
    convergence_error(std::string const& message, solve_report report)
        : error(message), report_(std::make_shared<solve_report>(std::move(report))) {}

    solve_report const& report() const { return *report_; }

private:
    std::shared_ptr<solve_report const> report_;
};

namespace detail {

inline constexpr auto squares_and_magnitude = [](auto b) { return tuple(double_product(b, b), magnitude(b)); };

inline constexpr auto stepped_solution = [](auto x, auto r, auto p, auto q, auto length) {
    auto const rest = r - length * q;
    return tuple(x + length * p, rest, double_product(rest, rest), magnitude(rest));
};

inline constexpr stencil plus_multiple = [](auto a, auto factor, auto b) { return a() + factor() * b(); };

/// The preconditioner that changes nothing.
struct unconditioned {
    template <class Field>
    Field const& apply(Field& residual) const {
        return residual;
    }
};

/// Counts the iterations of one solve, and notes their residuals.
class solve_progress {
public:
    template <class Real>
    solve_progress(solve_options<Real> const& options, double points, residual_norms given, residual_norms first,
                   call_site site)
        : norm_(options.norm), most_(options.max_iterations), points_(max_of(points, 1.0)), site_(site) {
        if (!(options.tolerance >= 0 && options.absolute_tolerance >= 0) || most_ < 0)
            refuse(site, "a solve needs tolerances and a number of iterations of at least 0; found %g, %g and %d",
                   options.tolerance, options.absolute_tolerance, most_);
        target_ = max_of(options.absolute_tolerance, options.tolerance * norm_of(given.largest > 0 ? given : first));
        report_.residuals.push_back(norm_of(first));
        require_finite();
    }

    bool has_converged() const { return report_.residuals.back() <= target_; }

    /// For the start of each iteration.
    void require_time() const {
        if (report_.iterations >= most_) fail("has run out of iterations");
    }

    void note(residual_norms found) {
        ++report_.iterations;
        report_.residuals.push_back(norm_of(found));
        require_finite();
    }

    /// Takes the true residual, in place of the last one unless it `is_new`.
    void confirm(residual_norms found, bool is_new) {
        constexpr int patience = 10;
        is_new ? note(found) : void(report_.residuals.back() = norm_of(found));
        require_finite();
        if (report_.residuals.back() < best_)
            best_ = report_.residuals.back(), setbacks_ = 0;
        else if (++setbacks_ == patience)
            fail("has stalled");
    }

    /// Of a step along a direction.
    double ratio(double top, double bottom) const {
        if (bottom == 0 || !std::isfinite(top / bottom)) fail("has broken down");
        return top / bottom;
    }

    solve_report const& report() const { return report_; }

private:
    /// Where squares leave the range of doubles, the largest value stands in for their mean.
    double norm_of(residual_norms found) const {
        bool const has_mean = found.largest > 1e-150 && found.largest < 1e140;
        return norm_ == residual_norm::largest || !has_mean ? found.largest : std::sqrt(found.squares / points_);
    }

    void require_finite() const {
        if (!std::isfinite(report_.residuals.back())) fail("has a residual that is not finite");
    }

    [[noreturn, gnu::cold]] void fail(char const* cause) const {
        constexpr std::size_t shown_at_each_end = 10;
        auto const spelled = [](double number) {
            char text[32];
            std::snprintf(text, sizeof text, "%.3g", number);
            return std::string(text);
        };
        std::string history;
        for (std::size_t n = 0, count = report_.residuals.size(); n < count; ++n)
            if (n < shown_at_each_end || n + shown_at_each_end >= count)
                history += (n > 0 ? ", " : "") + spelled(report_.residuals[n]);
            else if (n == shown_at_each_end)
                history += ", ...";
        throw convergence_error(std::string(site_.file) + ":" + std::to_string(site_.line) + ": isotach: the solver " +
                                    cause + ", and has not converged. After " + std::to_string(report_.iterations) +
                                    " iterations the residual must be below " + spelled(target_) + "; its history is " +
                                    history,
                                report_);
    }

    residual_norm norm_;
    int most_, setbacks_ = 0;
    double points_, target_ = 0, best_ = HUGE_VAL;
    call_site site_;
    solve_report report_;
};

/// `iterate(x, progress)` improves `x` from the residual in `r`. It returns whether it has noted its own iterations.
template <class Operator, class Unknown, class Given, class Iterate>
solve_report solve_by(Operator& system, typename Operator::field_type& r, into<Unknown>& solution, Given const& b,
                      solve_options<typename Operator::real_type> const& options, Iterate const& iterate) {
    call_site const site = system.site = internals_of(solution).site;
    auto& x = internals_of(solution).template output<0>();
    system.agreed([&] {
        auto const points = points_of(system.where);
        auto const all = extent<Operator::domain_type::rank>::of({});
        if (points.empty()) return;
        auto const& given = as_sid(b);
        checked_argument<Operator::domain_type::rank> both[] = {
            check_argument(x, points, all, "the solution", 0, site),
            check_argument(given, points, all, "the right-hand side", 0, site)};
        if (check_overlap(both, 1, 2, site)) refuse(site, "the solution and the right-hand side need separate fields");
    });
    auto const true_residual = [&] {
        system.fill(x, site);
        return system.residual(system.executor, r, b, x, site);
    };
    auto const [squares, largest] =
        reduce<squares_and_magnitude>(system.executor, system.where, tuple(solver_sum, op::max), b);
    solve_progress progress(options, system.where.whole().box.volume(), {squares, largest}, true_residual(), site);
    while (!progress.has_converged()) {
        bool const has_counted = iterate(x, progress);
        progress.confirm(true_residual(), !has_counted);
    }
    return progress.report();
}

template <class Operator>
double dot(Operator const& system, typename Operator::field_type const& a, typename Operator::field_type const& b) {
    return reduce<double_product>(system.executor, system.where, solver_sum, a, b);
}

/// `to = a + factor * b`.
template <class Operator, class To, class First>
void combine(Operator const& system, To& to, First const& a, double factor, typename Operator::field_type const& b) {
    run<plus_multiple>(system.executor, points_of(system.where), into<To&>(to, system.site), a, factor, b);
}

/// Moves the solution `length` along `p`, whose image is `q`.
template <class Operator, class Unknown, class Field>
residual_norms take_step(Operator const& system, Unknown& x, Field& r, Field const& p, Field const& q, double length) {
    using outputs = into<Unknown&, Field&, decltype(solver_sum)&, decltype(op::max)&>;
    auto const [squares, largest] = run<stepped_solution>(
        system.executor, system.where, outputs(x, r, solver_sum, op::max, system.site), x, r, p, q, length);
    return {squares, largest};
}

}  // namespace detail
}  // namespace isotach
