// Launches at the GPU's limits: large arguments, shared memory, registers and blocks.
#include <cstdint>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"
#include "support/streams.hpp"

namespace tests::cuda_launches {

namespace detail = iso::detail;

inline box row_of(int count) { return {0, count, 0, 1, 0, 1}; }

/// A visitor of exactly `Bytes` bytes, which copies its table to `to`.
template <int Bytes>
struct table_copier {
    static constexpr int count = Bytes - 8;
    unsigned char to[8];
    unsigned char table[count];

    table_copier(int* place, int seed) {
        std::memcpy(to, &place, sizeof place);
        for (int n = 0; n < count; ++n) table[n] = entry(n, seed);
    }

    static unsigned char entry(int n, int seed) { return static_cast<unsigned char>(n * 7 + n / 251 + seed); }

    __device__ void operator()(iso::index n) const {
        int* place = nullptr;
        std::memcpy(&place, to, sizeof place);
        place[n] += table[n];
    }
};

template <int Bytes>
void expect_table() {
    using copier = table_copier<Bytes>;
    static_assert(sizeof(copier) == Bytes);
    auto out = make<int>(iso::cuda{}, row_of(copier::count));
    iso::cuda{}.for_each(iso::domain{i.range(0, copier::count)}, copier(out.origin(), Bytes));
    EXPECT_TRUE(holds(out, row_of(copier::count), [](int x, int, int) { return 113 + copier::entry(x, Bytes); }))
        << Bytes;
}

TEST(gpu_arguments, of_any_size_arrive_whole) {
    // The library adds 24 bytes of its own, and 8 more for the launch.
    [&]<int... Bytes>(std::integer_sequence<int, Bytes...>) {
        (expect_table<Bytes>(), ...);
    }(std::integer_sequence<int, 4064, 4097, 32728, 32737, 32764, 32765, 65536>{});
    static_assert(detail::fits_parameters<detail::point_task<1, table_copier<32728>>> &&
                  !detail::fits_parameters<detail::point_task<1, table_copier<32737>>>);
}

TEST(gpu_arguments, of_queued_launches_stay_apart_in_bounded_memory) {
    using copier = table_copier<65536>;
    int const launches = 1000;
    box const rows{0, 64, 0, launches, 0, 1};
    auto out = make<int>(iso::cuda{}, rows);
    own_stream const streams[2];
    cudaMemPool_t const pool = detail::device_pool::current({}).handle({});
    std::uint64_t bytes = 0;
    ASSERT_EQ(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &bytes), cudaSuccess);
    for (int n = 0; n < launches; ++n)
        iso::cuda{streams[n % 2].get()}.for_each(iso::domain{i.range(copier::count - 64, copier::count)},
                                                 copier(out.origin() + n * out.stride(j) - (copier::count - 64), n));
    for (own_stream const& stream : streams) iso::cuda{stream.get()}.wait();
    EXPECT_TRUE(holds(out, rows, [](int x, int y, int) { return 113 + copier::entry(copier::count - 64 + x, y); }));
    ASSERT_EQ(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &bytes), cudaSuccess);
    EXPECT_LT(bytes, 20 * sizeof(copier));
}

/// A SID that carries a table of 5 KB in its cursor.
struct carried_table {
    using memory_space = iso::any_memory;
    double values[640];
    iso::index at = 0;

    auto bounds() const { return iso::domain{i.range(0, 640)}; }
    carried_table origin() const { return *this; }
    iso::index stride(iso::dimension<"i">) const { return 1; }
    constexpr double operator*() const { return values[at]; }
    constexpr carried_table operator+(iso::index by) const {
        carried_table moved = *this;
        moved.at += by;
        return moved;
    }
};

TEST(gpu_arguments, of_a_stencil_can_be_large) {
    carried_table table{};
    for (int n = 0; n < 640; ++n) table.values[n] = n * n;
    box const points{0, 640, 0, 3, 0, 2};
    auto out = make(iso::cuda{}, points);
    iso::run<increment>(iso::cuda{}, domain_of(points), iso::into(out), table);
    EXPECT_TRUE(holds(out, points, [](int x, int, int) { return x * x + 1; }));
}

/// Each warp fills its scratch, and each lane sums what another has written.
template <class T>
struct scratch_task {
    static constexpr char const* what = "a test";
    static constexpr int preferred_threads = 128;
    static constexpr int max_threads = 0, min_blocks = 0;

    detail::warp_scratch scratch;
    int count;
    int* sums;

    __device__ void operator()(std::uint32_t block) const {
        int const thread = static_cast<int>(detail::thread_number(block));
        T* const own = reinterpret_cast<T*>(scratch.of_thread(thread));
        for (int n = thread % 32; n < count; n += 32) own[n] = static_cast<T>((n + thread / 32) % 100);
        __syncwarp();
        int sum = reinterpret_cast<std::uintptr_t>(own) % alignof(double) == 0 ? 0 : -1000000;
        for (int n = 31 - thread % 32; n < count; n += 32) sum += static_cast<int>(own[n]);
        sums[thread] = sum;
    }
};

template <class T>
void expect_scratch(int count, bool on_chip) {
    detail::gpu_call const call({}, detail::call_site::here());
    int const threads = 128 * call.limits.multiprocessors;
    auto sums = make<int>(iso::cuda{}, row_of(threads));
    detail::launcher<scratch_task<T>> const launch(call, threads, 0, {count * iso::index{sizeof(T)}});
    EXPECT_EQ(launch.plan().on_chip, on_chip) << count;
    auto const global = call.borrow(launch.scratch_bytes());
    launch.run({{global.data(), launch.plan().warp_bytes}, count, sums.origin()});
    EXPECT_TRUE(holds(sums, row_of(threads), [&](int thread, int, int) {
        int sum = 0;
        for (int n = 31 - thread % 32; n < count; n += 32) sum += (n + thread / 32) % 100;
        return sum;
    })) << count;
}

TEST(gpu_scratch, is_shared_memory_up_to_the_devices_limit_and_always_aligned) {
    int const most = detail::describe_device(0, {}).shared_by_opting_in;
    for (int const bytes : {1, 333, 48 << 10, (48 << 10) + 1, most, most + 1})
        expect_scratch<char>(bytes, bytes <= most);
    for (int const count : {333, most / 4 + 1}) expect_scratch<float>(count, count == 333);
    for (int const count : {333, most / 8 + 1}) expect_scratch<double>(count, count == 333);
}

/// Its 100 values stay live through a loop, which takes about 200 registers.
inline constexpr auto heavy = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto u) {
    double held[100];
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int m = 0; m < 100; ++m) held[m] = u[0] + m;
    for (int const n : levels) {
        double sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
        for (int m = 0; m < 100; ++m) sum += held[m] = iso::max(held[m], u[n] - held[(m + 1) % 100]);
        out[n] = sum;
    }
});

TEST(gpu_blocks, step_down_for_a_heavy_kernel_unless_they_are_given) {
    box const cells{0, 300, 0, 200, 0, 3};
    auto expected = make(iso::naive{}, cells);
    iso::run<heavy>(iso::naive{}, domain_of(cells), iso::into(expected), make(iso::naive{}, cells, ramp));
    auto const u = make(iso::cuda{}, cells, ramp);
    auto out = make(iso::cuda{}, cells);
    auto const run = [&](iso::cuda const& backend) { iso::run<heavy>(backend, domain_of(cells), iso::into(out), u); };
    EXPECT_TRUE(is_refused([&] { run(iso::cuda({.block = 1024})); }, {"1024 threads cannot launch", "registers"}));
    EXPECT_TRUE(is_untouched(out));
    run({});
    EXPECT_TRUE(holds(out, cells, elements_of(expected).read()));
}

TEST(gpu_blocks, that_no_kernel_can_have_are_refused) {
    for (dim3 const block : {dim3(0), dim3(1025), dim3(1, 1, 65)})
        EXPECT_TRUE(is_refused([&] { iso::cuda({.block = block}); }, {"cuda_launch_test.cu", "cannot launch"}));
}

inline constexpr auto sums_both_ways = [](auto u) {
    return iso::scan(iso::backward(k), identity, [](auto above, auto v) { return above + v(); })(running_sum<k>(u));
};

TEST(gpu_blocks, that_are_given_change_no_result) {
    box const cells{-5, 150, 0, 70, 0, 9};
    auto const u = make(iso::cuda{}, cells.grown(depth, depth), ramp);
    for (dim3 const block : {dim3(32), dim3(96), dim3(16, 16)}) {
        iso::cuda const backend({.block = block});
        auto out = make(backend, cells);
        iso::run<deep_average>(backend, domain_of(cells), iso::into(out), u);
        EXPECT_TRUE(holds(out, cells, ramp));
        iso::run<sums_both_ways>(backend, domain_of(cells), iso::into(out), u);
        EXPECT_TRUE(holds(out, cells, [](int x, int y, int z) {
            auto const total = running_sum_of(running_sum_of(ramp, 0), z);
            return total(x, y, 8);
        }));
    }
    auto out = make(iso::cuda{}, cells);
    EXPECT_TRUE(
        is_refused([&] { iso::run<deep_average>(iso::cuda({.block = 1024}), domain_of(cells), iso::into(out), u); },
                   {"1024 threads cannot launch"}));
    EXPECT_TRUE(is_untouched(out));
}

/// No loop can replace this recursion, and each call has a frame of over 64 bytes.
template <class Column>
ISOTACH_HOST_DEVICE double folded_from(Column u, int n, int end) {
    if (n == end) return 0;
    double volatile frame[8];
    for (int m = 0; m < 8; ++m) frame[m] = u[n] + m;
    double const rest = folded_from(u, n + 1, end);
    return frame[static_cast<int>(rest) & 7] - static_cast<int>(rest) % 1000;
}

inline constexpr auto recursive = iso::column(
    k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto u) { out[0] = folded_from(u, levels.lo(), levels.hi()); });

TEST(gpu_stack, can_be_raised_for_deep_recursion) {
    box const cells{0, 40, 0, 3, 0, 100};
    auto expected = make(iso::naive{}, cells);
    iso::run<recursive>(iso::naive{}, domain_of(cells), iso::into(expected), make(iso::naive{}, cells, ramp));
    std::size_t before = 0;
    ASSERT_EQ(cudaDeviceGetLimit(&before, cudaLimitStackSize), cudaSuccess);
    iso::cuda const backend({.stack_bytes = 32 << 10});
    auto out = make(backend, cells);
    iso::run<recursive>(backend, domain_of(cells), iso::into(out), make(backend, cells, ramp));
    EXPECT_TRUE(holds(out, cells, elements_of(expected).read()));
    EXPECT_TRUE(is_refused([] { iso::cuda({.stack_bytes = 1 << 30}); }, {"stack_bytes of 1073741824"}));
    EXPECT_EQ(cudaDeviceSetLimit(cudaLimitStackSize, before), cudaSuccess);
}

/// Expects the same values from one launch and, under a budget too small for anything, from several.
void expect_split(box bounds, auto const& work) {
    auto& journal = detail::launch_journal::shared();
    auto whole = make(iso::cuda{}, bounds);
    auto split = make(iso::cuda{}, bounds);
    std::uint64_t const start = journal.count();
    work(iso::cuda({.time_budget = 1e9}), whole);
    work(iso::cuda{}, whole);
    std::uint64_t const plain = journal.count();
    work(iso::cuda({.time_budget = 1e-9}), split);
    EXPECT_GT(journal.count() - plain, plain - start);
    EXPECT_TRUE(holds(split, bounds, elements_of(whole).read()));
}

TEST(gpu_time_budget, splits_work_without_changing_a_bit) {
    box const cells{0, 1001, 0, 700, 0, 3};
    auto const where = domain_of(cells);
    auto const u = make(iso::cuda{}, cells.grown(depth, depth),
                        [values = noise(1)](int x, int y, int z) { return values(x, y, z) / 3; });
    expect_split(cells, [&](auto backend, auto& out) { iso::run<deep_average>(backend, where, iso::into(out), u); });
    expect_split(cells, [&](auto backend, auto& out) { iso::run<sums_both_ways>(backend, where, iso::into(out), u); });
    expect_split(cells, [&](auto backend, auto& out) { iso::run<heavy>(backend, where, iso::into(out), u); });
    expect_split(cells, [&](auto backend, auto& out) {
        iso::inclusive_prefix<identity>(backend, where, i, iso::into(out), iso::op::sum, u);
    });
    expect_split(row_of(2), [&](auto backend, auto& out) {
        auto const at = [&](int n) { return iso::view<tested_memory>(out.origin() + n, iso::domain{}, {}); };
        iso::reduce<identity>(backend, where, iso::into(at(0), at(1)), iso::tuple(iso::op::sum, iso::op::exact_sum), u);
    });
    EXPECT_TRUE(is_refused([] { iso::cuda({.time_budget = 0}); }, {"time_budget", "positive"}));
}

}  // namespace tests::cuda_launches
