// MPI's thread level. Each test starts MPI, and so needs a process of its own.
#include <isotach/distributed/distributed.hpp>
#include <thread>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::thread_levels {

inline constexpr iso::stencil itself = [](auto u) { return u(); };

auto halves() { return iso::decompose(MPI_COMM_WORLD, iso::domain{i.range(0, 8)}, iso::split(i)); }

double count(iso::openmp const& backend, decltype(halves()) const& cells) {
    return iso::reduce<itself>(backend, cells, iso::op::sum, 1.0);
}

TEST(thread_level, single) {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &granted);
    if (granted == MPI_THREAD_SINGLE) {
        auto const cells = halves();
        auto u = iso::make_field<double>(iso::naive{}, cells.grown(1, i));
        iso::openmp const two(2);
        EXPECT_EQ(count(iso::openmp(1), cells), 8);
        EXPECT_TRUE(is_refused([&] { count(iso::openmp(1 + cells.rank()), cells); },
                               {"2 threads needs MPI_THREAD_FUNNELED", "(on rank 1)"}));
        EXPECT_TRUE(is_refused([&] { iso::fill_halo(two, cells, iso::into(u), iso::zero_gradient(i)); }, {"FUNNELED"}));
        EXPECT_TRUE(is_refused([&] { iso::halo_exchange(iso::checked(two), cells, iso::into(u)); }, {"FUNNELED"}));
        std::thread([&] {
            EXPECT_TRUE(is_refused([&] { count(iso::openmp(1), cells); }, {"MPI_THREAD_SERIALIZED"}));
            EXPECT_TRUE(is_refused(halves, {"MPI_THREAD_SERIALIZED"}));
        }).join();
    }
    MPI_Finalize();
    if (granted != MPI_THREAD_SINGLE) GTEST_SKIP() << "this MPI always grants more";
}

TEST(thread_level, serialized) {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
    {
        auto const cells = halves();
        std::thread([&] { EXPECT_EQ(count(iso::openmp(2), cells), 8); }).join();
    }
    MPI_Finalize();
}

}  // namespace tests::thread_levels
