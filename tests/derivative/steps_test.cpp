// Reversing many steps: the gradient, the memory budget, and the steps that are refused.
#include <algorithm>
#include <cstdint>
#include <isotach/derivative/checks.hpp>
#include <isotach/derivative/steps.hpp>
#include <utility>
#include <vector>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::reversed_steps {

ISOTACH_BUNDLE(model_state, now, next, old, mean, time);

inline constexpr iso::stencil leap = [](auto now, auto old, auto mean, auto forcing, auto time) {
    auto const next = old() + 0.1 * (now(i - 1) * now(j + 1) - mean() * now() + time() * forcing());
    return iso::tuple(next, now() + 0.2 * (next - 2 * now() + old()));
};
inline constexpr iso::stencil add = [](auto a, auto b) { return a() + b(); };
inline constexpr iso::stencil share = [](auto u) { return u() * u() / 40; };

inline constexpr box cells{0, 11, -1, 3, 0, 2};

template <class Backend>
struct model {
    static auto make_state(unsigned seed) {
        auto mean = iso::make_field<double>(Backend{}, iso::domain{k.range(0, 2)}, "mean");
        elements_along(mean, k).fill(noise(seed + 3));
        auto const one = [&](unsigned n) { return make(Backend{}, cells.grown(1, 1), noise(seed + n), "wave"); };
        return model_state{one(0), one(1), one(2), std::move(mean), 0.0};
    }

    decltype(make_state(0)) state = make_state(1), gradient = make_state(1);
    decltype(make(Backend{}, cells)) forcing = make(Backend{}, cells, noise(9), "forcing");

    /// It updates in place, swaps, fills, sums, copies, takes a field twice, and differs from step to step.
    void step(auto const& backend, std::int64_t n) {
        iso::run<leap>(backend, domain_of(cells), iso::into(state.next, state.old), state.now, state.old, state.mean,
                       forcing, state.time);
        std::swap(state.now, state.next);
        iso::fill_halo(backend, domain_of(cells), iso::into(state.now), iso::periodic(i), iso::odd_mirror(j));
        iso::reduce<share>(backend, domain_of(cells), iso::into(state.mean), iso::op::sum, state.now);
        if (n % 4 == 1) iso::run<add>(backend, domain_of(cells), iso::into(state.old), state.now, state.now);
        if (n % 3 == 2) iso::copy(backend, domain_of({2, 5, 0, 2, 0, 2}), iso::into(state.old), state.now);
        state.time += 0.25;
    }

    /// The cost is half the sum of squares of `now`, after every step.
    iso::reversal reverse(iso::time_window const& steps) {
        return iso::reverse_steps(
            Backend{}, steps, state, iso::into(gradient),
            [&](auto const& backend, std::int64_t n) { step(backend, n); },
            [this](std::int64_t) {
                iso::run<add>(Backend{}, state.now.bounds(), iso::into(gradient.now), gradient.now, state.now);
            },
            forcing);
    }

    double cost(std::int64_t steps) {
        double total = iso::dot_product(Backend{}, state.now, state.now) / 2;
        for (std::int64_t n = 0; n < steps; ++n)
            step(Backend{}, n), total += iso::dot_product(Backend{}, state.now, state.now) / 2;
        return total;
    }
};

BACKEND_SUITE(steps);

TYPED_TEST(steps, give_the_gradient_of_a_cost_with_the_same_bits_under_any_budget) {
    TypeParam const backend;
    constexpr std::int64_t count = 13;
    model<TypeParam> roomy;
    iso::reversal const most = roomy.reverse({.steps = count, .memory = 1 << 30});
    EXPECT_EQ(most.forward_steps, 2 * count);
    EXPECT_TRUE(holds(roomy.state.now, cells.grown(1, 1), noise(1)));
    EXPECT_EQ(roomy.state.time, 0);

    auto const direction = model<TypeParam>::make_state(20);
    auto const cost = [&](double h) {
        model<TypeParam> moved;
        auto const move = [&](auto& own, auto const& by, auto... along) {
            table const start = elements_along(own, along...).read();
            table const change = elements_along(by, along...).read();
            elements_along(own, along...).fill([&](int x, int y, int z) {
                return start(x, y, z) + h * change(x, y, z);
            });
        };
        move(moved.state.now, direction.now, i, j, k), move(moved.state.next, direction.next, i, j, k);
        move(moved.state.old, direction.old, i, j, k), move(moved.state.mean, direction.mean, k);
        return moved.cost(count);
    };
    double const slope = iso::dot_product(backend, direction, roomy.gradient);
    EXPECT_NEAR((cost(1e-5) - cost(-1e-5)) / 2e-5, slope, 1e-8 * std::abs(slope));
    EXPECT_NEAR(iso::taylor_order(cost, slope, 1e-2), 2, 0.05);

    for (iso::index const memory : {most.bytes / 2, most.bytes / 4}) {
        model<TypeParam> tight;
        iso::reversal const done = tight.reverse({.steps = count, .memory = memory});
        EXPECT_LE(done.bytes, memory);
        EXPECT_GT(done.forward_steps, most.forward_steps);
        EXPECT_TRUE(holds(tight.gradient.now, cells.grown(1, 1), elements_of(roomy.gradient.now).read()));
        EXPECT_TRUE(holds(tight.gradient.old, cells.grown(1, 1), elements_of(roomy.gradient.old).read()));
    }
}

TEST(reversed_steps, are_refused_if_they_touch_other_fields_or_lack_memory) {
    tuned_backend const backend;
    auto u = make(backend, cells, noise(1), "u");
    auto gradient = make(backend, cells);
    auto other = make(backend, cells, noise(2), "other");
    auto const reverse = [&](iso::time_window const& steps, auto& to, auto const& from, bool replaces = false) {
        auto const step = [&](auto const& given, std::int64_t) {
            iso::run<share>(given, domain_of(cells), iso::into(to), from);
            if (replaces) std::swap(u, other);
        };
        iso::reverse_steps(backend, steps, u, iso::into(gradient), step, [](std::int64_t) {});
    };
    iso::time_window const roomy{.steps = 3, .memory = 1 << 20};
    EXPECT_TRUE(
        is_refused([&] { reverse(roomy, u, other); }, {"other", "neither in its state nor among its constants"}));
    EXPECT_TRUE(is_refused([&] { reverse(roomy, other, u); }, {"other", "not in its state"}));
    EXPECT_TRUE(is_refused([&] { reverse(roomy, u, u, true); }, {"not replace"}));
    EXPECT_TRUE(is_refused([&] { reverse({.steps = 3, .memory = 100}, u, u); }, {"the window has 100"}));
    EXPECT_TRUE(is_refused([&] { reverse({.steps = 3, .memory = 1 << 20, .step_memory = 8}, u, u); }, {"step_memory"}));
    // One step in the middle goes round the tape, before an operation on it or after the last.
    for (bool const is_last : {false, true}) {
        auto const bypassing = [&](auto const& given, std::int64_t n) {
            if (is_last) iso::run<share>(given, domain_of(cells), iso::into(u), u);
            if (n == 3) iso::copy(backend, iso::into(u), other);
            if (!is_last) iso::run<share>(given, domain_of(cells), iso::into(u), u);
        };
        auto const reverse_all = [&](bool checked) {
            iso::copy(backend, iso::into(u), 0.25);
            iso::reverse_steps(backend, {.steps = 6, .memory = 1 << 20, .checked = checked}, u, iso::into(gradient),
                               bypassing, [](std::int64_t) {});
        };
        EXPECT_TRUE(is_refused([&] { reverse_all(true); }, {"other than through the backend"}));
        EXPECT_NO_THROW(reverse_all(false));
    }
    gradient = make(backend, cells.grown(1, 0));
    EXPECT_TRUE(is_refused([&] { reverse(roomy, u, u); }, {"same bounds"}));
}

/// Follows a schedule on step numbers alone.
struct counting_model {
    std::int64_t state = 0, end = 0, advances = 0;
    std::vector<std::int64_t> slots;

    void save(std::int64_t slot) { slots.at(slot) = state; }
    void restore(std::int64_t slot) { state = slots.at(slot); }
    void advance(std::int64_t n) {
        EXPECT_EQ(state++, n);
        ++advances;
    }
    void reverse(std::int64_t n) {
        EXPECT_EQ(std::exchange(state, -1), n);
        EXPECT_EQ(--end, n);
    }
};

TEST(checkpoints, repeat_as_few_steps_as_any_schedule_could) {
    constexpr int most_steps = 70;
    std::vector<std::int64_t> with_fewer(most_steps + 1);
    for (int slots = 1; slots <= 7; ++slots) {
        std::vector<std::int64_t> least(most_steps + 1);
        for (int steps = 0; steps <= most_steps; ++steps) {
            least[steps] = steps * (steps - 1) / 2;
            for (int first = 1; first < steps && slots > 1; ++first)
                least[steps] = std::min(least[steps], first + least[first] + with_fewer[steps - first]);
            counting_model counted{.end = steps, .slots = std::vector<std::int64_t>(slots)};
            iso::detail::reverse_with_checkpoints(steps, slots, counted);
            EXPECT_EQ(counted.end, 0);
            EXPECT_EQ(counted.advances, least[steps]) << steps << " steps and " << slots << " slots";
        }
        with_fewer = least;
    }
}

}  // namespace tests::reversed_steps
