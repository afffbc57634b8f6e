// Mesh stencils with scans, pieces, levels, reductions and column kernels.
#include "meshes.hpp"

namespace tests::meshes::mixed {

BACKEND_SUITE(mesh_columns);

/// The first 6 edges are a boundary zone in two pieces, and the last level has nothing above it.
inline constexpr auto zoned = iso::piecewise(
    iso::first(edge, 2), [](auto, auto, auto given) { return given(); }, iso::first(edge, 6),
    [](auto, auto, auto given) { return given(); }, iso::elsewhere,
    [](auto ends, auto p, auto) { return p(ends[1]) - p(ends[0]); });
inline constexpr auto upper = iso::piecewise(
    iso::last(k), [](auto flux) { return flux(); }, iso::elsewhere, [](auto flux) { return flux(k + 1); });
inline constexpr auto integral = iso::scan(
    iso::forward(k), [](auto c2e, auto flux) { return iso::sum_over(c2e, flux); },
    [](auto below, auto c2e, auto flux) { return 0.5 * below + iso::sum_over(c2e, flux); });
inline constexpr iso::stencil across = [](auto ends, auto w, auto total) { return w(ends[0]) - total(ends[1]); };
inline constexpr auto continuity = [](auto c2e, auto ends, auto p, auto given) {
    auto const w = integral(c2e, upper(zoned(ends, p, given)));
    return across(ends, w, iso::last_level(k, w));
};

template <class Order, class Backend>
void expect_continuity() {
    mesh<Backend> const grid(75);
    int const levels = 21;
    auto const flux = [&](int e, int y) {
        y = std::min(y + 1, levels - 1);
        return e < 6 ? noise(2)(e, y, 0) : noise(1)(grid.ends_of(e, 1), y, 0) - noise(1)(grid.ends_of(e, 0), y, 0);
    };
    auto const w = [&](int c, int top) {
        number total = 0;
        for (int y = 0; y <= top; ++y) total = total / 2 + grid.edges_of.sum(c, [&](int e, int) { return flux(e, y); });
        return total;
    };
    auto const expected = [&](int e, int y, int) {
        return w(grid.ends_of(e, 0), y) - w(grid.ends_of(e, 1), levels - 1);
    };
    Backend const backend;
    auto const p = make_on<Order>(backend, cell, span(0, 75, levels), noise(1));
    auto const given = make_on<Order>(backend, edge, span(0, 6, levels), noise(2));
    auto const whole = Order::on(edge, span(0, grid.edges, levels), k);
    for (box const inner : {span(0, grid.edges, levels), span(50, 61, 9, 4)}) {
        auto out = make_on<Order>(backend, edge, span(0, grid.edges, levels));
        iso::run<continuity>(backend, Order::on(edge, inner, k).within(whole), iso::into(out), grid.c2e, grid.ends, p,
                             given);
        backend.wait();
        EXPECT_TRUE(elements_along(out, edge, k).holds(inner, expected, rounding<double>));
        if (inner.x0 == 0) continue;
        auto const run = [&] {
            iso::run<continuity>(backend, Order::on(edge, inner, k), iso::into(out), grid.c2e, grid.ends, p, given);
        };
        EXPECT_TRUE(is_refused(run, {"a piecewise stencil along edge exists only on the whole domain, [50, 61)"}));
    }
}

TYPED_TEST(mesh_columns, scans_pieces_and_levels) { expect_continuity<mesh_first, TypeParam>(); }
TEST(mesh_columns_planned, scans_along_the_first_dimension) { expect_continuity<levels_first, tuned_backend>(); }

/// Each array is read on some of the levels only, and a branch reads weights that are the same on all.
inline constexpr auto layered = iso::piecewise(
    iso::first(k, 2), [](auto, auto, auto a, auto, auto, auto) { return a(); },           //
    iso::last(k), [](auto, auto, auto, auto b, auto c, auto) { return b() * c(k - 1); },  //
    iso::elsewhere,
    [](auto c2e, auto weights, auto, auto, auto c, auto flux) {
        auto sum = c(k - 2) + iso::sum_over(c2e, [&](auto e) { return flux(e, k + 1); });
        iso::when(c() > 0, iso::into(sum), [&] { sum += iso::sum_over(c2e, weights, flux); });
        return sum + weights(slot + 1) * iso::if_present(c2e[iso::where(c() > 0, 0, 2)], flux, 7);
    });

template <class Order>
void expect_layered(int levels, std::size_t n) {
    auto const backend = varied<tuned_backend>(n);
    mesh<tuned_backend> const grid(70);
    auto const weights = make_on<mesh_first>(backend, cell, span(0, 70, 3), noise(2), "weights", slot);
    auto const a = make_on<Order>(backend, cell, span(0, 70, 2), noise(3));
    auto const b = make_on<Order>(backend, cell, span(0, 70, levels, levels - 1), noise(4));
    formula const either_sign = [](int x, int y, int) { return noise(5)(x, y, 0) - noise(6)(x, y, 0); };
    auto const c = make_on<Order>(backend, cell, span(0, 70, levels - 1), either_sign);
    auto const flux = make_on<Order>(backend, edge, span(0, grid.edges, levels, 2), noise(1));
    auto const expected = [&](int x, int y, int) -> number {
        if (y < 2) return noise(3)(x, y, 0);
        if (y == levels - 1) return noise(4)(x, y, 0) * either_sign(x, y - 1, 0);
        bool const is_positive = either_sign(x, y, 0) > 0;
        int const chosen = grid.edges_of(x, is_positive ? 0 : 2);
        return either_sign(x, y - 2, 0) + plain_outflow(grid.edges_of, noise(2), noise(1))(x, y, 0) * is_positive +
               grid.edges_of.sum(x, [&](int e, int) { return noise(1)(e, y + 1, 0); }) +
               noise(2)(x, 1, 0) * (chosen == missing ? 7 : noise(1)(chosen, y, 0));
    };
    box const inner = span(int(n), 67, levels);
    auto out = make_on<Order>(backend, cell, span(0, 70, levels));
    iso::run<layered>(backend, Order::on(cell, inner, k), iso::into(out), grid.c2e, weights, a, b, c, flux);
    backend.wait();
    EXPECT_TRUE(elements_along(out, cell, k).holds(inner, expected, rounding<double>)) << levels;
}

TEST(mesh_columns_planned, guard_their_ends_and_keep_their_neighbours_between) {
    std::size_t n = 0;
    for (int const levels : {3, 4, 9, 19, 45}) {
        expect_layered<mesh_first>(levels, n);
        expect_layered<levels_first>(levels, n++);
    }
}

inline constexpr iso::stencil total = [](auto c2e, auto flux) { return iso::sum_over(c2e, flux); };
inline constexpr auto zoned_total = [](auto c2e, auto ends, auto p, auto given) {
    return total(c2e, zoned(ends, p, given));
};

/// The piece lies on another location than the domain, so the connectivities say where that starts.
TYPED_TEST(mesh_columns, reductions) {
    TypeParam const backend;
    mesh<TypeParam> const grid(700);
    auto const p = make_on<mesh_first>(backend, cell, span(0, 700, 9), noise(1));
    auto const given = make_on<mesh_first>(backend, edge, span(0, 6, 9), noise(2));
    box const inner = span(1, 693, 9);
    number sum = 0;
    number most = -99;
    int most_at = 0;
    inner.for_each([&](int c, int y, int) {
        number const here = grid.edges_of.sum(c, [&](int e, int) {
            return e < 6 ? noise(2)(e, y, 0) : noise(1)(grid.ends_of(e, 1), y, 0) - noise(1)(grid.ends_of(e, 0), y, 0);
        });
        sum += here;
        if (here > most) most = here, most_at = c;
    });
    auto const [found, at] =
        iso::reduce<zoned_total>(backend, mesh_first::on(cell, inner, k), iso::tuple(iso::op::sum, iso::op::argmax),
                                 grid.c2e, grid.ends, p, given);
    EXPECT_EQ(found, sum);
    EXPECT_EQ(at[cell], most_at);
}

inline constexpr iso::column gathering{k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto c2e, auto flux) {
                                           for (int const n : levels) {
                                               out[n] = 0;
                                               for (int const s : c2e.indices(slot))
                                                   if (c2e[s] != iso::no_neighbour) out[n] += flux.at(edge, c2e[s])[n];
                                           }
                                       }};

TYPED_TEST(mesh_columns, a_column_kernel_reads_the_indices) {
    TypeParam const backend;
    mesh<TypeParam> const grid(40);
    auto out = make_on<levels_first>(backend, cell, span(0, 40, 6));
    iso::run<gathering>(backend, out.bounds(), iso::into(out), grid.c2e,
                        make_on<levels_first>(backend, edge, span(0, grid.edges, 6), noise(1)));
    backend.wait();
    EXPECT_TRUE(elements_along(out, cell, k)
                    .holds(span(0, 40, 6), plain_outflow(grid.edges_of, [](int, int, int) { return 1; }, noise(1))));
}

}  // namespace tests::meshes::mixed
