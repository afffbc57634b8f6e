// The names that only nvcc sees. Never edit this to follow a break; see README.md.
#include <cstdlib>
#include <type_traits>

#include "release/model.hpp"

#ifdef RELEASE_HAS_MPI
#include <isotach/distributed/distributed.hpp>
#endif

namespace release::gpu {

static_assert(std::is_same_v<iso::cuda::memory_space, iso::device_memory>);

TEST(release, gpus) {
#ifdef RELEASE_HAS_MPI
    MPI_Init(nullptr, nullptr);
    iso::use_own_gpu(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    setenv("ISOTACH_ZERO_PADDING", "1", 1);
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
    iso::cuda const plain;
    iso::cuda const queued(
        iso::cuda_options{.stream = stream, .device = 0, .block = dim3(64), .time_budget = 10.0, .stack_bytes = 2048});
    EXPECT_EQ(queued.stream(), iso::cuda{stream}.stream());

    numbers in{1, 2, 4, 8, 16, 32}, out(4);
    auto u = iso::make_field<double>(plain, four.grown(1, i));
    auto slope = iso::make_field<double>(plain, four);
    iso::copy(plain, iso::into(u), line(in, -1));
    queued.after(plain);
    iso::cuda_graph const step = queued.capture([&] { iso::run<difference>(queued, four, iso::into(slope), u); });
    step.replay();
    iso::copy(queued, iso::into(line(out)), slope);
    queued.wait();
    EXPECT_EQ(out, (numbers{3, 6, 12, 24}));
}

}  // namespace release::gpu
