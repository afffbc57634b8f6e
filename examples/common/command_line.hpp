// What the examples' command lines share: common options, one-line errors and the final report.
#pragma once

#include "common/ranks.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace examples {

inline constexpr std::int64_t most_steps = 100'000'000;

void add_backend_option(CLI::App& app, std::string& backend);

/// Accepts a decimal integer from `least` to `most`.
CLI::Validator whole_number(std::int64_t least, std::int64_t most);

/// Prints `report` on standard output: as one line of JSON, or as a line for each key.
void print_report(nlohmann::ordered_json const& report, bool as_json);

/// Returns the exit status of `example`, after giving the cause of any exception in one line.
int guarded_main(char const* name, std::function<void(CLI::App&)> const& example) noexcept;

/// The same for an example that runs on many ranks.
inline int guarded_main_on_ranks(char const* name, std::function<void(CLI::App&)> const& example) noexcept {
    ranks::session const session;
    return guarded_main(name, [&](CLI::App& app) { ranks::abort_on_failure(name, [&] { example(app); }); });
}

}  // namespace examples
