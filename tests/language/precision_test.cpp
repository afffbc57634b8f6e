// Weak literals and promotion. Each result is one rounded operation stored in a double, so its bits show the
// precision in which it was computed.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <tuple>

#include "support/programs.hpp"

namespace tests::precisions {

constexpr box bounds{-3, 38, 0, 9, 0, 2};

inline float single(int x, int y, int z) { return float(noise(1)(x, y, z)); }
inline double wide(int x, int y, int z) { return double(noise(2)(x, y, z)) / 3; }
inline int whole(int x, int y, int z) { return 16777217 + 2 * int(ramp(x, y, z)); }

/// Runs `Program` into one double field for each of `expected`.
template <auto const& Program, std::size_t N>
void expect_results(auto const& backend, std::array<formula, N> const& expected, auto const&... inputs) {
    std::array<decltype(make(backend, bounds)), N> results;
    for (auto& result : results) result = make(backend, bounds);
    std::apply([&](auto&... out) { iso::run<Program>(backend, domain_of(bounds), iso::into(out...), inputs...); },
               results);
    for (std::size_t n = 0; n < N; ++n) EXPECT_TRUE(holds(results[n], bounds, expected[n])) << "result " << n;
}

BACKEND_SUITE(precision);

inline constexpr iso::stencil with_weak_values = [](auto f, auto real, auto integer) {
    auto scaled = f();
    scaled *= 0.7;
    return iso::tuple(0.1 * f(), f() * real(), f() / integer(), f() * (real() * 0.1), real() * integer(), scaled,
                      iso::where(f() > 0.5, f(), 0.1), iso::max(f(), 0.3), iso::clamp(f(), 0.2, real()));
};

TYPED_TEST(precision, literals_and_plain_numbers_do_not_promote_a_float) {
    expect_results<with_weak_values, 9>(
        TypeParam{},
        {[](int x, int y, int z) { return 0.1F * single(x, y, z); },
         [](int x, int y, int z) { return single(x, y, z) * 0.6F; },
         [](int x, int y, int z) { return single(x, y, z) / 3.0F; },
         [](int x, int y, int z) { return single(x, y, z) * float(0.6 * 0.1); }, [](int, int, int) { return 0.6 * 3; },
         [](int x, int y, int z) { return single(x, y, z) * 0.7F; },
         [](int x, int y, int z) { return single(x, y, z) > 0.5F ? single(x, y, z) : 0.1F; },
         [](int x, int y, int z) { return std::max(single(x, y, z), 0.3F); },
         [](int x, int y, int z) { return std::clamp(single(x, y, z), 0.2F, 0.6F); }},
        make<float>(TypeParam{}, bounds, single), 0.6, 3);
}

inline constexpr iso::stencil with_strong_values = [](auto f, auto d, auto n, auto x) {
    return iso::tuple(f() * d(), f() * n(), f() * x(), n() * 0.1, iso::sqrt(n()), iso::where(f() > 0.5, 0.1, 0.2) * f(),
                      iso::cast<double>(f()) * 0.1, iso::cast<float>(d()) * 0.1, d() * 0.1F);
};

TYPED_TEST(precision, double_and_integer_fields_and_positions_promote_to_double) {
    TypeParam const backend;
    expect_results<with_strong_values, 9>(
        backend,
        {[](int x, int y, int z) { return single(x, y, z) * wide(x, y, z); },
         [](int x, int y, int z) { return double(single(x, y, z)) * whole(x, y, z); },
         [](int x, int y, int z) { return double(single(x, y, z)) * x; },
         [](int x, int y, int z) { return whole(x, y, z) * 0.1; },
         [](int x, int y, int z) { return std::sqrt(whole(x, y, z)); },
         [](int x, int y, int z) { return (single(x, y, z) > 0.5F ? 0.1 : 0.2) * single(x, y, z); },
         [](int x, int y, int z) { return single(x, y, z) * 0.1; },
         [](int x, int y, int z) { return float(wide(x, y, z)) * 0.1F; },
         [](int x, int y, int z) { return wide(x, y, z) * 0.1F; }},
        make<float>(backend, bounds, single), make(backend, bounds, wide), make<int>(backend, bounds, whole),
        iso::position(i));
}

inline constexpr auto across_stages = [](auto f, auto dt) {
    return iso::tuple(product(product(f, dt), 0.7), product(f, product(dt, 0.7)));
};

TYPED_TEST(precision, a_stage_keeps_its_precision_and_its_weakness) {
    expect_results<across_stages, 2>(TypeParam{},
                                     {[](int x, int y, int z) { return single(x, y, z) * 0.3F * 0.7F; },
                                      [](int x, int y, int z) { return single(x, y, z) * float(0.3 * 0.7); }},
                                     make<float>(TypeParam{}, bounds, single), 0.3);
}

TYPED_TEST(precision, a_store_rounds_to_the_outputs_type) {
    TypeParam const backend;
    auto out = make<float>(backend, bounds);
    iso::run<product>(backend, domain_of(bounds), iso::into(out), make(backend, bounds, wide), 0.1);
    EXPECT_TRUE(holds(out, bounds, [](int x, int y, int z) { return float(wide(x, y, z) * 0.1); }));
}

}  // namespace tests::precisions
