// Timing calls on a device without waiting for it: two events enclose each call's work, and are read and used again
// once the device has passed them. This is plain code on a `device_clock`, tested without a GPU.
#pragma once

#include <isotach/kernel/observer.hpp>
#include <isotach/profile/span.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <utility>

namespace isotach::detail {

class device_event {
public:
    explicit device_event(work_queue const& queue) : clock_(queue.clock), device_(queue.device) {}
    device_event(device_event const&) = delete;
    device_event& operator=(device_event const&) = delete;
    ~device_event() {
        if (handle_ != nullptr) clock_->destroy(handle_, device_);
    }

    bool is_marked() const { return handle_ != nullptr; }
    bool serves(work_queue const& queue) const { return clock_ == queue.clock && device_ == queue.device; }
    bool mark(void* stream) { return clock_->mark(handle_, device_, stream); }

    event_state since(device_event const& earlier, double& seconds) const {
        return clock_->elapsed(earlier.handle_, handle_, device_, seconds);
    }

    /// Both serve one device.
    void trade(device_event& other) { std::swap(handle_, other.handle_); }

private:
    device_clock const* clock_;
    int device_;
    void* handle_ = nullptr;
};

/// Its owner guards it against threads. Marking a ticket's events needs no guard, and can block on a full queue.
class device_timer {
    struct timeline;

public:
    struct bracket {
        bracket(work_queue const& queue, timeline& home) : start(queue), stop(queue), line(home) {}

        device_event start, stop;
        timeline& line;
        span call;
        std::uint64_t number = 0;
    };

    /// A list of one, so that handing it back cannot fail.
    using ticket = std::list<bracket>;

    ticket take(work_queue const& queue) {
        auto line = std::find_if(lines_.begin(), lines_.end(),
                                 [&](timeline const& each) { return each.reference.serves(queue); });
        if (line == lines_.end()) line = lines_.emplace(line, queue);
        ticket taken;
        if (line->spare.empty())
            taken.emplace_back(queue, *line);
        else
            taken.splice(taken.end(), line->spare, line->spare.begin());
        return taken;
    }

    /// Both events are marked.
    void submit(ticket& taken, span const& call) {
        taken.front().call = call;
        taken.front().number = ++submitted_;
        pending_.splice(pending_.end(), taken);
    }

    std::uint64_t submitted() const { return submitted_; }
    bool has_collected(std::uint64_t number) const { return pending_.empty() || pending_.front().number > number; }

    /// Hands `use` the calls that have ended, up to the first that has not. One that the device has lost is dropped.
    template <class Use>
    void collect(Use const& use) {
        while (!pending_.empty()) {
            bracket& next = pending_.front();
            event_state const state = next.stop.since(next.start, next.call.device_seconds);
            if (state == event_state::pending) return;
            if (state == event_state::timed) use(next.line.place(next));
            next.line.spare.splice(next.line.spare.begin(), pending_, pending_.begin());
        }
    }

private:
    struct timeline {
        explicit timeline(work_queue const& queue) : reference(queue) {}

        /// CUDA gives intervals in single precision. To resolve a microsecond, the reference has to stay close.
        span const& place(bracket& ended) {
            double distance = 0;
            if (reference.is_marked() && ended.start.since(reference, distance) != event_state::timed) distance = 0;
            span& call = ended.call;
            call.device_begin = reference_time + distance;
            call.offset = &offset;
            offset.seconds = std::max(offset.seconds, call.begin - call.device_begin);
            if (!reference.is_marked() || distance > 0.25) {
                reference.trade(ended.start);
                reference_time = call.device_begin;
            }
            return call;
        }

        device_event reference;
        double reference_time = 0;
        clock_offset offset;
        ticket spare;
    };

    std::list<timeline> lines_;
    ticket pending_;
    std::uint64_t submitted_ = 0;
};

}  // namespace isotach::detail
