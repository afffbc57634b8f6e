// Integer and bool fields, comparisons, logic, and casts from reals.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include "support/fields.hpp"

namespace tests::integers {

constexpr box bounds{-2, 67, 0, 9, 0, 2};

/// One of `values` at each point, in no regular order.
formula drawn_from(auto const& values, unsigned seed = 1) {
    return [=](int x, int y, int z) { return number(values[std::size_t(noise(seed)(x, y, z) * values.size())]); };
}

template <class T>
formula extremes() {
    using limits = std::numeric_limits<T>;
    return drawn_from(std::array<T, 10>{0, 1, 2, 7, T(-1), T(-5), T(limits::max() / 3), limits::max(), limits::min(),
                                        T(limits::min() + 1)});
}

/// Divides by zero, and the lowest value by -1, on the side that `where` drops.
template <class T>
constexpr auto guarded_division(auto a, auto b) {
    constexpr T lowest = std::numeric_limits<T>::min();
    return iso::cast<T>(iso::where(b != 0 && a != lowest, a / b + a % b, iso::max(a, b)));
}

template <class T>
formula plain_division() {
    return [value = extremes<T>()](int x, int y, int z) {
        T const a = T(value(x, y, z));
        T const b = T(value(x + 1, y, z));
        return number(b != 0 && a != std::numeric_limits<T>::min() ? a / b + a % b : std::max(a, b));
    };
}

template <class... T>
inline constexpr iso::stencil divide = [](auto... u) { return iso::tuple(guarded_division<T>(u(), u(i + 1))...); };

template <class... T>
void expect_division(auto const& backend) {
    std::tuple results{make<T>(backend, bounds)...};
    std::apply(
        [&](auto&... out) {
            iso::run<divide<T...>>(backend, domain_of(bounds), iso::into(out...),
                                   make<T>(backend, bounds.grown(1, 0), extremes<T>())...);
            for (auto const& result : {holds(out, bounds, plain_division<T>())...}) EXPECT_TRUE(result);
        },
        results);
}

BACKEND_SUITE(integer);

TYPED_TEST(integer, signed_fields_of_every_width_divide) {
    expect_division<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(TypeParam{});
}

TYPED_TEST(integer, unsigned_fields_of_every_width_divide) {
    expect_division<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(TypeParam{});
}

inline constexpr iso::stencil compound = [](auto small, auto large) {
    auto n = large();
    n *= 3;
    n += small() * large();
    n -= +small(j + 1);
    n /= 2;
    return iso::abs(-n);
};

TYPED_TEST(integer, widths_mix_without_passing_through_a_real) {
    TypeParam const backend;
    auto const small = [](int x, int y, int z) { return x - 7 * y + z; };
    auto const large = [](int x, int y, int z) { return (std::int64_t{1} << 55) + std::int64_t(ramp(x, y, z)); };
    auto out = make<std::int64_t>(backend, bounds);
    iso::run<compound>(backend, domain_of(bounds), iso::into(out),
                       make<std::int8_t>(backend, bounds.grown(0, 1), small),
                       make<std::int64_t>(backend, bounds, large));
    EXPECT_TRUE(holds(out, bounds, [&](int x, int y, int z) {
        return std::abs(((3 + small(x, y, z)) * large(x, y, z) - small(x, y + 1, z)) / 2);
    }));
}

inline constexpr iso::stencil compare = [](auto a, auto b) {
    auto const bit = [](auto condition, int value) { return iso::where(condition, value, 0); };
    return bit(a() < b(), 1) + bit(a() <= b(), 2) + bit(a() > b(), 4) + bit(a() >= b(), 8) + bit(a() == b(), 16) +
           bit(a() != b(), 32) + bit(!(a() < b()), 64);
};

TYPED_TEST(integer, comparisons_treat_nan_as_unordered) {
    TypeParam const backend;
    std::array const values{-1.0, -0.0, 0.0, 0.5, std::numeric_limits<double>::quiet_NaN()};
    formula const a = drawn_from(values, 1);
    formula const b = drawn_from(values, 2);
    auto out = make<int>(backend, bounds);
    iso::run<compare>(backend, domain_of(bounds), iso::into(out), make<float>(backend, bounds, a),
                      make(backend, bounds, b));
    EXPECT_TRUE(holds(out, bounds, [&](int x, int y, int z) {
        if (a(x, y, z) < b(x, y, z)) return 1 + 2 + 32;
        if (a(x, y, z) > b(x, y, z)) return 4 + 8 + 32 + 64;
        return a(x, y, z) == b(x, y, z) ? 2 + 8 + 16 + 64 : 32 + 64;
    }));
}

inline constexpr iso::stencil coast = [](auto land, auto u) { return (land() && !land(i + 1)) || u() > 0.9; };
inline constexpr iso::stencil masked = [](auto mask, auto u) { return iso::where(mask(j - 1), u(), -1); };
inline constexpr auto masks = [](auto land, auto u) {
    auto mask = coast(land, u);
    return iso::tuple(mask, masked(mask, u));
};

TYPED_TEST(integer, bool_fields_are_inputs_temporaries_and_outputs) {
    TypeParam const backend;
    auto const land = [](int x, int y, int z) { return noise(1)(x, y, z) < 0.5; };
    formula const u = noise(2);
    auto const never = [](int, int, int) { return false; };
    auto mask = make<bool>(backend, bounds.grown(1, 1), never);
    auto out = make(backend, bounds);
    iso::run<masks>(backend, domain_of(bounds), iso::into(mask, out), make<bool>(backend, bounds.grown(1, 1), land),
                    make(backend, bounds.grown(0, 1), u));
    auto const want = [&](int x, int y, int z) { return (land(x, y, z) && !land(x + 1, y, z)) || u(x, y, z) > 0.9; };
    EXPECT_TRUE(elements_of(mask).holds(bounds, want, 0, never));
    EXPECT_TRUE(holds(out, bounds, [&](int x, int y, int z) { return want(x, y - 1, z) ? u(x, y, z) : -1; }));
}

inline constexpr iso::stencil casts = [](auto f, auto d) {
    return iso::tuple(iso::cast<std::uint8_t>(f()), iso::cast<std::int32_t>(f()), iso::cast<std::int64_t>(f()),
                      iso::cast<std::int16_t>(d()), iso::cast<std::uint32_t>(d()), iso::cast<std::uint64_t>(d()));
};

template <class T>
formula saturated(formula const& value) {
    return [=](int x, int y, int z) {
        number const real = value(x, y, z);
        using limits = std::numeric_limits<T>;
        return std::isnan(real) ? 0 : std::clamp<number>(std::trunc(real), limits::min(), limits::max());
    };
}

TYPED_TEST(integer, a_cast_truncates_saturates_and_turns_nan_into_zero) {
    TypeParam const backend;
    using limits = std::numeric_limits<float>;
    formula const value = drawn_from(std::array{0.0F,
                                                0.9F,
                                                -0.9F,
                                                2.5F,
                                                -2.5F,
                                                255.5F,
                                                256.0F,
                                                -40000.0F,
                                                0x1p31F,
                                                -0x1p31F,
                                                3e9F,
                                                0x1p32F,
                                                0x1p63F,
                                                -0x1p63F,
                                                1e19F,
                                                0x1p64F,
                                                -1e30F,
                                                limits::infinity(),
                                                -limits::infinity(),
                                                limits::quiet_NaN()});
    auto a = make<std::uint8_t>(backend, bounds);
    auto b = make<std::int32_t>(backend, bounds);
    auto c = make<std::int64_t>(backend, bounds);
    auto d = make<std::int16_t>(backend, bounds);
    auto e = make<std::uint32_t>(backend, bounds);
    auto f = make<std::uint64_t>(backend, bounds);
    iso::run<casts>(backend, domain_of(bounds), iso::into(a, b, c, d, e, f), make<float>(backend, bounds, value),
                    make(backend, bounds, value));
    EXPECT_TRUE(holds(a, bounds, saturated<std::uint8_t>(value)));
    EXPECT_TRUE(holds(b, bounds, saturated<std::int32_t>(value)));
    EXPECT_TRUE(holds(c, bounds, saturated<std::int64_t>(value)));
    EXPECT_TRUE(holds(d, bounds, saturated<std::int16_t>(value)));
    EXPECT_TRUE(holds(e, bounds, saturated<std::uint32_t>(value)));
    EXPECT_TRUE(holds(f, bounds, saturated<std::uint64_t>(value)));
}

}  // namespace tests::integers
