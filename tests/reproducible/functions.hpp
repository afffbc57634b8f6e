// The inexact maths functions, their references and their operands. perftests/accuracy/ shares them with the tests.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <isotach/isotach.hpp>
#include <limits>
#include <numbers>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

namespace tests::inexact {

namespace iso = isotach;

constexpr auto all_of(auto x, auto y, auto... more) {
    return iso::tuple(iso::exp(x), iso::expm1(x), iso::log(x), iso::log1p(x), iso::log10(x), iso::pow(x, y),
                      iso::cbrt(x), iso::hypot(x, y), iso::sin(x), iso::cos(x), iso::tan(x), iso::asin(x), iso::acos(x),
                      iso::atan(x), iso::atan2(x, y), iso::sinh(x), iso::cosh(x), iso::tanh(x), iso::erf(x), more...);
}

struct reference {
    char const* name;
    long double (*value)(long double, long double);
    double bound;  // In ulps, for double, as docs/guides/reproducible.md states it.
};

inline constexpr double float_bound = 0.53;

/// glibc's powl takes the exponent -2^63 of -inf for odd.
inline long double power(long double x, long double y) {
    return std::isinf(x) ? std::pow(double(x), double(y)) : std::pow(x, y);
}

#define UNARY(name, bound)                                                    \
    reference {                                                               \
        #name, [](long double x, long double) { return std::name(x); }, bound \
    }
#define BINARY(name, bound)                                                        \
    reference {                                                                    \
        #name, [](long double x, long double y) { return std::name(x, y); }, bound \
    }
inline std::array const references{
    UNARY(exp, 1),  UNARY(expm1, 1.1), UNARY(log, 1),    UNARY(log1p, 1), UNARY(log10, 1), reference{"pow", power, 1},
    UNARY(cbrt, 1), BINARY(hypot, 1),  UNARY(sin, 1),    UNARY(cos, 1),   UNARY(tan, 1),   UNARY(asin, 1),
    UNARY(acos, 1), UNARY(atan, 1),    BINARY(atan2, 1), UNARY(sinh, 1),  UNARY(cosh, 1),  UNARY(tanh, 1),
    UNARY(erf, 1.1)};
#undef UNARY
#undef BINARY

template <class T>
struct operands {
    std::vector<T> x, y;
};

/// Every pair of special values, and of values at which some function changes its method.
template <class T>
operands<T> special_operands() {
    using limits = std::numeric_limits<T>;
    std::vector<T> values{limits::quiet_NaN(), -limits::quiet_NaN()};
    // The last two are the double and the float that come nearest to a multiple of pi / 2.
    for (double const size : {0.0,
                              0x1p-400,
                              0x1p-53,
                              0x1p-27,
                              0x1p-13,
                              0.5,
                              1.0,
                              1.5,
                              2.0,
                              2.5,
                              3.0,
                              6.0,
                              10.0,
                              20.0,
                              88.72,
                              89.4,
                              103.9,
                              600.0,
                              708.0,
                              709.78,
                              710.47,
                              745.13,
                              750.0,
                              0x1p20,
                              0x1p23,
                              0x1p31,
                              0x1p50,
                              0x1p52,
                              0x1p53,
                              0x1p63,
                              1e22,
                              0x1p400,
                              std::numbers::pi / 2,
                              0x1.6ac5b262ca1ffp849,
                              0x1.f37c8ap95})
        for (T const value : {std::nextafter(T(size), T(0)), T(size), std::nextafter(T(size), limits::infinity())})
            values.insert(values.end(), {value, -value});
    for (T const size : {limits::min(), limits::max(), limits::infinity()}) values.insert(values.end(), {size, -size});
    operands<T> pairs;
    for (T const y : values)
        for (T const x : values) {
            pairs.x.push_back(x);
            pairs.y.push_back(y);
        }
    return pairs;
}

/// A mixture of all bit patterns, ordinary sizes and hard places. It is made without <cmath>'s inexact functions or
/// <random>'s distributions, so it is the same with every standard library.
template <class T>
operands<T> random_operands(std::size_t count, unsigned seed) {
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr double range = sizeof(T) == 4 ? 104 : 746;  // Of exp.
    std::mt19937_64 random(seed);
    auto const within = [&](double size) { return size * 0x1p-63 * double(std::int64_t(random())); };
    auto const any_size = [&](int lo, int hi) { return within(std::ldexp(1.0, lo + int(random() % (hi - lo)))); };
    auto const draw = [&]() -> T {
        double const sign = random() % 2 == 0 ? 1 : -1;
        switch (random() % 10) {
            case 0:
                return std::bit_cast<T>(bits(random()));
            case 1:
                return T(any_size(-60, 30));
            case 2:
                return T(any_size(-std::numeric_limits<T>::digits, 0) + sign);
            case 3:
                return T(std::round(any_size(1, 22)) * (std::numbers::pi / 2));
            case 4:
                return T(within(range));
            case 5:
                return T(within(20));
            case 6:
                return T(within(4));
            case 7:
                return T(within(2));
            default:
                return T(within(1));
        }
    };
    operands<T> pairs;
    while (pairs.x.size() < count) {
        T const x = draw();
        T y = draw();
        switch (random() % 6) {
            case 0:
                y = T(x * within(4));
                break;
            case 1:
                y = std::round(y);
                break;
            case 2:
                y = T(within(range) / double(iso::log(double(std::abs(x)))));
                break;
            default:
                break;
        }
        pairs.x.push_back(x);
        pairs.y.push_back(y);
    }
    return pairs;
}

template <class T>
using results = std::vector<std::vector<T>>;

/// Compiles faster than iso::copy.
template <class T>
void transfer(T* to, T const* from, std::size_t count) {
#ifdef __CUDACC__
    cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault);
    cudaDeviceSynchronize();
#else
    std::copy_n(from, count, to);
#endif
}

/// The `Count` results of a stencil of two operands.
template <auto const& Stencil, std::size_t Count, class T>
results<T> evaluate(auto const& backend, operands<T> const& given) {
    std::size_t const size = given.x.size();
    iso::domain const row{iso::dims::i.range(0, size)};
    std::array<decltype(iso::make_field<T>(backend, row)), Count + 2> fields;
    for (auto& field : fields) field = iso::make_field<T>(backend, row);
    transfer(fields[Count].origin(), given.x.data(), size);
    transfer(fields[Count + 1].origin(), given.y.data(), size);
    [&]<std::size_t... N>(std::index_sequence<N...>) {
        iso::run<Stencil>(backend, row, iso::into(fields[N]...), fields[Count], fields[Count + 1]);
    }(std::make_index_sequence<Count>{});
    backend.wait();
    results<T> found(Count, given.x);
    for (std::size_t n = 0; n < Count; ++n) transfer(found[n].data(), fields[n].origin(), size);
    return found;
}

/// The error in units of the last place of `exact`. Infinity counts as the next number after the greatest. The error
/// is infinite for a wrong sign, and for a NaN, an infinity or a zero that should be there exactly and is not.
template <class T>
double ulps(T found, long double exact) {
    using limits = std::numeric_limits<T>;
    constexpr double wrong = std::numeric_limits<double>::infinity();
    if (std::isnan(found) || std::isnan(exact)) return std::isnan(found) && std::isnan(exact) ? 0 : wrong;
    if (std::signbit(found) != std::signbit(exact)) return wrong;
    if (exact == 0 || std::isinf(exact)) return found == exact ? 0 : wrong;
    long double const top = std::ldexp(1.0L, limits::max_exponent);
    long double const size = std::min(std::abs(exact), top);
    int const exponent = std::clamp(std::ilogb(size) + 1, limits::min_exponent, limits::max_exponent);
    return double(std::ldexp(std::abs(std::min<long double>(std::abs(found), top) - size), limits::digits - exponent));
}

}  // namespace tests::inexact
