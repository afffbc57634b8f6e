// What the tests of graphs share: the kinds of stream, and a capture that is begun as other code would begin it.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>

#include "support/programs.hpp"
#include "support/streams.hpp"

namespace tests::graphs {

constexpr box cells{0, 43, 0, 21, 0, 3};

inline formula ramp_plus(int added) {
    return [added](int x, int y, int z) { return ramp(x, y, z) + added; };
}

template <class Backend, class Field>
void add_one(Backend const& backend, Field& u) {
    iso::run<increment>(backend, u.bounds(), iso::into(u), u);
}

inline iso::index bytes_held_by(iso::detail::holder kind) { return iso::detail::device_pool::current({}).count(kind); }

inline void on_each_kind_of_stream(std::function<void(iso::cuda const&)> const& test) {
    own_stream const stream;
    for (cudaStream_t const handle : {cudaStream_t{}, stream.get(), cudaStreamPerThread}) {
        SCOPED_TRACE(testing::Message() << "stream " << handle);
        test(iso::cuda{handle});
    }
}

/// Captures `work` with CUDA's own calls in their strictest mode, launches it, waits, and returns its number of nodes.
inline std::size_t launch_own_capture(iso::cuda const& backend, int launches, std::function<void()> const& work) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    std::size_t nodes = 0;
    EXPECT_EQ(cudaStreamBeginCapture(backend.stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    try {
        work();
    } catch (iso::error const& error) {
        ADD_FAILURE() << error.what();
    }
    EXPECT_EQ(cudaStreamEndCapture(backend.stream(), &graph), cudaSuccess);
    if (graph == nullptr) return 0;
    EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&executable, graph, 0), cudaSuccess);
    for (int n = 0; n < launches; ++n) EXPECT_EQ(cudaGraphLaunch(executable, backend.stream()), cudaSuccess);
    backend.wait();
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    return nodes;
}

}  // namespace tests::graphs
