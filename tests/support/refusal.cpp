#include "support/refusal.hpp"

#include <isotach/core/error.hpp>

namespace tests {

testing::AssertionResult is_refused(std::function<void()> const& call, std::vector<std::string> const& words) {
    try {
        call();
    } catch (isotach::error const& error) {
        std::string const message = error.what();
        for (std::string const& word : words)
            if (message.find(word) == std::string::npos)
                return testing::AssertionFailure() << '"' << word << "\" is missing from: " << message;
        return testing::AssertionSuccess() << message;
    }
    return testing::AssertionFailure() << "the call was accepted";
}

std::string previous_line(char const* file, int line) {
    std::string const path = file;
    return path.substr(path.rfind('/') + 1) + ':' + std::to_string(line - 1);
}

}  // namespace tests
