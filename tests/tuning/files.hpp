// A fixture for the tuning tests: a folder of its own, and the library's remarks.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <isotach/select/logger.hpp>
#include <isotach/tuning/format.hpp>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

namespace tests {

namespace fs = std::filesystem;

inline std::string text_of(std::string const& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline void write(std::string const& path, std::string const& text) { std::ofstream(path, std::ios::binary) << text; }

inline std::string as_on_windows(std::string const& text) {
    std::string saved = "\xEF\xBB\xBF";
    for (char const letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    return saved;
}

/// Throws if `text` lacks `old`.
inline std::string replaced(std::string text, std::string const& old, std::string const& with) {
    return text.replace(text.find(old), old.size(), with);
}

/// A test fails if it leaves a remark that it has not asked for.
struct with_tuning_file : testing::Test {
    static inline std::vector<std::string> remarks;
    std::string const folder = testing::TempDir() + "isotach_tuning_" + std::to_string(getpid());
    std::string const path = folder + "/plans.json";

    void SetUp() override {
        fs::create_directory(folder);
        isotach::set_logger([](std::string_view line) { remarks.emplace_back(line); });
    }

    void TearDown() override {
        isotach::set_logger(nullptr);
        fs::remove_all(folder);
        for (std::string const& line : std::exchange(remarks, {})) ADD_FAILURE() << "unexpected remark: " << line;
    }

    std::vector<isotach::detail::tuning_entry> entries() const {
        return isotach::detail::tuning_document(text_of(path)).entries();
    }

    /// Whether there has been one remark since the last call, which names `file` and `cause`.
    static testing::AssertionResult warned_once(std::string const& file, std::string const& cause) {
        auto const made = std::exchange(remarks, {});
        if (made.size() == 1 && made[0].find(file) != std::string::npos && made[0].find(cause) != std::string::npos)
            return testing::AssertionSuccess();
        auto failure = testing::AssertionFailure() << "expected one remark with \"" << cause << "\"; found:";
        for (std::string const& line : made) failure << '\n' << line;
        return failure;
    }
};

}  // namespace tests
