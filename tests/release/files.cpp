// Saving and loading. Never edit this to follow a break; see README.md.
#include <unistd.h>

#include <cstdio>
#include <isotach/netcdf/netcdf.hpp>
#include <string>

#include "release/model.hpp"

namespace release::files {

TEST(release, saving_and_loading) {
    std::string const path = testing::TempDir() + "isotach-release-" + std::to_string(getpid()) + ".nc";
    numbers given{1, 2, 4, 8}, found(4);
    iso::save(serial, path, line(given));
    iso::load(serial, path, iso::into(line(found)));
    std::remove(path.c_str());
    EXPECT_EQ(found, given);
}

}  // namespace release::files
