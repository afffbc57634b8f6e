// A physics scheme is one kernel: a scan, its fluxes on the faces, and what reaches the ground. Against plain loops.
#include <string>

#include <isotach/explain/explain.hpp>

#include "support/programs.hpp"

namespace tests::schemes {

/// With 40 divisions, the scan is a long one.
template <int Divisions>
constexpr auto share_of(auto q) {
    auto share = q;
    for (int n = 0; n < Divisions; ++n) share = (q + n) / (share + (n + 2));
    return share;
}

template <int Divisions>
struct level {
    constexpr auto operator()(auto above, auto q) const {
        auto const leaving = (q() + above) * share_of<Divisions>(q());
        return iso::tuple(leaving, iso::tuple(above - leaving, leaving));
    }
};

inline constexpr auto below_each = iso::piecewise(
    iso::staggered(k), iso::first(k), [](auto f) { return iso::zero_like(f); }, iso::elsewhere,
    [](auto f) { return f(k - 1); });

template <int Divisions>
inline constexpr auto downward = [](auto q, auto fallen) {
    auto const [change, flux] = iso::scan(iso::forward(k), iso::initial(0.0), level<Divisions>{})(q);
    return iso::tuple(change, below_each(flux), fallen + 2 * iso::last_level(k, flux));
};

inline constexpr auto from_above = iso::piecewise(
    iso::last(k), [](auto f) { return iso::zero_like(f); }, iso::elsewhere, [](auto f) { return f(k + 1); });

inline constexpr auto above_each = iso::piecewise(
    iso::staggered(k), iso::last(k), [](auto f) { return iso::zero_like(f); }, iso::elsewhere,
    [](auto f) { return f(); });

template <int Divisions>
inline constexpr auto upward = [](auto q) {
    auto const [change, flux] = iso::scan(iso::backward(k), iso::initial(0.0), level<Divisions>{})(q);
    return iso::tuple(from_above(flux), above_each(flux), iso::first_level(k, flux));
};

/// What leaves level `z` of a scan that starts at `first`.
template <int Divisions>
number leaving(int x, int y, int z, int first, int step) {
    number flux = 0;
    for (int n = first; step * n <= step * z; n += step)
        flux = (noise(1)(x, y, n) + flux) * share_of<Divisions>(static_cast<double>(noise(1)(x, y, n)));
    return flux;
}

auto surface_of(auto const& array) { return iso::sliced(array, k, 0); }

template <int Divisions>
void expect_downward(auto const& backend, box const all, auto&& q, auto&& flux) {
    auto fallen = make(backend, {all.x0, all.x1, all.y0, all.y1, 0, 1}, noise(2));
    box const faces{all.x0, all.x1, all.y0, all.y1, all.z0, all.z1 + 1};
    auto const ground = surface_of(iso::view(fallen));
    iso::run<downward<Divisions>>(backend, domain_of(all), iso::into(q, iso::on(domain_of(faces), flux), ground), q,
                                  ground);
    backend.wait();
    auto const out_of = [&](int x, int y, int z) { return leaving<Divisions>(x, y, z, all.z0, 1); };
    auto const change = [&](int x, int y, int z) { return out_of(x, y, z - 1) - out_of(x, y, z); };
    EXPECT_TRUE(holds(q, all, change, rounding<double>));
    EXPECT_TRUE(holds(flux, faces, [&](int x, int y, int z) { return out_of(x, y, z - 1); }, rounding<double>));
    auto const total = [&](int x, int y, int) { return noise(2)(x, y, 0) + 2 * out_of(x, y, all.z1 - 1); };
    EXPECT_TRUE(holds(fallen, {all.x0, all.x1, all.y0, all.y1, 0, 1}, total, rounding<double>));
}

template <int Divisions>
void expect_upward(auto const& backend, box const all, box const part) {
    box const faces{all.x0, all.x1, all.y0, all.y1, all.z0, all.z1 + 1};
    box const ground{all.x0, all.x1, all.y0, all.y1, 0, 1};
    auto entering = make(backend, all);
    auto flux = make(backend, faces);
    auto fallen = make(backend, ground);
    box const some_faces{part.x0 + 1, part.x1, part.y0, part.y1, all.z0, all.z1 + 1};
    iso::run<upward<Divisions>>(
        backend, domain_of(part).within(domain_of(all)),
        iso::into(entering, iso::on(domain_of(some_faces), flux), surface_of(iso::view(fallen))),
        make(backend, all, noise(1)));
    backend.wait();
    auto const out_of = [&](int x, int y, int z) { return leaving<Divisions>(x, y, z, all.z1 - 1, -1); };
    EXPECT_TRUE(holds(entering, part, [&](int x, int y, int z) { return out_of(x, y, z + 1); }, rounding<double>));
    EXPECT_TRUE(holds(flux, some_faces, out_of, rounding<double>));
    EXPECT_TRUE(holds(
        fallen, {part.x0, part.x1, part.y0, part.y1, 0, 1}, [&](int x, int y, int) { return out_of(x, y, all.z0); },
        rounding<double>));
}

TEST(scheme, goes_down_its_columns_in_place) {
    int n = 0;
    for (box const all : {box{-2, 75, 0, 3, -1, 18}, box{0, 1, 0, 2, 0, 1}}) {
        auto const backend = varied<tuned_backend>(n++);
        box const faces{all.x0, all.x1, all.y0, all.y1, all.z0, all.z1 + 1};
        expect_downward<2>(backend, all, make(backend, all, noise(1)), make(backend, faces));
        for (layout const& shape : foreign_layouts()) {
            foreign<> const q(all, shape, noise(1));
            foreign<> const flux(faces, shape);
            expect_downward<40>(backend, all, q.view, flux.view);
            EXPECT_TRUE(q.gaps_are_untouched() && flux.gaps_are_untouched()) << shape.name;
        }
    }
}

TEST(scheme, goes_up_its_columns_and_writes_parts_of_them) {
    box const all{0, 29, -1, 2, 2, 21};
    for (box const part : {all, box{3, 20, 0, 2, 5, 9}}) {
        expect_upward<2>(tuned_backend{}, all, part);
        expect_upward<40>(tuned_backend{}, all, part);
    }
}

TEST(scheme, is_one_kernel_unless_a_level_goes_to_all_levels) {
    tuned_backend const backend;
    box const all{0, 9, 0, 2, 0, 5};
    auto q = make(backend, all, noise(1));
    auto a = make(backend, all);
    auto b = make(backend, all);
    auto c = make(backend, all);
    auto const plan = [&](auto&& last) {
        return iso::explain<upward<2>>(backend, domain_of(all), iso::into(a, iso::on(domain_of(all), b), last), q)
            .text();
    };
    EXPECT_EQ(plan(surface_of(iso::view(c))).find("kernel 2"), std::string::npos);
    EXPECT_NE(plan(c).find("kernel 2"), std::string::npos);
}

}  // namespace tests::schemes
