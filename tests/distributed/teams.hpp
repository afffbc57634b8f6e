// What the tests on ranks share. Every rank runs every test, so a check must not return early: the others would wait.
#pragma once

#include <functional>
#include <isotach/distributed/mesh.hpp>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::ranks {

struct mpi_environment : testing::Environment {
    void SetUp() override {
        int granted = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
#ifdef __CUDACC__
        iso::use_own_gpu(MPI_COMM_WORLD);
#endif
    }
    void TearDown() override { MPI_Finalize(); }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): GoogleTest takes its environments before `main`.
inline testing::Environment* const environment = testing::AddGlobalTestEnvironment(new mpi_environment);

/// Calls `test` on `count` ranks, in reverse order, so that none has its rank in the world.
inline void on_ranks(int count, std::function<void(MPI_Comm)> const& test) {
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    ASSERT_LE(count, size) << "start this program on nine ranks";
    MPI_Comm team = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, -rank, &team);
    if (team == MPI_COMM_NULL) return;
    SCOPED_TRACE(testing::Message() << count << " ranks");
    test(team);
    MPI_Comm_free(&team);
}

/// The messages that this rank has sent with halos in them, and its calls of `MPI_Allreduce` and `MPI_Testall`.
extern long halo_messages, halo_bytes, reductions, polls;

using block = decltype(domain_of({}));

inline int wrapped(int n, int lo, int hi) { return lo + (((n - lo) % (hi - lo)) + hi - lo) % (hi - lo); }

/// `value` in `part`, and the sentinel elsewhere.
inline formula only_in(box part, formula const& value) {
    return [=](int x, int y, int z) { return part.contains(x, y, z) ? value(x, y, z) : sentinel(x, y, z); };
}

/// `value` as it repeats along i and j.
inline formula repeated(box whole, formula const& value) {
    return
        [=](int x, int y, int z) { return value(wrapped(x, whole.x0, whole.x1), wrapped(y, whole.y0, whole.y1), z); };
}

}  // namespace tests::ranks
