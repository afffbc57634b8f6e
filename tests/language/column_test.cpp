// Column kernels against plain loops. Tests share kernels and argument types, to keep the compile time down.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/allocations.hpp"
#include "support/counting.hpp"
#include "support/refusal.hpp"

namespace tests::columns {

inline constexpr iso::dimension<"tracer"> tracer;
inline constexpr iso::dimension<"entry"> entry;

/// A share of each level's water drops one level, as many times as `steps` says. `flux` gets the sum through each face.
inline constexpr auto fall = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q, auto flux, auto rain,
                                                                   auto steps, auto share, auto wet, auto leaving) {
    static_assert(std::is_same_v<decltype(share()), float> && std::is_same_v<decltype(steps()), double>);
    for (int n : flux.indices(k)) flux[n] = 0;
    if (steps() == 0) return;
    for (int step = 0; step < steps(); ++step) {
        leaving[levels.hi()] = 0;
        for (int n : levels) wet[n] = static_cast<char>(q[n] > 0.25);
        for (int n : levels.reversed()) {
            leaving[n] = wet[n] ? share[n] * q[n] : 0;
            q[n] += leaving[n + 1] - leaving[n];
            flux[n] += leaving[n];
        }
        rain() += leaving[levels.lo()];
    }
});

void run_fall(auto const& backend, auto const& where, auto q, auto flux, auto rain, auto steps) {
    iso::run<fall>(backend, where, iso::into(q, flux, rain), steps, 0.5F, iso::scratch<char>(),
                   iso::scratch<double>(k.range(where.lo(k), where.hi(k) + 1)));
}

box faces_of(box cells) { return {cells.x0, cells.x1, cells.y0, cells.y1, cells.z0, cells.z1 + 1}; }
box ground_of(box cells) { return {cells.x0, cells.x1, cells.y0, cells.y1, 0, 1}; }
number steps_at(int x, int y, int /*z*/) { return (x + 2 * y + 1000) % 4; }

/// The one level of a view, without k.
auto surface(auto const& view) {
    iso::domain const bounds{i.range(view.bounds().lo(i), view.bounds().hi(i)),
                             j.range(view.bounds().lo(j), view.bounds().hi(j))};
    return iso::view<tested_memory>(view.origin(), bounds, {view.stride(i), view.stride(j)}, view.name());
}

/// Arrays for `fall`, with a horizontal halo.
struct shower {
    box cells;
    layout shape{};
    box all = cells.grown(1, 0);
    foreign<> q{all, shape, noise(1), "q"};
    foreign<> flux{faces_of(all), shape, sentinel, "flux"};
    foreign<> rain{ground_of(all), shape, sentinel, "rain"};
    foreign<> steps{ground_of(all), {}, steps_at, "steps"};

    void run(auto const& backend, auto const& where) const {
        run_fall(backend, where, q.view, flux.view, surface(rain.view), surface(steps.view));
        backend.wait();
    }

    void expect_plain_result() const {
        formula const start = noise(1);
        std::vector<std::vector<double>> waters, throughs;
        ground_of(cells).for_each([&](int x, int y, int) {
            int const count = cells.z1 - cells.z0;
            std::vector<double> column(count);
            std::vector<double> sum(count + 1);
            for (int n = 0; n < count; ++n) column[n] = double(start(x, y, cells.z0 + n));
            for (int step = 0; step < steps_at(x, y, 0); ++step)
                for (int n = 0; n < count; ++n) {
                    double const drop = column[n] > 0.25 ? column[n] / 2 : 0;
                    column[n] -= drop;
                    sum[n] += drop;
                    if (n > 0) column[n - 1] += drop;
                }
            waters.push_back(column);
            throughs.push_back(sum);
        });
        auto const place = [&](int x, int y) { return x - cells.x0 + (y - cells.y0) * (cells.x1 - cells.x0); };
        EXPECT_TRUE(elements_of(q.view).holds(
            cells, [&](int x, int y, int z) { return waters[place(x, y)][z - cells.z0]; }, 0, start));
        EXPECT_TRUE(holds(flux.view, faces_of(cells),
                          [&](int x, int y, int z) { return throughs[place(x, y)][z - cells.z0]; }));
        EXPECT_TRUE(holds(rain.view, ground_of(cells),
                          [&](int x, int y, int) { return sentinel(x, y, 0) + throughs[place(x, y)][0]; }));
        EXPECT_TRUE(q.gaps_are_untouched() && flux.gaps_are_untouched() && rain.gaps_are_untouched());
    }
};

BACKEND_SUITE(column_kernel);

TYPED_TEST(column_kernel, matches_plain_loops_at_any_height_and_width) {
    std::size_t turn = 0;
    for (box const cells :
         {box{0, 13, 0, 7, 0, 1}, box{-3, 30, 2, 5, -1, 1}, box{0, 131, 0, 3, 5, 142}, box{1, 4, 0, 2, 0, 100000},
          box{1, 2, 0, 1, 0, 9}, box{0, 1, 0, 700, 0, 3}, box{0, 257, -9, 40, 0, 2}}) {
        SCOPED_TRACE(cells);
        shower const arrays{cells};
        arrays.run(varied<TypeParam>(turn++), domain_of(cells));
        arrays.expect_plain_result();
    }
}

TYPED_TEST(column_kernel, takes_any_layout) {
    for (layout const& shape : foreign_layouts()) {
        SCOPED_TRACE(shape.name);
        shower const arrays{{-2, 17, 1, 6, 3, 10}, shape};
        arrays.run(TypeParam{}, domain_of(arrays.cells));
        arrays.expect_plain_result();
    }
}

TYPED_TEST(column_kernel, runs_on_parts_that_hold_whole_columns) {
    shower const arrays{{0, 9, 0, 5, 0, 6}};
    auto const whole = domain_of(arrays.cells);
    EXPECT_TRUE(is_refused([&] { arrays.run(TypeParam{}, domain_of({0, 9, 0, 5, 0, 3}).within(whole)); },
                           {"whole columns, [0, 6) along k", "[0, 3)"}));
    for (box const part : {box{0, 4, 0, 5, 0, 6}, box{4, 9, 0, 5, 0, 6}})
        arrays.run(TypeParam{}, domain_of(part).within(whole));
    arrays.expect_plain_result();
}

TYPED_TEST(column_kernel, allocates_only_in_its_first_run) {
    shower const arrays{{0, 40, 0, 9, 0, 137}};
    auto const run = [&] { arrays.run(TypeParam{}, domain_of(arrays.cells)); };
    run();
    EXPECT_EQ(allocations_in(run), 0);
}

TYPED_TEST(column_kernel, does_nothing_on_an_empty_domain) {
    shower const arrays{{0, 9, 0, 5, 0, 3}};
    auto const null = view_of<double>(nullptr, {}, {});
    for (box const empty : empty_boxes(arrays.cells)) {
        auto const run = [&] {
            arrays.run(TypeParam{}, domain_of(empty));
            run_fall(TypeParam{}, domain_of(empty), null, null, surface(null), surface(null));
        };
        EXPECT_EQ(allocations_in(run), 0) << empty;
    }
    EXPECT_TRUE(is_untouched(arrays.flux.view));
}

TYPED_TEST(column_kernel, refuses_before_it_writes) {
    shower const arrays{{0, 9, 0, 5, 0, 6}};
    box const cells = arrays.cells;
    auto const q = arrays.q.view;
    auto const flux = arrays.flux.view;
    auto const rain = surface(arrays.rain.view);
    auto const steps = surface(arrays.steps.view);
    auto const refused = [&](box where, auto a, auto b, auto c, auto d, std::vector<std::string> const& words) {
        return is_refused([&] { run_fall(TypeParam{}, domain_of(where), a, b, c, d); }, words);
    };
    EXPECT_TRUE(refused(faces_of(cells), q, flux, rain, steps,
                        {"column_test.cpp:", "output 1 \"q\" must cover [0, 7) along k, but has [0, 6)"}));
    EXPECT_TRUE(refused(cells, q, flux, rain, iso::view(steps, iso::domain{i.range(0, 9), j.range(1, 5)}),
                        {"input 1 \"steps\" must cover [0, 5) along j"}));
    EXPECT_TRUE(refused(cells, q, flux, rain, rain, {"output 3 \"rain\" overlaps input 1", "each field once"}));
    EXPECT_TRUE(refused(cells, q, q, rain, steps, {"output 1 \"q\" overlaps output 2"}));
    // The top face is outside the domain, but the body can reach it.
    EXPECT_TRUE(refused(cells, q, flux, rain, surface(iso::view(flux, domain_of({0, 9, 0, 5, 6, 7}))),
                        {"output 2 \"flux\" overlaps input 1"}));
    EXPECT_TRUE(refused(cells, view_of(q.origin(), cells, {1, 9, 0}), flux, rain, steps, {"overlaps itself"}));
    EXPECT_TRUE(refused(cells, view_of<double>(nullptr, cells, {1, 9, 45}), flux, rain, steps, {"null"}));
    EXPECT_TRUE(refused({0, 9, 0, 5, 0, 1 << 30}, q, flux, rain, steps, {"within 2^30", "the domain"}));
    EXPECT_TRUE(is_untouched(flux));
    arrays.run(TypeParam{}, domain_of(cells));
    arrays.expect_plain_result();
}

struct alignas(32) parcel {
    float amount;
    int origin;
};

/// Reverses each tracer along i, and adds a table's entry and the positions. The table is searched from its far end.
inline constexpr auto mirror =
    iso::column(i, [] ISOTACH_HOST_DEVICE(auto cells, auto q, auto table, auto x, auto y, auto parcels) {
        for (int m : q.indices(tracer))
            for (int n : cells) parcels.at(i, n)[m] = {q.at(tracer, m)[n], x[n]};
        for (int m : q.indices(tracer))
            for (int n : cells) {
                parcel const from = parcels.at(tracer, m)[cells.lo() + cells.hi() - 1 - n];
                int const place = iso::clamp(from.origin, table.indices(entry).lo(), table.indices(entry).hi() - 1);
                bool const aligned = reinterpret_cast<std::uintptr_t>(&from) % alignof(parcel) == 0;
                q.at(i, n).at(tracer, m)() = aligned ? from.amount + std::sqrt(table.at(tracer, m)[place]) + y() : -1;
            }
    });

void run_mirror(auto const& backend, box cells, iso::index room) {
    iso::domain const where{j.range(cells.y0, cells.y1), i.range(cells.x0, cells.x1)};
    auto const tracers = tracer.range(cells.z0, cells.z1);
    auto q =
        iso::make_field<float>(backend, iso::domain{i.range(cells.x0, cells.x1), tracers, j.range(cells.y0, cells.y1)});
    auto table = iso::make_field<float>(backend, iso::domain{entry.range(-1, 4)});
    if (!cells.empty()) elements_along(q, i, j, tracer).fill(ramp);
    elements_along(table, entry).fill([](int n, int, int) { return (n + 2) * (n + 2); });
    iso::run<mirror>(backend, where, iso::into(q), table, iso::position(i), iso::position(j),
                     iso::scratch<parcel>(tracers, i.range(cells.x0, cells.x0 + room)));
    backend.wait();
    if (cells.empty()) return;
    EXPECT_TRUE(elements_along(q, i, j, tracer).holds(cells, [&](int x, int y, int z) {
        int const from = cells.x0 + cells.x1 - 1 - x;
        return ramp(from, y, z) + std::clamp(from, -1, 3) + 2 + y;
    }));
}

TYPED_TEST(column_kernel, takes_tracers_tables_and_positions_along_any_dimension) {
    run_mirror(TypeParam{}, {-3, 8, 2, 39, 1, 4}, 11);
    run_mirror(TypeParam{}, {-3, 8, 2, 39, 0, 0}, 11);
}

TYPED_TEST(column_kernel, bounds_its_scratch) {
    // All 1000 columns at once would need 96 GB.
    run_mirror(varied<TypeParam>(0), {0, 5, 0, 1000, 0, 3}, 1000000);
    EXPECT_TRUE(is_refused([] { run_mirror(TypeParam{}, {0, 5, 0, 1, 0, 99}, 1000000000); }, {"input 4", "2^40"}));
}

/// Sorts by insertion.
inline constexpr auto sort = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q) {
    for (int top : levels)
        for (int n = top; n > levels.lo() && q[n] < q[n - 1]; --n) {
            auto const lower = q[n];
            q[n] = q[n - 1];
            q[n - 1] = lower;
        }
});

TYPED_TEST(column_kernel, runs_a_single_column_and_keeps_to_its_levels) {
    TypeParam const backend;
    auto q = iso::make_field<int>(backend, iso::domain{k.range(0, 9)});
    auto const falling = [](int n, int, int) { return 20 - n; };
    elements_along(q, k).fill(falling);
    iso::run<sort>(backend, iso::domain{k.range(2, 7)}, iso::into(q));
    backend.wait();
    EXPECT_TRUE(elements_along(q, k).holds({2, 7, 0, 1, 0, 1}, [](int n, int, int) { return 12 + n; }, 0, falling));
}

/// Moves each level by `up`, reads `down` levels lower, and goes through scratch at `place`.
inline constexpr auto move_body = [] ISOTACH_HOST_DEVICE(auto levels, auto to, auto from, auto up, auto down,
                                                         auto place, auto spare) {
    for (int const n : levels) {
        spare[place()] = from[n - down()];
        to[n + up()] = spare[place()];
    }
};
inline constexpr auto move = iso::column(k, move_body);
inline constexpr auto trusting_move = iso::column(k, iso::unchecked, move_body);

TYPED_TEST(column_kernel, a_stray_index_touches_nothing_and_is_refused) {
    auto const backend = varied<TypeParam>(0);
    box const cells{0, 70, 0, 5, 0, 6};
    auto all = make(backend, cells.grown(0, 0, 2));
    auto const to = view_of(all.origin() + 2 * all.stride(k), cells, {1, all.stride(j), all.stride(k)});
    auto const from = make(backend, cells.grown(0, 0, 1), ramp);
    auto const run = [&](int up, int down, std::int64_t place) {
        iso::run<move>(backend, domain_of(cells), iso::into(to), from, up, down, place, iso::scratch<double>());
        backend.wait();
    };
    EXPECT_TRUE(is_refused([&] { run(-1, 0, 0); }, {"column_test.cpp", "output 1 at k = -1", "[0, 6)"}));
    EXPECT_TRUE(is_refused([&] { run(0, 2, 0); }, {"input 1 at k = -2", "[-1, 7)"}));
    EXPECT_TRUE(is_refused([&] { run(0, 0, std::int64_t{1} << 32); }, {"input 5 at k = 4294967296"}));
    EXPECT_TRUE(is_untouched(all));
    EXPECT_TRUE(is_refused([&] { run(1, 0, 0); }, {"output 1 at k = 6"}));
    EXPECT_EQ(elements_of(all).read()(0, 0, 6), sentinel(0, 0, 6));

    run(0, 1, 5);
    EXPECT_TRUE(holds(all, cells, [](int x, int y, int z) { return ramp(x, y, z - 1); }));
    iso::run<trusting_move>(backend, domain_of(cells), iso::into(to), from, 0, -1, 0, iso::scratch<double>());
    EXPECT_TRUE(holds(all, cells, [](int x, int y, int z) { return ramp(x, y, z + 1); }));
}

inline constexpr auto forgetful = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto to, auto spare) {
    for (int const n : levels) {
        to[n] = iso::isnan(spare[n]);
        spare[n] = 1;
    }
});

TYPED_TEST(column_kernel, finds_nan_in_its_scratch_and_not_an_earlier_columns_values) {
    TypeParam const backend;
    box const cells{0, 70, 0, 5, -1, 6};
    auto out = make(backend, cells);
    iso::run<forgetful>(backend, domain_of(cells), iso::into(out), iso::scratch<float>());
    EXPECT_TRUE(holds(out, cells, [](int, int, int) { return 1; }));
}

/// The guard must keep the search from the level above the top.
inline constexpr auto cloud_top = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q) {
    static_assert(std::is_same_v<decltype(iso::log(q[0])), float>);
    int n = levels.lo();
    while (n < levels.hi() && iso::log(q[n]) > 0) ++n;
    q[iso::cast<int>(iso::floor(iso::sqrt(q[0])))] = float(n);
});

TYPED_TEST(column_kernel, gets_plain_numbers_from_functions) {
    TypeParam const backend;
    auto q = iso::make_field<float>(backend, iso::domain{k.range(0, 9)});
    iso::copy(backend, iso::into(q), 5);
    iso::run<cloud_top>(backend, q.bounds(), iso::into(q));
    backend.wait();
    EXPECT_EQ(elements_along(q, k).read()(2, 0, 0), 9);
}

/// With this many arrays a GPU shares their offsets, if they are laid out alike. It leaves every third level as it is.
inline constexpr auto weighted =
    iso::column(k, iso::registers<64>, [] ISOTACH_HOST_DEVICE(auto levels, auto sum, auto q) {
        for (int n : levels)
            for (int m = 0; m < 16 && n % 3 != 0; ++m) sum[n + 1] += (m + 1) * q[m][n];
    });

TYPED_TEST(column_kernel, takes_many_long_arrays_that_are_laid_out_alike_or_not) {
    box const cells{-1, 70, 0, 3, 2, 22};
    box const lower{-1, 70, 0, 3, 1, 23};
    int n = 0;
    for (box const other : {cells, faces_of(cells), lower, cells.grown(1, 0)}) {
        auto const backend = varied<TypeParam>(n++);
        foreign<> const sum(faces_of(cells), {}, noise(1));
        foreign<float> const a(cells, {}, [](int x, int y, int z) { return x + (100 * y) + (z * z); });
        foreign<float> const b(other, {}, [](int x, int y, int z) { return (x * z) - y; });
        auto const u = a.view;
        iso::run<weighted>(backend, domain_of(cells), iso::into(sum.view),
                           std::array{u, u, u, u, u, u, u, u, u, b.view, u, u, u, u, u, u});
        backend.wait();
        auto const expected = [](int x, int y, int face) {
            int const z = face - 1;
            return noise(1)(x, y, face) + (z < 2 || z % 3 == 0 ? 0 : 126 * (x + 100 * y + z * z) + 10 * (x * z - y));
        };
        EXPECT_TRUE(holds(sum.view, faces_of(cells), expected, rounding<double>));
        EXPECT_TRUE(sum.gaps_are_untouched());
    }
}

inline constexpr auto by_pointer = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto q, auto stride) {
    auto* element = &out[levels.lo()];
    for (int n : levels) element[(n - levels.lo()) * stride()] = 2 * q[n];
});

TYPED_TEST(column_kernel, can_step_a_pointer_by_its_outputs_own_stride) {
    box const cells{0, 300, 0, 3, 1, 25};
    TypeParam const backend{};
    foreign<> const out(cells, {}, noise(1));
    foreign<> const q(cells, {}, noise(2));
    iso::run<by_pointer>(backend, domain_of(cells), iso::into(out.view), q.view, iso::index{out.view.stride(k)});
    backend.wait();
    EXPECT_TRUE(holds(out.view, cells, [](int x, int y, int z) { return 2 * noise(2)(x, y, z); }, 0));
}

#ifndef __CUDACC__
TEST(column_kernel_on_a_user_backend, needs_only_a_loop_over_points) {
    int launches = 0;
    shower const arrays{{0, 40, 0, 9, 0, 2000}};
    for (box const empty : empty_boxes(arrays.cells)) arrays.run(counting_backend{&launches}, domain_of(empty));
    EXPECT_EQ(launches, 0);
    arrays.run(counting_backend{&launches}, domain_of(arrays.cells));
    EXPECT_GT(launches, 1);
    arrays.expect_plain_result();
}
#endif

}  // namespace tests::columns
