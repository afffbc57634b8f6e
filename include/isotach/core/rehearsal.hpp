// Finding a variable that a block of `when` or `iterate` assigns without listing it. No type can show that of a plain
// number, and its value would depend on whether any lane took the block. So the body is traced again with each block
// run on its own, and with none: the code outside a block must be the same whichever others have run.
#pragma once

#include <cstdint>

namespace isotach::detail {

/// Blocks are numbered as they open, so those inside one follow it.
struct block_entry {
    int line = 0;
    int end = 0;               // The first block after it.
    std::uint64_t digest = 0;  // Of its instructions and literals, without those of the blocks inside.
};

struct rehearsal {
    static constexpr int all = -1;

    block_entry* log;
    int count;
    int only;  // The block that runs, with those round it. With `all`, the log is written.
    int next = 0;
    std::uint64_t digest = 0;
    bool differs = false;

    constexpr void note(std::uint64_t word) {
        digest = (digest ^ word) * 0x9e3779b97f4a7c15U + 1;
        digest ^= digest >> 32;
    }

    /// Calls `run` unless the block is left out. A loop's block must also be the same a second time.
    template <class Run>
    constexpr void enclose(int line, bool is_loop, Run const& run) {
        int const own = next++;
        if (own >= count) return void(differs = true);
        if (only != all && (only < own || only >= log[own].end)) return void(next = log[own].end);
        std::uint64_t const outside = digest;
        for (int pass = 0; pass < (is_loop ? 2 : 1); ++pass) {
            next = own + 1, digest = 0;
            run();
            if (only == all && pass == 0) log[own] = {line, next, digest};
            differs |= log[own].digest != digest;
        }
        digest = outside;
    }
};

}  // namespace isotach::detail
