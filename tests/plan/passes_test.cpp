// The passes change what is computed where, and never a result.
#include <cmath>
#include <isotach/explain/explain.hpp>
#include <string>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::passes {

BACKEND_SUITE(passes);

testing::AssertionResult says(std::string const& text, char const* words) {
    if (text.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no \"" << words << "\" in\n" << text;
}

inline constexpr box cells{-3, 34, 2, 13, 1, 6};

inline constexpr iso::stencil slopes = [](auto u, auto v) {
    return iso::tuple(u(i + 1) - u(), u(j + 1) - 2 * u(), v(k - 2) * u(i + 1) * u(j + 1));
};
inline constexpr iso::stencil convergence = [](auto x, auto y) { return x(i - 1) - x() + 3 * y(j - 1) - y(); };
inline constexpr auto without_third = [](auto u, auto v) {
    auto const [x, y, third] = slopes(u, v);
    return convergence(x, y);
};

formula convergence_of_slopes(formula const& u) {
    auto const along_i = [u](int x, int y, int z) { return u(x + 1, y, z) - u(x, y, z); };
    auto const along_j = [u](int x, int y, int z) { return u(x, y + 1, z) - 2 * u(x, y, z); };
    return [=](int x, int y, int z) {
        return along_i(x - 1, y, z) - along_i(x, y, z) + 3 * along_j(x, y - 1, z) - along_j(x, y, z);
    };
}

TYPED_TEST(passes, drop_an_unused_result_with_its_reads) {
    static_assert(!iso::reach<without_third, 1>.is_read());
    static_assert(iso::reach<without_third, 0>.lo(i) == -1 && iso::reach<without_third, 0>.hi(j) == 1);
    TypeParam const backend{};
    auto const u = make(backend, cells.grown(1, 1), whole_numbers(1));
    auto const v = make(backend, box{});
    auto out = make(backend, cells.grown(1, 1));
    iso::run<without_third>(backend, domain_of(cells), iso::into(out), u, v);
    EXPECT_TRUE(holds(out, cells, convergence_of_slopes(whole_numbers(1))));
    EXPECT_TRUE(says(iso::explain<without_third>(backend, domain_of(cells), iso::into(out), u, v).text(),
                     "stage 0: its result 3 is dropped"));
}

inline constexpr iso::stencil fluxes = [](auto u, auto v) { return iso::tuple(u(i + 1) - u(), v(j + 1) - 2 * v()); };
inline constexpr auto staggered = [](auto u, auto v) {
    auto const [x, y] = iso::stage("fluxes", fluxes(u, v));
    return convergence(x, y);
};

/// The inputs have only the points that their own results need, and the memory round them holds NaN or nothing.
void expect_own_regions(auto const& executor, auto const& backend) {
    auto const u = make(backend, cells.grown(1, 0), whole_numbers(1));
    auto const v = make(backend, cells.grown(0, 1), whole_numbers(1));
    auto out = make(backend, cells.grown(1, 1));
    iso::run<staggered>(executor, domain_of(cells), iso::into(out), u, v);
    EXPECT_TRUE(holds(out, cells, convergence_of_slopes(whole_numbers(1))));
    auto const narrow = make(backend, cells);
    EXPECT_TRUE(
        is_refused([&] { iso::run<staggered>(executor, domain_of(cells), iso::into(out), u, narrow); }, {"input 2"}));
}

TYPED_TEST(passes, give_each_result_its_own_region) {
    static_assert(iso::reach<staggered, 0>.lo(j) == 0 && iso::reach<staggered, 1>.lo(i) == 0);
    expect_own_regions(TypeParam{}, TypeParam{});
}

TEST(passes_of_a_planner, keep_results_to_their_regions_under_any_plan) {
    tuned_backend const backend;
    expect_own_regions(iso::hinted(backend, iso::stored<"fluxes">), backend);
    expect_own_regions(iso::hinted(backend, iso::windowed<"fluxes">), backend);
    expect_own_regions(iso::checked<tuned_backend>{}, backend);
}

inline constexpr iso::stencil rate = [](auto dt, auto dx) { return dt() / (dx() * dx()); };
inline constexpr iso::stencil relax = [](auto u, auto r, auto n) {
    auto sum = iso::zero_like(u);
    sum += iso::sqrt(r()) * u(i + iso::bounded<0, 1>(n() % 2));
    return iso::where(r() > 1, sum, 0.5) + iso::cast<int>(n()) / 2;
};
inline constexpr auto ends = iso::piecewise(
    iso::first(k), [](auto u, auto r) { return u() * (1 / r()); }, iso::elsewhere,
    [](auto u, auto r) { return u(k - 1) - iso::sqrt(r() + 5); });
inline constexpr auto uniform_parts = [](auto u, auto dt, auto dx, auto n) {
    auto const r = rate(dt, dx);
    return ends(relax(u, r, n), r);
};

TYPED_TEST(passes, leave_uniform_arithmetic_its_value) {
    TypeParam const backend{};
    formula const given = whole_numbers(2);
    auto const u = make<float>(backend, cells.grown(1, 0), given);
    auto out = make<float>(backend, cells);
    iso::run<uniform_parts>(backend, domain_of(cells), iso::into(out), u, 1.0, 0.5, 7);
    EXPECT_TRUE(holds(out, cells, [&](int x, int y, int z) {
        return z == cells.z0 ? (2 * given(x + 1, y, z) + 3) / 4 : 2 * given(x + 1, y, z - 1);
    }));
    iso::run<uniform_parts>(backend, domain_of(cells), iso::into(out), u, 16.0, 2.0, 4);
    EXPECT_TRUE(holds(out, cells, [&](int x, int y, int z) {
        return z == cells.z0 ? (2 * given(x, y, z) + 2) / 4 : 2 * given(x, y, z - 1) - 1;
    }));
}

/// Divides plain numbers inside blocks and outside them. Its loop swaps two variables, and halves one.
inline constexpr iso::stencil halving = [](auto u, auto dt, auto dx) {
    auto a = u();
    auto b = iso::zero_like(u);
    iso::when(
        u() > 100 / dx(), iso::into(a, b),
        [&] {
            b = u(i + 1) * (dt() / dx());
            iso::when(dt() > 2, iso::into(b), [&] { b += 8 / dt(); });
        },
        [&] { a -= 1; });
    auto const is_done = iso::iterate<5>(iso::into(a, b), [&] {
        auto const half = a * (1 / dx());
        a = b;
        b = half;
        return a + b < 64 / dx();
    });
    return iso::where(is_done, a, -b) + u(i + 1) * (dt() / dx());
};

TYPED_TEST(passes, leave_blocks_their_values) {
    TypeParam const backend{};
    formula const given = whole_numbers(2);
    auto const u = make<float>(backend, cells.grown(1, 0), given);
    auto out = make<float>(backend, cells);
    for (double const dt : {1.0, 4.0}) {
        iso::run<halving>(backend, domain_of(cells), iso::into(out), u, dt, 2.0);
        EXPECT_TRUE(holds(out, cells, [&](int x, int y, int z) {
            number const beside = given(x + 1, y, z) * dt / 2;
            bool const is_large = given(x, y, z) > 50;
            number a = given(x, y, z) - (is_large ? 0 : 1);
            number b = is_large ? beside + (dt > 2 ? 8 / dt : 0) : 0;
            for (int pass = 0; pass < 5; ++pass) {
                a = std::exchange(b, a / 2);
                if (a + b < 32) return a + beside;
            }
            return beside - b;
        }));
    }
}

/// Its literals would overflow in a constant.
inline constexpr iso::stencil extreme = [](auto u, auto dt) {
    auto huge = iso::zero_like(u);
    huge = 1e300;
    return iso::min(huge, u()) * (3 / dt() + 7);
};
inline constexpr iso::stencil singular = [](auto u, auto dt) {
    return iso::min(1 / iso::zero_like(u), u()) * (3 / dt() + 7);
};
inline constexpr auto extremes = [](auto u, auto dt) { return iso::tuple(extreme(u, dt), singular(u, dt)); };

TYPED_TEST(passes, leave_literals_their_values) {
    TypeParam const backend{};
    formula const given = whole_numbers(6);
    auto const u = make<float>(backend, cells, given);
    auto first = make<float>(backend, cells);
    auto second = make<float>(backend, cells);
    iso::run<extremes>(backend, domain_of(cells), iso::into(first, second), u, 1.5);
    for (auto const* const out : {&first, &second})
        EXPECT_TRUE(holds(*out, cells, [&](int x, int y, int z) { return 9 * given(x, y, z); }));
}

TEST(passes_of_a_planner, compute_uniform_values_on_the_host) {
    tuned_backend const backend;
    auto const u = make<float>(backend, cells.grown(1, 0));
    auto out = make<float>(backend, cells);
    std::string const text =
        iso::explain<uniform_parts>(backend, domain_of(cells), iso::into(out), u, 1.0, 0.5, 7).text();
    EXPECT_TRUE(says(text, "stage 0: the host computes 1 of its values"));
    EXPECT_TRUE(says(text, "stage 1: the host computes 4 of its values"));
    EXPECT_TRUE(says(text, "stage 2: the host computes 2 of its values"));
    EXPECT_TRUE(says(iso::explain<halving>(backend, domain_of(cells), iso::into(out), u, 1.0, 2.0).text(),
                     "the host computes 7 of its values"));
}

inline constexpr iso::stencil weight = [](auto w) { return iso::sqrt(w(i - 1) * w(i - 1)) + 3 * w(j + 1) / 6; };
inline constexpr iso::stencil carry = [](auto q, auto w) { return q() * w(i + 1) + w(k - 1); };
inline constexpr auto tracers = [](auto q, auto w) {
    auto const shared = iso::stage("weight", weight(w));
    return iso::tuple(carry(q, shared), shared);
};

TYPED_TEST(passes, give_a_stage_that_lacks_a_dimension_to_all_its_indices) {
    TypeParam const backend{};
    formula const given = whole_numbers(3);
    formula const plane = whole_numbers(4);
    auto const q = make(backend, cells, given);
    auto w = iso::make_field<double>(backend,
                                     iso::domain{i.range(cells.x0 - 1, cells.x1 + 1), j.range(cells.y0, cells.y1 + 1)});
    elements_along(w, i, j).fill(plane);
    auto out = make(backend, cells.grown(1, 1));
    auto copy = make(backend, cells);
    iso::run<tracers>(backend, domain_of(cells), iso::into(out, copy), q, w);
    formula const shared = [&](int x, int y, int) { return plane(x - 1, y, 0) + plane(x, y + 1, 0) / 2; };
    EXPECT_TRUE(holds(copy, cells, shared));
    EXPECT_TRUE(
        holds(out, cells, [&](int x, int y, int z) { return given(x, y, z) * shared(x + 1, y, z) + shared(x, y, z); }));
}

TEST(passes_of_a_planner, hoist_unless_a_hint_says_otherwise) {
    tuned_backend const backend;
    auto const q = make(backend, cells);
    auto const w = iso::make_field<double>(backend, iso::domain{i.range(-9, 99), j.range(-9, 99)});
    auto out = make(backend, cells);
    auto copy = make(backend, cells);
    auto const plan = [&](auto const& executor) {
        return iso::explain<tracers>(executor, domain_of(cells), iso::into(out, copy), q, w).text();
    };
    EXPECT_TRUE(says(plan(backend), "stage 0 \"weight\": computed once along k"));
    EXPECT_FALSE(says(plan(iso::hinted(backend, iso::inlined<"weight">)), "computed once"));
}

inline constexpr auto all_passes = [](auto u, auto v, auto dt) {
    auto const [x, y, third] = slopes(u, u);
    return running_sum<k>(ends(carry(y, weight(v)), dt));
};

TEST(passes_of_a_planner, print_their_results) {
    tuned_backend const backend;
    auto const u = make<float>(backend, cells.grown(2, 2));
    auto const v = iso::make_field<double>(backend, iso::domain{i.range(-9, 99), j.range(-9, 99)}, "v");
    auto out = make(backend, cells);
    std::string const text = iso::explain_passes<all_passes>(backend, domain_of(cells), iso::into(out), u, v, 2.0);
    for (char const* const line :
         {"captured:\n  f0: float = input 1 \"field\"\n", ": float = f0(j + 1)\n", ": weak double = divide(1, %",
          "= previous f", "after prune:\n", ": float = unused\n", "after uniforms:\n",
          ": weak double = computed on the host\n", "after hoist:\n", " at k = start + f"})
        EXPECT_TRUE(says(text, line));
}

TEST(gpu_model, plans_as_a_gpu_does_with_the_hosts_fields) {
    auto const u = iso::make_field<double>(iso::naive{}, domain_of(cells.grown(depth, depth)));
    auto out = iso::make_field<double>(iso::naive{}, domain_of(cells));
    auto const plan = iso::explain<deep_average>(iso::gpu_model{}, domain_of(cells), iso::into(out), u);
    auto const own_u = make(tuned_backend{}, cells.grown(depth, depth));
    auto own_out = make(tuned_backend{}, cells);
    auto const own = iso::explain<deep_average>(tuned_backend{}, domain_of(cells), iso::into(own_out), own_u);
    constexpr bool on_gpu = !std::is_same_v<tuned_backend, iso::openmp>;
    EXPECT_EQ(iso::detail::placements(plan) == iso::detail::placements(own), on_gpu) << plan << own;
    auto const w = iso::make_field<double>(iso::naive{}, iso::domain{i.range(-9, 99), j.range(-9, 99)});
    auto copy = iso::make_field<double>(iso::naive{}, domain_of(cells));
    EXPECT_TRUE(says(iso::explain<tracers>(iso::gpu_model{}, domain_of(cells), iso::into(out, copy), u, w).text(),
                     "stage 0 \"weight\": computed once along k"));
}

}  // namespace tests::passes
