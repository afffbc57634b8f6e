// Hints change where stages live, and never a result.
#include <isotach/explain/explain.hpp>
#include <string>

#include "support/programs.hpp"
#include "support/random_program.hpp"
#include "support/refusal.hpp"

namespace tests::hints {

namespace detail = iso::detail;

inline constexpr auto three_averages = [](auto u) { return average(average(iso::stage("inner", average(u)))); };
inline constexpr auto scanned = [](auto u) { return star(iso::stage("sum", running_sum<k>(average(u)))); };

template <auto const& Program>
iso::explanation plan_on(auto const& backend) {
    box const inner{0, 8, 0, 8, 0, 4};
    auto const in = make(backend, inner.grown(3, 3, 1));
    auto out = make(backend, inner);
    auto const where = domain_of(inner).within(domain_of(inner.grown(0, 0, 1)));
    return iso::explain<Program>(backend, where, iso::into(out), in);
}

template <auto const& Program>
std::string placements_on(auto const& backend) {
    return detail::placements(plan_on<Program>(backend));
}

TEST(hint, places_all_stages_or_one_by_name_or_number) {
    tuned_backend const plain;
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(plain, iso::inlined<>)), "iii");
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(plain, iso::windowed<>)), "wwi");
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(plain, iso::stored<>)), "ssi");
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(plain, iso::stored<"inner">, iso::windowed<1>)), "swi");
}

TEST(hint, gives_way_to_a_later_one_also_through_other_wrappers) {
    auto const first = iso::hinted(tuned_backend{}, iso::stored<>, iso::inlined<1>);
    EXPECT_EQ(placements_on<three_averages>(first), "sii");
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(first, iso::inlined<"inner">, iso::stored<1>)), "isi");
    EXPECT_EQ(placements_on<three_averages>(iso::checked(first)), "sii");
    EXPECT_EQ(placements_on<three_averages>(iso::hinted(iso::checked(first), iso::stored<1>)), "ssi");
}

TEST(hint, that_cannot_be_met_falls_back) {
    EXPECT_EQ(placements_on<scanned>(iso::hinted(tuned_backend{}, iso::inlined<>, iso::windowed<"sum">)), "isi");
}

inline constexpr iso::stencil by_data = [](auto v) { return v(i + iso::bounded<-1, 1>(v() > 0)); };
inline constexpr auto far_apart = [](auto u) { return by_data(increment(u)); };

TEST(hint, that_falls_back_is_explained) {
    auto const says = [](iso::explanation const& plan, char const* words) {
        return plan.text().find(words) != std::string::npos;
    };
    tuned_backend const plain;
    auto const scan = plan_on<scanned>(iso::hinted(plain, iso::inlined<>, iso::windowed<"sum">));
    EXPECT_TRUE(says(scan, "stage 1 \"sum\": not windowed as hinted, since it is a scan that is read beyond the"))
        << scan;
    EXPECT_FALSE(says(scan, "not inlined")) << scan;
    auto const stored = plan_on<three_averages>(iso::hinted(plain, iso::stored<>));
    EXPECT_TRUE(says(stored, "stage 2: not stored as hinted, since no other stage reads it")) << stored;
    auto const inlined = plan_on<far_apart>(iso::hinted(plain, iso::inlined<>));
    EXPECT_TRUE(says(inlined, "stage 0: not inlined as hinted, since it is read at too many points, or at offsets"))
        << inlined;
    auto const feeding = plan_on<scanned>(iso::hinted(plain, iso::windowed<0>));
    EXPECT_TRUE(says(feeding, "stage 0: not windowed as hinted, since the kernels of scans")) << feeding;
}

inline constexpr iso::stencil across_levels = [](auto sum, auto u) { return sum(k + 1) - 2 * sum(k - 1) + u(); };
inline constexpr auto after_scan = [](auto u) { return across_levels(running_sum<k>(u), u); };

TEST(plan, of_a_stencil_that_follows_a_scan_in_its_column_is_right) {
    box const whole{-3, 40, 0, 5, -2, 37};
    box const inner = whole.grown(0, 0, -1);
    auto const u = make(tuned_backend{}, whole, whole_numbers(1));
    auto out = make(tuned_backend{}, whole);
    auto const where = domain_of(inner).within(domain_of(whole));
    iso::run<after_scan>(tuned_backend{}, where, iso::into(out), u);
    formula const sum = running_sum_of(whole_numbers(1), whole.z0);
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) {
        return sum(x, y, z + 1) - 2 * sum(x, y, z - 1) + whole_numbers(1)(x, y, z);
    }));
    std::string const text = iso::explain<after_scan>(tuned_backend{}, where, iso::into(out), u).text();
    EXPECT_EQ(text.find("in the same launch") != std::string::npos,
              (std::is_same_v<tested_memory, iso::device_memory>));
}

TEST(hint, of_a_negative_tile_is_refused_before_anything_is_written) {
    box const inner{0, 8, 0, 8, 0, 1};
    auto const in = make(tuned_backend{}, inner.grown(2, 2));
    auto out = make(tuned_backend{}, inner);
    auto const backend = iso::hinted(tuned_backend{}, iso::tile_size{.rows = -4});
    auto const run = [&] { iso::run<two_averages>(backend, domain_of(inner), iso::into(out), in); };
    EXPECT_TRUE(is_refused(run, {"tile_size", "-4 rows", previous_line()}));
    EXPECT_TRUE(is_untouched(out));
}

TEST(hint, reaches_a_reduction) {
    box const inner{-3, 40, 0, 21, 0, 2};
    auto const in = make(tuned_backend{}, inner.grown(3, 3), ramp);
    number expected = 0;
    inner.for_each([&](int x, int y, int z) { expected += ramp(x, y, z); });
    auto const backend = iso::hinted(tuned_backend{}, iso::windowed<"inner">, iso::stored<1>, iso::tile_size{32, 3});
    EXPECT_EQ(iso::reduce<three_averages>(backend, domain_of(inner), iso::op::sum, in), expected);
}

template <auto const& Program>
void expect_as_naive(auto const&... hints) {
    box const inner{-3, 70, 1, 24, 0, 3};
    box const all = inner.grown(24, 24, 8);
    auto const results_on = [&](auto const& backend) {
        auto const u = make(backend, all, whole_numbers(1));
        auto const v = make(backend, all, whole_numbers(2));
        auto a = make(backend, inner.grown(1, 1));
        auto b = make(backend, inner.grown(1, 1));
        iso::run<Program>(backend, domain_of(inner), iso::into(a, b), u, v);
        backend.wait();
        return std::pair(std::move(a), std::move(b));
    };
    auto const [a, b] = results_on(iso::naive{});
    auto const expect = [&](auto const& backend) {
        auto const [first, second] = results_on(backend);
        EXPECT_TRUE(holds(first, inner, elements_of(a).read()));
        EXPECT_TRUE(holds(second, inner, elements_of(b).read()));
    };
    for (iso::tile_size const tile : {iso::tile_size{}, {19, 5}})
        (expect(iso::hinted(tuned_backend{}, hints, tile)), ...);
}

TEST(hint, never_changes_the_result_of_a_random_program) {
    expect_as_naive<random_programs::random_program<4, 8>>(iso::inlined<>, iso::windowed<>, iso::stored<>);
}

}  // namespace tests::hints
