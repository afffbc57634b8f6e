// What a profiler has seen, from all threads: totals for every call, and the first calls one by one for the trace.
// A call that is under way shares the call log, which can so outlive its profiler.
#pragma once

#include <isotach/profile/device_timer.hpp>
#include <isotach/profile/names.hpp>
#include <isotach/profile/row.hpp>
#include <isotach/profile/span.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <vector>

namespace isotach::detail {

class call_log {
public:
    call_log(memory_limits const& limits, std::size_t max_traced) : limits_(limits), max_traced_(max_traced) {}

    memory_limits const& limits() const { return limits_; }
    double now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

    /// Work on a device also gets a ticket. The span points only to text that the call log owns.
    span open(observed_call call, device_timer::ticket& ticket) {
        std::lock_guard const lock(mutex_);
        auto file = files_.find(std::string_view(call.site.file));
        if (file == files_.end()) file = files_.emplace(call.site.file).first;
        call.site.file = file->c_str();
        profile_row& row = row_for(call);
        call.program = nullptr;
        if (call.queue.clock != nullptr) ticket = timer_.take(call.queue);
        int const next_thread = static_cast<int>(threads_.size()) + 1;
        return {call, &row, threads_.try_emplace(std::this_thread::get_id(), next_thread).first->second};
    }

    void close(span const& call, device_timer::ticket& ticket) {
        std::lock_guard const lock(mutex_);
        if (ticket.empty()) return add(call);
        timer_.submit(ticket, call);
        collect();
    }

    /// The longest first.
    std::vector<profile_row> rows() {
        auto const lock = settled();
        std::vector<profile_row> all;
        for (auto const& [key, totals] : rows_) {
            if (totals.calls == 0) continue;
            profile_row& row = all.emplace_back(totals);
            if (row.bytes == 0 || !(row.seconds > 0)) continue;
            row.bandwidth = static_cast<double>(row.bytes) / row.seconds;
            // The link between the two memories limits these, and neither memory does.
            call_kind const kind = std::get<call_kind>(key);
            if (kind == call_kind::copy_to_device || kind == call_kind::copy_to_host) continue;
            if (auto const& limit = row.on_device ? limits_.device : limits_.host)
                row.share_of_limit = *row.bandwidth / *limit;
        }
        std::sort(all.begin(), all.end(), [](auto const& a, auto const& b) { return a.seconds > b.seconds; });
        return all;
    }

    /// Calls `use(spans, untraced)`, while other threads' operations wait.
    template <class Use>
    void with_spans(Use const& use) {
        auto const lock = settled();
        use(spans_, untraced_);
    }

private:
    profile_row& row_for(observed_call const& call) {
        std::string_view const spelling = call.program != nullptr ? call.program : "";
        auto name = names_.find(spelling);
        if (name == names_.end()) name = names_.emplace(spelling, program_name(spelling)).first;
        row_key const key{name->second, call.kind, call.queue.on_device};
        auto row = rows_.find(key);
        if (row == rows_.end())
            row = rows_.emplace(key, profile_row{name->second, operation_name(call.kind), call.queue.on_device}).first;
        return row->second;
    }

    /// A destructor calls this, so it does not throw.
    void add(span const& ended) {
        profile_row& row = *ended.row;
        ++row.calls;
        row.seconds += ended.seconds();
        row.bytes += ended.call.bytes;
        row.bytes_to_device += ended.call.bytes_to_device;
        row.bytes_to_host += ended.call.bytes_to_host;
        try {
            if (spans_.size() < max_traced_)
                spans_.push_back(ended);
            else
                ++untraced_;
        } catch (std::bad_alloc const&) {
            ++untraced_;
        }
    }

    void collect() {
        timer_.collect([this](span const& ended) { add(ended); });
    }

    /// Waits for the work of the calls so far. It polls, so that other threads can go on meanwhile.
    std::unique_lock<std::mutex> settled() {
        std::unique_lock lock(mutex_);
        auto const last = timer_.submitted();
        for (collect(); !timer_.has_collected(last); collect()) {
            lock.unlock();
            std::this_thread::sleep_for(std::chrono::microseconds(100));
            lock.lock();
        }
        return lock;
    }

    using row_key = std::tuple<std::string_view, call_kind, bool>;

    memory_limits const limits_;
    std::size_t const max_traced_;
    std::chrono::steady_clock::time_point const start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::set<std::string, std::less<>> files_;
    std::map<std::string, std::string, std::less<>> names_;  // By spelling.
    std::map<row_key, profile_row> rows_;
    std::map<std::thread::id, int> threads_;
    std::deque<span> spans_;
    std::size_t untraced_ = 0;
    device_timer timer_;
};

}  // namespace isotach::detail
