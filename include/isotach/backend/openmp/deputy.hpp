// Threads in a child of `fork`. libgomp takes the parent's idle threads for the child's, and would wait for them for
// ever. It keeps such a pool for each thread that starts teams, so a new thread starts the child's. Ending the parent's
// pool before the fork would lose the model's own threadprivate data.
#pragma once

#include <isotach/core/thread_owned.hpp>

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

namespace isotach::detail {

class deputy {
public:
    /// Whether the calling thread has come out of a `fork` as the child.
    static bool is_needed() { return has_forked_; }

    /// Calls `work()` on the caller's deputy, and waits. Returns false if no thread can be started.
    template <class Work>
    static bool run(Work const& work) {
        return thread_owned<deputy>::get().run([](void const* given) { (*static_cast<Work const*>(given))(); }, &work);
    }

    deputy() = default;
    deputy(deputy const&) = delete;
    deputy& operator=(deputy const&) = delete;
    ~deputy() {
        if (process_ != getpid()) return;
        call_ = nullptr;
        sem_post(&asked_);
        pthread_join(thread_, nullptr);
    }

private:
    [[gnu::cold, gnu::noinline]] bool run(void (*call)(void const*), void const* work) {
        if (process_ != getpid()) {
            sem_init(&asked_, 0, 0);
            sem_init(&done_, 0, 0);
            if (pthread_create(&thread_, nullptr, serve, this) != 0) return false;
            process_ = getpid();
        }
        call_ = call;
        work_ = work;
        sem_post(&asked_);
        await(done_);
        return true;
    }

    static void* serve(void* given) {
        auto& self = *static_cast<deputy*>(given);
        for (await(self.asked_); self.call_ != nullptr; await(self.asked_)) {
            self.call_(self.work_);
            sem_post(&self.done_);
        }
        return nullptr;
    }

    /// A signal ends a wait early.
    static void await(sem_t& event) {
        while (sem_wait(&event) != 0) {
        }
    }

    static inline thread_local bool has_forked_ = false;
    [[maybe_unused]] static inline int const watches_ = pthread_atfork(nullptr, nullptr, [] { has_forked_ = true; });

    pid_t process_ = 0;  // In which its thread lives.
    pthread_t thread_{};
    sem_t asked_{}, done_{};
    void (*call_)(void const*) = nullptr;
    void const* work_ = nullptr;
};

}  // namespace isotach::detail
