// What only the cuda backend has: streams, and pointers that may belong to another memory.
#include <cuda_runtime.h>

#include <chrono>
#include <cstddef>
#include <future>
#include <memory>
#include <vector>

#include "support/counting.hpp"
#include "support/refusal.hpp"

namespace tests::cuda_backend {

constexpr box inner{0, 150, 0, 70, 0, 3};

/// A stream that does not wait for the default stream, on which the tests read their results.
class own_stream {
public:
    own_stream() { EXPECT_EQ(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), cudaSuccess); }
    own_stream(own_stream const&) = delete;
    own_stream& operator=(own_stream const&) = delete;
    ~own_stream() { cudaStreamDestroy(handle_); }

    cudaStream_t get() const { return handle_; }

private:
    cudaStream_t handle_ = nullptr;
};

BACKEND_SUITE(gpu);

TYPED_TEST(gpu, queues_work_on_the_callers_stream_and_returns) {
    own_stream const stream;
    TypeParam const backend{stream.get()};
    EXPECT_EQ(backend.stream(), stream.get());
    auto const u = make(backend, inner.grown(depth, depth), ramp);
    auto v = make(backend, inner.grown(1, 1));
    auto w = make(backend, inner);
    auto const step = [&] {
        iso::run<deep_average>(backend, domain_of(inner), iso::into(v), u);
        iso::fill_halo(backend, domain_of(inner), iso::into(v), iso::periodic(i), iso::periodic(j));
        iso::copy(backend, iso::into(w), v);
    };
    step();  // Loading a kernel or growing the pool may wait for the device.
    backend.wait();
    elements_of(v).fill(sentinel);
    elements_of(w).fill(sentinel);

    // The stream is held until the gate opens. The time limit only turns a deadlock into a failure.
    std::promise<void> gate;
    std::future<void> opened = gate.get_future();
    auto const hold = [](void* future) { static_cast<std::future<void>*>(future)->wait_for(std::chrono::seconds(20)); };
    ASSERT_EQ(cudaLaunchHostFunc(stream.get(), hold, &opened), cudaSuccess);
    step();
    EXPECT_TRUE(is_untouched(v));
    EXPECT_TRUE(is_untouched(w));
    gate.set_value();
    backend.wait();
    EXPECT_TRUE(holds(w, inner, ramp));
}

TYPED_TEST(gpu, keeps_the_temporaries_of_two_streams_apart) {
    box const large{0, 700, 0, 500, 0, 4};
    auto const negated = [](int x, int y, int z) { return -ramp(x, y, z); };
    own_stream const first_stream;
    own_stream const second_stream;
    TypeParam const first{first_stream.get()};
    TypeParam const second{second_stream.get()};
    auto const u = make(first, large.grown(depth, depth), ramp);
    auto const v = make(second, large.grown(depth, depth), negated);
    auto a = make(first, large);
    auto b = make(second, large);
    for (int n = 0; n < 50; ++n) {
        iso::run<deep_average>(first, domain_of(large), iso::into(a), u);
        iso::run<deep_average>(second, domain_of(large), iso::into(b), v);
    }
    first.wait();
    second.wait();
    EXPECT_TRUE(holds(a, large, ramp));
    EXPECT_TRUE(holds(b, large, negated));
}

TYPED_TEST(gpu, launches_nothing_with_nothing_to_write) {
    own_stream const stream;
    TypeParam const backend{stream.get()};
    auto const in = make(backend, inner, ramp);
    auto out = make(backend, inner);
    auto const launches_in = [&](auto const& call) {
        cudaGraph_t graph = nullptr;
        std::size_t nodes = 0;
        EXPECT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed), cudaSuccess);
        call();
        EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
        EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
        cudaGraphDestroy(graph);
        return nodes;
    };
    for (box const empty : empty_boxes(inner))
        EXPECT_EQ(launches_in([&] { write_nothing(backend, empty, out, in); }), 0U) << empty;
    EXPECT_GE(launches_in([&] { iso::run<increment>(backend, domain_of(inner), iso::into(out), in); }), 1U);
}

TYPED_TEST(gpu, refuses_a_host_pointer_passed_as_device_memory) {
    box const row{0, 8, 0, 1, 0, 1};
    std::vector<double> host(8, 5);
    foreign<> const device(row, {});
    auto const run = [&](double* to, double* from) {
        iso::run<increment>(TypeParam{}, domain_of(row), iso::into(view_of(to, row, {1, 8, 8}, "written")),
                            view_of(from, row, {1, 8, 8}, "read"));
    };
    EXPECT_TRUE(is_refused([&] { run(device.view.origin(), host.data()); }, {"read", "device", "host"}));
    EXPECT_TRUE(is_refused([&] { run(host.data(), device.view.origin()); }, {"written", "device", "host"}));
    EXPECT_TRUE(is_untouched(device.view));
    EXPECT_EQ(host, std::vector<double>(8, 5));

    run(device.view.origin(), device.view.origin());
    EXPECT_TRUE(holds(device.view, row, [](int x, int y, int z) { return sentinel(x, y, z) + 1; }));
}

TYPED_TEST(gpu, accepts_managed_memory) {
    box const row{0, 8, 0, 1, 0, 1};
    double* data = nullptr;
    ASSERT_EQ(cudaMallocManaged(&data, 8 * sizeof(double)), cudaSuccess);
    std::shared_ptr<double> const owner(data, cudaFree);
    for (int n = 0; n < 8; ++n) data[n] = n;
    auto const u = view_of(data, row, {1, 8, 8});
    iso::run<increment>(TypeParam{}, domain_of(row), iso::into(u), u);
    TypeParam{}.wait();
    for (int n = 0; n < 8; ++n) EXPECT_EQ(data[n], n + 1);
}

}  // namespace tests::cuda_backend
