// The cases of the suite `solvers`. Each returns whether its results are right.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "harness/turns.hpp"

namespace perftests {

using iso::dims::i, iso::dims::j, iso::dims::k;

inline auto cube_of(iso::index size) { return iso::domain{i.range(0, size), j.range(0, size), k.range(0, size)}; }

inline void take_turns(std::string const& name,
                       std::initializer_list<std::pair<char const*, std::function<void()>>> forms) {
    for (auto const& form : forms) form.second();
    for (int round = 0; round < 11; ++round)
        for (auto const& [form, call] : forms) register_time("solvers", name + '/' + form, round, call);
}

bool time_transfers();
bool time_cycle();
bool time_exchange();

}  // namespace perftests
