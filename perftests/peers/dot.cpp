// Dot in GridTools. Its reductions take a stored field, so a stencil writes the products first.
#include <cstddef>
#include <gridtools/reduction.hpp>
#ifdef __CUDACC__
#include <gridtools/reduction/gpu.hpp>
#include <gridtools/storage/gpu.hpp>
#else
#include <gridtools/reduction/cpu.hpp>
#include <gridtools/storage/cpu_ifirst.hpp>
#endif

#include "peers/gridtools.hpp"

namespace perftests {
namespace {

#ifdef __CUDACC__
using stencil_backend = gpu_horizontal<128, 4>;
using reduction_backend = gt::reduction::gpu;
using layout = gt::storage::gpu;
#else
using stencil_backend = gt::stencil::cpu_ifirst<>;
using reduction_backend = gt::reduction::cpu;
using layout = gt::storage::cpu_ifirst;
#endif

struct multiply {
    using out = inout_accessor<0>;
    using a = in_accessor<1>;
    using b = in_accessor<2>;
    using param_list = make_param_list<out, a, b>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(a()) * at(b());
    }
};

template <class T>
auto make_products(shape size) {
    return gt::reduction::make_reducible<reduction_backend, layout>(T{0}, size.ni, size.nj, size.nk);
}

template <class T>
struct with_products : padded_arrays<T> {
    with_products(shape field_shape, std::size_t count)
        : padded_arrays<T>(field_shape, count), products(make_products<T>(field_shape)) {}

    decltype(make_products<T>(shape{})) products;
};

struct dot {
    template <class T>
    void operator()(with_products<T>& fields) const {
        gt::stencil::run_single_stage(multiply(), stencil_backend(), grid_of(fields.size), fields.products,
                                      peer_field(fields, 1), peer_field(fields, 2));
        auto const sum = static_cast<T>(fields.products.reduce(gt::reduction::plus()));
#ifdef __CUDACC__
        // GridTools returns the sum to the host. A pageable source has been read when this call returns.
        cudaMemcpyAsync(fields.arrays[0].zero, &sum, sizeof sum, cudaMemcpyHostToDevice);
#else
        *fields.arrays[0].zero = sum;
#endif
    }
};

bool const enrolled = enrol<with_products>("dot", "gridtools/reducible", dot{});

}  // namespace
}  // namespace perftests
