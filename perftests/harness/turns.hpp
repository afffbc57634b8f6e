// For the small suites whose forms take turns: the backend that the compiler decides, data, and the time of one turn.
#pragma once

#include <isotach/isotach.hpp>

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <string>
#include <type_traits>

namespace perftests {

namespace iso = isotach;

inline constexpr iso::stencil pattern = [](auto x, auto y, auto z, auto seed) {
    return 1.5 + iso::sin(seed() * x() + y() + 2 * z());
};

#ifdef __CUDACC__
using backend = iso::cuda;
inline constexpr char const* device_name = "gpu";
#else
using backend = iso::openmp;
inline constexpr char const* device_name = "cpu";
#endif

template <class Domain>
auto filled(Domain const& where, double seed) {
    using namespace iso::dims;
    using third = std::conditional_t<Domain::template has<std::remove_const_t<decltype(k)>>, decltype(k), decltype(j)>;
    auto field = iso::make_field<double>(backend{}, where);
    iso::run<pattern>(backend{}, where, iso::into(field), iso::position(i), iso::position(j), iso::position(third{}),
                      seed);
    return field;
}

inline void register_time(std::string const& suite, std::string const& form, int round,
                          std::function<void()> const& run) {
    constexpr int runs = 4;
    backend{}.wait();
    auto const start = std::chrono::steady_clock::now();
    for (int n = 0; n < runs; ++n) run();
    backend{}.wait();
    double const seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
    auto const report = [seconds](benchmark::State& state) {
        for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds);
    };
    std::string const name = suite + '/' + device_name + '/' + form + "/round:" + std::to_string(round);
    benchmark::RegisterBenchmark(name.c_str(), report)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace perftests
