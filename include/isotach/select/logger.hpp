// Where the library's remarks go: to standard error, or to the user's logger.
#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace isotach {
namespace detail {

struct log_state {
    std::mutex guard;
    std::function<void(std::string_view)> logger;
    std::string said = "\n";

    static log_state& shared() {
        static log_state state;
        return state;
    }
};

/// Says each line at most once in a process.
inline void remark_once(std::string const& line) {
    log_state& state = log_state::shared();
    std::unique_lock lock(state.guard);
    if (state.said.find('\n' + line + '\n') != std::string::npos) return;
    state.said += line + '\n';
    auto const logger = state.logger;
    lock.unlock();
    if (logger)
        logger(line);
    else
        std::fprintf(stderr, "isotach: %s\n", line.c_str());
}

}  // namespace detail

/// `logger` gets each later remark as one line, without its end. An empty one restores standard error.
inline void set_logger(std::function<void(std::string_view)> logger) {
    auto& state = detail::log_state::shared();
    std::lock_guard const lock(state.guard);
    state.logger = std::move(logger);
}

}  // namespace isotach
