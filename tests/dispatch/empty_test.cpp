// With nothing to write, an operation returns before it checks, allocates or asks for anything.
#include "support/allocations.hpp"
#include "support/counting.hpp"

namespace tests::emptiness {

constexpr box full{0, 9, 0, 5, 0, 3};

BACKEND_SUITE(nothing_to_write);

TYPED_TEST(nothing_to_write, allocates_and_writes_nothing) {
    TypeParam const backend;
    auto out = make(backend, full);
    auto const in = make(backend, full, ramp);
    for (box const empty : empty_boxes(full)) {
        EXPECT_EQ(allocations_in([&] { write_nothing(backend, empty, out, in); }), 0) << empty;
        EXPECT_TRUE(is_untouched(out)) << empty;
    }
}

TYPED_TEST(nothing_to_write, is_not_refused_for_overlap_or_for_empty_fields) {
    TypeParam const backend;
    auto both = make(backend, full);
    decltype(both) unallocated;
    for (box const empty : empty_boxes(full)) {
        auto hollow = make(backend, empty);
        EXPECT_NO_THROW(write_nothing(backend, empty, both, both)) << empty;
        EXPECT_NO_THROW(write_nothing(backend, empty, hollow, unallocated)) << empty;
        EXPECT_NO_THROW(iso::copy(backend, iso::into(hollow), unallocated)) << empty;
    }
}

TYPED_TEST(nothing_to_write, includes_the_halo_of_an_interior_that_is_empty_across_it) {
    TypeParam const backend;
    auto u = make(backend, full.grown(2, 2));
    auto const fill = [&](box interior) {
        iso::fill_halo(backend, domain_of(interior), iso::into(u), iso::periodic(i), iso::periodic(j));
    };
    for (box const empty : empty_boxes(full)) {
        EXPECT_EQ(allocations_in([&] { fill(empty); }), 0) << empty;
        EXPECT_TRUE(is_untouched(u)) << empty;
    }
}

TYPED_TEST(nothing_to_write, asks_for_no_origin_or_stride) {
    TypeParam const backend;
    foreign<> const to(full, {});
    foreign<> const from(full, {}, ramp);
    int calls = 0;
    counting_sid out{to.view.origin(), full, &calls};
    counting_sid const in{from.view.origin(), full, &calls};
    for (box const empty : empty_boxes(full)) {
        iso::run<identity>(backend, domain_of(empty), iso::into(out), in);
        iso::copy(backend, domain_of(empty), iso::into(out), in);
    }
    EXPECT_EQ(calls, 0);

    iso::run<identity>(backend, domain_of(full), iso::into(out), in);
    EXPECT_GT(calls, 0);
    EXPECT_TRUE(holds(to.view, full, ramp));
}

}  // namespace tests::emptiness
