// What the tests of saving and loading share: a folder that is removed afterwards, and a file's bytes.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <isotach/netcdf/netcdf.hpp>
#include <sstream>
#include <string>
#include <utility>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::files {

using std::filesystem::path;

struct folder {
    path where;

    folder() {
        std::string name = testing::TempDir() + "isotach-XXXXXX";
        where = mkdtemp(name.data());
    }
    folder(folder const&) = delete;
    ~folder() { remove_all(where); }

    long size() const { return std::distance(std::filesystem::directory_iterator(where), {}); }
};

inline std::string bytes_of(path const& file) {
    std::ostringstream all;
    all << std::ifstream(file, std::ios::binary).rdbuf();
    return all.str();
}

inline void write_bytes(path const& file, std::string const& bytes) { std::ofstream(file, std::ios::binary) << bytes; }

/// While it lives, small fields take many slabs.
struct small_slabs {
    iso::index before;

    explicit small_slabs(iso::index bytes) : before(std::exchange(iso::detail::netcdf::max_slab_bytes, bytes)) {}
    small_slabs(small_slabs const&) = delete;
    ~small_slabs() { iso::detail::netcdf::max_slab_bytes = before; }
};

}  // namespace tests::files
