// Timing asynchronous work, on a simulated device whose clock the tests move.
#include <atomic>
#include <thread>

#include "profile/reading.hpp"

namespace tests::device_timers {

using iso::detail::event_state;
using profiles::row_of, profiles::tracks_of;

/// An event holds the time at which the device passes it.
struct device_timer : testing::Test {
    static inline double queued_until = 0;
    static inline std::atomic<double> done_until = 0;
    static inline int events = 0;
    static inline bool is_lost = false;

    static constexpr iso::detail::device_clock clock{
        [](void*& event, int /*device*/, void* /*stream*/) {
            if (is_lost) return false;
            if (event == nullptr) {
                event = new double;
                ++events;
            }
            *static_cast<double*>(event) = queued_until;
            return true;
        },
        [](void* from, void* to, int /*device*/, double& seconds) {
            if (is_lost) return event_state::failed;
            if (*static_cast<double*>(to) > done_until) return event_state::pending;
            seconds = 1e-3 * float(1e3 * (*static_cast<double*>(to) - *static_cast<double*>(from)));
            return event_state::timed;
        },
        [](void* event, int /*device*/) {
            delete static_cast<double*>(event);
            --events;
        }};

    void SetUp() override {
        done_until = queued_until = 500;
        is_lost = false;
    }
    void TearDown() override { EXPECT_EQ(events, 0); }

    static void queue(double seconds, int device = 0, unsigned stream = 1) {
        iso::detail::observation seen;
        seen.begin({iso::detail::call_kind::run,
                    "step",
                    {"model.cu", 1},
                    1000,
                    0,
                    0,
                    {true, &clock, device, nullptr, stream}});
        queued_until += seconds;
    }
};

TEST_F(device_timer, lets_calls_return_and_makes_the_reader_wait) {
    iso::profiler const profiler({.host_limit = 1, .device_limit = 1000});
    for (int n = 0; n < 5; ++n) queue(2);
    std::jthread const device([] { done_until = queued_until; });
    auto const row = row_of(profiler, "step");
    EXPECT_EQ(row.calls, 5);
    EXPECT_DOUBLE_EQ(row.seconds, 10);
    EXPECT_DOUBLE_EQ(row.share_of_limit.value_or(0), 0.5);
}

TEST_F(device_timer, uses_its_events_again) {
    iso::profiler const profiler;
    for (int n = 0; n < 1000; ++n) {
        done_until = queued_until;
        queue(0.125);
    }
    EXPECT_LE(events, 5);
    done_until = queued_until;
    EXPECT_EQ(row_of(profiler, "step").calls, 1000);
}

TEST_F(device_timer, resolves_microseconds_after_an_hour) {
    iso::profiler const profiler;
    for (double const gap : {3600.0, 3e-6, 0.0, 0.0}) {
        queue(5e-6);
        done_until = queued_until += gap;
    }
    auto const tracks = tracks_of(profiler);
    auto const& work = tracks.at("GPU 0, stream 1, from thread 1");
    ASSERT_EQ(work.size(), 4U);
    EXPECT_NEAR(work[2].begin - work[1].end, 3, 0.01);
    EXPECT_NEAR(work[3].begin - work[2].end, 0, 0.01);
    for (int n = 0; n < 4; ++n) EXPECT_GE(work[n].begin, tracks.at("thread 1")[n].begin - 0.002);
}

TEST_F(device_timer, gives_each_device_and_stream_a_track) {
    iso::profiler const profiler;
    queue(1, 0, 1);
    queue(1, 0, 2);
    queue(1, 1, 2);
    done_until = queued_until;
    auto const tracks = tracks_of(profiler);
    EXPECT_EQ(tracks.size(), 4U);
    EXPECT_EQ(tracks.at("GPU 1, stream 2, from thread 1").size(), 1U);
}

TEST_F(device_timer, drops_the_calls_of_a_lost_device) {
    iso::profiler const profiler;
    queue(1);
    done_until = queued_until;
    queue(1);
    is_lost = true;
    queue(1);
    EXPECT_EQ(row_of(profiler, "step").calls, 1);
}

TEST_F(device_timer, ends_without_waiting_for_the_device) {
    iso::profiler const profiler;
    queue(1);
    EXPECT_EQ(events, 2);
}

}  // namespace tests::device_timers
