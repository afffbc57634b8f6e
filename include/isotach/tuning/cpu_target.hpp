// What tuning needs to know about a CPU: its name in a file, and the tiles to try.
// gpu_target.hpp has the same for a GPU.
#pragma once

#include <isotach/backend/openmp/openmp.hpp>
#include <isotach/language/hints.hpp>
#include <isotach/tuning/shared_file.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace isotach::detail {

/// The first model in the text of /proc/cpuinfo. Most ARM machines give only a part number.
inline std::string cpu_model_in(std::string_view text) {
    for (std::string_view const label : {"\nmodel name", "\nCPU part"}) {
        std::size_t const start = text.find(label);
        if (start == text.npos) continue;
        std::string_view line = text.substr(start + label.size());
        line = line.substr(0, line.find('\n'));
        line = line.substr(0, line.find_last_not_of(" \t:") + 1);
        if (!line.empty()) return std::string(line.substr(line.find_first_not_of(" \t:")));
    }
    return "unknown CPU";
}

inline std::string cpu_model() {
    try {
        return cpu_model_in(read_file("/proc/cpuinfo", std::size_t{64} << 20));
    } catch (file_fault const&) {
        return cpu_model_in("");
    }
}

/// Tuning files hold these names.
constexpr char const* instruction_set =
#if defined(__AVX512BW__)
    "avx512bw";
#elif defined(__AVX512F__)
    "avx512f";
#elif defined(__AVX2__) && defined(__FMA__)
    "fma3+avx2";
#elif defined(__AVX2__)
    "avx2";
#elif defined(__AVX__)
    "avx";
#elif defined(__SSE4_2__)
    "sse4.2";
#elif defined(__SSE2__)
    "sse2";
#elif defined(__aarch64__)
    "arm64+neon";
#else
    "generic";
#endif

struct cpu_target {
    /// From tiles whose temporaries fit a small L2 cache to ones that repeat little of their halos.
    static constexpr tile_size tiles[] = {{128, 16}, {256, 64}, {1024, 16}, {4096, 128}};

    static constexpr bool takes(tile_size) { return true; }
    static int processor(openmp const& executor, call_site) { return executor.threads(); }
    static bool can_time(openmp const&, call_site) { return true; }

    /// A template, so that the instruction set is that of the source which compiles the job.
    template <class Job>
    static std::string name(int threads, Job const&) {
        return cpu_model() + ", " + instruction_set + ", " + std::to_string(threads) +
               (threads == 1 ? " thread" : " threads");
    }
};

cpu_target target_of(openmp const&);

}  // namespace isotach::detail
