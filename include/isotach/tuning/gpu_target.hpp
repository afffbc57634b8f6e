// What tuning needs to know about a GPU: its name in a file, the tiles to try, and whether work can be timed now.
// Only nvcc compiles this.
#pragma once

#include <isotach/backend/cuda/cuda.hpp>
#include <isotach/language/hints.hpp>

#include <cuda_runtime.h>

#include <string>
#include <utility>

namespace isotach::detail {

inline std::string name_of_gpu_with(void const* memory, call_site site) {
    relaxed_capture const allowed;
    cudaPointerAttributes found{};
    check_cuda(cudaPointerGetAttributes(&found, memory), "find an output's device", site);
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, found.device < 0 ? current_device(site) : found.device),
               "describe the device", site);
    return properties.name;
}

struct gpu_target {
    static constexpr tile_size tiles[] = {{64, 0}, {256, 0}, {0, 16}, {0, 64}};

    /// Every kernel of a program launches with such a block.
    static constexpr bool takes(tile_size tile) { return tile.columns % warp_lanes == 0 && tile.columns <= 256; }

    /// A backend with a device of its own ignores this one, which then at worst costs another look at the file.
    static int processor(cuda const&, call_site site) { return current_device(site); }

    static bool can_time(cuda const& executor, call_site site) { return !is_capturing(executor, site); }

    template <class Job>
    static std::string name(int, Job const& work) {
        return name_of_gpu_with(written_element(work, std::make_integer_sequence<int, Job::outputs>{}), work.site);
    }

private:
    /// An output with a domain of its own may have no memory, or none at the job's corner.
    template <class Job, int... N>
    static void const* written_element(Job const& work, std::integer_sequence<int, N...>) {
        void const* const corners[] = {address_of(
            item<N>(work.arguments.members).moved_by(work.regions.output(N).lo - work.bounds().lo).cursor)...};
        int n = 0;
        while (work.regions.output(n).empty()) ++n;
        return corners[n];
    }
};

gpu_target target_of(cuda const&);

}  // namespace isotach::detail
