// What only the cuda backend has: streams, and pointers that may belong to another memory.
#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>
#include <memory>
#include <thread>
#include <vector>

#include "support/counting.hpp"
#include "support/refusal.hpp"
#include "support/streams.hpp"

namespace tests::cuda_backend {

constexpr box inner{0, 150, 0, 70, 0, 3};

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

    gate held(stream);
    step();
    EXPECT_TRUE(is_untouched(v));
    EXPECT_TRUE(is_untouched(w));
    held.open();
    backend.wait();
    EXPECT_TRUE(holds(w, inner, ramp));
}

TYPED_TEST(gpu, makes_a_field_of_nan_with_zeros_round_its_rows) {
    auto const u = iso::make_field<double>(TypeParam{}, iso::domain{i.range(-3, 20), j.range(0, 5)});
    std::vector<double> all(static_cast<std::size_t>(5 * u.stride(j) + 1));
    ASSERT_EQ(cudaMemcpy(all.data(), u.origin() - 1, all.size() * sizeof(double), cudaMemcpyDeviceToHost), cudaSuccess);
    for (int n = 0; n < int(all.size()); ++n)
        EXPECT_TRUE(n > 0 && (n - 1) % u.stride(j) < 23 ? std::isnan(all[n]) : all[n] == 0) << n;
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

TYPED_TEST(gpu, orders_two_streams_and_transfers_pinned_memory_without_waiting) {
    own_stream const streams[2];
    TypeParam const first{streams[0].get()};
    TypeParam const second{streams[1].get()};
    double* pinned = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, 2 * 150 * 70 * 3 * sizeof(double)), cudaSuccess);
    std::shared_ptr<double> const owner(pinned, cudaFreeHost);
    auto const from = iso::view(pinned, domain_of(inner), {1, 150, 150 * 70});
    auto const to = iso::view(pinned + 150 * 70 * 3, domain_of(inner), {1, 150, 150 * 70});
    auto u = make(first, inner);
    auto const step = [&] {
        iso::copy(first, iso::into(u), from);
        second.after(first);
        iso::run<increment>(second, domain_of(inner), iso::into(u), u);
        iso::copy(second, iso::into(to), u);
    };
    elements_of(from).fill(sentinel);
    step();  // Loading a kernel or growing the pool may wait for the device.
    second.wait();
    elements_of(from).fill(ramp);
    elements_of(to).fill(sentinel);

    gate held(streams[0]);
    step();
    EXPECT_TRUE(is_untouched(to));
    held.open();
    second.wait();
    EXPECT_TRUE(holds(to, inner, [](int x, int y, int z) { return ramp(x, y, z) + 1; }));
}

TYPED_TEST(gpu, serves_a_backend_on_each_host_thread_and_device) {
    int devices = 0;
    ASSERT_EQ(cudaGetDeviceCount(&devices), cudaSuccess);
    auto const work = [&](int thread) {
        int const device = thread % devices;
        TypeParam const backend({.stream = cudaStreamPerThread, .device = device});
        auto const u =
            make(backend, inner.grown(depth, depth), [=](int x, int y, int z) { return thread * ramp(x, y, z); });
        auto out = make(backend, inner);
        for (int n = 0; n < 20; ++n) {
            iso::run<deep_average>(backend, domain_of(inner), iso::into(out), u);
            EXPECT_EQ(iso::reduce<identity>(backend, domain_of(inner), iso::op::max, out), thread * ramp(149, 69, 2));
        }
        cudaPointerAttributes found{};
        EXPECT_EQ(cudaPointerGetAttributes(&found, out.origin()), cudaSuccess);
        EXPECT_EQ(found.device, device);
    };
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 8; ++thread) threads.emplace_back(work, thread);
    EXPECT_TRUE(is_refused([&] { TypeParam({.device = devices}); }, {"device must be from 0 to"}));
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
