// Times the versions of the cloud scheme as physics/device/layout/precision/family/variant/round:N.
// PERFTESTS_COLUMNS is the number of columns, and PERFTESTS_COLUMN_DATA a folder of real ones to repeat.
#include <benchmark/benchmark.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "harness/device.hpp"
#include "physics/problem.hpp"

namespace perftests::physics {
namespace {

#ifdef __CUDACC__
constexpr int usual_columns = 163840;
std::vector<int> const block_lengths{128};
#else
constexpr int usual_columns = 65536;
std::vector<int> const block_lengths{16, 32, 64, 128};
#endif
constexpr int rounds = 5;

int column_count() {
    char const* const text = std::getenv("PERFTESTS_COLUMNS");
    if (text == nullptr) return usual_columns;
    char* end = nullptr;
    long const count = std::strtol(text, &end, 10);
    if (*end != '\0' || count <= 0 || count > 4'000'000 || count % 128 != 0)
        throw std::runtime_error("PERFTESTS_COLUMNS needs a multiple of 128 up to 4000000, not '" + std::string(text) +
                                 "'");
    return static_cast<int>(count);
}

/// A program that is linked with -ffast-math flushes subnormal numbers to zero. Isotach's runs undo that for
/// themselves.
void flush_subnormals() {
#ifdef __SSE__
#pragma omp parallel
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#endif
}

/// A sample takes milliseconds, so the latency of a launch does not count.
double seconds_for(auto const& run) {
    auto const start = std::chrono::steady_clock::now();
    int const runs = target::name() == "gpu" ? 4 : 1;
    for (int n = 0; n < runs; ++n) run();
    target::wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

/// Holds one problem at a time, which is set up only if a filter selects it.
struct suite {
    source from;
    int columns;
    std::variant<std::monostate, problem<double>, problem<float>> latest = {};
    std::string latest_name = {};
    std::set<void const*> checked = {};
    bool has_failed = false;

    template <class Real>
    void sample(benchmark::State& state, std::string const& name, int length, version<Real> const& candidate) try {
        if (name != latest_name) {
            latest_name.clear();
            checked.clear();
            latest.emplace<problem<Real>>(from, length, columns / length);
            latest_name = name;
        }
        auto& task = std::get<problem<Real>>(latest);
        auto const run = [&] { candidate.run(task.data()); };
        if (!checked.contains(&candidate)) {
            if (candidate.family == "floor")
                seconds_for(run);
            else
                task.check(candidate);
            checked.insert(&candidate);
        }
        for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds_for(run));
        state.counters["columns"] = columns;
    } catch (std::exception const& error) {
        has_failed = true;
        state.SkipWithError(error.what());
    }

    /// The versions take turns, so that a machine whose speed drifts treats them alike.
    template <class Real>
    void add(std::string const& precision, layout kind, int length) {
        std::string const prefix =
            "physics/" + target::name() + (kind == layout::flat ? "/flat/" : "/blocked/") + precision + "/";
        std::string const shape = kind == layout::flat ? "whole" : "nproma" + std::to_string(length);
        for (int round = 0; round < rounds; ++round)
            for (auto const& candidate : versions<Real>()) {
                if (candidate.takes != kind) continue;
                std::string name = prefix + candidate.family;
                name += "/" + shape + (candidate.setting.empty() ? "" : "_by") + candidate.setting +
                        "/round:" + std::to_string(round);
                benchmark::RegisterBenchmark(name.c_str(),
                                             [=, this, &candidate](benchmark::State& state) {
                                                 sample(state, prefix + shape, length, candidate);
                                             })
                    ->Iterations(1)
                    ->UseManualTime()
                    ->Unit(benchmark::kMillisecond);
            }
    }

    template <class Real>
    void add(std::string const& precision) {
        add<Real>(precision, layout::flat, columns);
        for (int const length : block_lengths) add<Real>(precision, layout::blocked, length);
    }
};

}  // namespace
}  // namespace perftests::physics

int main(int argc, char** argv) try {
    namespace cloud = examples::microphysics;
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    char const* const folder = std::getenv("PERFTESTS_COLUMN_DATA");
    benchmark::AddCustomContext("column_data", folder != nullptr ? "real" : "made up");
    perftests::physics::suite all{
        .from = {folder != nullptr ? cloud::read_columns(folder) : cloud::make_columns(100, 137)},
        .columns = perftests::physics::column_count()};
    perftests::physics::flush_subnormals();
    all.add<double>("double");
    all.add<float>("float");
    benchmark::RunSpecifiedBenchmarks();
    return all.has_failed ? 1 : 0;
} catch (std::exception const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
