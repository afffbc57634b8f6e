// Declaring a problem. The build names the backend and the precisions: see suite.cmake.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>

#include "ranks.hpp"
#include "support/fields.hpp"

namespace tests::regression {

using backend_type = REGRESSION_BACKEND;
using precisions = testing::Types<REGRESSION_PRECISIONS>;

static_assert(iso::backend<backend_type>,
              "a backend needs a memory_space, for_each and wait; see docs/guides/extending.md");
static_assert(std::is_default_constructible_v<backend_type>,
              "the suite makes a backend without arguments; derive a type that supplies them");
static_assert(std::is_same_v<backend_type::memory_space, tested_memory>,
              "the header of a backend on device memory ends in .cuh, and that of one on host memory does not");

/// Whether run.py has asked for fewer and smaller domains.
inline bool is_quick() { return std::getenv("ISOTACH_REGRESSION_QUICK") != nullptr; }

inline backend_type backend_for(std::size_t trial) { return varied<backend_type>(trial); }

struct precision_names {
    template <class T>
    static std::string GetName(int /*position*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name.
        return std::is_same_v<T, float> ? "float" : "double";
    }
};

/// Declares a suite whose `TYPED_TEST`s run in each precision, with `TypeParam` as the real type.
#define PROBLEM(name)                                                                                            \
    static_assert(std::string_view(__FILE__).ends_with("/" #name ".cpp"), "a problem has the name of its file"); \
    template <class T>                                                                                           \
    struct name : testing::Test {};                                                                              \
    TYPED_TEST_SUITE(name, precisions, precision_names)

}  // namespace tests::regression
