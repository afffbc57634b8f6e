// Launch plans for several cards, with NVIDIA's host-side occupancy calculator in place of a GPU.
#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#include <gtest/gtest.h>

#include <isotach/backend/cuda/launch_plan.hpp>

#include "support/refusal.hpp"

namespace tests::launch_plans {

namespace detail = isotach::detail;
using isotach::index;

struct card {
    char const* name;
    int major, minor, multiprocessors, resident_threads, most_shared_kib;

    detail::device_description description() const {
        return {multiprocessors, 0x7fffffff, 1024, {1024, 1024, 64}, 48 << 10, most_shared_kib << 10, false};
    }

    detail::launch_plan plan(detail::kernel_description const& kernel, detail::scratch_need scratch = {},
                             int given_threads = 0) const {
        cudaOccDeviceProp device;
        device.computeMajor = major;
        device.computeMinor = minor;
        device.maxThreadsPerBlock = 1024;
        device.maxThreadsPerMultiprocessor = resident_threads;
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.warpSize = 32;
        device.sharedMemPerBlock = 48 << 10;
        device.sharedMemPerBlockOptin = most_shared_kib << 10;
        device.reservedSharedMemPerBlock = major >= 8 ? 1024 : 0;
        device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin + device.reservedSharedMemPerBlock;
        device.numSms = multiprocessors;
        cudaOccFuncAttributes function;
        function.maxThreadsPerBlock = kernel.max_threads;
        function.numRegs = kernel.registers;
        function.sharedSizeBytes = kernel.static_shared;
        function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        function.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin - kernel.static_shared;
        auto const occupancy = [&](int threads, index shared) {
            cudaOccResult result{};
            cudaOccDeviceState const state;
            EXPECT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads, shared),
                      CUDA_OCC_SUCCESS);
            return result.activeBlocksPerMultiprocessor;
        };
        return detail::plan_launch(description(), kernel, scratch, given_threads, occupancy, detail::call_site::here());
    }
};

struct launch_plan : testing::TestWithParam<card> {};

INSTANTIATE_TEST_SUITE_P(cards, launch_plan,
                         testing::Values(card{"T4", 7, 5, 40, 1024, 64}, card{"A100", 8, 0, 108, 2048, 163},
                                         card{"L40", 8, 9, 142, 1536, 99}, card{"H100", 9, 0, 132, 2048, 227},
                                         card{"RTX5090", 12, 0, 170, 1536, 99}),
                         [](auto const& test) { return test.param.name; });

TEST_P(launch_plan, keeps_the_preferred_block_of_a_light_kernel) {
    auto const plan = GetParam().plan({256, 1024, 32, 0});
    EXPECT_EQ(plan.thread_block, 256);
    EXPECT_EQ(plan.resident * plan.thread_block, GetParam().resident_threads);
}

TEST_P(launch_plan, steps_down_from_an_occupancy_of_0_or_1) {
    EXPECT_EQ(GetParam().plan({1024, 1024, 64, 0}).thread_block, 512);
    EXPECT_EQ(GetParam().plan({1024, 1024, 255, 0}).thread_block, 128);
    for (int registers = 16; registers <= 255; ++registers)
        for (int const preferred : {128, 256, 1024}) {
            auto const plan = GetParam().plan({preferred, 1024, registers, 0});
            ASSERT_GE(plan.resident, 2) << registers;
            ASSERT_LE(plan.resident * plan.thread_block * registers, 65536);
        }
}

TEST_P(launch_plan, takes_a_given_block_or_refuses_it) {
    EXPECT_EQ(GetParam().plan({128, 1024, 64, 0}, {}, 1024).thread_block, 1024);
    EXPECT_TRUE(is_refused([] { GetParam().plan({128, 1024, 65, 0}, {}, 1024); }, {"1024 threads", "65 registers"}));
    EXPECT_TRUE(is_refused([] { GetParam().plan({128, 1024, 255, 0}, {}, 288); }, {"288 threads", "smaller block"}));
    EXPECT_TRUE(is_refused([] { GetParam().plan({128, 384, 32, 0}, {}, 512); }, {"at most 384"}));
}

TEST_P(launch_plan, refuses_blocks_that_no_kernel_can_have) {
    auto const count = [](unsigned x, unsigned y, unsigned z) {
        return detail::count_threads(GetParam().description(), {x, y, z}, detail::call_site::here());
    };
    EXPECT_EQ(count(1, 1, 64), 64);
    EXPECT_EQ(count(32, 32, 1), 1024);
    for (auto const [x, y, z] :
         {std::array{0U, 1U, 1U}, {1025, 1, 1}, {1, 1, 65}, {1, 1, 96}, {64, 32, 1}, {48, 1, 1}, {65536, 65536, 1}})
        EXPECT_TRUE(is_refused([&] { count(x, y, z); }, {"cannot launch", "1024 x 1024 x 64"}));
}

TEST_P(launch_plan, moves_scratch_to_a_smaller_block_and_then_to_global_memory) {
    index const most = GetParam().most_shared_kib << 10;
    for (index const bytes : {index{1}, index{777}, index{48 << 10}, index{48 << 10} + 1, most, most + 1}) {
        auto const plan = GetParam().plan({128, 1024, 32, 0}, {bytes});
        EXPECT_EQ(plan.on_chip, bytes <= most) << bytes;
        EXPECT_GE(plan.warp_bytes, bytes);
        EXPECT_EQ(plan.warp_bytes % alignof(double), 0U);
        EXPECT_LE(plan.shared_bytes(), most);
        EXPECT_GE(plan.resident, 1);
    }
    EXPECT_EQ(GetParam().plan({128, 1024, 32, 0}, {most}).thread_block, 32);
    EXPECT_FALSE(GetParam().plan({128, 1024, 32, 16}, {most}).on_chip);
    EXPECT_FALSE(GetParam().plan({32, 1024, 32, 0}, {most / 2, 3}).on_chip);
    EXPECT_FALSE(GetParam().plan({32, 1024, 32, 0}, {most / 2}, 128).on_chip);
}

TEST_P(launch_plan, spreads_a_small_launch_over_the_multiprocessors) {
    auto const plan = GetParam().plan({256, 1024, 32, 0});
    auto const threads_in_block = [&](index each) {
        return detail::spread(plan, each * GetParam().multiprocessors, GetParam().description()).thread_block;
    };
    EXPECT_EQ(threads_in_block(1), 32);
    EXPECT_EQ(threads_in_block(100), 64);
    EXPECT_EQ(threads_in_block(256), 256);
}

}  // namespace tests::launch_plans
#endif
