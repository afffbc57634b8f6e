// A window of 4D-Var on the shallow-water model: a forecast, its misfit to observations, and the gradient of that.
#pragma once

#include <isotach/derivative/checks.hpp>
#include <isotach/derivative/steps.hpp>

#include "shallow_water/model.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

namespace examples::assimilation {

using shallow_water::advance, shallow_water::state;

ISOTACH_BUNDLE(time_levels, now, old, next);

/// A weight is one over the variance of an observation's error, and 0 where there is no observation.
inline constexpr auto misfit = [](auto now, auto seen, auto weight) {
    auto const [u, v, p] = weight * (now - seen) * (now - seen);
    return (u + v + p) / 2;
};

template <class Backend>
class window {
public:
    using field = iso::field<double, typename Backend::memory_space, rectangle_type>;

    /// `memory` is the budget for checkpoints, in bytes.
    window(Backend backend, rectangle_type const& cells, std::int64_t steps, iso::index memory)
        : backend_(backend), cells_(cells), steps_{.steps = steps, .memory = memory} {}

    /// The model's own initial state.
    [[nodiscard]] state<field> make_state() const { return shallow_water::initial_state(backend_, cells_); }

    /// Keeps the states of a run from `truth`, after its last step and each `interval` steps before that.
    void observe(state<field> const& truth, state<field> weight, std::int64_t interval) {
        weight_ = std::move(weight);
        forecast(truth, [&](std::int64_t n) {
            if ((n > 0 || n == steps_.steps) && (steps_.steps - n) % interval == 0)
                iso::copy(backend_, iso::into(seen_[n] = make_state()), levels_.now);
        });
    }

    /// Calls `visit(n)` with the state after each number of steps, and returns the last.
    state<field> const& forecast(state<field> const& start, auto const& visit) {
        iso::copy(backend_, iso::into(levels_.now), start);
        for (std::int64_t n = 0; visit(n), n < steps_.steps; ++n) step(backend_, n);
        return levels_.now;
    }

    double cost(state<field> const& start) {
        double total = 0;
        forecast(start, [&](std::int64_t n) { total += cost_after(n); });
        return total;
    }

    /// Returns the cost, and leaves its derivative by the initial state in `gradient()`.
    double cost_and_gradient(state<field> const& start) {
        double total = 0;
        reverse(start, [&](std::int64_t n) {
            total += cost_after(n);
            if (seen_.contains(n))
                iso::run<iso::adjoint<misfit, 0>>(backend_, cells_, iso::into(iso::added_to(gradient_.now)),
                                                  levels_.now, seen_.at(n), weight_, 1.0);
        });
        return total;
    }

    [[nodiscard]] state<field> const& gradient() const { return gradient_.now; }

    /// Of the whole window. The tangent takes `perturbation` to its end, and the adjoint takes that back.
    double dot_product_error(state<field> const& start, state<field> const& perturbation) {
        auto change = make_levels();
        iso::copy(backend_, iso::into(change.now), perturbation);
        forecast(start, [&](std::int64_t n) {
            if (n < steps_.steps) tangent_step(change, n);
        });
        reverse(start, [&](std::int64_t n) {
            if (n == steps_.steps) iso::copy(backend_, iso::into(gradient_.now), change.now);
        });
        return iso::dot_product_error(backend_, perturbation, gradient_.now, change.now, change.now);
    }

private:
    using levels = time_levels<state<field>>;

    [[nodiscard]] levels make_levels() const { return {make_state(), make_state(), make_state()}; }

    void wrap(auto const& backend, state<field>& fields) const {
        iso::fill_halo(backend, cells_, iso::into(fields), iso::periodic(i), iso::periodic(j));
    }

    /// The first step is forward Euler: a leapfrog of half the span from `old` = `now`, unfiltered.
    void prepare(auto const& backend, levels& fields, std::int64_t n) const {
        wrap(backend, fields.now);
        if (n == 0) iso::copy(backend, iso::into(fields.old), fields.now);
    }

    static double span(std::int64_t n) { return (n == 0 ? 1 : 2) * shallow_water::time_step; }
    static double filter(std::int64_t n) { return n == 0 ? 0 : shallow_water::filter_strength; }

    /// The one step that is written, for forecasts and for their adjoints.
    void step(auto const& backend, std::int64_t n) {
        auto& [now, old, next] = levels_;
        prepare(backend, levels_, n);
        iso::run<advance>(backend, cells_, iso::into(next, old), now, old, span(n), filter(n));
        std::swap(now, next);
    }

    /// It comes before the step itself. Fills and copies are linear, and so their own tangents.
    void tangent_step(levels& change, std::int64_t n) {
        prepare(backend_, levels_, n);
        prepare(backend_, change, n);
        iso::run<iso::tangent<advance, 0, 1>>(backend_, cells_, iso::into(change.next, change.old), levels_.now,
                                              levels_.old, span(n), filter(n), change.now, change.old);
        std::swap(change.now, change.next);
    }

    void reverse(state<field> const& start, std::function<void(std::int64_t)> const& seed) {
        iso::copy(backend_, iso::into(levels_.now), start);
        auto const one_step = [&](auto const& backend, std::int64_t n) { step(backend, n); };
        iso::reverse_steps(backend_, steps_, levels_, iso::into(gradient_), one_step, seed);
        steps_.checked = false;  // Later calls take the same steps.
    }

    [[nodiscard]] double cost_after(std::int64_t n) const {
        if (!seen_.contains(n)) return 0;
        return iso::reduce<misfit>(backend_, cells_, iso::op::exact_sum, levels_.now, seen_.at(n), weight_);
    }

    Backend backend_;
    rectangle_type cells_;
    iso::time_window steps_;
    levels levels_ = make_levels(), gradient_ = make_levels();
    state<field> weight_;
    std::map<std::int64_t, state<field>> seen_;
};

}  // namespace examples::assimilation
