// Messages move while a rank computes. The ranks' order of events is seen in memory that they share.
#include <atomic>
#include <functional>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "teams.hpp"

namespace tests::ranks::progressing {

/// A flag that is raised without a call of MPI.
class shared_flag {
public:
    explicit shared_flag(MPI_Comm comm) {
        MPI_Aint bytes = sizeof(int);
        int unit = 1;
        MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, comm, static_cast<void*>(&word_), &window_);
        MPI_Win_shared_query(window_, 0, &bytes, &unit, static_cast<void*>(&word_));
        std::atomic_ref<int>(*word_).store(0);
        MPI_Barrier(comm);
    }
    shared_flag(shared_flag const&) = delete;
    shared_flag& operator=(shared_flag const&) = delete;
    ~shared_flag() { MPI_Win_free(&window_); }

    void raise() const { std::atomic_ref<int>(*word_).store(1); }
    bool is_raised() const { return std::atomic_ref(*word_) != 0; }

private:
    int* word_ = nullptr;
    MPI_Win window_ = MPI_WIN_NULL;
};

/// It calls `before` at each launch.
struct watched_backend {
    using memory_space = iso::host_memory;
    std::function<void(double points)> before;

    void for_each(auto const& where, auto const& visit) const {
        if constexpr (std::remove_cvref_t<decltype(where)>::rank == 3) before(where.box.volume());
        iso::naive{}.for_each(where, visit);
    }
    void wait() const {}
};

inline constexpr iso::stencil across = [](auto u) { return u(j + 1) - u(j - 1); };

TEST(progress, a_run_calls_mpi_between_slabs_of_its_interior) {
    on_ranks(2, [](MPI_Comm comm) {
        box const whole{0, 300, 0, 120, 0, 21};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(j), iso::periodic(j));
        box const part = box_of(cells.part());
        auto u = make(iso::naive{}, part.grown(0, 1), only_in(part, ramp));
        auto out = make(iso::naive{}, part);
        auto const run = [&](watched_backend const& backend) { iso::run<across>(backend, cells, iso::into(out), u); };
        run({[](double) {}});

        // The second rank sends nothing until the first has begun the last of its interior.
        constexpr double interior = 300 * 44 * 21;
        shared_flag const is_through(comm);
        while (cells.rank() == 1 && !is_through.is_raised()) std::this_thread::yield();
        elements_of(out).fill(sentinel);
        double computed = 0;
        long seen = polls;
        std::vector<double> polled_at;
        run({[&](double points) {
            if (std::exchange(seen, polls) != polls && computed < interior) polled_at.push_back(computed / interior);
            computed += points / 2;  // One launch computes a box, and another stores it.
            if (computed >= interior) is_through.raise();
        }});
        EXPECT_EQ(computed, 300.0 * 60 * 21);
        EXPECT_TRUE(cells.rank() == 1 || (polled_at.size() > 3 && polled_at[1] < 0.1 && polled_at.back() > 0.33));
        EXPECT_TRUE(holds(out, part, [&](int x, int y, int z) {
            return repeated(whole, ramp)(x, y + 1, z) - repeated(whole, ramp)(x, y - 1, z);
        }));
    });
}

/// The messages are too long to be sent at once, so the second rank would wait for ever without the first's help.
TEST(progress, an_exchange_by_hand_serves_its_neighbour_before_it_finishes) {
    on_ranks(2, [](MPI_Comm comm) {
        box const whole{0, 3000, 0, 2, 0, 40};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(j), iso::periodic(j));
        box const part = box_of(cells.part());
        auto u = make(iso::naive{}, part.grown(0, 1), only_in(part, ramp));
        iso::halo_exchange halos(iso::naive{}, cells, iso::into(u));
        shared_flag const has_finished(comm);
        halos.start();
        while (cells.rank() == 0 && !has_finished.is_raised()) halos.progress();
        halos.finish();
        has_finished.raise();
        EXPECT_TRUE(holds(u, part.grown(0, 1), repeated(whole, ramp)));
    });
}

}  // namespace tests::ranks::progressing
