// Copy in GridTools.
#include <cstddef>

#include "peers/gridtools.hpp"

namespace perftests {
namespace {

template <class T>
struct single {
    static constexpr std::size_t fields = 2;
    auto operator()(auto out, auto in) const { return gt::stencil::execute_parallel().stage(assign(), out, in); }
};

#ifdef __CUDACC__
bool const enrolled = enrol_peer<single, gpu<64, 8>>("copy", "gpu64x8") &&
                      enrol_peer<single, gpu<64, 4, 4>>("copy", "gpu64x4x4") &&
                      enrol_peer<single, gpu_horizontal<256, 8>>("copy", "horizontal256x8") &&
                      enrol_peer<single, gpu_horizontal<128, 4>>("copy", "horizontal128x4");
#else
bool const enrolled = enrol_peer<single, gt::stencil::cpu_ifirst<>>("copy", "ijk") &&
                      enrol_peer<single, gt::stencil::cpu_ifirst<>, data_stores>("copy", "ikj");
#endif

}  // namespace
}  // namespace perftests
