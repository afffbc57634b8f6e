// The hints that a sweep tries.
#pragma once

#include <string>

#include "plans/library.hpp"

namespace perftests::plans {

struct by_default {
    static std::string name() { return "default"; }
    static auto executor(iso::tile_size size) { return iso::hinted(backend{}, size); }
};

/// `Letter` is i, w or s. Without a stage's number, the hint is for all stages.
template <char Letter, int... Stage>
struct forced {
    static std::string name() { return (std::string{Letter} + ... + std::to_string(Stage)); }

    static auto executor(iso::tile_size size) {
        if constexpr (Letter == 'i') {
            return iso::hinted(backend{}, iso::inlined<Stage...>, size);
        } else if constexpr (Letter == 'w') {
            return iso::hinted(backend{}, iso::windowed<Stage...>, size);
        } else {
            return iso::hinted(backend{}, iso::stored<Stage...>, size);
        }
    }
};

}  // namespace perftests::plans
