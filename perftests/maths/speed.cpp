// The time per point of each maths function and of some programs: on `openmp`, or on `cuda` if nvcc compiles it.
// cost.py builds it with and without the reproducible mode. It prints "name precision seconds..." for each.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <isotach/isotach.hpp>

#include "../programs.hpp"

namespace perftests::maths {

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

// Both fields hold numbers between 0 and 1.
#define FUNCTIONS(X)                 \
    X(exp, 20 * x() - 10)            \
    X(expm1, 4 * x() - 2)            \
    X(log, 100 * x())                \
    X(log1p, x())                    \
    X(log10, 100 * x())              \
    X(pow, 4 * x(), 6 * y() - 3)     \
    X(cbrt, 100 * x())               \
    X(hypot, x(), y())               \
    X(sin, 20 * x() - 10)            \
    X(cos, 20 * x() - 10)            \
    X(tan, 20 * x() - 10)            \
    X(asin, 2 * x() - 1)             \
    X(acos, 2 * x() - 1)             \
    X(atan, 8 * x() - 4)             \
    X(atan2, 2 * x() - 1, y() - 0.5) \
    X(sinh, 8 * x() - 4)             \
    X(cosh, 8 * x() - 4)             \
    X(tanh, 8 * x() - 4)             \
    X(erf, 8 * x() - 4)

#define DEFINE(name, ...) \
    inline constexpr iso::stencil name##_of = [](auto x, [[maybe_unused]] auto y) { return iso::name(__VA_ARGS__); };
FUNCTIONS(DEFINE)
#undef DEFINE

/// Lanes of another type than the pack's own rely on the compiler's vectoriser.
inline constexpr iso::stencil mixed = [](auto x, auto y) {
    auto const level = iso::cast<int>(8 * x());
    return iso::where(level > 3, iso::cast<double>(x()) * iso::cast<float>(y()), level + 1);
};

/// Smooth along rows, as a model's fields are, and never exactly 0, 1/2 or 1.
inline constexpr iso::stencil wave = [](auto x, auto y, auto z, auto rate) {
    auto const phase = rate() * (x() + 7 * y() + 31 * z());
    return 0.0001 + 0.9997 * (phase - iso::floor(phase));
};

/// Several batches of runs.
template <auto const& Program, class T>
void measure(char const* name, auto const& where, auto& out, auto const&... inputs) {
    auto const seconds_per_run = [&](int runs) {
        auto const start = std::chrono::steady_clock::now();
        for (int n = 0; n < runs; ++n) iso::run<Program>(backend{}, where, iso::into(out), inputs...);
        backend{}.wait();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
    };
    seconds_per_run(1);
    int const runs = 1 + int(0.01 / seconds_per_run(1));
    double const points = double(where.hi(i)) * double(where.hi(j)) * double(where.hi(k));
    std::printf("%s %s", name, sizeof(T) == 4 ? "float" : "double");
    for (int batch = 0; batch < 9; ++batch) std::printf(" %g", seconds_per_run(runs) / points);
    std::puts("");
}

template <class T>
void measure_all(auto const& where) {
    auto const all = where.grown(3, i, j);
    auto const filled = [&](double rate) {
        auto field = iso::make_field<T>(backend{}, all);
        iso::run<wave>(backend{}, all, iso::into(field), iso::position(i), iso::position(j), iso::position(k), rate);
        return field;
    };
    auto const x = filled(0.00137);
    auto const y = filled(0.00291);
    auto const z = filled(0.00053);
    auto out = filled(0);
    measure<identity, T>("copy", where, out, x);
    measure<diffusion, T>("diffusion", where, out, x, y);
    measure<weno, T>("weno", where, out, x, y, z);
    measure<mixed, T>("mixed_types", where, out, x, y);
#define MEASURE(name, ...) measure<name##_of, T>(#name, where, out, x, y);
    FUNCTIONS(MEASURE)
#undef MEASURE
}

}  // namespace perftests::maths

int main(int argc, char** argv) {
    using namespace perftests;
    if (argc != 4 || std::min({std::atoi(argv[1]), std::atoi(argv[2]), std::atoi(argv[3])}) < 1) {
        std::fprintf(stderr, "usage: %s NI NJ NK\n", argv[0]);
        return 2;
    }
    iso::domain const where{i.range(0, std::atoi(argv[1])), j.range(0, std::atoi(argv[2])),
                            k.range(0, std::atoi(argv[3]))};
    maths::measure_all<double>(where);
    maths::measure_all<float>(where);
}
