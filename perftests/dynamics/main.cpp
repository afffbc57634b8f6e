// Times the versions of the dynamics problems as dynamics/device/problem/layout/size/precision/family/variant/round:N.
// PERFTESTS_CELLS is a file of a real grid's cells, which is bisected to the size of the generated one.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "dynamics/ceilings.hpp"
#include "dynamics/grid_problem.hpp"
#include "dynamics/icon_problem.hpp"
#include "harness/device.hpp"

namespace perftests::dynamics {
namespace {

constexpr int rounds = 7;

/// Holds one problem at a time, which is set up only if a filter selects it.
class suite {
public:
    bool has_failed = false;

    /// The versions take turns, so that a machine whose speed drifts treats them alike.
    template <class Real, class Make>
    void add(std::string const& problem, std::string const& setting, Make const& make) {
        using problem_type = typename std::invoke_result_t<Make>::element_type;
        auto const& all = versions<typename problem_type::arrays_type>();
        std::string const prefix = "dynamics/" + target::name() + "/" + problem + "/" + setting +
                                   (std::is_same_v<Real, double> ? "/double/" : "/float/");
        auto const held = [=, this, &all]() -> problem_type& {
            if (prefix != latest_name_) {
                latest_name_.clear(), runs_.clear(), latest_.reset();
                auto const made = make();
                auto const plain = std::ranges::find_if(
                    all, [&](auto const& each) { return each.problem == problem && each.name == "plain/loops"; });
                made->expect(plain->prepare(made->arrays));
                latest_ = made, latest_name_ = prefix;
            }
            return *static_cast<problem_type*>(latest_.get());
        };
        for (int round = 0; round < rounds; ++round) {
            add_sample(prefix + "floor/memory", round, [=] { return seconds_to_move(held().bytes); });
            add_sample(prefix + "floor/arithmetic", round, [=] { return seconds_to_add<Real>(held().additions); });
            for (auto const& candidate : all)
                if (candidate.problem == problem)
                    add_sample(prefix + candidate.name, round,
                               [=, this, &candidate] { return time(held(), candidate); });
        }
    }

private:
    void add_sample(std::string const& name, int round, std::function<double()> const& sample) {
        auto const body = [this, sample](benchmark::State& state) {
            try {
                double const seconds = sample();
                for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds);
            } catch (std::exception const& error) {
                has_failed = true;
                state.SkipWithError(error.what());
            }
        };
        benchmark::RegisterBenchmark((name + "/round:" + std::to_string(round)).c_str(), body)
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMillisecond);
    }

    double time(auto const& task, auto const& candidate) {
        if (!runs_.contains(&candidate)) {
            std::function<void()> const run = candidate.prepare(task.arrays);
            task.check(run);
            runs_[&candidate] = run;
        }
        return target::seconds_per_run(runs_[&candidate], static_cast<std::ptrdiff_t>(task.bytes / 8));
    }

    std::shared_ptr<void> latest_;
    std::string latest_name_;
    std::map<void const*, std::function<void()>> runs_;
};

template <class Real>
void add_grid(suite& all, std::string const& problem, std::vector<shape> const& sizes) {
    for (shape const size : sizes)
        all.add<Real>(problem,
                      "grid/" + std::to_string(size.ni) + "x" + std::to_string(size.nj) + "x" + std::to_string(size.nk),
                      [=] { return std::make_shared<grid_problem<Real>>(problem, size); });
}

/// `name` is a number of cells, or that of the real grid.
triangles const& mesh_called(std::string const& name) {
    static std::map<std::string, triangles> made;
    if (!made.contains(name)) {
        corner_list corners = name == "real" ? read_corners(std::getenv("PERFTESTS_CELLS")) : icosahedron();
        std::size_t const wanted = name == "real" ? 327680 : std::stoul(name);
        while (4 * corners.size() <= wanted) corners = bisected(corners, 1);
        made.emplace(name, corners);
    }
    return made.at(name);
}

template <layout Layout, class Real>
void add_mesh(suite& all, std::string const& problem, std::string const& layout_name) {
    std::vector<std::string> names{"327680", "81920"};
    if (std::getenv("PERFTESTS_CELLS") != nullptr) names.emplace_back("real");
    std::string const prefix = layout_name + "/";
    for (std::string const& name : names)
        all.add<Real>(problem, prefix + name,
                      [=] { return std::make_shared<icon_problem<Layout, Real>>(problem, mesh_called(name), 80); });
}

template <class Real>
void add_problems(suite& all) {
    for (char const* const problem : {"les_upwind", "les_weno"})
        add_grid<Real>(all, problem, {{256, 256, 256}, {128, 128, 80}});
    add_grid<Real>(all, "two_steps", {{512, 512, 512}, {512, 512, 80}});
    add_grid<Real>(all, "star", {{512, 512, 80}, {128, 128, 80}, {32, 32, 80}});
    for (char const* const problem : {"smagorinsky", "vn_advection", "solver"}) {
        add_mesh<layout::mesh_first, Real>(all, problem, "mesh_first");
        add_mesh<layout::levels_first, Real>(all, problem, "levels_first");
#ifndef __CUDACC__  // On a GPU, ICON has one block.
        add_mesh<layout::blocked, Real>(all, problem, "blocked");
#endif
    }
}

}  // namespace
}  // namespace perftests::dynamics

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    perftests::dynamics::suite all;
    perftests::dynamics::add_problems<double>(all);
    perftests::dynamics::add_problems<float>(all);
    benchmark::RunSpecifiedBenchmarks();
    return all.has_failed ? 1 : 0;
} catch (std::exception const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
