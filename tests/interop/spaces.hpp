// Kokkos views that claim another memory space, since Debian's Kokkos has only the host's. The names are Kokkos' own.
#pragma once

#include <Kokkos_Core.hpp>

namespace tests {

inline constexpr char cuda_space[] = "Cuda", managed_space[] = "CudaUVM", pinned_space[] = "CudaHostPinned",
                      unknown_space[] = "HIP";

template <auto const& Name>
struct line_in : Kokkos::View<double*, Kokkos::HostSpace> {
    struct memory_space {
        static constexpr char const* name() { return Name; }
    };
};

}  // namespace tests
