// A field on another GPU. The linker's --wrap option makes one GPU answer as two would.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace {
void const* elsewhere = nullptr;
bool has_peer_access = false;
}  // namespace

extern "C" cudaError_t __real_cudaGetDeviceCount(int* count);
extern "C" cudaError_t __wrap_cudaGetDeviceCount(int* count) {
    cudaError_t const status = __real_cudaGetDeviceCount(count);
    if (status == cudaSuccess) ++*count;
    return status;
}

extern "C" cudaError_t __real_cudaPointerGetAttributes(cudaPointerAttributes* found, void const* pointer);
extern "C" cudaError_t __wrap_cudaPointerGetAttributes(cudaPointerAttributes* found, void const* pointer) {
    cudaError_t const status = __real_cudaPointerGetAttributes(found, pointer);
    if (pointer == elsewhere) {
        found->device = 1;
        if (!has_peer_access) found->devicePointer = nullptr;
    }
    return status;
}

namespace tests::other_device {

inline constexpr auto carry = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto to, auto from) {
    for (int const n : levels) to[n] = from[n];
});

TEST(other_device, a_field_there_is_refused_without_peer_access) {
    iso::cuda const backend;
    box const inner{0, 9, 0, 3, 0, 2};
    auto const cells = domain_of(inner);
    auto out = make(backend, inner);
    auto far = make(backend, inner, ramp, "far");
    elsewhere = far.origin();
    std::vector<std::string> const words{"\"far\" is on GPU 1", "runs on GPU 0"};
    EXPECT_TRUE(is_refused([&] { iso::run<increment>(backend, cells, iso::into(out), far); }, words));
    EXPECT_TRUE(is_refused([&] { iso::run<increment>(backend, cells, iso::into(far), out); }, words));
    EXPECT_TRUE(is_refused([&] { iso::run<carry>(backend, cells, iso::into(out), far); }, words));
    EXPECT_TRUE(is_refused([&] { iso::copy(backend, iso::into(out), far); }, words));
    EXPECT_TRUE(is_refused([&] { iso::reduce<identity>(backend, cells, iso::op::sum, far); }, words));
    EXPECT_TRUE(
        is_refused([&] { iso::fill_halo(backend, cells.grown(-1, i), iso::into(far), iso::periodic(i)); }, words));
    EXPECT_TRUE(is_untouched(out));

    has_peer_access = true;
    iso::copy(backend, iso::into(out), far);
    EXPECT_TRUE(holds(out, inner, ramp));
}

}  // namespace tests::other_device
