// Failures on a GPU: too little memory, other code's errors, and kernels that crash.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::cuda_failures {

constexpr box small{0, 40, 0, 30, 0, 2};

inline iso::index free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return static_cast<iso::index>(free);
}

inline auto bytes_field(iso::index count) {
    return iso::make_field<char>(iso::cuda{}, iso::domain{i.range(0, count)}, "ballast");
}

void expect_small_run_to_work() {
    auto out = make(iso::cuda{}, small);
    iso::run<deep_average>(iso::cuda{}, domain_of(small), iso::into(out),
                           make(iso::cuda{}, small.grown(depth, depth), ramp));
    EXPECT_TRUE(holds(out, small, ramp));
}

/// The number after `words` in the refusal of an allocation that no GPU can make, which also trims the pool.
inline iso::index reported(std::string const& words) {
    try {
        bytes_field(iso::index{1} << 50);
    } catch (iso::out_of_memory const& error) {
        std::string const message = error.what();
        return std::stoll(message.substr(message.find(words) + words.size()));
    }
    return -1;
}

TEST(gpu_memory, is_counted_in_the_refusal_of_a_field) {
    expect_small_run_to_work();
    EXPECT_GE(reported("cannot allocate "), iso::index{1} << 50);
    EXPECT_EQ(reported("in fields and "), 0);
    iso::index const before = reported("Isotach holds ");
    {
        auto const held = bytes_field(1 << 30);
        EXPECT_NEAR(reported("Isotach holds ") - before, 1 << 30, 4096);
        EXPECT_NEAR(reported(" has "), free_bytes(), 64 << 20);
    }
    EXPECT_EQ(reported("Isotach holds "), before);
    expect_small_run_to_work();
}

/// The levels keep three scans as temporaries at once, and one level of a fourth.
inline constexpr iso::stencil summed = [](auto a, auto b, auto c, auto d) { return a() + b() + c() + d(); };
inline constexpr auto three_temporaries = [](auto u) {
    auto const a = running_sum<k>(u);
    auto const b = running_sum<k>(a);
    auto const c = running_sum<k>(b);
    return summed(iso::last_level(k, a), iso::last_level(k, b), iso::last_level(k, c),
                  iso::last_level(k, running_sum<k>(c)));
};

TEST(gpu_memory, that_lacks_room_for_a_third_temporary_refuses_and_leaks_nothing) {
    constexpr iso::index each = 1 << 30;
    box const ground{0, 1024, 0, 1024, 0, 1};
    auto out = make(iso::cuda{}, ground);
    auto const one = make(iso::cuda{}, ground, [](int, int, int) { return 1; });
    auto const run = [&](int levels) {
        box const cells{0, 1024, 0, 1024, 0, levels};
        iso::run<three_temporaries>(iso::cuda{}, domain_of(cells), iso::into(iso::on(domain_of(ground), out)),
                                    view_of(one.origin(), cells, {1, one.stride(j), 0}));
    };
    run(1);
    elements_of(out).fill(sentinel);
    auto const ballast = bytes_field(reported(" has ") - 5 * each / 2);
    iso::index const before = free_bytes();
    EXPECT_TRUE(is_refused([&] { run(128); }, {"cuda_failure_test.cu", "temporaries", "bytes free", "Isotach holds"}));
    EXPECT_TRUE(is_untouched(out));
    EXPECT_GE(free_bytes(), before);

    run(64);
    EXPECT_TRUE(
        holds(out, ground, [](int, int, int) { return 64 + 64 * 65 / 2 + 64 * 65 * 66 / 6 + 64 * 65 * 66 * 67 / 24; }));
    // This fits only once the pool has given back that run's temporaries.
    EXPECT_NO_THROW(bytes_field(2 * each));
}

TEST(gpu_errors, of_other_code_are_neither_blamed_on_a_run_nor_cleared) {
    auto const u = make(iso::cuda{}, small.grown(depth, depth), ramp);
    auto out = make(iso::cuda{}, small);
    void* nothing = nullptr;
    ASSERT_EQ(cudaMalloc(&nothing, std::size_t{1} << 50), cudaErrorMemoryAllocation);
    iso::run<deep_average>(iso::cuda{}, domain_of(small), iso::into(out), u);
    iso::cuda{}.wait();
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
    EXPECT_TRUE(holds(out, small, ramp));
}

/// These leave CUDA unusable, so each has a process of its own.
struct gpu_crash : testing::Test {
    gpu_crash() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

    static void exit_with_refusal(auto const& work) {
        auto out = make(iso::cuda{}, small);
        std::fputs(is_refused([&] { work(out), iso::cuda{}.wait(); }).message(), stderr);
        std::_Exit(0);
    }
};

inline constexpr auto stray =
    iso::column(k, iso::unchecked, [] ISOTACH_HOST_DEVICE(auto, auto out, auto level) { out[level()] = 1; });

TEST_F(gpu_crash, names_the_recent_launches) {
    auto const work = [](auto& out) {
        iso::run<increment>(iso::cuda{}, domain_of(small), iso::into(out), out);
        iso::run<stray>(iso::cuda{}, domain_of(small), iso::into(out), 1000000000);
    };
    EXPECT_EXIT(
        exit_with_refusal(work), testing::ExitedWithCode(0),
        "illegal.*checked backend.*a column kernel at .*cuda_failure_test.cu:[0-9]+, a stencil at .*failure_test");
}

TEST_F(gpu_crash, is_avoided_by_the_checked_backend) {
    auto out = make(iso::cuda{}, small);
    EXPECT_TRUE(
        is_refused([&] { iso::run<stray>(iso::checked<iso::cuda>{}, domain_of(small), iso::into(out), 1000000000); },
                   {"k = 1000000000", "[0, 2)"}));
    EXPECT_TRUE(is_untouched(out));
    expect_small_run_to_work();
}

__global__ void write_to(int* place) { *place = 1; }

TEST_F(gpu_crash, of_other_code_is_not_blamed_on_a_stencil) {
    auto const work = [](auto& out) {
        iso::run<increment>(iso::cuda{}, domain_of(small), iso::into(out), out);
        iso::cuda{}.wait();
        write_to<<<1, 1>>>(nullptr);
        cudaStreamSynchronize(nullptr);
        iso::run<increment>(iso::cuda{}, domain_of(small), iso::into(out), out);
    };
    EXPECT_EXIT(exit_with_refusal(work), testing::ExitedWithCode(0), "earlier work.*None of Isotach's");
}

inline constexpr double weights[] = {1, 2, 3};
constexpr double weight_of(auto n) { return weights[n % 3]; }
inline constexpr auto tabled = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out) {
    for (int const n : levels) out[n] *= weight_of(n);
});

TEST_F(gpu_crash, by_a_namespace_scope_table_names_that_cause) {
    auto const work = [](auto& out) { iso::run<tabled>(iso::cuda{}, domain_of(small), iso::into(out)); };
    EXPECT_EXIT(exit_with_refusal(work), testing::ExitedWithCode(0), "namespace-scope table.*a column kernel at");
}

inline constexpr iso::stencil weighted = [](auto u) { return weights[1] * u(); };

TEST_F(gpu_crash, by_one_entry_of_such_a_table_names_that_cause) {
    auto const work = [](auto& out) { iso::run<weighted>(iso::cuda{}, domain_of(small), iso::into(out), out); };
    EXPECT_EXIT(exit_with_refusal(work), testing::ExitedWithCode(0), "namespace-scope table.*a stencil at");
}

[[gnu::noinline]] inline double only_on_the_host(double x) { return x + std::rand(); }
constexpr double unmarked_helper(auto x) { return only_on_the_host(x); }
inline constexpr auto dropped = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out) {
    for (int const n : levels) out[n] = unmarked_helper(n);
});

TEST(gpu_errors, from_code_that_nvcc_dropped_are_found_by_the_checked_backend) {
    auto out = iso::make_field<double>(iso::checked<iso::cuda>{}, domain_of(small));
    EXPECT_TRUE(is_refused([&] { iso::run<dropped>(iso::checked<iso::cuda>{}, domain_of(small), iso::into(out)); },
                           {"unwritten", "constexpr helper"}));
}

}  // namespace tests::cuda_failures
