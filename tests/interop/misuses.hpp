// Arrays that a view cannot adapt. Each marked line must give one error, with the words after its arrow; misuse.cmake
// compares. They share a file because parsing the two libraries is nearly all of the time.
#include <Kokkos_DynRankView.hpp>
#include <cstddef>
#include <cuda/std/mdspan>
#include <isotach/interop/mdspan.hpp>

#include "spaces.hpp"

namespace iso = isotach;
namespace md = cuda::std;
using iso::dims::i, iso::dims::j, iso::dims::k;

using plane = md::dextents<int, 2>;

struct tiled {
    template <class Extents>
    struct mapping : md::layout_right::mapping<Extents> {
        using layout_type = tiled;
        static constexpr bool is_always_strided() { return false; }
    };
};

struct doubling : md::default_accessor<double> {
    using reference = double;
    static constexpr double access(double* data, std::size_t n) { return 2 * data[n]; }
};

struct skipping : md::default_accessor<double> {
    static constexpr double& access(double* data, std::size_t n) { return data[2 * n]; }
};

struct in_tiles : Kokkos::View<double**> {
    using array_layout = Kokkos::Experimental::LayoutTiled<Kokkos::Iterate::Left, Kokkos::Iterate::Left, 4, 4>;
};

template <class Array>
Array const& some();

void misuse() {
    iso::view(some<md::mdspan<double, plane, tiled>>(), i, j);                       // <- a stride for each dimension
    iso::view(some<in_tiles>(), i, j);                                               // <- a stride for each dimension
    iso::view(some<md::mdspan<double, plane, md::layout_right, doubling>>(), i, j);  // <- plain pointer
    iso::view(some<md::mdspan<double, plane, md::layout_right, skipping>>(), i, j);  // <- plain pointer
    iso::view(some<Kokkos::View<double*, Kokkos::MemoryTraits<Kokkos::Atomic>>>(), i);   // <- plain pointer
    iso::view(some<md::mdspan<double, plane>>(), i, "u");                                // <- one dimension or range
    iso::view(some<md::mdspan<double, plane>>(), i, j, k);                               // <- one dimension or range
    iso::view(some<md::mdspan<double, plane>>(), i, j, 2);                               // <- one dimension or range
    iso::view(some<Kokkos::DynRankView<double>>(), i, j);                                // <- rank at compile time
    iso::view<iso::device_memory>(some<Kokkos::View<double*, Kokkos::HostSpace>>(), i);  // <- the other memory
    iso::view<iso::host_memory>(some<tests::line_in<tests::cuda_space>>(), i);           // <- the other memory
    iso::view(some<tests::line_in<tests::unknown_space>>(), i);                          // <- space is not known
}
