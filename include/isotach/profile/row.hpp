// The profiler's totals for one program, and the table that shows them.
// docs/performance/profiler.md says what each figure counts.
#pragma once

#include <isotach/core/dimension.hpp>

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace isotach {

struct profile_row {
    std::string program;  // Empty for an operation without one, such as a copy.
    std::string operation;
    bool on_device = false;
    index calls = 0;
    double seconds = 0;
    index bytes = 0;
    index bytes_to_device = 0, bytes_to_host = 0;
    std::optional<double> bandwidth{};  // Bytes a second.
    std::optional<double> share_of_limit{};
};

namespace detail {

/// Bytes a second.
struct memory_limits {
    std::optional<double> host, device;
};

inline std::string const& title_of(profile_row const& row) { return row.program.empty() ? row.operation : row.program; }

inline std::string format_table(std::vector<profile_row> const& rows, memory_limits const& limits) {
    std::size_t width = 7;
    for (profile_row const& row : rows) width = std::max(width, row.program.size());
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::fixed;
    auto const lead = [&](std::string const& program, std::string const& operation, char const* place) {
        text << std::left << std::setw(static_cast<int>(width) + 2) << program << std::setw(16) << operation
             << std::setw(6) << place << std::right;
    };
    auto const cell = [&](int size, auto const& content) { text << ' ' << std::setw(size) << content; };
    auto const figure = [&](int size, int decimals, std::optional<double> value, double unit) {
        text << std::setprecision(decimals);
        value ? cell(size, *value / unit) : cell(size, '-');
    };

    lead("program", "operation", "on");
    for (char const* const heading : {"calls", "total ms", "mean us", "GB/s", "% limit"}) cell(9, heading);
    for (char const* const heading : {"B to device", "B to host"}) cell(12, heading);
    text << '\n';
    for (profile_row const& row : rows) {
        lead(row.program.empty() ? "-" : row.program, row.operation, row.on_device ? "device" : "host");
        cell(9, row.calls);
        figure(9, 3, row.seconds, 1e-3);
        figure(9, 1, row.seconds / static_cast<double>(row.calls), 1e-6);
        figure(9, 1, row.bandwidth, 1e9);
        figure(9, 1, row.share_of_limit, 1e-2);
        cell(12, row.bytes_to_device);
        cell(12, row.bytes_to_host);
        text << '\n';
    }
    text << std::setprecision(1);
    if (limits.host) text << "The host's limit is " << *limits.host / 1e9 << " GB/s.\n";
    if (limits.device) text << "The device's limit is " << *limits.device / 1e9 << " GB/s.\n";
    return text.str();
}

}  // namespace detail
}  // namespace isotach
