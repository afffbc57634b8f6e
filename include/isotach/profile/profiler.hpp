// The profiler, which records every operation in the process while it lives. docs/performance/profiler.md describes it.
// isotach.hpp leaves it out, since it needs nlohmann/json and is slow to compile.
#pragma once

#include <isotach/profile/attachment.hpp>
#include <isotach/profile/limit.hpp>
#include <isotach/profile/row.hpp>
#include <isotach/profile/trace.hpp>

#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace isotach {

struct profile_options {
    std::optional<double> host_limit{};  // Bytes a second.
    std::optional<double> device_limit{};
    std::size_t most_traced_calls = 100'000;
};

class profiler {
public:
    /// Knows only the limits that `options` gives.
    explicit profiler(profile_options const& options = {}, detail::call_site site = detail::call_site::here(),
                      detail::range_marker ranges = detail::nvtx_marker())
        : attached_(open_log(options, site), ranges, site) {}

    /// First measures the limit of the backend's memory, unless `options` gives it.
    template <backend Backend>
    explicit profiler(Backend const& executor, profile_options const& options = {},
                      detail::call_site site = detail::call_site::here(),
                      detail::range_marker ranges = detail::nvtx_marker())
        : profiler(with_limit(executor, options, site), site, ranges) {}

    /// The longest first. This and the next two wait for the work of the calls so far.
    std::vector<profile_row> rows() const { return attached_.book().rows(); }

    std::string table() const { return detail::format_table(rows(), attached_.book().limits()); }

    void write_trace(std::string const& path, detail::call_site site = detail::call_site::here()) const {
        std::ofstream file(path);
        if (file) {
            attached_.book().with_spans(
                [&](auto const& spans, std::size_t untraced) { detail::trace_writer(file).write(spans, untraced); });
            file.close();
        }
        if (!file) detail::refuse(site, "cannot write the trace to \"%s\": %s", path.c_str(), std::strerror(errno));
    }

private:
    static std::shared_ptr<detail::call_log> open_log(profile_options const& options, detail::call_site site) {
        auto const require_valid = [&](std::optional<double> limit, char const* name) {
            if (limit && !(*limit > 0 && std::isfinite(*limit)))
                detail::refuse(site, "%s must be a positive number of bytes a second; found %g", name, *limit);
        };
        require_valid(options.host_limit, "host_limit");
        require_valid(options.device_limit, "device_limit");
        return std::make_shared<detail::call_log>(detail::memory_limits{options.host_limit, options.device_limit},
                                                  options.most_traced_calls);
    }

    template <class Backend>
    static profile_options with_limit(Backend const& executor, profile_options options, detail::call_site site) {
        detail::require_unobserved(site);
        auto& limit =
            std::is_same_v<typename Backend::memory_space, device_memory> ? options.device_limit : options.host_limit;
        if (!limit) limit = detail::measure_limit(executor, site);
        return options;
    }

    detail::attachment attached_;
};

}  // namespace isotach
