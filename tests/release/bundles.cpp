// Bundles, blocks, tables and scans with one body. Never edit this to follow a break; see README.md.
#include "release/model.hpp"

namespace release::bundles {

ISOTACH_BUNDLE(water, liquid, ice);

struct constants {
    double threshold = 2;
    bool is_on = true;
    ISOTACH_MEMBERS(threshold, is_on);
};

inline constexpr auto freeze =
    iso::scan(iso::forward(i), iso::initial(0.0), [](auto below, auto w, auto table, auto c) {
        water now{w.liquid() + below, w.ice()};
        iso::when(now.liquid > c.threshold, iso::into(now), [&] { now.ice += table[1] + table.at(i, 0)(); });
        auto const is_small = iso::iterate<2>(iso::into(now.liquid), [&] { return (now.liquid /= 2) < 1; });
        return iso::tuple(iso::where(is_small, 0, now.liquid), now);
    });

inline constexpr auto step = [](auto w, auto table, auto c) {
    auto const next = iso::choose(c.is_on, freeze(w, table, c), iso::map(difference, w));
    return iso::tuple(next, next.ice);
};

using row = iso::field<double, iso::host_memory, decltype(four)>;

inline constexpr auto slopes = [](auto w) { return iso::map(difference, w); };
static_assert(iso::reach_with<slopes, 0, water<row>>.lo(i) == -1);

TEST(release, bundles) {
    numbers both{1, 8, 2, 0, 10, 20, 30, 40}, entries{0.25, 0.5};
    auto const [liquid, ice] =
        iso::slices<2>(iso::view(both.data(), iso::domain{i.range(0, 4), j.range(0, 2)}, {1, 4}), j);
    auto next = iso::make_fields<water<row>>(serial, four);
    double const total = iso::run<step>(serial, four, iso::into(next, iso::op::sum), water{liquid, ice},
                                        iso::lookup(line(entries), i), constants{});
    EXPECT_EQ(numbers(next.liquid.origin(), next.liquid.origin() + 4), (numbers{0.5, 2, 1, 0.5}));
    EXPECT_EQ(numbers(next.ice.origin(), next.ice.origin() + 4), (numbers{10, 20.75, 30.75, 40}));
    EXPECT_EQ(total, 101.5);
    EXPECT_STREQ(next.ice.name(), "ice");
}

}  // namespace release::bundles
