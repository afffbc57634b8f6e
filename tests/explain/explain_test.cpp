// What `explain` says, for programs whose figures can be counted by hand.
#include <algorithm>
#include <isotach/explain/explain.hpp>
#include <string>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::explanations {

testing::AssertionResult says(std::string const& text, char const* part) {
    return testing::IsSubstring("the part", "the text", part, text);
}

inline constexpr iso::stencil difference = [](auto u) { return u(i + 1) - u(j - 2); };
inline constexpr auto repetitive = [](auto u, auto unused) {
    static_cast<void>(increment(unused));
    return product(iso::stage("slope", difference(u)), difference(difference(u)));
};

constexpr box inner{0, 40, 0, 30, 0, 2};

template <auto const& Program, class T = double>
iso::explanation explained(auto const& backend) {
    auto const u = make<T>(backend, inner.grown(4, 4), sentinel, "wind");
    auto out = make<T>(backend, inner);
    auto plan = iso::explain<Program>(backend, domain_of(inner), iso::into(out), u, 1.0);
    EXPECT_TRUE(is_untouched(out));
    return plan;
}

TEST(explain, gives_kernels_placements_reaches_and_figures) {
    std::string const text = explained<repetitive>(iso::hinted(tuned_backend{}, iso::stored<"slope">)).text();
    EXPECT_TRUE(says(text, "on 40 i x 30 j x 2 k\n"));
    EXPECT_TRUE(says(text, "input 1 \"wind\": reach i 0..2, j -4..0\ninput 2: never read\n"));
    EXPECT_TRUE(says(text, "kernel 1: 16 bytes and cost 1 a point\n"));
    EXPECT_TRUE(says(text, "\"slope\"  stored    cost 1, reach i 0..1, j -2..0 (explain_test.cpp:"));
    EXPECT_TRUE(says(text, "kernel 2: 16 bytes and cost 2 a point\n"));
    EXPECT_TRUE(says(text, "a point: 32 bytes (at least 16), cost 3 (at least 3)\n"));
    EXPECT_FALSE(says(text, "temporary memory: 0 "));
}

TEST(explain, shows_that_dead_and_repeated_stages_are_dropped) {
    auto const plan = explained<repetitive, float>(iso::hinted(tuned_backend{}, iso::inlined<>));
    EXPECT_EQ(std::ranges::count(iso::detail::placements(plan), '-'), 2);
    EXPECT_TRUE(says(plan.text(), "stage 0: dropped"));
    EXPECT_TRUE(says(plan.text(), "a point: 8 bytes (at least 8)"));
    EXPECT_TRUE(says(plan.text(), "temporary memory: 0 bytes"));
}

TEST(explain, has_a_kernel_for_each_stage_without_a_planner) {
    std::string const text = explained<repetitive>(iso::naive{}).text();
    EXPECT_TRUE(says(text, "kernel 4"));
    EXPECT_TRUE(says(text, "a point: 72 bytes (at least 16), cost 3 (at least 3)\n"));
}

inline constexpr auto oddly_named = [](auto u, auto) { return increment(iso::stage("a\"];\\N&lt;", difference(u))); };

TEST(explain, draws_each_read_and_keeps_names_as_text) {
    std::string const picture = explained<oddly_named>(iso::hinted(tuned_backend{}, iso::stored<>)).graphviz();
    EXPECT_TRUE(says(picture, R"(label="stage 0 \"a\"];\\N&amp;lt;\"\nstored, reach 0"];)"));
    EXPECT_TRUE(says(picture, "  input0 -> stage0_0;\n  stage0_0 -> stage1_1;\n  stage1_1 -> output0;\n}\n"));
}

TEST(explain, checks_as_a_run_does) {
    auto const u = make(tuned_backend{}, inner, sentinel, "wind");
    auto out = make(tuned_backend{}, inner);
    auto const on = [&](box where) {
        return iso::explain<difference>(tuned_backend{}, domain_of(where), iso::into(out), u);
    };
    EXPECT_TRUE(is_refused([&] { static_cast<void>(on(inner)); }, {"wind", "must cover"}));
    EXPECT_EQ(on({}).text(), "nothing to write\n");
}

}  // namespace tests::explanations
