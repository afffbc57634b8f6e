// Times the cases that its arguments name, under mpirun, as case/implementation/round:N. A round is one sample, and
// its time is the slowest rank's. The implementations of a case take turns. scaling.py takes the medians.
#include <benchmark/benchmark.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ranks/cases.hpp"

namespace perftests::ranks {
namespace {

constexpr int rounds = 11;
constexpr int no_device = 77;
constexpr char const* usage =
    "name cases as KIND/SIZE or KIND/SIZE:RANKS, such as step/512x512x80 or step/512x256x80:4x2; KIND is exchange, "
    "mixed, step, cut or, on one rank, threads";

#ifdef __CUDACC__
constexpr double least_step_seconds = 3e-3, least_exchange_seconds = 2e-3;

/// Empty if there is no device.
std::string hardware() {
    cudaDeviceProp device{};
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return "";
    iso::use_own_gpu(MPI_COMM_WORLD);
    return device.name;
}
#else
constexpr double least_step_seconds = 15e-3, least_exchange_seconds = 5e-3;

std::string hardware() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "CPU";
}
#endif

/// Spreads single-threaded ranks over the cores that they may use, as OMP_PROC_BIND=spread does with threads. mpirun's
/// own binding needs a topology, which containers often hide. Returns whether this rank has one core.
bool bind_to_core(int rank, int ranks) {
    cpu_set_t allowed;
    if (omp_get_max_threads() > 1 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed)) cores.push_back(core);
    }
    CPU_ZERO(&allowed);
    CPU_SET(cores[rank * cores.size() / ranks], &allowed);
    return sched_setaffinity(0, sizeof allowed, &allowed) == 0;
}

double greatest(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

/// Checks an implementation before its first sample, and fixes the calls in each.
class sampler {
public:
    sampler(implementation const& measured, shape part, double least_seconds)
        : measured_(measured), part_(part), least_seconds_(least_seconds) {}

    void sample(benchmark::State& state) {
        if (calls_ == 0) prepare();
        if (!is_right_) return state.SkipWithError("its result is wrong");
        // The previous sample was another implementation's. That matters little to a call that outlasts a sample.
        if (calls_ > 1) measured_.run();
        for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds_per_call(calls_));
        state.counters["calls"] = calls_;
        state.counters["part_i"] = part_.ni;
        state.counters["part_j"] = part_.nj;
    }

    [[nodiscard]] bool has_failed() const { return !is_right_; }

private:
    void prepare() {
        measured_.reset();
        seconds_per_call(1);
        is_right_ = greatest(static_cast<double>(measured_.mismatches())) == 0;
        // A large cache takes several passes to settle.
        double shortest = seconds_per_call(1);
        for (int n = 0; n < 4 && shortest < 2 * least_seconds_; ++n) shortest = std::min(shortest, seconds_per_call(1));
        calls_ = 1 + static_cast<int>(std::min(least_seconds_ / shortest, 1000.0));
    }

    double seconds_per_call(int calls) {
        executor_.wait();
        MPI_Barrier(MPI_COMM_WORLD);
        double const start = MPI_Wtime();
        for (int n = 0; n < calls; ++n) measured_.run();
        executor_.wait();
        return greatest(MPI_Wtime() - start) / calls;
    }

    backend executor_;
    implementation measured_;
    shape part_;
    double least_seconds_;
    int calls_ = 0;
    bool is_right_ = true;
};

using samplers = std::vector<std::shared_ptr<sampler>>;

void register_case(std::string const& name, samplers& all) {
    std::string const kind = name.substr(0, name.find('/'));
    int ni = 0, nj = 0, nk = 0, ranks_i = 0, ranks_j = 0;
    int const read = std::sscanf(name.c_str() + kind.size(), "/%dx%dx%d:%dx%d", &ni, &nj, &nk, &ranks_i, &ranks_j);
    if ((read != 3 && read != 5) || std::min({ni, nj, nk}) < 1) throw std::invalid_argument(name + ": " + usage);
    cube const whole(i.range(0, ni), j.range(0, nj), k.range(0, nk));
    decomposition const cells = iso::decompose(MPI_COMM_WORLD, whole, iso::split(i, {.ranks = ranks_i}),
                                               iso::split(j, {.ranks = ranks_j}), iso::periodic(i), iso::periodic(j));
    shape const part = patch_of(cells.part()).size;
    if (std::min(part.ni, part.nj) < halo) throw std::invalid_argument(name + ": a part is thinner than the halo");

    std::vector<implementation> found;
    if (kind == "exchange") found = exchanges<double>(cells);
    if (kind == "mixed") found = exchanges<double, float, std::int32_t, bool>(cells);
    if (kind == "step") found = distributed_steps(cells);
    if (kind == "cut") found = cut_steps(cells.part());
    if (kind == "threads" && cells.ranks() == 1) found = threaded_step(whole);
    if (found.empty()) throw std::invalid_argument(name + ": " + usage);

    double const least_seconds = kind == "exchange" || kind == "mixed" ? least_exchange_seconds : least_step_seconds;
    std::size_t const first = all.size();
    for (auto const& each : found) all.push_back(std::make_shared<sampler>(each, part, least_seconds));
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t n = 0; n < found.size(); ++n) {
            std::string const label = name + "/" + found[n].name + "/round:" + std::to_string(round);
            auto const body = [next = all[first + n].get()](benchmark::State& state) { next->sample(state); };
            benchmark::RegisterBenchmark(label.c_str(), body)
                ->Iterations(1)
                ->UseManualTime()
                ->Unit(benchmark::kMicrosecond);
        }
    }
}

class silence : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(Context const& /*context*/) override { return true; }
    void ReportRuns(std::vector<Run> const& /*runs*/) override {}
};

int run_benchmarks(std::vector<char*> arguments) {
    int rank = 0, ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::string no_file = "--benchmark_out=";
    if (rank != 0) arguments.push_back(no_file.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (count < 2) throw std::invalid_argument(usage);

    std::string const device = hardware();
    if (device.empty()) {
        if (rank == 0) std::cerr << "no usable device\n";
        return no_device;
    }
    benchmark::AddCustomContext("hardware", device);
    benchmark::AddCustomContext("bound", greatest(bind_to_core(rank, ranks) ? 0 : 1) == 0 ? "yes" : "no");

    samplers all;
    for (int n = 1; n < count; ++n) register_case(arguments[n], all);
    silence quiet;
    benchmark::RunSpecifiedBenchmarks(rank == 0 ? nullptr : &quiet);
    benchmark::Shutdown();
    return std::any_of(all.begin(), all.end(), [](auto const& each) { return each->has_failed(); }) ? 1 : 0;
}

}  // namespace
}  // namespace perftests::ranks

int main(int argc, char** argv) {
    int granted = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    int status = 2;
    try {
        status = perftests::ranks::run_benchmarks({argv, argv + argc});
    } catch (std::exception const& error) {
        std::cerr << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    MPI_Finalize();
    return status;
}
