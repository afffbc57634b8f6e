// The tuned backend on a GPU: streams, graphs, and blocks that cannot launch.
#include "support/streams.hpp"
#include "tuning/runs.hpp"

namespace tests::tuned_on_gpus {

using tuned_cuda = with_tuned_runs;

TEST_F(tuned_cuda, names_the_gpu) {
    climber().step(anew());
    cudaDeviceProp properties{};
    ASSERT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);
    EXPECT_EQ(entries().at(0).key.device, std::string(properties.name));
}

TEST_F(tuned_cuda, keeps_to_its_stream_and_waits_only_while_it_tunes) {
    climber model;
    own_stream const stream;
    iso::tuned const backend(iso::cuda(stream.get()), path);
    model.step(backend);
    backend.wait();
    gate held(stream);
    model.step(backend);
    EXPECT_TRUE(model.has_taken(1));
    held.open();
    backend.wait();
    EXPECT_TRUE(model.has_taken(2));
}

TEST_F(tuned_cuda, times_nothing_while_a_graph_is_captured) {
    climber model;
    auto const backend = anew();
    iso::cuda_graph const untuned = backend.capture([&] { model.step(backend); });
    EXPECT_TRUE(warned_once(path, "before the capture"));
    EXPECT_FALSE(fs::exists(path));
    EXPECT_TRUE(model.has_taken(0));
    untuned.replay();
    backend.wait();
    EXPECT_TRUE(model.has_taken(1));

    model.step(backend);
    EXPECT_EQ(entries().size(), 1U);
    // This one has to read the file during the capture.
    auto const later = anew();
    iso::cuda_graph const graph = later.capture([&] { model.step(later); });
    graph.replay();
    graph.replay();
    later.wait();
    EXPECT_TRUE(model.has_taken(4));
}

TEST_F(tuned_cuda, takes_a_block_that_cannot_launch_as_stale) {
    climber model;
    model.step(anew());
    auto const won = entries().at(0);
    for (int const threads : {33, 2048}) {
        write(path, with_winner({threads, 0}, won.placement.c_str(), won.plan));
        model.step(anew());
        EXPECT_TRUE(warned_once(path, "is stale"));
    }
    EXPECT_TRUE(model.has_taken(3));
}

}  // namespace tests::tuned_on_gpus
