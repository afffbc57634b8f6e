// A whole run of the large-eddy model.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace examples::large_eddy {

struct setup {
    bool is_cloud = false;
    std::int64_t size = 0;
    double time = 0;
    std::optional<std::int64_t> steps;  ///< Of the longest stable length, in place of `time`.
    bool is_section = false;            ///< Whether only one plane across j is handed over.
    /// The first rank gets each final field, with i fastest, and then j, and then k from the top down.
    std::function<void(std::string const& name, std::vector<double> const& values)> take{};
};

struct outcome {
    std::vector<double> times, energies;  ///< At the start, and after each step.
    double spacing = 0, divergence = 0, seconds_per_step = 0;
    int cycles = 0;
    double water_drift = 0, rain = 0;
};

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, setup const& run);

}  // namespace examples::large_eddy
