// The sizes of a CPU's caches, from a folder as Linux has it.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <isotach/backend/openmp/caches.hpp>
#include <string>

namespace tests::caches {

using isotach::detail::cache_sizes, isotach::detail::caches_listed_in;

constexpr double megabyte = 1 << 20;

TEST(caches, are_read_by_level_with_the_processors_that_share_the_last) {
    std::filesystem::path const folder = testing::TempDir() + "isotach_caches_" + std::to_string(getpid());
    auto const list = [&](std::string const& name, char const* level, char const* size, char const* processors) {
        std::filesystem::create_directories(folder / name);
        std::ofstream(folder / name / "level") << level << '\n';
        std::ofstream(folder / name / "size") << size << '\n';
        std::ofstream(folder / name / "shared_cpu_map") << processors << '\n';
    };
    list("index0", "1", "48K", "00000001,00000001");
    list("index1", "1", "32K", "00000001,00000001");
    list("index2", "2", "1280K", "00000001,00000001");
    list("index3", "3", "49152K", "000000ff,000000ff");
    cache_sizes const found = caches_listed_in(folder.c_str());
    EXPECT_EQ(found.second, 1.25 * megabyte);
    EXPECT_EQ(found.last, 48 * megabyte);
    EXPECT_EQ(found.sharing, 16);

    std::filesystem::remove_all(folder);
    EXPECT_EQ(caches_listed_in(folder.c_str()).second, cache_sizes{}.second);
    EXPECT_EQ(caches_listed_in(folder.c_str()).last, cache_sizes{}.last);
}

TEST(caches, a_team_counts_on_those_of_its_cores_and_shares_them_with_other_ranks) {
    cache_sizes const chiplets{.second = megabyte, .last = 32 * megabyte, .sharing = 8, .processors = 64};
    EXPECT_EQ(chiplets.for_team(1, 1), 33 * megabyte);
    EXPECT_EQ(chiplets.for_team(16, 1), (64 + 16) * megabyte);
    EXPECT_EQ(chiplets.for_team(1, 64), (4 + 1) * megabyte);
}

}  // namespace tests::caches
