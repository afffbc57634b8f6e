#include "common/ranks.hpp"

#include <isotach/select/logger.hpp>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string_view>

#ifdef EXAMPLES_HAVE_MPI
#include <isotach/distributed/gpu.hpp>

#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>
#endif

namespace examples::ranks {
namespace {

int own_rank = 0, in_all = 1, on_node = 1;
bool is_running = false;

/// The rank that a launcher gave this process, or -1 if none started it.
int rank_from_launcher() {
    for (char const* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
        if (char const* const value = std::getenv(name)) return std::atoi(value);
    return -1;
}

void silence() {
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
    isotach::set_logger([](std::string_view) {});
}

}  // namespace

bool are_launched() { return is_running; }
bool is_first() { return own_rank == 0; }
int count() { return in_all; }
int count_on_node() { return on_node; }

#ifdef EXAMPLES_HAVE_MPI

namespace {

bool all_have_failed = false;

std::string cause_of(std::exception_ptr const& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (std::bad_alloc const&) {
        return "out of memory; try a smaller grid";
    } catch (std::exception const& error) {
        return error.what();
    }
}

/// Divides the cores that this rank may use by the number of ranks that may use them too.
void share_cores(MPI_Comm node) {
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    struct mask {  // nvcc 13.0 crashes on a vector of the unnamed cpu_set_t.
        cpu_set_t cores;
    };
    std::vector<mask> all(static_cast<std::size_t>(on_node));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
    int sharing = 0;
    for (auto& [cores] : all) {
        CPU_AND(&cores, &cores, &own);
        sharing += CPU_COUNT(&cores) > 0;
    }
    if (std::getenv("OMP_NUM_THREADS") == nullptr)
        omp_set_num_threads(std::max(omp_get_num_procs() / (sharing > 0 ? sharing : on_node), 1));
}

}  // namespace

session::session() {
    if (rank_from_launcher() < 0) return;
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    is_running = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &in_all);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &on_node);
    share_cores(node);
    MPI_Comm_free(&node);
    if (!is_first()) silence();
}

session::~session() {
    if (!is_running) return;
    // The launcher ends all ranks once one has exited with a failure, so none leaves before the first has spoken.
    std::cout.flush();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

/// Unlike `isotach::together`, it keeps the type of a rank's own exception, such as a request for help.
void together(std::function<void()> const& work) {
    if (!is_running) return work();
    std::exception_ptr failure;
    try {
        work();
    } catch (std::exception const&) {
        failure = std::current_exception();
    }
    int culprit = failure ? own_rank : in_all;
    MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (culprit == in_all) return;

    all_have_failed = true;
    char cause[1024] = {};
    if (failure) cause_of(failure).copy(cause, sizeof cause - 1);
    MPI_Bcast(cause, sizeof cause, MPI_CHAR, culprit, MPI_COMM_WORLD);
    if (failure) std::rethrow_exception(failure);
    throw std::runtime_error("rank " + std::to_string(culprit) + ": " + cause);
}

void abort_on_failure(char const* name, std::function<void()> const& work) {
    try {
        work();
    } catch (std::exception const&) {
        if (in_all == 1 || all_have_failed) throw;
        // If the first rank has the same failure, it gives the only message.
        if (!is_first()) std::this_thread::sleep_for(std::chrono::seconds(1));
        std::fprintf(stderr, "%s: rank %d: %s\n", name, own_rank, cause_of(std::current_exception()).c_str());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

void pick_gpu([[maybe_unused]] std::string const& backend) {
#ifdef __NVCC__
    if (!is_running) return;
    // The choice is collective, so one rank that may use a GPU brings all to it.
    int is_wanted = backend != "openmp" && backend != "naive" && backend != "checked";
    MPI_Allreduce(MPI_IN_PLACE, &is_wanted, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (is_wanted) isotach::use_own_gpu(MPI_COMM_WORLD);
#endif
}

#else

session::session() = default;

session::~session() = default;

void together(std::function<void()> const& work) { work(); }

void abort_on_failure(char const*, std::function<void()> const& work) {
    if (rank_from_launcher() > 0) return silence();
    if (rank_from_launcher() == 0)
        throw std::runtime_error("this build has no MPI; install it and configure again, or start without a launcher");
    work();
}

void pick_gpu(std::string const&) {}

#endif

}  // namespace examples::ranks
