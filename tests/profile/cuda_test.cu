// What only a GPU has: copies between the memories, streams, and graphs.
#include <vector>

#include "profile/reading.hpp"
#include "support/streams.hpp"

namespace tests::profiles {

TEST(cuda_profiler, counts_the_bytes_that_cross_in_the_hosts_type) {
    iso::cuda const gpu;
    auto u = make(gpu, cells);
    std::vector<float> sent(points, 2.5F), received(points);
    iso::profiler const profiler({.device_limit = 1e12});
    for (int n = 0; n < 2; ++n) iso::copy(gpu, iso::into(u), iso::view(sent.data(), domain_of(cells), {1, 10, 60}));
    iso::copy(gpu, iso::into(iso::view(received.data(), domain_of(cells), {1, 10, 60})), u);
    gpu.wait();
    EXPECT_EQ(received, sent);

    auto const up = row_of(profiler, "", "copy to device");
    auto const down = row_of(profiler, "", "copy to host");
    EXPECT_EQ(up.bytes_to_device, 2 * 4 * points);
    EXPECT_EQ(down.bytes_to_host, 4 * points);
    EXPECT_EQ(up.bytes_to_host + down.bytes_to_device, 0);
    EXPECT_TRUE(up.bandwidth && down.bandwidth && !up.share_of_limit && !down.share_of_limit);
}

TEST(cuda_profiler, does_not_make_calls_wait) {
    own_stream const stream;
    iso::cuda const gpu(stream.get());
    auto u = make(iso::cuda{}, cells, ramp);
    iso::profiler const profiler;
    add_one(gpu, u);  // Loading a kernel may wait.
    gpu.wait();
    gate held(stream);
    for (int n = 0; n < 10; ++n) add_one(gpu, u);
    EXPECT_EQ(cudaStreamQuery(stream.get()), cudaErrorNotReady);
    held.open();
    EXPECT_EQ(row_of(profiler, "tests::increment").calls, 11);
    gpu.wait();
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(cuda_profiler, gives_each_stream_a_track_that_outlives_it) {
    auto u = make(iso::cuda{}, cells, ramp);
    iso::profiler const profiler;
    for (int n = 0; n < 2; ++n) {
        own_stream const stream;
        iso::cuda const gpu(stream.get());
        add_one(gpu, u);
        gpu.wait();
    }
    add_one(iso::cuda{}, u);
    auto const tracks = tracks_of(profiler);
    EXPECT_EQ(tracks.size(), 4U);
    EXPECT_EQ(tracks.at("thread 1").size(), 3U);
}

TEST(cuda_profiler, counts_replays_and_not_the_captured_calls) {
    own_stream const stream;
    for (iso::cuda const& gpu : {iso::cuda{}, iso::cuda(stream.get())}) {
        auto u = make(iso::cuda{}, cells, ramp);
        iso::profiler const profiler;
        add_one(gpu, u);
        auto const graph = gpu.capture([&] {
            add_one(gpu, u);
            add_one(gpu, u);
        });
        for (int n = 0; n < 3; ++n) graph.replay();

        auto const replays = row_of(profiler, "", "graph replay");
        EXPECT_EQ(replays.calls, 3);
        EXPECT_GT(replays.seconds, 0);
        EXPECT_FALSE(replays.bandwidth.has_value());
        EXPECT_EQ(row_of(profiler, "tests::increment").calls, 1);
        EXPECT_TRUE(holds(u, cells, ramp_plus(7)));
    }
}

TEST(cuda_profiler, adds_nothing_to_other_codes_capture_and_goes_on_beside_it) {
    own_stream const captured, direct;
    auto u = make(iso::cuda{}, cells, ramp);
    add_one(iso::cuda{}, u);
    iso::cuda{}.wait();
    iso::profiler const profiler;
    ASSERT_EQ(cudaStreamBeginCapture(captured.get(), cudaStreamCaptureModeGlobal), cudaSuccess);
    add_one(iso::cuda(captured.get()), u);
    add_one(iso::cuda(direct.get()), u);
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(captured.get(), &graph), cudaSuccess);
    std::size_t nodes = 0;
    EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
    EXPECT_EQ(nodes, 1U);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    EXPECT_EQ(row_of(profiler, "tests::increment").calls, 1);
}

TEST(cuda_profiler, times_work_on_the_backends_device) {
    int devices = 0;
    ASSERT_EQ(cudaGetDeviceCount(&devices), cudaSuccess);
    iso::cuda const last(iso::cuda_options{.device = devices - 1});
    auto u = iso::make_field<double>(last, domain_of(cells));
    iso::profiler const profiler;
    add_one(last, u);
    auto const tracks = tracks_of(profiler);
    ASSERT_EQ(tracks.size(), 2U);
    EXPECT_TRUE(tracks.begin()->first.starts_with("GPU " + std::to_string(devices - 1) + ","));
}

}  // namespace tests::profiles
