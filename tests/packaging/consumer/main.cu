#include "difference.hpp"

// Without a GPU, the cuda backend is only compiled and linked.
int main() {
    int devices = 0;
    bool const has_gpu = cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
    return differences_are_right(iso::openmp{}) && (!has_gpu || differences_are_right(iso::cuda{})) ? 0 : 1;
}
