// Opening a file that may be anything. NetCDF has one status for most faults, so this looks at the first bytes itself
// to tell a missing, a cut and a foreign file apart.
#pragma once

#include <isotach/netcdf/file.hpp>
#include <isotach/netcdf/format.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace isotach::detail::netcdf {

/// Refuses unless the file starts as NetCDF does, and is as long as it says.
inline void require_whole(std::filesystem::path const& path, file_call const& call) {
    std::error_code status;
    auto const kind = std::filesystem::status(path, status);
    if (status) call.fail(status.message());
    if (!is_regular_file(kind)) call.fail("that is not a plain file");
    std::uintmax_t const size = file_size(path, status);
    if (status) call.fail(status.message());
    if (size == 0) call.fail("it is empty");

    char start[64]{};
    std::FILE* const stream = std::fopen(path.c_str(), "rb");
    if (stream == nullptr) call.fail(std::generic_category().message(errno));
    std::string_view const head(start, std::fread(start, 1, sizeof start, stream));
    std::fclose(stream);
    if (head.starts_with("CDF")) return;
    if (!std::string_view("\211HDF\r\n\032\n").starts_with(head.substr(0, 8))) call.fail("it is not a NetCDF file");

    // HDF5's superblock has the file's length, at a place that depends on its version and the size of its addresses.
    std::string const cut = "it has been cut, and has only " + std::to_string(size);
    if (head.size() < sizeof start) call.fail(cut + " bytes");
    int const superblock = static_cast<unsigned char>(start[8]);
    if (superblock > 3 || start[superblock < 2 ? 13 : 9] != 8) return;
    int const place = superblock == 0 ? 40 : superblock == 1 ? 44 : 28;
    std::uint64_t length = 0;
    for (int n = 7; n >= 0; --n) length = length << 8 | static_cast<unsigned char>(start[place + n]);
    if (size < length) call.fail(cut + " of its " + std::to_string(length) + " bytes");
}

/// Opens a file of a version that this release reads.
inline void open_saved(netcdf_file& file, file_call const& call) {
    std::filesystem::path const path = call.resolved();
    require_whole(path, call);
    file.check(file.open(path), "it is damaged, or another program is writing it");
    if (!file.has(NC_GLOBAL, version_attribute))
        call.fail(std::string("Isotach did not save it, or it has lost its attribute ") + version_attribute);
    double const found = file.number(NC_GLOBAL, version_attribute).value_or(0);
    if (!(found >= 1 && found < 1e9) || found != static_cast<int>(found))
        call.fail(std::string("its attribute ") + version_attribute + " is no version");
    if (found > file_version)
        call.fail("it has version " + std::to_string(static_cast<int>(found)) +
                  " of the format, and this Isotach reads up to " + std::to_string(file_version) +
                  "; use a newer release");
    int format = 0;
    file.check(nc_inq_format(file.id(), &format));
    if (format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC)
        call.fail("it has been converted to NetCDF-3, where a cut would not show; save it as NetCDF-4");
}

}  // namespace isotach::detail::netcdf
