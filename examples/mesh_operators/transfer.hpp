// Copies between host arrays and a backend's fields.
// All go through one kind of view, since a copy is compiled anew for each dimension and each backend.
#pragma once

#include "mesh_operators/mesh.hpp"

#include <isotach/isotach.hpp>

#include <iterator>

namespace examples::mesh_operators {

namespace iso = isotach;

template <class Backend, auto... d>
using field = iso::field<double, typename Backend::memory_space, decltype(iso::domain{d.range(0, 0)...})>;

/// Copies `count` contiguous values, and waits.
template <class ToMemory, class FromMemory>
void transfer(auto const& backend, double* to, double const* from, iso::index count) {
    iso::domain const line{iso::dims::i.range(0, count)};
    iso::copy(backend, iso::into(iso::view<ToMemory>(to, line, {1})), iso::view<FromMemory>(from, line, {1}));
    backend.wait();
}

template <class Backend>
void upload_to(Backend const& backend, double* to, values host) {
    transfer<typename Backend::memory_space, iso::host_memory>(backend, to, host.data(), std::ssize(host));
}

template <auto d, class Backend>
field<Backend, d> upload(Backend const& backend, values host, char const* name) {
    auto result = iso::make_field<double>(backend, iso::domain{d.range(0, std::ssize(host))}, name);
    upload_to(backend, result.origin(), host);
    return result;
}

/// `from` has one dimension.
template <class Backend>
auto download(Backend const& backend, auto const& from) {
    auto host = iso::make_field<double>(iso::naive{}, from.bounds());
    iso::index const count = from.bounds().size();
    transfer<iso::host_memory, typename Backend::memory_space>(backend, host.origin(), from.origin(), count);
    return host;
}

}  // namespace examples::mesh_operators
