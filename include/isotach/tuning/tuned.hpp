// A backend that times a few plans at a program's first run, and keeps the winners in a file; see
// docs/performance/tuning.md. isotach.hpp does not include it, since it needs nlohmann/json.
#pragma once

#include <isotach/tuning/cpu_target.hpp>
#include <isotach/tuning/tuned_job.hpp>

#ifdef __CUDACC__
#include <isotach/tuning/gpu_target.hpp>
#endif

#include <filesystem>
#include <memory>
#include <system_error>
#include <type_traits>

namespace isotach {
namespace detail {

template <class Backend>
concept tunable = requires(Backend const& executor) { target_of(executor); };

/// The path is made absolute, so that the model may change its working folder.
inline std::shared_ptr<tuner> make_tuner(std::filesystem::path const& file, call_site site) {
    if (file.empty()) refuse(site, "a tuned backend needs the name of a file; found an empty one");
    std::error_code failure;
    std::filesystem::path const whole = std::filesystem::absolute(file, failure);
    return std::make_shared<tuner>((failure ? file : whole).string());
}

/// A program without stages, such as that of `copy`, has nothing to place.
template <class Graph>
constexpr bool has_stages(Graph const& graph) {
    for (int n = 0; n < Graph::size; ++n)
        if (graph.is_stage(n)) return true;
    return false;
}

}  // namespace detail

/// Copies share what they have learnt.
template <backend Backend>
class tuned : public Backend {
public:
    tuned(Backend const& executor, std::filesystem::path const& file,
          detail::call_site site = detail::call_site::here())
        : Backend(executor), tuner_(detail::make_tuner(file, site)) {
        static_assert(detail::tunable<Backend>,
                      "isotach: only openmp and cuda have plans to tune; to check them too, write checked(tuned(...))");
    }

    // Without moves, which would leave a backend that cannot run.
    tuned(tuned const&) = default;
    tuned& operator=(tuned const&) = default;

private:
    friend backend_traits<tuned>;

    std::shared_ptr<detail::tuner> tuner_;
};

template <class Backend>
struct detail::allocator<tuned<Backend>> : allocator<Backend> {};

template <class Backend>
struct backend_traits<tuned<Backend>> : backend_traits<Backend> {
    template <class Job>
    static void run(tuned<Backend> const& executor, Job const& work) {
        Backend const& plain = executor;
        if constexpr (!detail::has_stages(Job::program::graph))
            backend_traits<Backend>::run(plain, work);
        else if constexpr (detail::tunable<Backend>)
            detail::tuned_job<decltype(detail::target_of(plain)), Backend, Job>(plain, work).run(*executor.tuner_);
    }
};

}  // namespace isotach
