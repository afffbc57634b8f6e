// Writing calls in the Trace Event format, which Perfetto opens. Each host thread has a track, and so has its work on
// each stream: slices on one track must not overlap, and two threads' calls on one stream can.
#pragma once

#include <isotach/profile/span.hpp>

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <tuple>

namespace isotach::detail {

/// It writes event by event, since a whole document would take many times the memory of the spans.
class trace_writer {
public:
    explicit trace_writer(std::ostream& out) : out_(out) {}

    void write(std::deque<span> const& spans, std::size_t untraced) {
        out_ << R"({"displayTimeUnit":"ns","otherData":)" << json{{"untraced_calls", untraced}}.dump()
             << R"(,"traceEvents":[)" << '\n';
        put({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", "Isotach"}}}});
        for (span const& each : spans) {
            put_slice(each, track_of(each, false), nanoseconds(each.begin), nanoseconds(each.end));
            if (each.offset == nullptr) continue;
            track& stream = track_of(each, true);
            // Rounding, here or in the reader, must not make neighbours overlap.
            double const begin = std::max(nanoseconds(each.device_begin + each.offset->seconds), stream.free_from);
            double const end = begin + nanoseconds(each.device_seconds);
            stream.free_from = end + 2;
            put_slice(each, stream, begin, end);
        }
        out_ << "\n]}\n";
    }

private:
    using json = nlohmann::json;

    struct track {
        int number;
        double free_from = 0;
    };

    static double nanoseconds(double seconds) { return std::round(1e9 * seconds); }

    track& track_of(span const& call, bool of_stream) {
        work_queue const& queue = call.call.queue;
        // Perfetto takes a thread with the process's own number for its main one.
        track const next{process_ + 1 + static_cast<int>(tracks_.size())};
        auto const [found, is_new] = tracks_.try_emplace(
            {call.thread, of_stream ? queue.device : -1, of_stream ? queue.stream_number : 0}, next);
        if (is_new) {
            std::string name = "thread " + std::to_string(call.thread);
            if (of_stream)
                name = "GPU " + std::to_string(queue.device) + ", stream " + std::to_string(queue.stream_number) +
                       ", from " + name;
            put({{"ph", "M"}, {"name", "thread_name"}, {"tid", next.number}, {"args", {{"name", name}}}});
        }
        return found->second;
    }

    void put_slice(span const& shown, track const& on, double begin, double end) {
        observed_call const& call = shown.call;
        put({{"ph", "X"},
             {"name", title_of(*shown.row)},
             {"cat", shown.row->operation},
             {"tid", on.number},
             {"ts", begin / 1e3},
             {"dur", (end - begin) / 1e3},
             {"args",
              {{"site", std::string(call.site.file) + ":" + std::to_string(call.site.line)},
               {"bytes", call.bytes},
               {"bytes_to_device", call.bytes_to_device},
               {"bytes_to_host", call.bytes_to_host}}}});
    }

    /// A file's name need not be UTF-8.
    void put(json event) {
        event["pid"] = process_;
        out_ << separator_ << event.dump(-1, ' ', false, json::error_handler_t::replace);
        separator_ = ",\n";
    }

    std::ostream& out_;
    int process_ = getpid();
    char const* separator_ = "";
    std::map<std::tuple<int, int, std::uint64_t>, track> tracks_;
};

}  // namespace isotach::detail
