// Every maths function against <cmath>, on every pair of ordinary and special values.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "support/fields.hpp"

namespace tests::maths_functions {

struct reference {
    char const* name;
    number (*value)(number, number);
};

#define UNARY(name)                                                  \
    reference {                                                      \
        #name, [](number x, number) { return number(std::name(x)); } \
    }
#define BINARY(name)                                                      \
    reference {                                                           \
        #name, [](number x, number y) { return number(std::name(x, y)); } \
    }

inline constexpr iso::stencil exact = [](auto a, auto b) {
    auto const x = a();
    auto const y = b();
    return iso::tuple(iso::abs(x), iso::copysign(x, y), iso::floor(x), iso::ceil(x), iso::trunc(x), iso::round(x),
                      iso::fmod(x, y), iso::where(iso::isnan(x), 1, 0), iso::where(iso::isfinite(x), 1, 0),
                      iso::min(x, y), iso::max(x, y), -x, iso::sqrt(x));
};

template <class T>
auto exact_references() {
    return std::array{UNARY(abs),
                      BINARY(copysign),
                      UNARY(floor),
                      UNARY(ceil),
                      UNARY(trunc),
                      UNARY(round),
                      BINARY(fmod),
                      UNARY(isnan),
                      UNARY(isfinite),
                      reference{"min", [](number x, number y) { return std::isnan(y) ? y : std::min(x, y); }},
                      reference{"max", [](number x, number y) { return std::isnan(y) ? y : std::max(x, y); }},
                      reference{"negation", [](number x, number) { return -x; }},
                      reference{"sqrt", [](number x, number) { return number(std::sqrt(T(x))); }}};
}

inline constexpr iso::stencil rounded = [](auto a, auto b) {
    auto const x = a();
    auto const y = b();
    return iso::tuple(iso::exp(x), iso::expm1(x), iso::log(x), iso::log1p(x), iso::log10(x), iso::pow(x, y),
                      iso::cbrt(x), iso::hypot(x, y), iso::sin(x), iso::cos(x), iso::tan(x), iso::asin(x), iso::acos(x),
                      iso::atan(x), iso::atan2(x, y), iso::sinh(x), iso::cosh(x), iso::tanh(x), iso::erf(x));
};

inline auto rounded_references() {
    return std::array{UNARY(exp),    UNARY(expm1), UNARY(log),  UNARY(log1p), UNARY(log10), BINARY(pow), UNARY(cbrt),
                      BINARY(hypot), UNARY(sin),   UNARY(cos),  UNARY(tan),   UNARY(asin),  UNARY(acos), UNARY(atan),
                      BINARY(atan2), UNARY(sinh),  UNARY(cosh), UNARY(tanh),  UNARY(erf)};
}

inline constexpr std::size_t rounded_count = std::tuple_size_v<decltype(rounded_references())>;

#undef UNARY
#undef BINARY

/// An odd number of values, so that a second copy of them falls into other lanes.
template <class T>
std::vector<T> samples() {
    using limits = std::numeric_limits<T>;
    T const below_half = std::nextafter(T(0.5), T(0));
    T const last_half = 1 / limits::epsilon() - T(0.5);
    std::vector<T> values{limits::quiet_NaN()};
    for (double const size :
         {0.0, 1e-20, 1e-5, 0.1,   0.5,   0.75,      0.999, 1.0, 1.5, 2.0, 2.5, 3.0, 3.141592653589793,
          7.3, 20.0,  87.0, 100.0, 700.0, 12345.678, 3e9,   1e22})
        values.insert(values.end(), {T(size), T(-size)});
    for (T const size : {below_half, last_half, limits::denorm_min(), limits::min(), limits::max(), limits::infinity()})
        values.insert(values.end(), {size, -size});
    return values;
}

/// NaNs, infinities and the signs of zeros must match exactly; other values within `ulps` units in the last place.
template <class T>
bool agree(T found, T want, int ulps) {
    if (std::isnan(want) || std::isnan(found)) return std::isnan(want) && std::isnan(found);
    if (std::signbit(found) != std::signbit(want)) return false;
    if (std::isinf(want)) return found == want;
    using limits = std::numeric_limits<T>;
    // Infinity is one step beyond the largest number.
    if (std::isinf(found)) return ulps > 0 && std::abs(want) == limits::max();
    return std::abs(found - want) <= T(ulps) * std::max(std::abs(want) * limits::epsilon(), limits::denorm_min());
}

template <class T>
void expect_function(reference const& function, box bounds, table const& x, table const& y, table const& found,
                     int ulps) {
    int const period = bounds.x1 / 2;
    int wrong = 0;
    bounds.for_each([&](int p, int q, int r) {
        T const want = T(function.value(x(p, q, r), y(p, q, r)));
        T const value = T(found(p, q, r));
        // The same arguments give the same bits in any lane, and in a row's remainder.
        bool const repeats = agree(value, T(found(p % period, q, r)), 0);
        if ((agree(value, want, ulps) && repeats) || ++wrong > 4) return;
        ADD_FAILURE() << function.name << " of " << x(p, q, r) << " and " << y(p, q, r) << " is " << value << ", not "
                      << want << (repeats ? "" : ", and differs between lanes");
    });
}

template <auto const& Functions, class T, std::size_t N>
void expect_functions(auto const& backend, std::array<reference, N> const& references, int ulps) {
    std::vector<T> const values = samples<T>();
    int const count = int(values.size());
    box const bounds{0, 2 * count, 0, count, 0, 1};
    table const x(bounds, [&](int p, int q, int) { return values[(p + q) % count]; });
    table const y(bounds, [&](int p, int, int) { return values[p % count]; });
    auto const a = make<T>(backend, bounds, x);
    auto const b = make<T>(backend, bounds, y);

    std::array<decltype(make<T>(backend, bounds)), N> results;
    for (auto& result : results) result = make<T>(backend, bounds);
    std::apply([&](auto&... out) { iso::run<Functions>(backend, domain_of(bounds), iso::into(out...), a, b); },
               results);
    for (std::size_t n = 0; n < N; ++n)
        expect_function<T>(references[n], bounds, x, y, elements_of(results[n]).read(), ulps);
}

BACKEND_SUITE(maths);

TYPED_TEST(maths, exact_functions_in_float) {
    expect_functions<exact, float>(TypeParam{}, exact_references<float>(), 0);
}

TYPED_TEST(maths, exact_functions_in_double) {
    expect_functions<exact, double>(TypeParam{}, exact_references<double>(), 0);
}

TYPED_TEST(maths, rounded_functions_in_float) {
    expect_functions<rounded, float>(TypeParam{}, rounded_references(), 8);
}

TYPED_TEST(maths, rounded_functions_in_double) {
    expect_functions<rounded, double>(TypeParam{}, rounded_references(), 8);
}

TYPED_TEST(maths, results_that_can_be_exact_are) {
    struct exact_case {
        std::size_t function;
        double x, y, result;
    };
    auto const place = [](std::string const& name) {
        auto const all = rounded_references();
        return std::size_t(std::ranges::find(all, name, &reference::name) - all.begin());
    };
    std::vector<exact_case> cases;
    for (int n = -1074; n < 1024; ++n) cases.push_back({place("pow"), 2, double(n), std::ldexp(1.0, n)});
    for (int base = 2; base < 200; ++base) {
        double const x = base;
        double power = 1;
        for (int n = 0; std::abs(power) < 0x1p53; ++n) {
            cases.push_back({place("pow"), -x, double(n), power});
            power *= -x;
        }
        cases.push_back({place("pow"), x * x, 0.5, x});
        cases.push_back({place("pow"), x * x, 1.5, x * x * x});
        cases.push_back({place("cbrt"), -x * x * x / 8, 0, -x / 2});
        cases.push_back({place("hypot"), x * x - 1, 2 * x, x * x + 1});
    }
    double power = 1;
    for (int n = 0; n <= 22; ++n, power *= 10) cases.push_back({place("log10"), power, 0, double(n)});
    for (char const* const name : {"exp", "cos", "cosh"}) cases.push_back({place(name), 0, 0, 1});
    for (char const* const name : {"log", "acos"}) cases.push_back({place(name), 1, 0, 0});

    TypeParam const backend;
    box const bounds{0, int(cases.size()), 0, 1, 0, 1};
    auto const a = make(backend, bounds, [&](int n, int, int) { return cases[n].x; });
    auto const b = make(backend, bounds, [&](int n, int, int) { return cases[n].y; });
    std::array<decltype(make(backend, bounds)), rounded_count> results;
    for (auto& result : results) result = make(backend, bounds);
    std::apply([&](auto&... out) { iso::run<rounded>(backend, domain_of(bounds), iso::into(out...), a, b); }, results);
    std::vector<table> found;
    found.reserve(results.size());
    for (auto const& result : results) found.push_back(elements_of(result).read());
    for (int n = 0; n < bounds.x1; ++n)
        ASSERT_EQ(found[cases[n].function](n, 0, 0), cases[n].result)
            << rounded_references()[cases[n].function].name << " of " << cases[n].x << " and " << cases[n].y;
}

inline constexpr iso::stencil powers = [](auto a, auto) {
    auto const x = a();
    return iso::tuple(iso::pow(x, 0), iso::pow(x, 1), iso::pow(x, 2.0), iso::pow(x, 3), iso::pow(x, 4), iso::pow(x, 5),
                      iso::pow(x, 6), iso::pow(x, 7), iso::pow(x, 8), iso::pow(x, -1), iso::pow(x, -3),
                      iso::pow(x, 0.5), iso::pow(x, -0.5), iso::pow(x, 2.5), iso::pow(x, -1.5));
};

template <int... Halves>
auto power_references() {
    return std::array{reference{"a literal power", [](number x, number) { return std::pow(x, Halves / 2.0L); }}...};
}

TYPED_TEST(maths, literal_powers_have_the_special_values_of_pow) {
    expect_functions<powers, double>(TypeParam{},
                                     power_references<0, 2, 4, 6, 8, 10, 12, 14, 16, -2, -6, 1, -1, 5, -3>(), 4);
}

inline constexpr iso::stencil fast_quotient = [](auto a, auto b) { return iso::fast_divide(a(), b()); };

template <class T>
void expect_fast_quotients(auto const& backend) {
    using limits = std::numeric_limits<T>;
    box const all{0, 61, 0, 200, 0, 3};
    // The first level has divisors from the least subnormal numbers to the greatest. The others have zero and infinity.
    auto const size_of = [](int y) {
        int const least = limits::min_exponent - limits::digits;
        return y < 100 ? least + (y * y / 12) % 140 : limits::max_exponent - 2 - (y - 100);
    };
    auto const divisor = [&](int x, int y, int z) {
        T const special = z == 1 ? 0 : limits::infinity();
        return z > 0 ? special : static_cast<T>(std::ldexp(noise(2)(x, y, z) + 2, size_of(y))) * (x % 2 == 0 ? 1 : -1);
    };
    auto const numerator = [&](int x, int y, int z) {
        return static_cast<T>(std::ldexp(noise(1)(x, y, z) + 2, z > 0 ? 0 : size_of(y) * (40 + (x % 21)) / 60));
    };
    auto out = make<T>(backend, all);
    iso::run<fast_quotient>(backend, domain_of(all), iso::into(out), make<T>(backend, all, numerator),
                            make<T>(backend, all, divisor));
    backend.wait();
    table const found = elements_of(out).read();
    for (int y = 0; y < all.y1; ++y)
        for (int x = 0; x < all.x1; ++x) {
            number const exact = number{numerator(x, y, 0)} / divisor(x, y, 0);
            ASSERT_LE(std::abs((found(x, y, 0) / exact) - 1), 2 * limits::epsilon()) << x << ' ' << y;
            ASSERT_EQ(found(x, y, 1), limits::infinity());
            ASSERT_EQ(found(x, y, 2), 0);
        }
}

TYPED_TEST(maths, fast_divide_is_within_two_units_in_the_last_place) {
    expect_fast_quotients<double>(TypeParam{});
    expect_fast_quotients<float>(TypeParam{});
}

}  // namespace tests::maths_functions
