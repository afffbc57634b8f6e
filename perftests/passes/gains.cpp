// What the passes gain: each case is a program as one would write it, and the same with that pass applied by hand. They
// take turns, and must agree. It is built by g++ for openmp, or by nvcc for cuda.
#include <isotach/isotach.hpp>

#include <benchmark/benchmark.h>

#include <functional>
#include <iostream>
#include <string>

#include "harness/device.hpp"
#include "harness/turns.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

inline constexpr iso::dimension<"tracer"> tracer{};

constexpr iso::stencil distance = [](auto a, auto b) { return iso::abs(a() - b()); };

constexpr iso::stencil mobility = [](auto u, auto v) {
    return iso::sqrt(u() * u() + v() * v()) * iso::exp(-u()) / v();
};
constexpr iso::stencil flux = [](auto w, auto q) { return w() * (q(i + 1) - q()); };
constexpr iso::stencil update = [](auto q, auto f) { return q() + f() - f(i - 1); };
constexpr auto mix = [](auto q, auto w) { return update(q, flux(w, q)); };
constexpr auto mix_in_wind = [](auto q, auto u, auto v) { return mix(q, mobility(u, v)); };

constexpr iso::stencil decay = [](auto q, auto dt, auto tau) { return q() * iso::exp(-dt() / tau()); };
constexpr iso::stencil scaled = [](auto q, auto factor) { return q() * factor(); };

constexpr iso::stencil slopes_and_more = [](auto q) {
    return iso::tuple(q(i + 1) - q(), q(j + 1) - q(), iso::exp(q()));
};
constexpr iso::stencil slopes = [](auto q) { return iso::tuple(q(i + 1) - q(), q(j + 1) - q()); };
constexpr iso::stencil divergence = [](auto x, auto y) { return x() - x(i - 1) + y() - y(j - 1); };
constexpr auto two_of_three = [](auto q) {
    auto const [x, y, more] = slopes_and_more(q);
    return divergence(x, y);
};
constexpr auto two_of_two = [](auto q) {
    auto const [x, y] = slopes(q);
    return divergence(x, y);
};

constexpr iso::stencil power = [](auto q) { return iso::pow(q(), 2); };
constexpr iso::stencil square = [](auto q) { return q() * q(); };

namespace {

using perftests::backend, perftests::filled, perftests::register_time;

/// Times the two forms, which write `a` and `b`, and returns whether those agree.
bool compare(std::string const& name, auto const& a, auto const& b, std::function<void()> const& natural,
             std::function<void()> const& by_hand) {
    natural();
    by_hand();
    for (int round = 0; round < 11; ++round) {
        register_time("passes", name + "/natural", round, natural);
        register_time("passes", name + "/by_hand", round, by_hand);
    }
    bool const agree = iso::reduce<distance>(backend{}, a.bounds(), iso::op::max, a, b) < 1e-13;
    if (!agree) std::cerr << "the two forms of " << name << " differ\n";
    return agree;
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    backend const device;
    iso::domain const cells{i.range(0, 256), j.range(0, 256), k.range(0, 60)};
    iso::domain const all{i.range(0, 256), j.range(0, 256), k.range(0, 60), tracer.range(0, 10)};
    auto const q = filled(all.grown(1, i, j), 0.3);
    auto const u = filled(cells.grown(1, i), 0.5);
    auto const v = filled(cells.grown(1, i), 0.7);
    auto w = filled(cells.grown(1, i), 0);
    auto a = filled(all, 1);
    auto b = filled(all, 2);
    double dt = 0.1;
    benchmark::DoNotOptimize(dt);

    bool const agree[] = {compare(
                              "hoist", a, b, [&] { iso::run<mix_in_wind>(device, all, iso::into(a), q, u, v); },
                              [&] {
                                  iso::run<mobility>(device, w.bounds(), iso::into(w), u, v);
                                  iso::run<mix>(device, all, iso::into(b), q, w);
                              }),
                          compare(
                              "uniforms", a, b, [&] { iso::run<decay>(device, all, iso::into(a), q, dt, 3.0); },
                              [&] { iso::run<scaled>(device, all, iso::into(b), q, iso::exp(-dt / 3)); }),
                          compare(
                              "prune", a, b, [&] { iso::run<two_of_three>(device, all, iso::into(a), q); },
                              [&] { iso::run<two_of_two>(device, all, iso::into(b), q); }),
                          compare(
                              "power", a, b, [&] { iso::run<power>(device, all, iso::into(a), q); },
                              [&] { iso::run<square>(device, all, iso::into(b), q); })};
    for (bool const each : agree)
        if (!each) return 1;
    benchmark::RunSpecifiedBenchmarks();
} catch (iso::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
