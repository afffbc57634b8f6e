// Random programs give the oracle's bits, however the planner cuts them and whatever lanes share.
#include <cstdint>

#include "support/programs.hpp"
#include "support/random_program.hpp"

namespace tests::random_programs {

template <auto const& Program, class T>
void expect_as_naive(auto const& backend, box inner) {
    auto const where = domain_of(inner);
    // Each input has exactly the halo that it needs.
    auto const input = [&](auto reach, unsigned seed) {
        auto field = iso::make_field<T>(iso::naive{}, reach.is_read() ? reach.around(where) : where);
        elements_of(field).fill(whole_numbers(seed));
        return field;
    };
    auto const on_backend = [&](auto const& host) {
        auto field = iso::make_field<T>(backend, host.bounds());
        iso::copy(backend, iso::into(field), host);
        return field;
    };
    auto const u = input(iso::reach<Program, 0>, 1);
    auto const v = input(iso::reach<Program, 1>, 2);
    auto first = make<T>(iso::naive{}, inner);
    auto second = make<T>(iso::naive{}, inner);
    iso::run<Program>(iso::naive{}, where, iso::into(first, second), u, v);

    auto a = make<T>(backend, inner.grown(1, 1));
    auto b = make<T>(backend, inner.grown(1, 1));
    iso::run<Program>(backend, where, iso::into(a, b), on_backend(u), on_backend(v));
    EXPECT_TRUE(holds(a, inner, elements_of(first).read()));
    EXPECT_TRUE(holds(b, inner, elements_of(second).read()));
}

template <std::uint32_t Seed, int Steps, class T>
void expect_seed() {
    SCOPED_TRACE(Seed);
    int n = 0;
    for (box const inner : {box{0, 1, 0, 1, 0, 1}, box{-5, 62, 3, 10, 0, 2}, box{1, 300, 0, 101, -2, 3}})
        expect_as_naive<random_program<Seed, Steps>, T>(varied<tuned_backend>(n++), inner);
}

TEST(random_program, in_double) {
    expect_seed<1, 8, double>();
    expect_seed<2, 12, double>();
}

TEST(random_program, in_float) { expect_seed<3, 8, float>(); }

}  // namespace tests::random_programs
