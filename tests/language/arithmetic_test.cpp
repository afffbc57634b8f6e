// Operators and functions on the fields of a program, against plain loops and against the same arithmetic as a stencil.
#include <algorithm>
#include <cmath>
#include <isotach/explain/explain.hpp>
#include <string>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::arithmetic {

inline constexpr auto limited_step = [](auto u, auto dt) { return iso::where(u > 0.5, u + dt * star(u), 0); };

/// Every kind of operand, an expression that two others use, and one that a stencil reads at offsets.
inline constexpr auto mixed = [](auto a, auto b, auto n) {
    auto const difference = a - b;
    auto sum = iso::zero_like(a);
    for (int power = 1; power <= 3; ++power) sum += iso::pow(difference, power) / 4;
    auto const wave = iso::position(i) * 2 - iso::position(k) % 3;
    return iso::tuple(sum - star(-difference * wave) + iso::first_level(k, a * n),
                      iso::cast<int>(iso::clamp(a, 3, 200)) * (n + 1), !(a <= b) && (a != 7 || iso::isnan(b)));
};

/// Deeper than one formula, and with far more operations than a program can have stages.
inline constexpr auto long_sum = [](auto u) {
    auto sum = u;
    for (int n = 1; n <= 300; ++n) sum = sum + n % 3;
    return sum;
};

inline constexpr auto as_arithmetic = [](auto u, auto dt) { return iso::sqrt(u) * 0.1 + iso::pow(u, 2) * (dt / 3); };
inline constexpr iso::stencil as_stencil = [](auto u, auto dt) {
    return iso::sqrt(u()) * 0.1 + iso::pow(u(), 2) * (dt() / 3);
};

inline constexpr auto named = [](auto u) { return star(iso::stage("square", u * u + 1)) / 2; };

static_assert(iso::reach<limited_step, 0>.lo(j) == -1 && iso::reach<limited_step, 1>.hi(j) == 0);

BACKEND_SUITE(program_arithmetic);

TYPED_TEST(program_arithmetic, chooses_between_expressions) {
    std::size_t n = 0;
    for (box const all : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        formula const given = noise(1);
        auto const u = make(backend, all.grown(1, 1, 1), given);
        auto out = make(backend, all);
        iso::run<limited_step>(backend, domain_of(all), iso::into(out), u, 0.25);
        auto const want = [&](int x, int y, int z) {
            return given(x, y, z) > 0.5 ? given(x, y, z) + 0.25 * star_of(given)(x, y, z) : 0;
        };
        ASSERT_TRUE(holds(out, all, want, rounding<double>)) << all;
    }
}

TYPED_TEST(program_arithmetic, takes_results_numbers_positions_and_levels) {
    TypeParam const backend;
    box const all{-3, 18, 2, 7, 1, 6};
    formula const a = whole_numbers(1);
    formula const b = whole_numbers(2);
    auto reals = make(backend, all);
    auto integers = make<int>(backend, all);
    auto truths = make<int>(backend, all);
    iso::run<mixed>(backend, domain_of(all), iso::into(reals, integers, truths), make(backend, all.grown(1, 1, 1), a),
                    make(backend, all.grown(1, 1, 1), b), 5);
    formula const waved = star_of([&](int x, int y, int z) { return (b(x, y, z) - a(x, y, z)) * (2 * x - z % 3); });
    EXPECT_TRUE(holds(reals, all, [&](int x, int y, int z) {
        number const d = a(x, y, z) - b(x, y, z);
        return (d + d * d + d * d * d) / 4 - waved(x, y, z) + 5 * a(x, y, all.z0);
    }));
    EXPECT_TRUE(holds(integers, all, [&](int x, int y, int z) { return 6 * std::clamp<number>(a(x, y, z), 3, 200); }));
    EXPECT_TRUE(holds(truths, all, [&](int x, int y, int z) { return a(x, y, z) > b(x, y, z) && a(x, y, z) != 7; }));
}

TYPED_TEST(program_arithmetic, does_not_count_as_stages) {
    TypeParam const backend;
    box const all{0, 11, 0, 3, 0, 2};
    auto u = make(backend, all, ramp);
    iso::run<long_sum>(backend, domain_of(all), iso::into(u), u);
    EXPECT_TRUE(holds(u, all, [](int x, int y, int z) { return ramp(x, y, z) + 300; }));
}

/// The instructions of a program's last form, without the lines that say where it is written.
template <auto const& Program>
std::string instructions_of(auto& out, auto const& u) {
    std::string const text = iso::explain_passes<Program>(tuned_backend{}, out.bounds(), iso::into(out), u, 0.5);
    std::size_t const last = text.rfind("stage 0");
    EXPECT_EQ(text.find("stage 1", last), std::string::npos) << text;
    return text.substr(text.find('\n', last), text.rfind("  return f") - text.find('\n', last));
}

TEST(program_arithmetic_plan, has_the_instructions_of_the_same_stencil) {
    auto const u = make<float>(tuned_backend{}, {0, 9, 0, 4, 0, 2});
    auto out = make<float>(tuned_backend{}, {0, 9, 0, 4, 0, 2});
    std::string const written = instructions_of<as_stencil>(out, u);
    EXPECT_NE(written.find("sqrt"), std::string::npos) << written;
    EXPECT_EQ(instructions_of<as_arithmetic>(out, u), written);
}

TEST(program_arithmetic_plan, makes_a_stage_of_each_expression_which_hints_can_name) {
    box const all{0, 9, 0, 4, 0, 3};
    auto const backend = iso::hinted(tuned_backend{}, iso::stored<"square">);
    auto const u = make(backend, all.grown(1, 1, 1), whole_numbers(3));
    auto out = make(backend, all);
    auto const plan = iso::explain<named>(backend, domain_of(all), iso::into(out), u);
    EXPECT_EQ(iso::detail::placements(plan), "sii");
    EXPECT_NE(plan.text().find("(arithmetic_test.cpp:"), std::string::npos) << plan;
    EXPECT_NE(plan.text().find("(arithmetic in the program)"), std::string::npos) << plan;

    iso::run<named>(backend, domain_of(all), iso::into(out), u);
    formula const square = [given = whole_numbers(3)](int x, int y, int z) { return std::pow(given(x, y, z), 2) + 1; };
    EXPECT_TRUE(holds(out, all, [&](int x, int y, int z) { return star_of(square)(x, y, z) / 2; }));
}

TYPED_TEST(program_arithmetic, is_not_needed_to_reduce_plain_fields) {
    TypeParam const backend;
    box const all{-2, 17, 0, 5, 3, 7};
    formula const given = whole_numbers(4);
    auto const u = make(backend, all.grown(1, 1, 1), given);
    auto const v = make<int>(backend, all, [](int x, int y, int z) { return x + y * z; });
    number greatest = 0;
    int total = 0;
    for (int z = all.z0; z < all.z1; ++z)
        for (int y = all.y0; y < all.y1; ++y)
            for (int x = all.x0; x < all.x1; ++x) greatest = std::max(greatest, given(x, y, z)), total += x + y * z;
    EXPECT_EQ(iso::reduce(backend, domain_of(all), iso::op::max, u), greatest);
    auto const [most, sum] = iso::reduce(backend, domain_of(all), iso::tuple(iso::op::max, iso::op::sum), u, v);
    EXPECT_EQ(most, greatest);
    EXPECT_EQ(sum, total);

    auto sums = make(backend, all);
    iso::inclusive_prefix(backend, domain_of(all), k, iso::into(sums), iso::op::sum, u);
    EXPECT_TRUE(holds(sums, all, running_sum_of(given, all.z0)));
    EXPECT_TRUE(is_refused([&] { return iso::reduce(backend, domain_of(all.grown(2, 0)), iso::op::max, u); },
                           {"input 1", "along i"}));
}

}  // namespace tests::arithmetic
