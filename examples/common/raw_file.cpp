#include "common/raw_file.hpp"

#include <bit>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

namespace examples {
namespace {

static_assert(std::endian::native == std::endian::little, "raw files need a byte swap on this machine");

void require_good(std::ios const& file, std::string const& action, std::filesystem::path const& path) {
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot " + action + " " + path.string());
}

}  // namespace

void write_raw(std::filesystem::path const& path, std::span<double const> values) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<char const*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
    file.close();
    require_good(file, "write", path);
}

void require_writable(std::filesystem::path const& path) {
    std::error_code ignored;
    bool const existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
    require_good(std::ofstream(path, std::ios::app), "write", path);
    if (!existed) std::filesystem::remove(path);
}

void prepare_dump(std::filesystem::path const& folder, std::initializer_list<char const*> names) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw std::system_error(error, "--dump: cannot make the folder '" + folder.string() + "'");
    for (char const* name : names) require_writable(folder / name);
}

}  // namespace examples
