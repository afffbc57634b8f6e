// Checks of the library's refusals and their messages.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace tests {

/// Whether `call` throws `isotach::error` with every one of `words` in its message.
testing::AssertionResult is_refused(std::function<void()> const& call, std::vector<std::string> const& words = {});

/// "file.cpp:12", for the line above the caller's.
std::string previous_line(char const* file = __builtin_FILE(), int line = __builtin_LINE());

}  // namespace tests
