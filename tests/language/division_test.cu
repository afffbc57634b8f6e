// Quotients and square roots, which a GPU computes without a branch where it can, have the bits of the host's.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "support/fields.hpp"

namespace tests::division {

inline constexpr float all_ones = 0x1.fffffep0F;

/// The powers only make it long.
inline constexpr auto quotients =
    iso::scan(iso::forward(k), iso::initial(0), [](auto levels, auto a, auto b, auto never) {
        auto quotient = a() / b();
        iso::when(never(), iso::into(quotient), [&] {
            for (int n = 0; n < 6; ++n) quotient = iso::pow(quotient, b());
        });
        return iso::tuple(levels + 1, std::array{quotient, a() / 9.8125, a() / -all_ones, iso::sqrt(iso::abs(a()))});
    });
inline constexpr iso::stencil at_points = [](auto a, auto b, auto) {
    return std::array{a() / b(), a() / 9.8125, a() / -all_ones, iso::sqrt(iso::abs(a()))};
};

/// A warp's lanes lie along a row, and one doubt sends them all to CUDA's own division. So a row has one number from
/// the ends of the range, if any. Many have digits that are all ones or all zeros.
template <class Real>
std::vector<Real> hard_numbers(std::size_t count, unsigned seed) {
    using limits = std::numeric_limits<Real>;
    using word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
    constexpr int places = limits::digits - 1;
    constexpr std::uint64_t ones = (std::uint64_t{1} << places) - 1;
    Real const special[] = {limits::infinity(), limits::quiet_NaN(), limits::denorm_min(),
                            limits::min(),      limits::max(),       0};
    std::mt19937_64 random(seed);
    std::vector<Real> numbers(count);
    for (std::size_t n = 0; n < count; ++n) {
        bool const is_extreme = n % 32 == 7 && random() % 3 == 0;
        std::uint64_t const digits[] = {random() & ones, random() & ones, ones - (n % 32 == 7 ? 0 : 1) - random() % 3,
                                        random() % 4, ones >> (1 + random() % places)};
        std::uint64_t const exponent =
            is_extreme ? random() % (2 * limits::max_exponent - 1) : limits::max_exponent - 20 + random() % 40;
        numbers[n] = std::bit_cast<Real>(static_cast<word>(exponent << places | digits[random() % 5]));
        if (is_extreme && random() % 4 == 0) numbers[n] = special[random() % 6];
        if (seed == 1 && random() % 16 == 0) numbers[n] = 0;
        if (random() % 2 == 0) numbers[n] = -numbers[n];
    }
    return numbers;
}

template <class Real, auto const& Program>
void expect_quotients() {
    constexpr int columns = 1 << 21;
    constexpr int levels = 2;  // The first is taken with care.
    constexpr std::size_t count = std::size_t{columns} * levels;
    iso::cuda const gpu;
    iso::domain const cells{i.range(0, columns), k.range(0, levels)};
    std::array<std::vector<Real>, 6> host{hard_numbers<Real>(count, 1), hard_numbers<Real>(count, 2)};
    auto const on_host = [&](int n) { return iso::view(host[n].data(), cells, {1, columns}); };
    auto const one = [&] { return iso::make_field<Real>(gpu, cells); };
    std::array in{one(), one()};
    std::array out{one(), one(), one(), one()};
    for (int n = 0; n < 2; ++n) iso::copy(gpu, iso::into(in[n]), on_host(n));
    iso::run<Program>(gpu, cells, iso::into(out), in[0], in[1], false);
    for (int n = 0; n < 4; ++n) {
        host[2 + n].resize(count);
        iso::copy(gpu, iso::into(on_host(2 + n)), out[n]);
    }
    gpu.wait();
    for (std::size_t x = 0; x < count; ++x) {
        Real const divisors[] = {host[1][x], 9.8125, -all_ones, 1};
        for (int n = 0; n < 4; ++n) {
            Real const want = n < 3 ? host[0][x] / divisors[n] : std::sqrt(std::abs(host[0][x]));
            Real const got = host[2 + n][x];
            ASSERT_TRUE(std::isnan(want) ? std::isnan(got) : got == want && std::signbit(got) == std::signbit(want))
                << std::hexfloat << host[0][x] << " / " << divisors[n] << " gives " << got << " for " << want;
        }
    }
}

/// It is long through its exponentials, which also have no branch where they can.
inline constexpr auto exponentials = iso::scan(iso::forward(k), iso::initial(0), [](auto levels, auto x, auto never) {
    auto power = iso::exp(x());
    iso::when(never(), iso::into(power), [&] {
        for (int n = 0; n < 24; ++n) power = iso::exp(power);
    });
    return iso::tuple(levels + 1, power);
});

TEST(gpu_exponential, of_a_long_scan_reaches_zero_and_infinity) {
    iso::cuda const gpu;
    box const all{0, 1600, 0, 1, 0, 3};
    auto const power = [](int x, int, int z) { return x - 800 + (0.25 * z); };
    auto out = make(gpu, all);
    iso::run<exponentials>(gpu, domain_of(all), iso::into(out), make(gpu, all, power), false);
    gpu.wait();
    auto const found = elements_of(out).read();
    for (int z = 0; z < 3; ++z)
        for (int x = 0; x < 1600; ++x) ASSERT_DOUBLE_EQ(double(found(x, 0, z)), std::exp(power(x, 0, z))) << x;
}

TEST(gpu_division, rounds_doubles_as_the_host_does) { expect_quotients<double, quotients>(); }
TEST(gpu_division, rounds_floats_as_the_host_does) { expect_quotients<float, quotients>(); }
TEST(gpu_division, rounds_doubles_in_a_stencil) { expect_quotients<double, at_points>(); }
TEST(gpu_division, rounds_floats_in_a_stencil) { expect_quotients<float, at_points>(); }

inline constexpr iso::stencil ratio = [](auto a, auto b) { return a() / b(); };
inline constexpr iso::stencil add_slope = [](auto sum, auto r) { return sum() + r(j + 1) - r(i - 1, j - 2); };
inline constexpr auto slope_of_ratio = [](auto sum, auto a, auto b) { return add_slope(sum, ratio(a, b)); };

/// Subnormal divisors here and there make a strip go on with CUDA's division, and it must add to no row twice.
TEST(gpu_division, changes_over_within_a_strip_that_updates_in_place) {
    iso::cuda const gpu;
    box const inner{0, 200, 0, 151, 0, 5};
    auto const scale = [](int x, int y, int z) {
        return std::ldexp(1.0L, (x + 61 * y + 7 * z) % 1009 == 0 ? -1040 : 0);
    };
    auto const quotient = [](int x, int y, int z) { return 1 + (x * y + z + 400) % 13; };
    auto const a =
        make(gpu, inner.grown(1, 2), [&](int x, int y, int z) { return 3 * quotient(x, y, z) * scale(x, y, z); });
    auto const b = make(gpu, inner.grown(1, 2), [&](int x, int y, int z) { return 3 * scale(x, y, z); });
    auto sum = make(gpu, inner, ramp);
    iso::run<slope_of_ratio>(iso::hinted(gpu, iso::windowed<>, iso::tile_size{0, 40}), domain_of(inner), iso::into(sum),
                             sum, a, b);
    gpu.wait();
    EXPECT_TRUE(holds(sum, inner, [&](int x, int y, int z) {
        return ramp(x, y, z) + quotient(x, y + 1, z) - quotient(x - 1, y - 2, z);
    }));
}

}  // namespace tests::division
