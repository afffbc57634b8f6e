// The sizes of a CPU's caches, as the system reports them.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/environment.hpp>

#include <unistd.h>

#include <bit>
#include <cstdio>

namespace isotach::detail {

/// The sizes that stand where the system does not say.
struct cache_sizes {
    double second = 1 << 20;  // A core's own, in bytes.
    double last = 32 << 20;   // One of those that cores share.
    int sharing = 1 << 20;    // The processors on one of those,
    int processors = 1;       // and in all.

    /// What `threads` can count on, in each of `processes`. A large last cache also serves cores that are not ours.
    constexpr double for_team(int threads, int processes) const {
        double const one = min_of(last, (24 << 20) + last / 4);
        double const all = one * max_of(processors / sharing, 1);
        return min_of(one * max_of(threads / sharing, 1), all / processes) + second * threads;
    }
};

/// `folder` is as Linux's for a processor. `sysconf` would give the last caches of a whole socket together.
inline cache_sizes caches_listed_in(char const* folder) {
    cache_sizes found;
    found.processors = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    for (int number = 0;; ++number) {
        // Calls `take` with each number in a file, and returns whether there was one.
        auto const read = [&](char const* name, char const* format, auto const& take) {
            char path[512];
            std::snprintf(path, sizeof path, "%s/index%d/%s", folder, number, name);
            std::FILE* const file = std::fopen(path, "re");
            if (file == nullptr) return false;
            for (unsigned value = 0; std::fscanf(file, format, &value) == 1;) take(value);
            return std::fclose(file) == 0;
        };
        unsigned level = 0;
        double bytes = 0;
        int sharing = 0;
        if (!read("level", "%u", [&](unsigned value) { level = value; })) return found;
        read("size", "%uK", [&](unsigned value) { bytes = 1024.0 * value; });
        read("shared_cpu_map", "%x,", [&](unsigned value) { sharing += std::popcount(value); });
        if (level == 2 && bytes > 0) found.second = bytes;
        if (level == 3 && bytes > 0 && sharing > 0) found.last = bytes, found.sharing = sharing;
    }
}

inline cache_sizes const& caches() {
    static cache_sizes const own = [] {
        cache_sizes found = caches_listed_in("/sys/devices/system/cpu/cpu0/cache");
#ifdef _SC_LEVEL2_CACHE_SIZE
        // This one also works in a sandbox that hides the folder.
        if (long const bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) found.second = static_cast<double>(bytes);
#endif
        return found;
    }();
    return own;
}

}  // namespace isotach::detail
