// What the profiler's tests share: their programs, and ways to read rows and traces.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <isotach/profile/profiler.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::profiles {

inline constexpr box cells{0, 10, 0, 6, 0, 4};
inline constexpr iso::index points = 240, field_bytes = 8 * points;

void add_one(auto const& backend, auto& u) { iso::run<increment>(backend, domain_of(cells), iso::into(u), u); }

inline formula ramp_plus(int added) {
    return [added](int x, int y, int z) { return ramp(x, y, z) + added; };
}

/// A row without calls if there is none.
inline iso::profile_row row_of(iso::profiler const& profiler, std::string const& program,
                               std::string const& operation = "run") {
    for (auto const& row : profiler.rows())
        if (row.program == program && row.operation == operation) return row;
    return {};
}

inline nlohmann::json trace_of(iso::profiler const& profiler) {
    std::string const path = testing::TempDir() + "isotach_trace_" + std::to_string(getpid()) + ".json";
    profiler.write_trace(path);
    auto trace = nlohmann::json::parse(std::ifstream(path));
    std::remove(path.c_str());
    return trace;
}

struct slice {
    std::string name, site;
    double begin, end;  // Microseconds.
    iso::index bytes;
};

/// The slices of each track, by its name. It also checks that they follow each other.
inline std::map<std::string, std::vector<slice>> tracks_of(iso::profiler const& profiler) {
    std::map<int, std::string> names;
    std::map<std::string, std::vector<slice>> tracks;
    auto const trace = trace_of(profiler);
    for (auto const& event : trace.at("traceEvents")) {
        auto const& details = event.at("args");
        if (event.at("name") == "thread_name")
            names[event.at("tid").get<int>()] = details.at("name").get<std::string>();
        if (event.at("ph") != "X") continue;
        auto& track = tracks[names.at(event.at("tid").get<int>())];
        auto const begin = event.at("ts").get<double>();
        EXPECT_GE(begin, track.empty() ? 0 : track.back().end);
        track.push_back({event.at("name").get<std::string>(), details.at("site").get<std::string>(), begin,
                         begin + event.at("dur").get<double>(), details.at("bytes").get<iso::index>()});
    }
    return tracks;
}

}  // namespace tests::profiles
