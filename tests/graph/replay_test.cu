// Replays of captured work: their results, their order and their memory.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>

#include "graph/model.hpp"
#include "support/allocations.hpp"
#include "support/refusal.hpp"

namespace tests::graphs::replays {

using iso::detail::holder;

static_assert(!std::is_copy_constructible_v<iso::cuda_graph> && std::is_nothrow_move_assignable_v<iso::cuda_graph>);
static_assert(!iso::detail::fits_parameters<heat>);

// This comes first, so that the capture is the first use of the kernels.
TEST(graph, of_two_steps_replayed_50_times_equals_100_direct_steps) {
    table const expected = plain_steps(initial, 100, 0.125);
    on_each_kind_of_stream([&](iso::cuda const& gpu) {
        model replayed(gpu);
        auto const two_steps = gpu.capture([&] { replayed.steps(2); });
        EXPECT_TRUE(replayed.state().holds(cells, initial)) << "the capture ran something";
        for (int n = 0; n < 50; ++n) two_steps.replay();

        model direct(gpu);
        direct.steps(100);
        EXPECT_TRUE(replayed.state().holds(cells, direct.state().read()));
        EXPECT_TRUE(replayed.state().holds(cells, expected, after_many_roundings));
    });
}

TEST(graph, that_other_code_captures_equals_direct_steps_too) {
    own_stream const stream;
    iso::cuda const gpu{stream.get()};
    model replayed(gpu);
    launch_own_capture(gpu, 50, [&] { replayed.steps(2); });
    model direct(gpu);
    direct.steps(100);
    EXPECT_TRUE(replayed.state().holds(cells, direct.state().read()));
    EXPECT_TRUE(replayed.state().holds(cells, plain_steps(initial, 100, 0.125), after_many_roundings));
}

TEST(graph, reads_a_changing_number_from_a_field_and_mixes_with_direct_steps) {
    iso::cuda const gpu;
    model mixed(gpu);
    auto const two_steps = gpu.capture([&] { mixed.steps(2); });
    two_steps.replay();
    mixed.set_time_step(0.5);
    mixed.steps(2);
    two_steps.replay();
    EXPECT_TRUE(mixed.state().holds(cells, plain_steps(plain_steps(initial, 2, 0.125), 4, 0.5), after_many_roundings));
}

TEST(graph, owns_temporaries_that_its_steps_share) {
    iso::cuda const gpu;
    model stepped(gpu);
    iso::index const before = bytes_held_by(holder::graph);
    {
        auto const two_steps = gpu.capture([&] { stepped.steps(2); });
        iso::index const of_two = bytes_held_by(holder::graph) - before;
        EXPECT_GE(of_two, iso::index{sizeof(heat)});
        auto const ten_steps = gpu.capture([&] { stepped.steps(10); });
        EXPECT_EQ(bytes_held_by(holder::graph) - before, 2 * of_two);
        EXPECT_EQ(allocations_in([&] { ten_steps.replay(); }), 0);
    }
    EXPECT_EQ(bytes_held_by(holder::graph), before);
    EXPECT_TRUE(stepped.state().holds(cells, plain_steps(initial, 10, 0.125), after_many_roundings));
}

TEST(graph, keeps_a_field_that_is_freed_during_the_capture) {
    iso::cuda const gpu;
    auto out = make(gpu, cells);
    iso::index const before = bytes_held_by(holder::field);
    auto u = make(gpu, cells, ramp);
    auto step = gpu.capture([&] {
        iso::run<increment>(gpu, domain_of(cells), iso::into(out), u);
        u = {};
    });
    EXPECT_GT(bytes_held_by(holder::field), before);
    step.replay();
    EXPECT_TRUE(holds(out, cells, ramp_plus(1)));
    step = {};
    EXPECT_EQ(bytes_held_by(holder::field), before);
}

TEST(graph, moves_and_replays_in_stream_order_from_any_thread) {
    own_stream const stream;
    iso::cuda const gpu{stream.get()};
    auto u = make(gpu, cells, ramp);
    auto first = gpu.capture([&] { add_one(gpu, u); });
    iso::cuda_graph const step = std::move(first);
    EXPECT_TRUE(is_refused([&] { first.replay(); }, {"replay_test.cu", "moved from"}));
    step.replay();  // The first one may wait for the device.
    gpu.capture([] {}).replay();
    gpu.wait();

    gate held(stream);
    step.replay();
    EXPECT_TRUE(holds(u, cells, ramp_plus(1)));
    held.open();
    std::thread([&] { step.replay(); }).join();
    gpu.wait();
    EXPECT_TRUE(holds(u, cells, ramp_plus(3)));
}

__global__ void double_it(double* place) { *place *= 2; }

TEST(graph, holds_other_codes_kernels_on_the_backends_stream) {
    on_each_kind_of_stream([](iso::cuda const& gpu) {
        box const one{0, 1, 0, 1, 0, 1};
        auto u = make(gpu, one, ramp);
        cudaStream_t const before = gpu.stream();
        auto const step = gpu.capture([&] {
            EXPECT_TRUE(iso::detail::is_capturing(gpu));
            add_one(iso::cuda({.stream = gpu.stream(), .block = 64}), u);
            double_it<<<1, 1, 0, gpu.stream()>>>(u.origin());
        });
        EXPECT_FALSE(iso::detail::is_capturing(gpu));
        EXPECT_EQ(gpu.stream(), before);
        for (int n = 0; n < 3; ++n) step.replay();
        gpu.wait();
        EXPECT_TRUE(holds(u, one, ramp_plus(14)));
    });
}

TEST(graph, forks_into_a_second_stream_that_has_its_own_temporaries) {
    on_each_kind_of_stream([](iso::cuda const& gpu) {
        own_stream const stream;
        iso::cuda const side{stream.get()};
        model first(gpu);
        model second(side);
        second.state();
        iso::index const before = bytes_held_by(holder::graph);
        auto const alone = gpu.capture([&] { first.steps(2); });
        iso::index const of_one = bytes_held_by(holder::graph) - before;
        auto const both = gpu.capture([&] {
            side.after(gpu);
            first.steps(2);
            second.steps(4);
            gpu.after(side);
        });
        EXPECT_EQ(bytes_held_by(holder::graph) - before, 3 * of_one);
        for (int n = 0; n < 3; ++n) both.replay();
        EXPECT_TRUE(first.state().holds(cells, plain_steps(initial, 6, 0.125), after_many_roundings));
        EXPECT_TRUE(second.state().holds(cells, plain_steps(initial, 12, 0.125), after_many_roundings));
    });
}

TEST(graph, holds_a_prefix_and_a_reduction_into_a_field) {
    iso::cuda const gpu;
    auto u = make(gpu, cells, [](int, int, int) { return 0; });
    auto sums = make(gpu, cells);
    auto total = iso::make_field<double>(gpu, iso::domain{});
    auto const step = gpu.capture([&] {
        add_one(gpu, u);
        iso::inclusive_prefix<identity>(gpu, u.bounds(), i, iso::into(sums), iso::op::sum, u);
        iso::reduce<identity>(gpu, u.bounds(), iso::into(total), iso::op::sum, u);
    });
    for (int n = 0; n < 3; ++n) step.replay();
    EXPECT_TRUE(holds(sums, cells, [](int x, int, int) { return 3 * (x + 1); }));
    EXPECT_EQ(elements_along(total).read()(0, 0, 0), 3 * cells.x1 * cells.y1 * cells.z1);
}

TEST(graph, copies_pinned_arrays_anew_in_each_replay) {
    iso::cuda const gpu;
    double* pinned = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, 43 * 21 * 3 * sizeof(double)), cudaSuccess);
    std::shared_ptr<double> const owner(pinned, cudaFreeHost);
    auto const host = iso::view(pinned, domain_of(cells), {1, 43, 43 * 21});
    auto u = make(gpu, cells);
    auto const step = gpu.capture([&] {
        iso::copy(gpu, iso::into(u), host);
        add_one(gpu, u);
        iso::copy(gpu, iso::into(host), u);
    });
    elements_of(host).fill(ramp);
    step.replay();
    step.replay();
    gpu.wait();
    EXPECT_TRUE(holds(host, cells, ramp_plus(2)));
}

// A crash leaves CUDA unusable, so it has a process of its own.
TEST(graph, that_crashes_is_named_with_its_replay) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    auto const crash = [] {
        iso::cuda const gpu;
        auto const step = gpu.capture([&] { double_it<<<1, 1, 0, gpu.stream()>>>(nullptr); });
        std::fputs(is_refused([&] { step.replay(), gpu.wait(); }).message(), stderr);
        std::_Exit(0);
    };
    EXPECT_EXIT(crash(), testing::ExitedWithCode(0),
                "a graph's replay at .*replay_test.cu:[0-9]+, a graph captured at .*replay_test.cu:[0-9]+");
}

}  // namespace tests::graphs::replays
