// A refusal names the argument, what was needed, what was found and the caller's line. It writes nothing, and the
// next valid call works.
#include <array>
#include <string>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::refusals {

constexpr box inner{0, 9, 0, 7, 0, 5};
constexpr std::array sides{&box::x0, &box::x1, &box::y0, &box::y1, &box::z0, &box::z1};

inline box one_short(box bounds, int side) {
    bounds.*sides[side] += side % 2 == 0 ? 1 : -1;
    return bounds;
}

/// The range of `bounds` that has `side` as an end.
inline std::string range_text(box bounds, int side) {
    int const low = side - side % 2;
    return '[' + std::to_string(bounds.*sides[low]) + ", " + std::to_string(bounds.*sides[low + 1]) + ')';
}

template <auto const& Program>
void expect_needs_halo(auto const& backend, int halo, formula const& expected) {
    box const needed = inner.grown(halo, halo, halo);
    auto out = make(backend, inner, sentinel, "result");
    for (int side = 0; side < 6; ++side) {
        box const found = one_short(needed, side);
        auto const thin = make(backend, found, ramp, "thin");
        auto const call = [&] { iso::run<Program>(backend, domain_of(inner), iso::into(out), thin); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "thin", range_text(needed, side), range_text(found, side)}));
        EXPECT_TRUE(is_untouched(out));
    }
    auto const wide = make(backend, needed, ramp);
    iso::run<Program>(backend, domain_of(inner), iso::into(out), wide);
    EXPECT_TRUE(holds(out, inner, expected));
}

BACKEND_SUITE(refusal);

TYPED_TEST(refusal, of_a_halo_one_point_short_on_any_side) { expect_needs_halo<star>(TypeParam{}, 1, star_of(ramp)); }

inline constexpr iso::stencil diagonal = [](auto u) { return u(i + 1, j + 1, k + 1) + u(i - 1, j - 1, k - 1); };
inline constexpr auto two_diagonals = [](auto u) { return diagonal(diagonal(u)); };

TYPED_TEST(refusal, of_a_halo_that_only_two_chained_stages_exceed) {
    expect_needs_halo<two_diagonals>(TypeParam{}, 2, [](int x, int y, int z) { return 4 * ramp(x, y, z); });
}

inline constexpr auto two_outputs = [](auto u) { return iso::tuple(identity(u), increment(u)); };

TYPED_TEST(refusal, of_a_small_second_output_leaves_the_first) {
    TypeParam const backend;
    auto const u = make(backend, inner, ramp);
    auto first = make(backend, inner);
    for (int side = 0; side < 6; ++side) {
        box const found = one_short(inner, side);
        auto small = make(backend, found, sentinel, "small");
        auto const call = [&] { iso::run<two_outputs>(backend, domain_of(inner), iso::into(first, small), u); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "small", range_text(inner, side), range_text(found, side)}));
        EXPECT_TRUE(is_untouched(first));
        EXPECT_TRUE(is_untouched(small));
    }
}

TYPED_TEST(refusal, of_one_field_as_two_outputs) {
    TypeParam const backend;
    auto const u = make(backend, inner, ramp);
    auto twice = make(backend, inner, sentinel, "twice");
    auto const call = [&] { iso::run<two_outputs>(backend, domain_of(inner), iso::into(twice, twice), u); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "twice"}));
    EXPECT_TRUE(is_untouched(twice));

    auto other = make(backend, inner);
    iso::run<two_outputs>(backend, domain_of(inner), iso::into(twice, other), u);
    EXPECT_TRUE(holds(twice, inner, ramp));
}

TYPED_TEST(refusal, of_a_field_that_was_never_allocated) {
    TypeParam const backend;
    auto out = make(backend, inner);
    decltype(out) none;
    EXPECT_TRUE(is_refused([&] { iso::run<increment>(backend, domain_of(inner), iso::into(out), none); }));
    EXPECT_TRUE(is_refused([&] { iso::run<increment>(backend, domain_of(inner), iso::into(none), out); }));
    EXPECT_TRUE(is_untouched(out));
}

inline constexpr iso::stencil forward_sum = [](auto u) { return u(i + 1) + u(j + 1) + u(i + 1, j + 1); };
inline constexpr auto sum_of_copy = [](auto u) { return forward_sum(identity(u)); };

TYPED_TEST(refusal, of_an_output_read_at_an_offset_through_a_temporary) {
    TypeParam const backend;
    for (box const plane : {box{0, 8, 0, 8, 0, 1}, box{0, 130, 0, 19, 0, 1}}) {
        box const all = plane.grown(1, 1);
        auto both = make(backend, all, ramp, "both");
        auto const call = [&] { iso::run<sum_of_copy>(backend, domain_of(plane), iso::into(both), both); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "both"}));
        EXPECT_TRUE(holds(both, all, ramp));

        auto out = make(backend, all);
        iso::run<sum_of_copy>(backend, domain_of(plane), iso::into(out), both);
        EXPECT_TRUE(holds(out, plane, [](int x, int y, int z) { return 3 * ramp(x, y, z) + 202; }));
    }
}

TYPED_TEST(refusal, of_the_same_memory_under_other_indices) {
    box const cube{0, 6, 0, 6, 0, 6};
    foreign<> const array(cube.grown(1, 0), {}, ramp, "target");
    double* const corner = array.view.origin() + 1;
    for (auto const& alias :
         {view_of(corner + 1, cube, {1, 8, 48}, "alias"), view_of(corner, cube, {8, 1, 48}, "alias"),
          view_of(corner + 5, cube, {-1, 8, 48}, "alias"), view_of(corner, cube, {1, 0, 48}, "alias")}) {
        auto const call = [&] { iso::run<increment>(TypeParam{}, domain_of(cube), iso::into(array.view), alias); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "target", "alias"}));
    }
    EXPECT_TRUE(holds(array.view, cube.grown(1, 0), ramp));
}

TYPED_TEST(refusal, of_an_output_that_overlaps_itself) {
    foreign<> const in(inner, {}, ramp);
    foreign<> const memory(inner, {});
    for (stride_list const strides : {stride_list{0, 9, 63}, {1, 8, 63}, {1, 9, 0}, {1, 9, 62}, {3, 2, 40}}) {
        auto const folded = view_of(memory.view.origin(), inner, strides, "folded");
        auto const call = [&] { iso::run<increment>(TypeParam{}, domain_of(inner), iso::into(folded), in.view); };
        EXPECT_TRUE(is_refused(call, {previous_line(), "folded"}));
    }
    EXPECT_TRUE(is_untouched(memory.view));
}

TYPED_TEST(refusal, of_a_null_or_misaligned_view) {
    foreign<> const in(inner, {}, ramp);
    foreign<> const memory(inner.grown(0, 0, 1), {});
    auto* const odd = reinterpret_cast<double*>(reinterpret_cast<char*>(memory.view.origin()) + 4);
    for (double* const origin : {static_cast<double*>(nullptr), odd}) {
        auto const call = [&] {
            auto const out = view_of(origin, inner, {1, 9, 63}, "stray");
            iso::run<increment>(TypeParam{}, domain_of(inner), iso::into(out), in.view);
        };
        EXPECT_TRUE(is_refused(call, {"stray"}));
    }
    EXPECT_TRUE(is_untouched(memory.view));
}

}  // namespace tests::refusals
