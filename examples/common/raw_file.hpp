// Files that hold little-endian float64 values and nothing else.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>

namespace examples {

void write_raw(std::filesystem::path const& path, std::span<double const> values);

/// Throws if `write_raw` could not open `path`, so that a long run fails at its start. Changes no file.
void require_writable(std::filesystem::path const& path);

/// Makes the folder of `--dump`, and requires the files `names` in it to be writable.
void prepare_dump(std::filesystem::path const& folder, std::initializer_list<char const*> names);

}  // namespace examples
