// An object that each thread has one of. A plain `thread_local` is destroyed before the static objects and the `atexit`
// handlers of its thread, which may still call the library.
#pragma once

#include <utility>

namespace isotach::detail {

template <class T>
class thread_owned {
public:
    /// Made at the first call, and destroyed when the thread ends. A call after that makes another, which stays.
    static T& get() {
        if (object_ == nullptr) {
            object_ = new T();
            if (!has_ended_) [[maybe_unused]]
                thread_local owner const destroys;
        }
        return *object_;
    }

    static bool has_ended() { return has_ended_; }

private:
    struct owner {
        ~owner() {
            has_ended_ = true;
            delete std::exchange(object_, nullptr);
        }
    };

    static inline thread_local T* object_ = nullptr;
    static inline thread_local bool has_ended_ = false;
};

}  // namespace isotach::detail
