// What a graph cannot capture, and captures that end early.
#include <functional>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "graph/model.hpp"
#include "support/refusal.hpp"

namespace tests::graphs::refusals {

using iso::detail::holder;
using attempt = std::function<void(iso::cuda const&)>;

/// Expects a refusal that adds nothing to the graph and leaves the capture valid, be it the library's or other code's.
void expect_refused(std::vector<std::string> words, attempt const& call, std::string const& file = "refusal_test.cu") {
    SCOPED_TRACE(words[0]);
    words.insert(words.end(), {"a CUDA graph cannot capture", file});
    on_each_kind_of_stream([&](iso::cuda const& gpu) {
        auto u = make(gpu, cells, ramp);
        auto const step = [&] {
            add_one(gpu, u);
            EXPECT_TRUE(is_refused([&] { call(gpu); }, words));
            add_one(gpu, u);
        };
        gpu.capture(step).replay();
        gpu.wait();
        EXPECT_TRUE(holds(u, cells, ramp_plus(2)));
        if (gpu.stream() == nullptr) return;
        EXPECT_EQ(launch_own_capture(gpu, 1, step), 2U);
        EXPECT_TRUE(holds(u, cells, ramp_plus(4)));
    });
}

testing::AssertionResult is_capture_refused(iso::cuda const& gpu, std::function<void()> const& step,
                                            std::vector<std::string> const& words) {
    return is_refused([&] { static_cast<void>(gpu.capture(step)); }, words);
}

inline constexpr auto count_levels = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out) {
    for (int const n : levels) out[n] += n;
});

TEST(graph_refuses, a_wait) {
    attempt const wait = [](auto const& gpu) { gpu.wait(); };
    std::string const line = previous_line();
    expect_refused({"wait()"}, wait, line);
}

TEST(graph_refuses, a_reduction_to_the_host) {
    auto const u = make(iso::cuda{}, cells, ramp);
    expect_refused({"returns its value to the host", "into a field"},
                   [&](auto const& gpu) { iso::reduce<identity>(gpu, u.bounds(), iso::op::sum, u); });
}

TEST(graph_refuses, the_checked_backend) {
    auto u = make(iso::cuda{}, cells, ramp);
    expect_refused({"the checked backend"}, [&](auto const& gpu) { add_one(iso::checked(gpu), u); }, "capturing.hpp");
    expect_refused({"the checked backend"},
                   [&](auto const& gpu) { iso::run<count_levels>(iso::checked(gpu), u.bounds(), iso::into(u)); });
    EXPECT_TRUE(holds(u, cells, ramp));
}

TEST(graph_refuses, the_scratch_of_a_backend_that_waits) {
    auto const borrow = [] {
        iso::detail::plain_allocator<iso::cuda>::borrow({}, 256, iso::detail::call_site::here());
    };
    EXPECT_TRUE(is_capture_refused({}, borrow, {"refusal_test.cu", "a backend that waits for its stages"}));
}

TEST(graph_refuses, a_larger_stack) {
    expect_refused({"stack_bytes"}, [](auto const& gpu) { iso::cuda({.stream = gpu.stream(), .stack_bytes = 4096}); });
}

TEST(graph_refuses, what_a_higher_layer_names) {
    attempt const trial = [](auto const& gpu) {
        iso::detail::require_uncaptured(gpu, "a trial", iso::detail::call_site::here());
    };
    expect_refused({"capture a trial;"}, trial);
    EXPECT_NO_THROW(trial(iso::cuda{}));
}

TEST(graph_refuses, a_new_field) {
    expect_refused({"make_field"}, [](auto const& gpu) { iso::make_field<double>(gpu, domain_of(cells)); });
}

TEST(graph_refuses, another_capture) {
    expect_refused({"another capture"}, [](auto const& gpu) { static_cast<void>(gpu.capture([] {})); });
}

TEST(graph_refuses, a_replay) {
    on_each_kind_of_stream([](iso::cuda const& gpu) {
        auto const inner = gpu.capture([] {});
        EXPECT_TRUE(is_capture_refused(gpu, [&] { inner.replay(); }, {"refusal_test.cu", "the replay of a graph"}));
    });
}

/// Expects both directions of a copy with a pageable array to be refused.
void expect_copies_refused(std::string const& words, iso::index row) {
    auto u = make(iso::cuda{}, cells, ramp);
    std::vector<double> values(row * cells.y1 * cells.z1);
    auto const host = iso::view(values.data(), domain_of(cells), {1, row, row * cells.y1});
    expect_refused({words}, [&](auto const& gpu) { iso::copy(gpu, iso::into(u), host); });
    expect_refused({words}, [&](auto const& gpu) { iso::copy(gpu, iso::into(host), u); });
    EXPECT_TRUE(holds(u, cells, ramp));
    EXPECT_EQ(values, std::vector<double>(values.size()));
}

TEST(graph_refuses, copies_with_pageable_memory) { expect_copies_refused("pageable", cells.x1); }

TEST(graph_refuses, copies_with_gaps_on_the_host) { expect_copies_refused("pack or unpack", cells.x1 + 7); }

TEST(graph_refuses, a_copy_within_host_memory) {
    double from = 1;
    double to = 0;
    auto const view_of = [](double& value) { return iso::view(&value, iso::domain{i.range(0, 1)}, {1}); };
    expect_refused({"within host memory"},
                   [&](auto const& gpu) { iso::copy(gpu, iso::into(view_of(to)), view_of(from)); });
    EXPECT_EQ(to, 0);
}

TEST(graph_refuses, to_follow_a_stream_that_is_not_part_of_it) {
    own_stream const stream;
    expect_refused({"after() of a stream that is not part"},
                   [&](auto const& gpu) { gpu.after(iso::cuda{stream.get()}); });
}

struct graph_of_two_streams : testing::Test {
    own_stream streams[2];
    iso::cuda const first = iso::cuda(streams[0].get());
    iso::cuda const side = iso::cuda(streams[1].get());
    decltype(make(iso::cuda{}, cells)) u = make(first, cells, ramp);

    /// Nothing has run, and both streams work as before.
    void TearDown() override {
        add_one(first, u);
        side.after(first);
        add_one(side, u);
        side.wait();
        EXPECT_TRUE(holds(u, cells, ramp_plus(2)));
    }
};

TEST_F(graph_of_two_streams, refuses_work_on_one_that_has_not_joined) {
    EXPECT_TRUE(is_capture_refused(first, [&] { add_one(side, u); }, {"work on a stream that is not part"}));
    EXPECT_TRUE(is_capture_refused(first, [&] { add_one(iso::cuda{}, u); }, {"work on a stream that is not part"}));
}

TEST_F(graph_of_two_streams, refuses_the_default_stream_as_a_branch) {
    EXPECT_TRUE(is_capture_refused(first, [&] { iso::cuda{}.after(first); }, {"after() on the default stream"}));
}

TEST_F(graph_of_two_streams, refuses_a_branch_that_does_not_rejoin) {
    EXPECT_TRUE(is_capture_refused(first, [&] { side.after(first), add_one(side, u); }, {"has not rejoined"}));
}

TEST_F(graph_of_two_streams, ends_cleanly_on_an_exception_in_a_branch) {
    auto const step = [&] {
        side.after(first);
        add_one(side, u);
        throw iso::error("the step's own");
    };
    EXPECT_TRUE(is_capture_refused(first, step, {"the step's own"}));
}

constexpr box large{0, 1001, 0, 700, 0, 3};

TEST(graph_refuses, work_under_a_time_budget_until_it_has_been_timed) {
    own_stream const stream;
    iso::cuda const strict({.stream = stream.get(), .time_budget = 1e-9});
    auto u = make(strict, large, ramp);
    auto const step = [&] { add_one(strict, u); };
    // A new thread has timed nothing.
    std::thread([&] {
        EXPECT_TRUE(is_capture_refused(strict, step, {"a stencil within the time budget", "no direct call"}));
    }).join();
    step();
    strict.capture(step).replay();
    EXPECT_GT(launch_own_capture(strict, 1, step), 1U);
    EXPECT_TRUE(holds(u, large, ramp_plus(3)));
}

TEST(graph_refuses, a_large_column_kernel_unless_the_time_budget_is_lifted) {
    iso::cuda const strict({.time_budget = 1e-9});
    iso::cuda const unlimited({.time_budget = std::numeric_limits<double>::infinity()});
    auto u = make(strict, large, ramp);
    auto const step = [&](iso::cuda const& gpu) { iso::run<count_levels>(gpu, u.bounds(), iso::into(u)); };
    EXPECT_TRUE(is_capture_refused(strict, [&] { step(strict); }, {"a column kernel", "its data decides", "infinity"}));
    unlimited.capture([&] { step(unlimited); }).replay();
    EXPECT_TRUE(holds(u, large, [](int x, int y, int z) { return ramp(x, y, z) + z; }));
}

/// Expects a capture of two steps and then `last` to throw, to run and keep nothing, and to leave all in order.
void expect_clean_end(attempt const& last, std::vector<std::string> const& words) {
    on_each_kind_of_stream([&](iso::cuda const& gpu) {
        model stepped(gpu);
        iso::index const before = bytes_held_by(holder::graph);
        EXPECT_TRUE(is_capture_refused(gpu, [&] { stepped.steps(2), last(gpu); }, words));
        EXPECT_FALSE(iso::detail::is_capturing(gpu));
        EXPECT_EQ(bytes_held_by(holder::graph), before);
        EXPECT_TRUE(stepped.state().holds(cells, initial));
        stepped.steps(2);
        gpu.capture([&] { stepped.steps(2); }).replay();
        EXPECT_TRUE(stepped.state().holds(cells, plain_steps(initial, 4, 0.125), after_many_roundings));
    });
}

TEST(graph_capture, ends_cleanly_on_an_exception) {
    expect_clean_end([](auto const&) { throw iso::error("the step's own"); }, {"the step's own"});
}

TEST(graph_capture, ends_cleanly_without_memory_for_temporaries) {
    expect_clean_end(
        [](auto const& gpu) {
            iso::detail::allocator<iso::cuda>::borrow(gpu, iso::index{1} << 50, iso::detail::call_site::here());
        },
        {"cannot allocate 1125899906842624 bytes", "for temporaries"});
}

void spoil(iso::cuda const& gpu) { EXPECT_NE(cudaStreamSynchronize(gpu.stream()), cudaSuccess); }

TEST(graph_capture, ends_cleanly_when_other_code_has_spoilt_it) {
    expect_clean_end(spoil, {"refusal_test.cu", "a call that a capture forbids"});
}

TEST(graph_capture, refuses_more_work_once_other_code_has_spoilt_it) {
    auto u = make(iso::cuda{}, cells);
    expect_clean_end([&](auto const& gpu) { spoil(gpu), add_one(gpu, u); },
                     {"capturing.hpp", "a call that a capture forbids"});
}

TEST(graph_capture, of_the_default_stream_does_not_silently_miss_other_codes_work_on_it) {
    iso::cuda const gpu;
    auto u = make(gpu, cells, ramp);
    auto const step = [&] {
        add_one(gpu, u);
        EXPECT_NE(cudaMemsetAsync(u.origin(), 1, sizeof(double), nullptr), cudaSuccess);
    };
    EXPECT_TRUE(is_capture_refused(gpu, step, {"any use of the default stream"}));
    EXPECT_TRUE(holds(u, cells, ramp));
}

}  // namespace tests::graphs::refusals
