// Stencils, programs, scans, pieces, levels and column kernels. Never edit this to follow a break; see README.md.
#include <cmath>

#include "release/model.hpp"

#ifndef ISOTACH_REPRODUCIBLE
#error "isotach::reproducible defines ISOTACH_REPRODUCIBLE"
#endif

namespace release::programs {

static_assert(iso::reach<difference, 0>.is_read() && iso::reach<difference, 0>.lo(i) == -1 &&
              iso::reach<difference, 0>.hi(i) == 1 && iso::reach<difference, 0, 1>.around(four) == four.grown(1, i));
static_assert(iso::tuple(1, 2.5).get<1>() == 2.5);

inline constexpr iso::stencil functions = [](auto u) {
    auto const x = u();
    auto sum = iso::abs(-x) + iso::copysign(2, -x) + iso::sqrt(x) + iso::floor(x) + iso::ceil(x) + iso::trunc(-9 * x);
    sum += iso::round(x) + iso::fmod(x, 0.25) + iso::min(x, 0.5, 3) + iso::max(x, 2) + iso::clamp(x, 0.25, 0.5);
    sum += iso::exp(x) + iso::expm1(x) + iso::log(x) + iso::log1p(x) + iso::log10(x) + iso::pow(x, 2.5);
    sum += iso::cbrt(x) + iso::hypot(x, 3) + iso::sin(x) + iso::cos(x) + iso::tan(x) + iso::asin(x) + iso::acos(x / 2);
    sum += iso::atan(x) + iso::atan2(x, 2) + iso::sinh(x) + iso::cosh(x) + iso::tanh(x) + iso::erf(x);
    return iso::where(iso::isfinite(x) && !iso::isnan(x), sum, 0) + iso::cast<int>(10 * x) % 4;
};

TEST(release, functions) {
    numbers in{0.125, 0.375, 0.625, 0.875}, out(4);
    iso::run<functions>(serial, four, iso::into(line(out)), line(in));
    for (int n = 0; n < 4; ++n) {
        double const x = in[n];
        double sum = x - 2 + std::sqrt(x) + 1 + std::trunc(-9 * x) + std::round(x) + 0.125 + std::fmin(x, 0.5) + 2;
        sum += std::fmin(std::fmax(x, 0.25), 0.5) + std::exp(x) + std::expm1(x) + std::log(x) + std::log1p(x);
        sum += std::log10(x) + std::pow(x, 2.5) + std::cbrt(x) + std::hypot(x, 3) + std::sin(x) + std::cos(x);
        sum += std::tan(x) + std::asin(x) + std::acos(x / 2) + std::atan(x) + std::atan2(x, 2) + std::sinh(x);
        EXPECT_NEAR(out[n], sum + std::cosh(x) + std::tanh(x) + std::erf(x) + static_cast<int>(10 * x) % 4, 1e-13);
    }
}

inline constexpr iso::stencil scale = [](auto u, auto factor) { return factor() * u(); };
inline constexpr auto two_results =
    iso::named(iso::writes<"scaled", "slope">, iso::reads<"u", "factor">, [](auto u, auto factor) {
        return iso::tuple(iso::repeat<2>([=](auto state) { return scale(state, factor); }, u), difference(u));
    });

TEST(release, programs_with_names) {
    numbers in{1, 2, 4, 8}, scaled(4), slope(4, -1);
    iso::run<two_results>(serial, iso::domain{i.range(1, 3)},
                          iso::into(iso::arg<"slope"> = line(slope), iso::arg<"scaled"> = iso::on(four, line(scaled))),
                          iso::arg<"factor"> = 3, iso::arg<"u"> = line(in));
    EXPECT_EQ(scaled, (numbers{9, 18, 36, 72}));
    EXPECT_EQ(slope, (numbers{-1, 3, 6, -1}));
}

inline constexpr auto sum_up = iso::scan(iso::forward(i), same, [](auto below, auto u) { return below + u(); });
inline constexpr auto sum_down = iso::scan(iso::backward(i), same, [](auto above, auto u) { return above + u(); });
inline constexpr iso::stencil digits = [](auto a, auto b, auto c, auto u) {
    return 10000 * a() + 100 * b() + c() + u(i + iso::bounded<-1, 0>(iso::clamp(iso::cast<int>(-u()), -1, 0))) / 16;
};
inline constexpr auto levels = [](auto u) {
    return digits(iso::first_level(i, sum_down(u)), iso::last_level(i, sum_up(u)), iso::at_level(i, 2, u), u);
};

TEST(release, scans_and_levels) {
    numbers in{8, 1, 0, 4, 2}, out(4);
    iso::run<levels>(serial, four, iso::into(line(out)), line(in, -1));
    EXPECT_EQ(out, (numbers{70704.5, 70704, 70704, 70704.25}));
}

template <int N>
inline constexpr auto mark = [](auto) { return N; };
inline constexpr auto pieces =
    iso::piecewise(iso::first(i), mark<1>, iso::last(i, 2), mark<2>, iso::before(i, 2), mark<3>, iso::between(i, 3, 5),
                   mark<4>, iso::from(i, iso::input<0>), mark<5>, iso::elsewhere, mark<6>);

TEST(release, pieces) {
    numbers out(9);
    iso::run<pieces>(serial, line(out).bounds(), iso::into(line(out)), 6);
    EXPECT_EQ(out, (numbers{1, 3, 6, 4, 4, 6, 5, 2, 2}));
}

inline constexpr auto reverse =
    iso::column(i, [] ISOTACH_HOST_DEVICE(auto points, auto q, auto offset, auto kept, auto table) {
        for (int n : points) kept[n] = q[n];
        for (int m : table.indices(k)) table.at(k, m)() = m;
        int next = points.lo();
        for (int n : points.reversed()) q[next++] = kept[n] + offset() * points.size() * table[points.hi()];
    });

TEST(release, column_kernels) {
    numbers q{1, 2, 3, 4};
    iso::run<reverse>(serial, four, iso::into(line(q)), 10, iso::scratch<double>(), iso::scratch<int>(k.range(2, 5)));
    EXPECT_EQ(q, (numbers{164, 163, 162, 161}));
}

constexpr auto halve = iso::column(i, iso::unchecked, [] ISOTACH_HOST_DEVICE(auto points, auto q) {
    for (int n : points) q[n] /= 2;
});

TEST(release, column_kernels_without_checks) {
    numbers q{2, 4, 6, 8};
    iso::run<halve>(serial, four, iso::into(line(q)));
    EXPECT_EQ(q, (numbers{1, 2, 3, 4}));
}

constexpr auto quarter = iso::column(k, iso::registers<128>, [] ISOTACH_HOST_DEVICE(auto levels, auto q) {
    for (int n : levels) q[n] = iso::fast_divide(q[n], 4);
});

TEST(release, blocks_with_a_short_last_one) {
    numbers q{4, 8, 12, 16};
    iso::domain const all{i.range(0, 2), k.range(0, 1), j.range(0, 2)};
    auto const cells = iso::with_last_block(all, j, i.range(0, 1));
    iso::run<quarter>(serial, cells, iso::into(iso::view(q.data(), all, {1, 2, 2})));
    EXPECT_EQ(q, (numbers{1, 2, 3, 16}));
    EXPECT_EQ(cells.full_blocks.size() + cells.last_block.size(), 3);
}

constexpr iso::stencil sum_ahead = [](auto u) {
    auto sum = iso::zero_like(u);
    for (int n = 1; n < 3; ++n) sum += u(i + n);
    return sum;
};

TEST(release, a_sum_starts_from_zero) {
    numbers in{1, 2, 4, 8, 16}, out(4);
    iso::run<sum_ahead>(serial, four, iso::into(line(out)), line(in, 1));
    EXPECT_EQ(out, (numbers{3, 6, 12, 24}));
}

}  // namespace release::programs
