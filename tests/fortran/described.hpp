// Routines as plain data, for tests that compile no stencil.
#pragma once

#include <isotach/interop/fortran/routine.hpp>

#include <gtest/gtest.h>

#include <string>

namespace fortran_tests {

namespace iso = isotach;
using iso::detail::fortran_routine;
using iso::dims::i, iso::dims::j, iso::dims::k;

template <class... Declared>
fortran_routine described(std::string const& name, Declared const&... declared) {
    auto const nothing = [](iso::detail::foreign_call&) {};
    return {name, {"model.cpp", 7}, {declared.described()...}, 0, nothing, nothing};
}

/// Whether `text` has `part`.
inline testing::AssertionResult says(std::string const& text, std::string const& part) {
    return testing::AssertionResult(text.find(part) != std::string::npos) << "found \"" << text << '"';
}

}  // namespace fortran_tests
