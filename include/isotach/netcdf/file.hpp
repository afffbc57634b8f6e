// An open file of the NetCDF C library, whose status codes become refusals that name the file.
// The library is not safe for threads, so a process has one such file at a time.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/float_modes.hpp>

#include <dlfcn.h>
#include <netcdf.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace isotach::detail::netcdf {

/// What the messages of one call start with, as in `cannot load "restart.nc"`.
struct file_call {
    char const* verb;
    std::filesystem::path path;
    call_site site;

    template <class Error = error>
    [[noreturn, gnu::cold]] void fail(std::string const& cause) const {
        refuse<Error>(site, "cannot %s \"%.800s\": %s", verb, path.c_str(), cause.c_str());
    }

    /// The path without links. It is absolute, so NetCDF cannot take it for a URL.
    std::filesystem::path resolved() const {
        if (path.empty() || path.native().find('\0') != std::string::npos) fail("that is no path");
        std::error_code status;
        std::filesystem::path found = std::filesystem::absolute(path, status);
        if (!status) found = std::filesystem::weakly_canonical(found, status);
        if (status) fail(status.message());
        if (found.native().find('\\') != std::string::npos)
            fail("NetCDF would take the backslash in its path for a slash");
        return found;
    }
};

inline std::string in_quotes(std::string const& name) { return '"' + name + '"'; }

class netcdf_file {
public:
    explicit netcdf_file(file_call const& call) : call_(call) {
        // NetCDF stops HDF5 from printing the errors that it expects, but only on the first thread that calls it.
        using set_printer = int (*)(std::int64_t, void*, void*);
        if (void* const found = dlsym(RTLD_DEFAULT, "H5Eset_auto2"))
            reinterpret_cast<set_printer>(found)(0, nullptr, nullptr);
    }
    netcdf_file(netcdf_file const&) = delete;
    netcdf_file& operator=(netcdf_file const&) = delete;
    ~netcdf_file() {
        if (id_ >= 0) nc_close(id_);
    }

    /// These three return NetCDF's status.
    int create(std::filesystem::path const& path) { return kept_if_open(nc_create(path.c_str(), NC_NETCDF4, &id_)); }
    int open(std::filesystem::path const& path) { return kept_if_open(nc_open(path.c_str(), NC_NOWRITE, &id_)); }
    int close() { return nc_close(std::exchange(id_, -1)); }

    int id() const { return id_; }

    void check(int status, std::string const& failure = "NetCDF failed") const {
        if (status == NC_ENOMEM) call_.fail<out_of_memory>(failure + " for lack of memory");
        if (status != NC_NOERR) call_.fail(failure + " (" + nc_strerror(status) + ")");
    }

    bool has(int variable, char const* attribute) const {
        return nc_inq_attid(id_, variable, attribute, nullptr) == NC_NOERR;
    }

    /// An attribute, if it is one number.
    std::optional<double> number(int variable, char const* attribute) const {
        std::size_t length = 0;
        double found = 0;
        if (nc_inq_attlen(id_, variable, attribute, &length) != NC_NOERR || length != 1 ||
            nc_get_att_double(id_, variable, attribute, &found) != NC_NOERR)
            return {};
        return found;
    }

    /// An attribute, if it is text of either of NetCDF's kinds, or else "".
    std::string text(int variable, char const* attribute) const {
        nc_type type = NC_NAT;
        std::size_t length = 0;
        std::string found;
        if (nc_inq_att(id_, variable, attribute, &type, &length) != NC_NOERR) return found;
        if (type == NC_CHAR) {
            found.resize(length);
            check(nc_get_att_text(id_, variable, attribute, found.data()));
        } else if (char* held = nullptr; type == NC_STRING && length == 1) {
            check(nc_get_att_string(id_, variable, attribute, &held));
            if (held != nullptr) found = held;
            nc_free_string(1, &held);
        }
        return found.substr(0, found.find('\0'));
    }

    void put_text(int variable, char const* attribute, std::string const& text) const {
        check(nc_put_att_text(id_, variable, attribute, text.size(), text.data()));
    }

    /// Each variable would otherwise hold many megabytes until the file is closed.
    void set_cache(int variable, std::size_t bytes) const {
        check(nc_set_var_chunk_cache(id_, variable, bytes, 1009, 1));
    }

private:
    [[gnu::visibility("default")]] static std::mutex& library_mutex() {
        static constinit std::mutex shared;
        return shared;
    }

    int kept_if_open(int status) {
        if (status != NC_NOERR) id_ = -1;
        return status;
    }

    std::lock_guard<std::mutex> lock_{library_mutex()};
    default_float_modes modes_;  // HDF5 computes with NaNs as it starts.
    file_call const& call_;
    int id_ = -1;
};

}  // namespace isotach::detail::netcdf
