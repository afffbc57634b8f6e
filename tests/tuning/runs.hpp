// The one update in place that most tests of the tuned backend run, so that its candidates are compiled once.
#pragma once

#include <isotach/tuning/tuned.hpp>

#include "support/programs.hpp"
#include "tuning/files.hpp"

namespace tests {

inline constexpr iso::stencil add_slope = [](auto u, auto v) { return u() + (v(j + 1) - v()); };
inline constexpr auto climb = [](auto u, auto v) { return add_slope(u, average(v)); };

/// No lambda, which nvcc would take for device code, and warn of its `long double`.
struct plus {
    formula u;
    int more;

    number operator()(int x, int y, int z) const { return u(x, y, z) + more; }
};

/// Each step adds exactly 100 to `u`, so its values tell how many have run.
struct climber {
    box where;
    decltype(make(tuned_backend{}, {})) u, v;

    explicit climber(box points = {-3, 150, 1, 40, 0, 2})
        : where(points),
          u(make(tuned_backend{}, where.grown(2, 1), noise(1))),
          v(make(tuned_backend{}, where.grown(1, 2), ramp)) {}

    void step(auto const& backend) { iso::run<climb>(backend, domain_of(where), iso::into(u), u, v); }

    testing::AssertionResult has_taken(int steps) const {
        return elements_of(u).holds(where, plus{noise(1), 100 * steps}, 0, noise(1));
    }
};

struct with_tuned_runs : with_tuning_file {
    iso::tuned<tuned_backend> anew() const { return {tuned_backend{}, path}; }

    /// The file, with another winner in its first entry.
    std::string with_winner(iso::tile_size tile, char const* placement, std::uint64_t plan) const {
        auto root = nlohmann::json::parse(text_of(path));
        root["entries"][0]["tile"] = {tile.columns, tile.rows};
        root["entries"][0]["placement"] = placement;
        root["entries"][0]["plan"] = iso::detail::hexadecimal(plan);
        return root.dump(2) + '\n';
    }
};

}  // namespace tests
