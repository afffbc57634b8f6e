// 200 parameters and 100 fields in one run.
#include "support/fields.hpp"

namespace tests::large_bundles {

#define TEN(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define HUNDRED(p) \
    TEN(p##0), TEN(p##1), TEN(p##2), TEN(p##3), TEN(p##4), TEN(p##5), TEN(p##6), TEN(p##7), TEN(p##8), TEN(p##9)
#define MEMBERS(...) ISOTACH_MEMBERS(__VA_ARGS__)
#define BUNDLE(...) ISOTACH_BUNDLE(__VA_ARGS__)

struct parameters {
    double HUNDRED(a);
    int HUNDRED(n);
    MEMBERS(HUNDRED(a), HUNDRED(n));
};

BUNDLE(state, HUNDRED(q));

#undef BUNDLE
#undef MEMBERS
#undef HUNDRED
#undef TEN

constexpr void add_members(auto& sum, auto const& members, auto const& term) {
    iso::map([&](auto const& member) { sum += term(member); }, members);
}

inline constexpr iso::stencil total = [](auto s, auto c) {
    auto sum = s.q42(i + 1) * c.a07;
    add_members(sum, s, [](auto const& q) { return q(); });
    add_members(sum, c, [](auto number) { return number; });
    return sum;
};

TEST(large_bundle, has_200_parameters_and_100_fields) {
    tuned_backend const backend;
    box const all{0, 19, 0, 3, 0, 2};
    auto const bounds = domain_of(all.grown(1, 0));
    auto s = iso::make_fields<state<iso::field<double, tested_memory, decltype(bounds)>>>(backend, bounds);
    parameters c{};
    int count = 0;
    iso::map([&](auto& member) { member = ++count; }, c);
    iso::map([&](auto& q) { elements_of(q).fill([n = ++count](int x, int y, int z) { return n * ramp(x, y, z); }); },
             s);
    auto out = make(backend, all);
    iso::run<total>(backend, domain_of(all), iso::into(out), s, c);
    EXPECT_TRUE(holds(out, all, [](int x, int y, int z) {
        return 243 * ramp(x + 1, y, z) * 8 + (201 + 300) * 50 * ramp(x, y, z) + 201 * 100;
    }));
}

}  // namespace tests::large_bundles
