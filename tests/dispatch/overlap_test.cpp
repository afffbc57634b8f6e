// The overlap check against brute force, on random pairs of views of one array.
#include <array>
#include <cstddef>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::overlaps {

struct placement {
    std::ptrdiff_t origin;
    stride_list strides;

    std::vector<std::ptrdiff_t> addresses(box bounds) const {
        std::vector<std::ptrdiff_t> all;
        bounds.for_each(
            [&](int x, int y, int z) { all.push_back(origin + x * strides[0] + y * strides[1] + z * strides[2]); });
        return all;
    }
};

struct overlap : testing::Test {
    int draw(int lo, int hi) { return lo + int(random() % unsigned(hi - lo + 1)); }
    box draw_box() { return {0, draw(1, 4), 0, draw(1, 4), 0, draw(1, 3)}; }

    /// Runs `out = in + 1`, checks the verdict and the whole array, and tallies the outcome.
    void check(box bounds, placement out, placement in) {
        auto const written = out.addresses(bounds);
        auto const read = in.addresses(bounds);
        std::set<std::ptrdiff_t> const distinct(written.begin(), written.end());
        bool shared = false;
        for (std::ptrdiff_t const address : read) shared = shared || distinct.contains(address);
        bool const unsafe = distinct.size() != written.size() || (shared && written != read);

        std::vector<double> data(1024);
        std::iota(data.begin(), data.end(), 0.0);
        std::vector<double> want = data;
        auto const refusal = is_refused([&] {
            iso::run<increment>(iso::naive{}, domain_of(bounds),
                                iso::into(view_of(&data[out.origin], bounds, out.strides)),
                                view_of(&data[in.origin], bounds, in.strides));
        });
        std::string const inputs =
            testing::PrintToString(std::tuple(bounds, out.origin, out.strides, in.origin, in.strides));
        if (!refusal) {
            ASSERT_FALSE(unsafe) << "accepted: " << inputs;
            for (std::size_t n = 0; n < written.size(); ++n) want[written[n]] = double(read[n] + 1);
            ++accepted;
        } else if (unsafe) {
            ++refused;
        } else {
            ASSERT_NE(std::string(refusal.message()).find("irregular"), std::string::npos)
                << refusal.message() << inputs;
            ++undecided;
        }
        ASSERT_TRUE(data == want) << inputs;
    }

    std::mt19937 random{2024};
    int accepted = 0, refused = 0, undecided = 0;
};

TEST_F(overlap, never_accepts_a_shared_element_and_says_when_it_cannot_decide) {
    auto const draw_placement = [&] { return placement{draw(480, 540), {draw(-5, 5), draw(-20, 20), draw(-60, 60)}}; };
    for (int trial = 0; trial < 10000; ++trial) {
        box const bounds = draw_box();
        placement const out = draw_placement();
        ASSERT_NO_FATAL_FAILURE(check(bounds, out, trial % 8 == 0 ? out : draw_placement()));
    }
    EXPECT_GT(accepted, 1000);
    EXPECT_GT(refused, 1000);
}

TEST_F(overlap, always_decides_for_boxes_and_components_of_one_array) {
    for (int trial = 0; trial < 10000; ++trial) {
        box const bounds = draw_box();
        int const components = draw(1, 3);
        std::array const extents{bounds.x1, bounds.y1, bounds.z1};
        placement out{draw(0, components - 1), {}};
        placement in{draw(0, components - 1), {}};
        std::ptrdiff_t stride = components;
        for (int n = 0; n < 3; ++n) {
            int const axis = (trial + n) % 3;
            int const spare = draw(0, 3);
            bool const reversed = draw(0, 3) == 0;
            for (placement* const part : {&out, &in}) {
                part->origin += stride * (draw(0, spare) + (reversed ? extents[axis] - 1 : 0));
                part->strides[axis] = reversed ? -stride : stride;
            }
            stride *= extents[axis] + spare;
        }
        ASSERT_NO_FATAL_FAILURE(check(bounds, out, in));
    }
    EXPECT_EQ(undecided, 0);
    EXPECT_GT(accepted, 1000);
    EXPECT_GT(refused, 1000);
}

TEST_F(overlap, counts_bytes_when_element_sizes_differ) {
    std::vector<double> data(16, 5);
    iso::domain const row{i.range(0, 4)};
    auto const wide = iso::view(data.data(), row, {2});
    auto const run_from_byte = [&](int first, int stride) {
        auto const* const bytes = reinterpret_cast<unsigned char const*>(data.data());
        iso::run<increment>(iso::naive{}, row, iso::into(wide), iso::view(bytes + first, row, {stride}));
    };
    EXPECT_TRUE(is_refused([&] { run_from_byte(7, 16); }));
    EXPECT_TRUE(is_refused([&] { run_from_byte(0, 2); }));
    EXPECT_EQ(data, std::vector<double>(16, 5));
    run_from_byte(9, 16);
    EXPECT_EQ(data[6], 1);
}

}  // namespace tests::overlaps
