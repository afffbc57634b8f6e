// The CPU backend: threads over tiles, and explicit vector packs along the first axis.
#pragma once

#include <isotach/backend/openmp/cpu_traits.hpp>
#include <isotach/backend/openmp/threads.hpp>
#include <isotach/storage/allocator.hpp>

namespace isotach {

class openmp {
public:
    using memory_space = host_memory;

    /// Uses as many threads as OpenMP would at the time of each call.
    openmp() = default;

    explicit openmp(int threads, detail::call_site site = detail::call_site::here()) : threads_(threads) {
        if (threads < 1) detail::refuse(site, "the openmp backend needs at least 1 thread; found %d", threads);
    }

    int threads() const { return threads_ > 0 ? threads_ : detail::default_threads(); }

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit) const {
        if constexpr (sizeof...(Dims) == 0)
            visit();
        else if (!where.empty())
            detail::visit_in_parallel(*this, where, visit);
    }

    void wait() const {}

private:
    int threads_ = 0;
};

template <>
struct backend_traits<openmp> : cpu_traits<openmp> {
    using keeps_float_modes = void;

    static int threads(openmp const& executor) { return executor.threads(); }
    static void in_parallel(openmp const&, int threads, auto const& task) {
        detail::start_openmp_threads(threads, task);
    }
};

template <>
struct detail::allocator<openmp> : plain_allocator<openmp> {
    /// Puts each page near the thread that will work on it.
    template <class Backend>
    static buffer allocate(Backend const& executor, index bytes, unsigned char fill, char const* purpose,
                           call_site site) {
        buffer made = space::allocate(bytes, purpose, site);
        thread_team const team = team_of<openmp>(executor, site);
        (bytes < huge_page_bytes ? team.alone() : team).run([&](int thread, int threads) {
            index const share = ceil_divide<index>(bytes, threads);
            index const start = min_of(share * thread, bytes);
            space::fill(made.data() + start, fill, min_of(share, bytes - start), site);
        });
        return made;
    }
};

}  // namespace isotach
