// Many simulated ranks in one thread, each of which runs the library's own code on a stack of its own.
#pragma once

#include <cstdint>
#include <functional>

namespace tests::simulated {

/// What a rank has done, or the most that any has.
struct usage {
    std::int64_t messages = 0, bytes = 0;  // Sent and received.
    std::int64_t collectives = 0, collective_bytes = 0;
    std::int64_t peak_memory = 0;  // From `new`.
};

/// Runs `work(rank)` on each.
void on_ranks(int count, std::function<void(int)> const& work);

/// Gives what this rank has used since its last call.
usage used();

}  // namespace tests::simulated
