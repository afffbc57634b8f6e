// Attaching a call log to the process's observer hook, and the notes that enter each operation in it.
// A process has at most one attachment at a time.
#pragma once

#include <isotach/kernel/observer.hpp>
#include <isotach/profile/call_log.hpp>
#include <isotach/profile/nvtx.hpp>

#include <exception>
#include <memory>
#include <mutex>
#include <utility>

namespace isotach::detail {

class call_notes final : public observer_notes {
public:
    call_notes(std::shared_ptr<call_log> book, range_marker ranges, observed_call const& call)
        : book_(std::move(book)), ranges_(ranges), span_(book_->open(call, ticket_)) {
        ranges_.push(title_of(*span_.row).c_str());
        span_.begin = book_->now();
        has_start_ = ticket_.empty() || ticket_.front().start.mark(call.queue.stream);
    }
    call_notes(call_notes const&) = delete;
    call_notes& operator=(call_notes const&) = delete;

    /// An operation that throws is not counted.
    ~call_notes() override {
        bool const counts = has_start_ && std::uncaught_exceptions() == exceptions_ &&
                            (ticket_.empty() || ticket_.front().stop.mark(span_.call.queue.stream));
        span_.end = book_->now();
        ranges_.pop();
        if (counts) book_->close(span_, ticket_);
    }

private:
    std::shared_ptr<call_log> book_;
    range_marker ranges_;
    device_timer::ticket ticket_;
    span span_;
    int exceptions_ = std::uncaught_exceptions();
    bool has_start_ = false;
};

inline void require_unobserved(call_site site) {
    if (is_observed()) refuse(site, "a process can have one profiler at a time; destroy the other first");
}

class attachment {
public:
    attachment(std::shared_ptr<call_log> book, range_marker ranges, call_site site)
        : book_(std::move(book)), ranges_(ranges) {
        std::lock_guard const lock(mutex_);
        // Another shared library may have a guard of its own.
        for (decltype(observer) none = nullptr;
             !__atomic_compare_exchange_n(&observer, &none, &open, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
             none = nullptr)
            require_unobserved(site);
        current_ = this;
    }
    attachment(attachment const&) = delete;
    attachment& operator=(attachment const&) = delete;
    ~attachment() {
        std::lock_guard const lock(mutex_);
        current_ = nullptr;
        __atomic_store_n(&observer, nullptr, __ATOMIC_RELEASE);
    }

    call_log& book() const { return *book_; }

private:
    static observer_notes* open(observed_call const& call) {
        std::unique_lock lock(mutex_);
        if (current_ == nullptr) return nullptr;
        std::shared_ptr<call_log> book = current_->book_;
        range_marker const ranges = current_->ranges_;
        lock.unlock();
        return new call_notes(std::move(book), ranges, call);
    }

    static inline std::mutex mutex_;
    static inline attachment const* current_ = nullptr;

    std::shared_ptr<call_log> book_;
    range_marker ranges_;
};

}  // namespace isotach::detail
