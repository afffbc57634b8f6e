// The lesson's backend, which goes wrong if the variable FAULT names a way. One executable then serves all the tests.
#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "../../docs/guides/extending/threaded.hpp"

struct faulty : lesson::threaded {
    void for_each(auto const& where, auto const& visit) const {
        if (!goes_wrong()) threaded::for_each(where, visit);
    }

    static bool goes_wrong() {
        char const* const given = std::getenv("FAULT");
        std::string_view const fault = given == nullptr ? "" : given;
        if (fault == "crash") std::raise(SIGSEGV);
        if (fault == "hang") pause();
        if (fault == "exit") std::_Exit(0);
        if (fault == "throw") throw std::runtime_error("<b>\x1b\xff");
        return fault == "idle";
    }
};
