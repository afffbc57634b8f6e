// Starts MPI if ISOTACH_REGRESSION_RANKS is set, to the number of ranks that the launcher was asked for.
#include "ranks.hpp"

#include <cstdlib>
#include <iostream>
#include <string>

namespace tests::regression {

int rank_count() {
    static char const* const asked = std::getenv("ISOTACH_REGRESSION_RANKS");
    return asked == nullptr ? 1 : std::stoi(asked);
}

#if REGRESSION_MPI
/// The other ranks would wait for one that leaves a test early.
struct abort_on_failure : testing::EmptyTestEventListener {
    int rank;

    explicit abort_on_failure(int own) : rank(own) {}

    void OnTestPartResult(testing::TestPartResult const& result) override {
        if (!result.failed()) return;
        std::cout << "On rank " << rank << ": " << result << std::flush;
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
};
#endif

struct ranks_environment : testing::Environment {
    void SetUp() override {
        int started = 1;
#if REGRESSION_MPI
        if (rank_count() == 1) return;
        int provided = 0;
        int rank = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &started);
#ifdef __CUDACC__
        iso::use_own_gpu(MPI_COMM_WORLD);
#endif
        testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
        delete listeners.Release(listeners.default_result_printer());
        if (rank != 0) delete listeners.Release(listeners.default_xml_generator());
        listeners.Append(new abort_on_failure(rank));
#endif
        ASSERT_EQ(started, rank_count()) << "the launcher does not belong to the MPI that this program was built with";
    }

    void TearDown() override {
#if REGRESSION_MPI
        if (rank_count() > 1) MPI_Finalize();
#endif
    }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): GoogleTest takes its environments before `main`.
testing::Environment* const environment = testing::AddGlobalTestEnvironment(new ranks_environment);

}  // namespace tests::regression
