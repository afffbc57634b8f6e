// What the checked backend finds in column kernels.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::checked_kernels {

using checked = iso::checked<tuned_backend>;
inline constexpr iso::dimension<"tracer"> tracer;

enum class mistake : char {
    none,
    reads_above,
    writes_below,
    wrong_tracer,
    endless_search,
    stale_scratch,
    stale_output,
    divides_by_zero,
    skips_output
};

/// Adds the level above to each level, and sums a column's two tracers. Columns from `first` on make the mistake.
inline constexpr auto careless =
    iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto total, auto q, auto x, auto first, auto which,
                                          auto sums) noexcept {
        auto const makes = [&](mistake kind) { return x() >= first() && which() == static_cast<int>(kind); };
        for (int m = 0; m < 2; ++m) {
            sums[m] = makes(mistake::stale_scratch) && m == 1 ? sums[m] : 0;
            for (int n : levels) sums[m] += q.at(k, n).at(tracer, makes(mistake::wrong_tracer) ? m + 1 : m)();
        }
        auto const water = q.at(tracer, 0);
        for (int n : levels) {
            double& here = out[makes(mistake::writes_below) ? n - 1 : n];
            double const above = n + 1 < levels.hi() || makes(mistake::reads_above) ? water[n + 1] : 0;
            here = makes(mistake::stale_output) && n == 2 ? here : water[n] + above;
        }
        for (int n = 0; makes(mistake::endless_search); ++n)
            if (water[n] < 0) break;
        if (!makes(mistake::skips_output)) total() = (sums[0] + sums[1]) / (makes(mistake::divides_by_zero) ? 0 : 1);
    });

struct checked_column : testing::Test {
    box cells{0, 150, 0, 20, 0, 6};
    checked backend;
    iso::field<double, tested_memory, decltype(domain_of(cells))> out;
    iso::field<double, tested_memory, decltype(iso::domain{i.range(0, 1), j.range(0, 1)})> total;

    /// The tracers are equal, and written below the level `known`.
    void run(mistake which, int first = 70, int known = 6) {
        out = iso::make_field<double>(backend, domain_of(cells), "out");
        total = iso::make_field<double>(backend, iso::domain{i.range(0, 150), j.range(0, 20)}, "total");
        auto q = iso::make_field<double>(
            backend, iso::domain{i.range(0, 150), j.range(0, 20), k.range(0, 6), tracer.range(0, 2)}, "q");
        for (int m = 0; m < 2; ++m)
            elements(q.origin() + m * q.stride(tracer), {0, 150, 0, 20, 0, known}, {1, q.stride(j), q.stride(k)})
                .fill(ramp);
        iso::run<careless>(backend, domain_of(cells), iso::into(out, total), q, iso::position(i), first,
                           static_cast<int>(which), iso::scratch<double>(tracer.range(0, 2)));
    }

    testing::AssertionResult reports(mistake which, std::vector<std::string> words) {
        words.emplace_back("checked_column_test.cpp:");
        words.emplace_back("column at i = 70, j = 0,");
        return is_refused([&] { run(which); }, words);
    }

    void TearDown() override {
        run(mistake::none);
        EXPECT_TRUE(
            holds(out, cells, [](int x, int y, int z) { return ramp(x, y, z) + (z < 5 ? ramp(x, y, z + 1) : 0); }));
        auto const sums = [](int x, int y, int) { return 2 * running_sum_of(ramp, 0)(x, y, 5); };
        EXPECT_TRUE(elements_along(total, i, j).holds({0, 150, 0, 20, 0, 1}, sums));
    }
};

TEST_F(checked_column, names_indices_out_of_range) {
    EXPECT_TRUE(reports(mistake::reads_above, {"input 1 \"q\" at k = 6, tracer = 0,", "[0, 6) along k"}));
    EXPECT_TRUE(reports(mistake::writes_below, {"output 1 \"out\" at k = -1,", "[0, 6) along k"}));
    EXPECT_TRUE(reports(mistake::wrong_tracer, {"\"q\" at k = 0, tracer = 2,", "[0, 2) along tracer"}));
}

TEST_F(checked_column, ends_a_search_that_runs_off_its_column) {
    cells.x1 = 72;
    EXPECT_TRUE(reports(mistake::endless_search, {"\"q\" at k = 6,"}));
    cells.x1 = 150;
}

TEST_F(checked_column, names_reads_of_what_was_never_written) {
    EXPECT_TRUE(is_refused([&] { run(mistake::none, 0, 5); }, {"input 1 \"q\" at k = 5, tracer = 0, which was never"}));
    EXPECT_TRUE(reports(mistake::stale_scratch, {"input 5 \"scratch\" at tracer = 1, which was never written"}));
    EXPECT_TRUE(reports(mistake::stale_output, {"output 1 \"out\" at k = 2, which was never written"}));
}

TEST_F(checked_column, names_an_output_that_no_column_writes) {
    EXPECT_NO_THROW(run(mistake::skips_output));
    EXPECT_TRUE(is_refused([&] { run(mistake::skips_output, 0); }, {"left output 2 \"total\" unwritten"}));
}

TEST_F(checked_column, can_stop_at_an_infinity) {
    EXPECT_NO_THROW(run(mistake::divides_by_zero));
    backend = backend.stopping_at_nan();
    EXPECT_TRUE(reports(mistake::divides_by_zero, {"leaves an infinity in output 2 \"total\""}));
}

}  // namespace tests::checked_kernels
