// Probes of the checked backend, against plain formulas.
#include <cmath>
#include <cstdint>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::probes {

using checked = iso::checked<tuned_backend>;
constexpr box inner{-3, 20, 2, 9, 0, 4};

/// The second result alone is read beyond the domain, and the third is dropped.
inline constexpr iso::stencil fluxes = [](auto u) { return iso::tuple(u(i + 1) * u(), u(j + 1) - 2 * u(), u()); };
inline constexpr iso::stencil joined = [](auto x, auto y, auto wet) { return x() + y(i + 1) + y(j - 1) + wet(); };
inline constexpr auto step = [](auto u, auto height) {
    auto const [x, y, dropped] = iso::stage("flux", fluxes(u));
    return iso::stage("sum", iso::stage("sum", joined(x, y, iso::stage("wet", height > 305))) + 1);
};

inline number along_x(int x, int y, int z) { return ramp(x + 1, y, z) * ramp(x, y, z); }
inline number along_y(int x, int y, int z) { return ramp(x, y + 1, z) - 2 * ramp(x, y, z); }

struct probe : testing::Test {
    decltype(make(checked{}, inner)) u = make(checked{}, {-3, 21, 1, 10, 0, 4}, ramp, "u"),
                                     out = make(checked{}, inner), seen = make(checked{}, inner.grown(3, 3, 1));
    decltype(u) const height = make(checked{}, inner, ramp);

    void run(checked const& backend) {
        iso::run<step>(backend, domain_of(inner), iso::into(out), u, iso::sliced(height, k, 0));
    }
};

TEST_F(probe, fills_the_points_that_both_have) {
    foreign<float> const second(box{0, 30, 0, 5, 1, 9}, foreign_layouts().back());
    auto wet = make<std::int16_t>(checked{}, {-3, 20, 2, 9, 7, 8});
    run(checked{}
            .probing("flux", seen)
            .probing("flux", second.view, 1)
            .stopping_at_nan()
            .probing("wet", iso::sliced(wet, k, 7)));
    EXPECT_TRUE(holds(seen, inner, along_x));
    EXPECT_TRUE(holds(second.view, {0, 21, 1, 5, 1, 4}, along_y));
    EXPECT_TRUE(second.gaps_are_untouched());
    EXPECT_TRUE(holds(wet, {-3, 20, 2, 9, 7, 8}, [](int x, int y, int) { return ramp(x, y, 0) > 305; }));
    EXPECT_TRUE(holds(out, inner, [](int x, int y, int z) {
        return along_x(x, y, z) + along_y(x + 1, y, z) + along_y(x, y - 1, z) + (ramp(x, y, 0) > 305) + 1;
    }));
}

TEST_F(probe, counts_results_through_the_stages_of_one_name) {
    EXPECT_TRUE(is_refused([&] { run(checked{}.probing("sum", seen)); }, {"2 stages are named \"sum\""}));
    run(checked{}.probing("sum", seen, 0));
    EXPECT_TRUE(holds(seen, inner, [&](int x, int y, int z) { return out.at(x, y, z) - 1; }));
    run(checked{}.probing("sum", seen, 1));
    EXPECT_TRUE(holds(seen, inner, [&](int x, int y, int z) { return out.at(x, y, z); }));
}

TEST_F(probe, is_filled_when_the_run_is_refused_for_a_fault) {
    u = iso::make_field<double>(checked{}, u.bounds(), "u");
    elements_of(iso::view(u, domain_of({-3, 20, 1, 10, 0, 4}))).fill(ramp);
    EXPECT_TRUE(is_refused([&] { run(checked{}.probing("flux", seen)); }, {"never written"}));
    EXPECT_TRUE(is_untouched(out));
    inner.for_each([&](int x, int y, int z) {
        EXPECT_TRUE(x == 19 ? std::isnan(seen.at(x, y, z)) : seen.at(x, y, z) == along_x(x, y, z));
    });
}

TEST_F(probe, refuses_what_does_not_fit_and_writes_nothing) {
    auto const refuses = [&](checked const& backend, std::vector<std::string> const& words) {
        EXPECT_TRUE(is_refused([&] { run(backend); }, words));
    };
    auto counts = make<int>(checked{}, inner, sentinel, "counts");
    checked const plain;
    refuses(plain.probing("flux", seen).probing("%s", seen), {"no stage \"%s\"", R"(it has "flux", "wet", "sum")"});
    refuses(plain.probing("flux", seen, 3), {"numbered from 0 to 2", "asks for 3"});
    refuses(plain.probing("flux", seen, -1), {"asks for -1"});
    refuses(plain.probing("flux", seen, 2), {"nothing uses it"});
    refuses(plain.probing("flux", counts), {"\"counts\" holds int32", "double"});
    refuses(plain.probing("flux", iso::sliced(seen, k, 0)), {"lacks the dimension k"});
    refuses(plain.probing("flux", iso::renamed(seen, k, iso::dims::cell)), {"has the dimension cell"});
    refuses(plain.probing("flux", u), {"one of the call's arguments"});
    refuses(plain.probing("flux", out), {"one of the call's arguments"});
    EXPECT_TRUE(
        is_refused([&] { iso::run<increment>(plain.probing("flux", seen), domain_of(inner), iso::into(out), u); },
                   {"it names none"}));
    EXPECT_TRUE(is_refused([&] { (void)plain.probing("", seen); }, {"needs a stage's name"}));
    EXPECT_TRUE(is_refused(
        [&] {
            for (checked more;;) more = more.probing("flux", seen);
        },
        {"at most 4 probes"}));
    EXPECT_TRUE(is_untouched(seen));
    EXPECT_TRUE(is_untouched(out));
}

// The rest has no code of its own for a GPU.
#ifndef __CUDACC__
inline constexpr auto clear = iso::column(k, [](auto levels, auto q) {
    for (int n : levels) q[n] = 0;
});

TEST_F(probe, refuses_a_column_kernel) {
    EXPECT_TRUE(is_refused([&] { iso::run<clear>(checked{}.probing("flux", seen), domain_of(inner), iso::into(out)); },
                           {"a column kernel has no stage \"flux\""}));
}

inline constexpr iso::stencil on_top = [](auto table) { return table.at(k, 3)(); };
inline constexpr auto tops = [](auto table) { return iso::stage("top", on_top(table)); };

TEST_F(probe, sees_entries_of_a_table_and_keeps_out_of_it) {
    auto const run_into = [&](auto&& field) {
        iso::run<tops>(checked{}.probing("top", field), domain_of(inner), iso::into(out), iso::lookup(u, k));
    };
    run_into(seen);
    EXPECT_TRUE(holds(seen, inner, [](int x, int y, int) { return ramp(x, y, 3); }));
    EXPECT_TRUE(is_refused([&] { run_into(iso::sliced(u, k, 3)); }, {"one of the call's arguments"}));
}

inline constexpr auto scaled_sums = [](auto u, auto dt) {
    return iso::stage("sums", running_sum<k>(u)) * iso::stage("half", dt / 2);
};

TEST_F(probe, sees_scans_and_numbers_in_a_reduction) {
    constexpr box top{-3, 20, 2, 9, 2, 4};
    iso::reduce<scaled_sums>(checked{}.probing("sums", seen).probing("half", out),
                             domain_of(top).within(domain_of(inner)), iso::op::max, u, 5.0);
    EXPECT_TRUE(holds(seen, top, running_sum_of(ramp, 0)));
    EXPECT_TRUE(holds(out, top, [](int, int, int) { return 2.5; }));
}
#endif

}  // namespace tests::probes
