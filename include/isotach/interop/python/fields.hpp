// Fields and views as Python objects that offer DLPack. A function that nanobind binds can return them.
#pragma once

#include <isotach/interop/python/borrowed.hpp>
#include <isotach/storage/field.hpp>
#include <isotach/storage/view.hpp>

#ifdef __NVCC__
#include <isotach/storage/device_scope.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// All modules of a process share one Python type for this name, so another layout needs another name.
struct python_field_1 {
    nb::object owner;
    void* data = nullptr;
    dlpack::data_type type{};
    int device = -1, rank = 0;
    bool is_read_only = false;
    char const* const* dimensions = nullptr;
    foreign_indices lower, sizes, strides;
    /// A field has no stream of its own, so the handshake waits for all work on its device.
    void (*wait)(int device) = nullptr;

    nb::tuple place() const { return nb::make_tuple(device < 0 ? dlpack::cpu : dlpack::gpu, max_of(device, 0)); }

    template <class Visit>
    nb::tuple by_axis(Visit const& visit) const {
        nb::list all;
        for (int axis = 0; axis < rank; ++axis) all.append(visit(axis));
        return nb::tuple(all);
    }
};

/// A capsule that keeps `self` alive until its consumer is done.
template <class Managed>
nb::object make_capsule(nb::handle self, python_field_1& field) {
    auto made = std::make_unique<Managed>();
    made->array = {field.data,
                   field.device < 0 ? dlpack::cpu : dlpack::gpu,
                   max_of(field.device, 0),
                   field.rank,
                   field.type,
                   field.sizes.along,
                   field.strides.along,
                   0};
    if constexpr (requires { made->flags; }) made->major = 1, made->flags = field.is_read_only ? dlpack::read_only : 0;
    made->context = self.ptr();
    made->release = [](Managed* done) {
        if (nb::is_alive()) {
            nb::gil_scoped_acquire const held;
            Py_DECREF(static_cast<PyObject*>(done->context));
        }
        delete done;
    };
    // A consumer renames the capsule, and releases the tensor itself.
    PyObject* const capsule = PyCapsule_New(made.get(), Managed::capsule, [](PyObject* unused) {
        if (PyCapsule_IsValid(unused, Managed::capsule) == 0) return;
        auto* const held = static_cast<Managed*>(PyCapsule_GetPointer(unused, Managed::capsule));
        held->release(held);
    });
    if (capsule == nullptr) throw nb::python_error();
    Py_INCREF(static_cast<PyObject*>(made.release()->context));
    return nb::steal(capsule);
}

inline nb::object export_field(nb::pointer_and_handle<python_field_1> self, nb::handle stream, nb::handle max_version,
                               nb::handle device, nb::handle copy) {
    python_field_1& field = *self.p;
    if (copy.is(Py_True) || (!device.is_none() && !device.equal(field.place())))
        throw nb::buffer_error("isotach: a field is shared where it is, and never copied");
    if (!stream.is_none() && (field.device < 0 || stream.equal(nb::int_(0))))
        throw nb::buffer_error("isotach: a field on the host takes no stream, and DLPack has no stream 0");
    bool const is_versioned = !max_version.is_none() && nb::cast<int>(max_version[0]) >= 1;
    if (field.is_read_only && !is_versioned)
        throw nb::buffer_error("isotach: a const field needs a consumer of DLPack 1, which knows read-only arrays");
    if (field.wait != nullptr && !stream.equal(nb::int_(-1))) {
        nb::gil_scoped_release const released;
        field.wait(field.device);
    }
    return is_versioned ? make_capsule<dlpack::versioned_tensor>(self.h, field)
                        : make_capsule<dlpack::legacy_tensor>(self.h, field);
}

inline nb::object field_as_numpy(nb::pointer_and_handle<python_field_1> self, nb::handle type, nb::handle copy) {
    python_field_1 const& field = *self.p;
    if (field.device >= 0) throw nb::type_error("isotach: NumPy cannot share a field on a GPU; CuPy's from_dlpack can");
    nb::module_ const numpy = nb::module_::import_("numpy");
    nb::dict layout;
    layout["version"] = 3;
    layout["typestr"] = numpy.attr("dtype")(dlpack::name_of(field.type).c_str()).attr("str");
    layout["shape"] = field.by_axis([&](int n) { return field.sizes[n]; });
    layout["strides"] = field.by_axis([&](int n) { return field.strides[n] * (field.type.bits / 8); });
    // An empty field may have no memory, and NumPy takes no null address.
    nb::int_ const address(reinterpret_cast<std::uintptr_t>(field.data != nullptr ? field.data : &field));
    nb::object const shared = numpy_view(self.h, layout, address, field.is_read_only);
    return copy.is_none() ? numpy.attr("asarray")(shared, type)
                          : numpy.attr("array")(shared, type, nb::arg("copy") = copy);
}

inline nb::object field_type() {
    using self = python_field_1;
    if (nb::handle const known = nb::type<self>(); known.is_valid()) return nb::borrow(known);
    auto const optional = [](char const* name) { return nb::arg(name) = nb::none(); };
    auto const lower = [](self const& field) {
        nb::dict all;
        for (int axis = 0; axis < field.rank; ++axis) all[field.dimensions[axis]] = field.lower[axis];
        return all;
    };
    return nb::class_<self>(nb::steal(PyModule_New("isotach")), "Field")
        .def("__dlpack__", &export_field, nb::kw_only(), optional("stream"), optional("max_version"),
             optional("dl_device"), optional("copy"))
        .def("__dlpack_device__", &self::place)
        .def("__array__", &field_as_numpy, optional("dtype"), optional("copy"))
        .def_prop_ro("dims",
                     [](self const& field) { return field.by_axis([&](int n) { return field.dimensions[n]; }); })
        .def_prop_ro("shape", [](self const& field) { return field.by_axis([&](int n) { return field.sizes[n]; }); })
        .def_prop_ro("lower", lower);
}

template <class Data, class... Dims>
nb::object as_python_field(Data& data, domain<Dims...> const& bounds, nb::object owner) {
    using element = std::remove_pointer_t<cursor_of<Data>>;
    python_field_1 made{.owner = std::move(owner),
                        .data = const_cast<std::remove_const_t<element>*>(data.origin()),
                        .type = dlpack::type_of(element_type_of<std::remove_const_t<element>>),
                        .rank = sizeof...(Dims),
                        .is_read_only = std::is_const_v<element>,
                        .dimensions = dimension_names<domain<Dims...>>,
                        .lower = {{bounds.lo(Dims{})...}},
                        .sizes = {{bounds.size(Dims{})...}},
                        .strides = {{index{data.stride(Dims{})}...}}};
    if constexpr (std::is_same_v<memory_of<Data>, device_memory>) {
#ifdef __NVCC__
        cudaPointerAttributes found{};
        check_cuda(bounds.empty() ? cudaGetDevice(&found.device) : cudaPointerGetAttributes(&found, made.data),
                   "find a field", call_site::here());
        made.device = max_of(found.device, 0);
        made.wait = [](int device) {
            device_scope const scope(device, call_site::here());
            check_cuda(cudaDeviceSynchronize(), "wait for a field", call_site::here());
        };
#else
        static_assert(never<Data>, "isotach: only a source that nvcc compiles can give Python device memory");
#endif
    }
    nb::object const type = field_type();
    return nb::cast(std::move(made));
}

/// A field that is returned by value moves into the object. Anything else is referred to, and keeps alive the
/// object whose method returned it. Only `rv_policy::reference` makes do without an owner.
template <class Data, bool Owns>
struct field_caster {
    static constexpr auto Name = nb::detail::const_name("isotach.Field");

    static nb::handle from_cpp(auto* given, nb::rv_policy policy, nb::detail::cleanup_list* cleanup) noexcept {
        return given == nullptr ? nb::none().release() : from_cpp(*given, policy, cleanup);
    }

    template <class Given>
    static nb::handle from_cpp(Given&& given, nb::rv_policy policy, nb::detail::cleanup_list* cleanup) noexcept
        requires(!std::is_pointer_v<std::remove_cvref_t<Given>>)
    try {
        if constexpr (Owns && std::is_rvalue_reference_v<Given&&>) {
            auto kept = std::make_unique<Data>(std::forward<Given>(given));
            nb::capsule const owner(kept.get(), [](void* old) noexcept { delete static_cast<Data*>(old); });
            Data& data = *kept.release();
            return as_python_field(data, data.bounds(), owner).release();
        } else {
            bool const is_member = (!Owns || policy == nb::rv_policy::reference_internal) && cleanup != nullptr &&
                                   cleanup->self() != nullptr;
            if (!is_member && policy != nb::rv_policy::reference)
                throw error(
                    Owns ? "isotach: a field is never copied; return it by value, or by rv_policy::reference_internal"
                         : "isotach: nothing would keep this view's elements alive; return it from a method of "
                           "their owner, or by rv_policy::reference if they outlive it anyway");
            return as_python_field(given, given.bounds(), is_member ? nb::borrow(cleanup->self()) : nb::none())
                .release();
        }
    } catch (std::exception const& thrown) {
        PyErr_SetString(PyExc_RuntimeError, thrown.what());
        return {};
    }
};

}  // namespace isotach::detail

template <class T, class Memory, class Domain>
struct nanobind::detail::type_caster<isotach::field<T, Memory, Domain>>
    : isotach::detail::field_caster<isotach::field<T, Memory, Domain>, true> {};

template <class T, class Memory, class Domain, bool Padded>
struct nanobind::detail::type_caster<isotach::detail::strided<T, Memory, Domain, Padded>>
    : isotach::detail::field_caster<isotach::detail::strided<T, Memory, Domain, Padded>, false> {};
