// Where the library's remarks go: to standard error, or to the user's logger. It uses neither <functional> nor
// <mutex>, which would add a tenth to the time that a small model takes to compile.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace isotach {
namespace detail {

inline void (*logger)(std::string_view) = nullptr;

inline void remark(std::string const& line) {
    if (auto* const users = __atomic_load_n(&logger, __ATOMIC_ACQUIRE))
        users(line);
    else
        std::fprintf(stderr, "isotach: %s\n", line.c_str());
}

}  // namespace detail

/// `logger` gets each later remark as one line, without its end. A null one restores standard error.
inline void set_logger(void (*logger)(std::string_view)) {
    __atomic_store_n(&detail::logger, logger, __ATOMIC_RELEASE);
}

}  // namespace isotach
