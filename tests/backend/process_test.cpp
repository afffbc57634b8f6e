// Runs among what else a process does: floating-point traps and modes, `fork`, and its own end.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>
#include <thread>

#include "support/programs.hpp"

namespace tests::processes {

constexpr box inner{0, 333, 0, 200, 0, 3};

/// Whether a program with temporaries gives the right result.
bool runs(auto const& backend) {
    auto out = make(backend, inner);
    iso::run<deep_average>(backend, domain_of(inner), iso::into(out), make(backend, inner.grown(depth, depth), ramp));
    return holds(out, inner, ramp);
}

/// The status of a child that calls `work` and then `exit`. A child that hangs is killed.
int status_of_child(auto const& work) {
    std::fflush(nullptr);
    pid_t const child = fork();
    if (child == 0) {
        alarm(100);
        std::exit(work() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

thread_local int models_own = 0;

TEST(process, a_child_of_fork_runs_on_threads_and_the_parent_keeps_its_own) {
    iso::openmp const backend(2);
    ASSERT_TRUE(runs(backend));
#pragma omp parallel num_threads(2)
    models_own = 7;
    EXPECT_EQ(status_of_child([&] {
                  return runs(backend) && status_of_child([&] { return runs(backend); }) == 0 && runs(backend);
              }),
              0);
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += models_own;
    EXPECT_EQ(sum, 14);
}

TEST(process, a_run_works_at_its_end_and_at_a_threads) {
    struct at_end {
        ~at_end() {
            if (!runs(iso::naive{})) _exit(2);
        }
    };
    auto const work = [] {
        static at_end const of_process;
        std::thread([] {
            thread_local at_end const of_thread;
            runs(iso::naive{});
        }).join();
        return runs(iso::naive{});
    };
    EXPECT_EQ(status_of_child(work), 0);
}

/// A user's backend, whose threads have the model's modes.
struct trapping_backend {
    using memory_space = iso::host_memory;

    void for_each(auto const& where, auto const& visit) const {
        std::thread([&] {
            feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
            iso::naive{}.for_each(where, visit);
        }).join();
    }
    void wait() const {}
};

inline constexpr iso::stencil guarded = [](auto a, auto b) {
    return iso::where(b() > 0, iso::floor(a() / b()) + iso::pow(b(), 2), 0);
};

TEST(process, traps_and_modes_neither_reach_a_run_nor_change) {
    formula const divisor = [](int x, int y, int z) { return (x + y + z) % 5 - 1; };
    formula const want = [&](int x, int y, int z) {
        number const b = divisor(x, y, z);
        return b > 0 ? std::floor(ramp(x, y, z) / b) + b * b : 0;
    };
    auto const a = make(iso::naive{}, inner, ramp);
    auto const b = make(iso::naive{}, inner, divisor);
    auto const check = [&](auto const& backend) {
        auto out = make(iso::naive{}, inner);
        int kept = 0;
#pragma omp parallel num_threads(2)
        std::feclearexcept(FE_ALL_EXCEPT), feenableexcept(FE_INVALID | FE_DIVBYZERO), std::fesetround(FE_UPWARD);
        int const traps = fegetexcept();  // Most Arm processors have none.
        iso::run<guarded>(backend, domain_of(inner), iso::into(out), a, b);
#pragma omp parallel num_threads(2) reduction(+ : kept)
        {
            kept += fegetexcept() == traps && std::fegetround() == FE_UPWARD &&
                    std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0;
            std::fesetenv(FE_DFL_ENV);
        }
        EXPECT_EQ(kept, 2);
        EXPECT_TRUE(holds(out, inner, want));
    };
    check(iso::openmp(2));
    check(iso::naive{});
    check(trapping_backend{});
}

}  // namespace tests::processes
