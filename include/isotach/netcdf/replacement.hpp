// Replacing a file in one step. The new one grows under a hidden name in the same folder, reaches the disk, and is then
// renamed, so the final name only ever has a whole file.
#pragma once

#include <isotach/netcdf/file.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

namespace isotach::detail::netcdf {

class replacement {
public:
    explicit replacement(file_call const& call) : call_(call), target_(call.resolved()) {
        std::error_code ignored;
        auto const old = std::filesystem::status(target_, ignored);
        if (!target_.has_filename() || (exists(old) && !is_regular_file(old))) call.fail("that is not a plain file");
        // A process on another machine may have the same number.
        for (int attempt = 0; descriptor_ < 0; ++attempt) {
            partial_ = target_.parent_path() /
                       (".isotach-" + std::to_string(getpid()) + "-" + std::to_string(attempt) + ".partial");
            mode_t const mode = exists(old) ? static_cast<mode_t>(old.permissions()) | 0600 : 0666;
            descriptor_ = ::open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0777);
            if (descriptor_ < 0 && errno != EEXIST) fail("no file can be made in its folder", errno);
        }
    }
    replacement(replacement const&) = delete;
    replacement& operator=(replacement const&) = delete;
    ~replacement() {
        ::close(descriptor_);
        if (!is_done_) ::unlink(partial_.c_str());
    }

    std::filesystem::path const& partial() const { return partial_; }

    /// Refuses unless the file can grow by so much. HDF5 cannot close a file that has run out of room.
    void reserve(double bytes) const {
        struct stat now{};
        if (fstat(descriptor_, &now) != 0) fail("its new file is lost", errno);
        rlimit limit{};
        if (bytes > 0x1p62 ||
            (getrlimit(RLIMIT_FSIZE, &limit) == 0 && now.st_size + bytes > static_cast<double>(limit.rlim_cur)))
            fail("there is no room for it", EFBIG);
#ifdef __linux__
        if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, now.st_size, static_cast<off_t>(bytes)) == 0) return;
        if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail("there is no room for it", errno);
#endif
        // Not every file system can set room aside.
        std::error_code unknown;
        auto const room = std::filesystem::space(partial_, unknown);
        if (!unknown && room.capacity > 0 && static_cast<double>(room.available) < bytes)
            fail("there is no room for it", ENOSPC);
    }

    /// For a file that is closed. It takes the old one's permissions.
    void finish() {
        struct stat found{};
        // This gives back what was reserved and not used.
        if (fstat(descriptor_, &found) != 0 || ftruncate(descriptor_, found.st_size) != 0)
            fail("its new file is lost", errno);
        if (::stat(target_.c_str(), &found) == 0) fchmod(descriptor_, found.st_mode & 0777);
        if (fsync(descriptor_) != 0 && errno != EINVAL) fail("it did not reach the disk", errno);
        if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail("the new file cannot take that name", errno);
        is_done_ = true;
        // If this fails, a crash of the machine still leaves one whole file or the other.
        if (int const folder = ::open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
            fsync(folder);
            ::close(folder);
        }
    }

private:
    [[noreturn]] void fail(char const* what, int code) const {
        call_.fail(what + (" (" + std::generic_category().message(code) + ")"));
    }

    file_call const& call_;
    std::filesystem::path target_, partial_;
    int descriptor_ = -1;
    bool is_done_ = false;
};

}  // namespace isotach::detail::netcdf
