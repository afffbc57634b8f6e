// What only the openmp backend has: a thread count, and loops for two makes of processor.
#include <omp.h>

#include <isotach/explain/explain.hpp>
#include <string>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::openmp_backend {

constexpr box inner{-1, 300, 0, 203, 0, 3};

TEST(openmp, reports_its_thread_count) {
    EXPECT_EQ(iso::openmp{3}.threads(), 3);
    EXPECT_EQ(iso::openmp{}.threads(), omp_get_max_threads());
}

TEST(openmp, refuses_a_negative_thread_count) {
    EXPECT_TRUE(is_refused([] { static_cast<void>(iso::openmp{-2}); }, {"-2"}));
}

TEST(openmp, gives_the_same_bits_with_any_thread_count) {
    auto const u = make(iso::openmp{}, inner.grown(depth, depth),
                        [](int x, int y, int z) { return double(noise(1)(x, y, z)) / 3; });
    auto serial = make(iso::naive{}, inner);
    iso::run<deep_average>(iso::naive{}, domain_of(inner), iso::into(serial), u);
    table const want = elements_of(serial).read();
    for (int const threads : {1, 2, 3, 7, 64}) {
        auto out = make(iso::openmp{threads}, inner);
        iso::run<deep_average>(iso::openmp{threads}, domain_of(inner), iso::into(out), u);
        EXPECT_TRUE(holds(out, inner, want)) << threads << " threads";
    }
}

TEST(openmp, gives_the_same_on_either_make) {
    iso::openmp const backend{2};
    formula const f = whole_numbers(1);
    // Rows that a reduction takes several at a time, in parts, and singly.
    for (box const all : {box{-1, 500, 0, 19, 0, 3}, box{3, 2500, 0, 11, 0, 2}, box{0, 4100, 0, 1, 0, 1}}) {
        auto const u = make(backend, all.grown(1, 1), f);
        number sum = 0, of_averages = 0;
        all.for_each([&](int x, int y, int z) {
            sum += f(x, y, z);
            of_averages += (f(x - 1, y, z) + f(x + 1, y, z) + f(x, y - 1, z) + f(x, y + 1, z)) / 4;
        });
        for (int make_tried = 0; make_tried < 2; ++make_tried) {
            iso::detail::tunes_for_amd = !iso::detail::tunes_for_amd;
            auto out = make(backend, all.grown(1, 1));
            iso::run<identity>(backend, domain_of(all), iso::into(out), u);
            EXPECT_TRUE(holds(out, all, f)) << all;
            EXPECT_EQ(iso::reduce<identity>(backend, domain_of(all), iso::op::sum, u), sum) << all;
            EXPECT_EQ(iso::reduce<average>(backend, domain_of(all), iso::op::sum, u), of_averages) << all;
        }
    }
}

inline constexpr iso::stencil both_signs = [](auto u) { return iso::tuple(u(), -2 * u()); };

TEST(openmp, sums_in_registers_only_the_points_of_the_domain) {
    formula const f = whole_numbers(2);
    // Rows of less than a pack, of whole packs, and with both ends inside one; and fewer rows than a thread has parts.
    for (box const all :
         {box{1, 3, 0, 1, 0, 1}, box{0, 32, 0, 5, 0, 3}, box{-3, 70, 2, 4, 0, 1}, box{5, 300, 0, 7, 1, 40}}) {
        number sum = 0;
        all.for_each([&](int x, int y, int z) { sum += f(x, y, z); });
        iso::openmp const backend{3};
        auto const u = make(backend, all.grown(2, 1), f);
        auto const foreign = iso::view(u.origin(), u.bounds(), {1, u.stride(j), u.stride(k)});
        auto const sums = iso::tuple(iso::op::sum, iso::op::sum);
        for (auto const [once, twice] : {iso::reduce<both_signs>(backend, domain_of(all), sums, u),
                                         iso::reduce<both_signs>(backend, domain_of(all), sums, foreign)}) {
            EXPECT_EQ(once, sum) << all;
            EXPECT_EQ(twice, -2 * sum) << all;
        }
    }
}

inline constexpr auto sum_from_above =
    iso::scan(iso::backward(k), identity, [](auto above, auto u) { return above + u(); });
inline constexpr auto up_and_down = [](auto u) { return sum_from_above(running_sum<k>(u)); };

TEST(openmp, keeps_the_temporaries_of_a_solver_in_tiles_however_wide_the_domain) {
    iso::openmp const backend{1};
    box const wide{0, 4096, 0, 4, 0, 160};
    auto const u = make(backend, wide);
    auto out = make(backend, wide);
    std::string const plan = iso::explain<up_and_down>(backend, domain_of(wide), iso::into(out), u).text();
    double const bytes = std::stod(plan.substr(plan.rfind(": ") + 2));
    EXPECT_GT(bytes, 0) << plan;
    EXPECT_LT(bytes, iso::detail::caches().second) << plan;
}

/// Two rows, of which the second starts one element further into a cache line.
template <class T>
void expect_followed(int length, int offset) {
    using batch = typename iso::detail::packed<T>::batch;
    constexpr int pitch = 129;
    std::vector<T> buffer(std::size_t{2} * pitch, -1);
    std::vector<T> out(buffer.size(), 0);
    std::vector<T> want = out;
    iso::detail::row_follower<batch, 4> follower(length);
    for (int const row : {0, pitch}) follower.add(&out[row + offset], &buffer[row]);
    for (int x = 0; x < length; ++x) {
        if (x % iso::detail::packed<T>::width == 0) follower.follow(x);
        for (int const row : {0, pitch}) want[row + offset + x] = buffer[row + x] = T(1 + row + x);
    }
    follower.finish();
    iso::detail::finish_streaming();
    EXPECT_EQ(out, want) << length << " from " << offset;
}

TEST(openmp, streams_rows_of_any_length_and_alignment_only_once_they_are_computed) {
    for (int length = 1; length <= 100; ++length) {
        for (int offset = 0; offset < 16; ++offset) {
            expect_followed<float>(length, offset);
            expect_followed<double>(length, offset);
        }
    }
}

TEST(openmp, joins_short_rows_only_where_all_arrays_allow_it) {
    for (box const cells : {box{0, 16, -2, 9, 1, 4}, box{-3, 37, 0, 5, 0, 2}, box{5, 7, 0, 70, 0, 3}}) {
        auto const a = make(iso::openmp{}, cells, whole_numbers(1));
        for (box const wider : {cells, cells.grown(8, 0), cells.grown(0, 1)}) {
            auto const b = make(iso::openmp{}, wider, whole_numbers(2));
            auto out = make(iso::openmp{}, cells.grown(0, 1));
            iso::run<product>(iso::openmp{}, domain_of(cells), iso::into(out), a, b);
            EXPECT_TRUE(holds(
                out, cells, [](int x, int y, int z) { return whole_numbers(1)(x, y, z) * whole_numbers(2)(x, y, z); }))
                << cells << wider;
        }
    }
}

// A nested region usually gets fewer threads than it asks for.
TEST(openmp, runs_inside_a_parallel_region) {
    auto const u = make(iso::openmp{}, inner.grown(depth, depth), ramp);
#pragma omp parallel num_threads(3)
    {
        auto out = make(iso::openmp{4}, inner);
        iso::run<deep_average>(iso::openmp{4}, domain_of(inner), iso::into(out), u);
        EXPECT_TRUE(holds(out, inner, ramp));
    }
}

}  // namespace tests::openmp_backend
