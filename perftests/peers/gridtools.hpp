// GridTools' side of the harness. The sources here are compiled twice: for its CPU backend, and by nvcc for its GPU
// ones.
#pragma once

#include <cstddef>
#include <gridtools/common/hymap.hpp>
#include <gridtools/common/integral_constant.hpp>
#include <gridtools/common/tuple.hpp>
#include <gridtools/sid/simple_ptr_holder.hpp>
#include <gridtools/sid/synthetic.hpp>
#include <gridtools/stencil/cartesian.hpp>
#include <string>
#include <utility>
#ifdef __CUDACC__
#include <gridtools/stencil/gpu.hpp>
#include <gridtools/stencil/gpu_horizontal.hpp>
#else
#include <gridtools/stencil/cpu_ifirst.hpp>
#include <gridtools/storage/builder.hpp>
#include <gridtools/storage/cpu_ifirst.hpp>
#include <gridtools/storage/sid.hpp>
#include <vector>
#endif

#include "harness/array.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {

namespace gt = gridtools;
using gt::stencil::extent;
using gt::stencil::make_param_list;
using gt::stencil::cartesian::in_accessor;
using gt::stencil::cartesian::inout_accessor;

template <int Value>
using constant = gt::integral_constant<gt::int_t, Value>;

/// The stage that copies a field.
struct assign {
    using out = inout_accessor<0>;
    using in = in_accessor<1>;
    using param_list = make_param_list<out, in>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(in());
    }
};

/// The twins' arrays as a SID, with 32-bit strides that all fields share. On a GPU this is the layout of GridTools' own
/// storage, without the host mirror that takes seconds to set up. The bounds in k stop a k-cache from being filled
/// from beyond the array.
template <class T>
auto peer_field(padded_arrays<T> const& fields, std::size_t n) {
    using gt::sid::property;
    using levels = gt::hymap::keys<gt::stencil::dim::k>;
    array_ref<T> const array = fields.arrays[n];
    int const halo = fields.size.halo;
    return gt::sid::synthetic()
        .set<property::origin>(gt::sid::host_device::simple_ptr_holder<T*>{&array(-halo, -halo, 0)})
        .template set<property::strides>(gt::tuple<constant<1>, gt::int_t, gt::int_t>(
            constant<1>{}, static_cast<gt::int_t>(array.stride_j), static_cast<gt::int_t>(array.stride_k)))
        .template set<property::lower_bounds>(levels::make_values(gt::int_t{0}))
        .template set<property::upper_bounds>(levels::make_values(gt::int_t{fields.size.nk}))
        .template set<property::ptr_diff, gt::int_t>()
        .template set<property::strides_kind, padded_arrays<T>>();
}

#ifdef __CUDACC__

template <int I, int J, int K = 1>
using gpu = gt::stencil::gpu<constant<I>, constant<J>, constant<K>>;

template <int I, int J>
using gpu_horizontal = gt::stencil::gpu_horizontal<constant<I>, constant<J>>;

#else

/// GridTools' own storage for `cpu_ifirst`, in which j is the slowest dimension.
template <class T>
class data_stores : public storage<T> {
public:
    data_stores(shape field_shape, std::size_t count) : storage<T>(field_shape) {
        for (std::size_t n = 0; n < count; ++n) {
            auto const& store = stores_.emplace_back(build(field_shape));
            std::ptrdiff_t const stride_j = store->strides()[1];
            this->arrays.push_back(
                {store->get_target_ptr() + field_shape.halo * (stride_j + 1), stride_j, store->strides()[2]});
        }
    }

    friend auto peer_field(data_stores const& fields, std::size_t n) { return fields.stores_[n]; }

private:
    static auto build(shape size) {
        return gt::storage::builder<gt::storage::cpu_ifirst>.template type<T>().template id<0>()
            .dimensions(size.ni + 2 * size.halo, size.nj + 2 * size.halo, size.nk)
            .halos(size.halo, size.halo, 0)
            .build();
    }

    std::vector<decltype(build(shape{}))> stores_;
};

#endif

inline gt::halo_descriptor interior_of(int length, int halo) {
    auto const margin = static_cast<gt::uint_t>(halo);
    auto const end = margin + static_cast<gt::uint_t>(length);
    return {margin, margin, margin, end - 1, end + margin};
}

inline auto grid_of(shape size) {
    return gt::stencil::make_grid(interior_of(size.ni, size.halo), interior_of(size.nj, size.halo), size.nk);
}

/// Runs `Spec<T>`, a function object from the placeholders of `Spec<T>::fields` fields to a GridTools specification.
template <template <class> class Spec, class Backend>
struct run_peer {
    template <template <class> class Storage, class T>
    void operator()(Storage<T> const& fields) const {
        run<T>(fields, std::make_index_sequence<Spec<T>::fields>{});
    }

    template <class T, std::size_t... N>
    static void run(auto const& fields, std::index_sequence<N...> /*indices*/) {
        gt::stencil::run(Spec<T>{}, Backend{}, grid_of(fields.size), peer_field(fields, N)...);
    }
};

template <template <class> class Spec, class Backend, template <class> class Storage = padded_arrays>
bool enrol_peer(char const* kernel, char const* variant) noexcept {
    return enrol<Storage>(kernel, std::string("gridtools/") + variant, run_peer<Spec, Backend>{});
}

}  // namespace perftests
