// A file that threads and processes share. Writers take turns and replace it whole, so a reader needs no lock and
// sees an old text or a new one, even if a writer dies.
#pragma once

#include <isotach/core/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

namespace isotach::detail {

/// Why a file cannot be read, understood or written, as a clause without the file's name.
struct file_fault : error {
    using error::error;
};

inline void check_system(bool succeeded, char const* action) {
    if (succeeded) return;
    int const cause = errno;
    throw file_fault(std::string("cannot ") + action + ": " + std::generic_category().message(cause));
}

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(Call const& call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

struct open_file {
    int handle;  // Below 0 after a failure, which errno describes.

    /// Without O_NONBLOCK, opening a named pipe would wait for its other end.
    open_file(std::string const& path, int flags)
        : handle(uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666); })) {}
    open_file(open_file const&) = delete;
    open_file& operator=(open_file const&) = delete;
    ~open_file() {
        if (handle >= 0) ::close(handle);
    }
};

inline void require_at_most(std::size_t bytes, std::size_t max_bytes, char const* verb) {
    if (bytes > max_bytes)
        throw file_fault(std::string("it ") + verb + " larger than " + std::to_string(max_bytes) + " bytes");
}

/// A file that does not exist is empty.
inline std::string read_file(std::string const& path, std::size_t max_bytes) {
    open_file const file(path, O_RDONLY);
    if (file.handle < 0 && errno == ENOENT) return "";
    struct stat status{};
    check_system(file.handle >= 0 && ::fstat(file.handle, &status) == 0, "open it");
    if (!S_ISREG(status.st_mode)) throw file_fault(S_ISDIR(status.st_mode) ? "it is a folder" : "it is no plain file");
    std::string text;
    char piece[4096];
    while (auto const count = uninterrupted([&] { return ::read(file.handle, piece, sizeof piece); })) {
        check_system(count > 0, "read it");
        text.append(piece, static_cast<std::size_t>(count));
        require_at_most(text.size(), max_bytes, "is");
    }
    return text;
}

/// Held by one writer at a time. The file stays.
class file_lock {
public:
    explicit file_lock(std::string const& path) : file_(path, flags_for(path)) {
        check_system(file_.handle >= 0, "open its lock file");
        // Lustre can be mounted without flock, and Cray's DVS lacks it.
        if (uninterrupted([&] { return ::flock(file_.handle, LOCK_EX); }) != 0) make_marker(path + ".held");
    }
    file_lock(file_lock const&) = delete;
    file_lock& operator=(file_lock const&) = delete;
    /// Closing would not release the lock if a child that was forked meanwhile holds the same open file.
    ~file_lock() { marker_.empty() ? ::flock(file_.handle, LOCK_UN) : ::rmdir(marker_.c_str()); }

private:
    /// NFS locks only what is open for writing, but another user's lock file may be open only to readers.
    static int flags_for(std::string const& path) {
        return ::access(path.c_str(), W_OK) != 0 && errno == EACCES ? O_RDONLY | O_CREAT : O_RDWR | O_CREAT;
    }

    /// Making a folder is atomic on every file system. A turn takes milliseconds, so an old marker is a dead writer's;
    /// to be wrong about that costs an entry at most. A server's clock can be ahead, so waiting counts as age too.
    void make_marker(std::string const& path) {
        namespace fs = std::filesystem;
        constexpr std::chrono::seconds longest_wait(5), greatest_age(600);
        fs::file_time_type seen;
        auto since = std::chrono::steady_clock::now();
        while (::mkdir(path.c_str(), 0777) != 0) {
            check_system(errno == EEXIST || errno == EINTR, "lock it");
            std::error_code is_gone;
            auto const made = fs::last_write_time(path, is_gone);
            auto const now = std::chrono::steady_clock::now();
            if (std::exchange(seen, made) != made) since = now;
            if (now - since > longest_wait || (!is_gone && fs::file_time_type::clock::now() - made > greatest_age))
                check_system(::rmdir(path.c_str()) == 0 || errno == ENOENT, "remove a dead writer's lock");
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        marker_ = path;
    }

    open_file file_;
    std::string marker_;  // Empty if flock works.
};

/// One writer's turn. The lock is on a file beside the target, since the target itself is replaced.
class file_turn {
public:
    explicit file_turn(std::string const& path) : target_(behind_links(path)), lock_(target_ + ".lock") {}

    std::string const& target() const { return target_; }

    void replace(std::string_view text) const {
        struct stat old{};
        bool const exists = ::stat(target_.c_str(), &old) == 0;
        // Renaming asks only for the folder's permission.
        check_system(!exists || ::access(target_.c_str(), W_OK) == 0, "write it");
        // A name of its own keeps the text whole even on a network whose locks hold only within a machine.
        std::string const temporary = target_ + '.' + std::to_string(::getpid()) + '-' +
                                      std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
        open_file const file(temporary, O_WRONLY | O_CREAT | O_EXCL);
        check_system(file.handle >= 0, "create a file beside it");
        try {
            if (exists) take_permissions(file, old);
            while (!text.empty()) {
                auto const count = uninterrupted([&] { return ::write(file.handle, text.data(), text.size()); });
                check_system(count > 0, "write it");
                text.remove_prefix(static_cast<std::size_t>(count));
            }
            check_system(::fsync(file.handle) == 0, "write it");
            check_system(std::rename(temporary.c_str(), target_.c_str()) == 0, "replace it");
        } catch (...) {
            ::unlink(temporary.c_str());
            throw;
        }
    }

private:
    /// Unlike `weakly_canonical`, this follows a link to a file that does not exist yet.
    static std::string behind_links(std::filesystem::path path) {
        for (int links = 0; links < 40; ++links) {
            std::error_code no_link;
            std::filesystem::path const next = std::filesystem::read_symlink(path, no_link);
            if (no_link) return path.string();
            path = path.parent_path() / next;
        }
        throw file_fault("its symbolic links form a loop");
    }

    /// Only root may keep another's ownership, and only a member of the group may keep that.
    static void take_permissions(open_file const& file, struct stat const& old) {
        [[maybe_unused]] bool const kept = ::fchown(file.handle, old.st_uid, old.st_gid) == 0 ||
                                           ::fchown(file.handle, static_cast<uid_t>(-1), old.st_gid) == 0;
        check_system(::fchmod(file.handle, old.st_mode & 07777) == 0, "keep its permissions");
    }

    std::string target_;
    file_lock lock_;
};

}  // namespace isotach::detail
