// A Python array for the length of one call, through DLPack. nanobind's own import makes no stream handshake, and hides
// whether it got a copy.
#pragma once

#include <isotach/interop/call.hpp>
#include <isotach/interop/python/dlpack.hpp>
#include <isotach/interop/python/numbers.hpp>
#include <isotach/interop/python/numpy.hpp>

#include <nanobind/nanobind.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace isotach::detail {

/// Python gets it as a TypeError.
class wrong_type : public error {
public:
    using error::error;
};

/// The exception that is set, as text. It is cleared.
inline std::string take_python_error() {
    nb::python_error const caught;
    return nb::str(caught.value()).c_str();
}

/// Objects that every call needs. They live as long as the process.
struct python_constants {
    PyObject* dlpack = PyUnicode_InternFromString("__dlpack__");
    PyObject* version = Py_BuildValue("(ii)", 1, 0);
    PyObject* keywords = Py_BuildValue("(NNN)", PyUnicode_InternFromString("stream"),
                                       PyUnicode_InternFromString("max_version"), PyUnicode_InternFromString("copy"));

    static python_constants const& get() {
        static python_constants const made;
        return made;
    }
};

class borrowed_array {
public:
    bool is_borrowed() const { return array_ != nullptr; }
    dlpack::tensor const& tensor() const { return *array_; }

    /// While it lives, so do the elements.
    nb::handle capsule() const { return capsule_; }

    /// Whether it is a `DataArray`.
    bool has_coordinates() const { return has_coordinates_; }

    /// Below 0 for host memory.
    int device() const { return is_on_gpu(array_->device_type) ? array_->device : -1; }

    /// The producer orders its pending work before `stream`.
    void borrow(nb::handle given, foreign_parameter const& declared, void* stream, call_site site) {
        char const* const name = declared.name.c_str();
        bool const is_plain = std::strcmp(Py_TYPE(given.ptr())->tp_name, "numpy.ndarray") == 0;
        nb::object const source = is_plain ? nb::borrow(given) : unwrap(given, declared, site);
        nb::object const handshake = is_plain ? nb::none() : stream_for(source, stream, name, site);

        auto const& constants = python_constants::get();
        PyObject* arguments[] = {source.ptr(), handshake.ptr(), constants.version, Py_False};
        capsule_ = nb::steal(PyObject_VectorcallMethod(constants.dlpack, arguments, 1, constants.keywords));
        if (!capsule_.is_valid() && PyErr_ExceptionMatches(PyExc_TypeError) != 0) {  // It is older than DLPack 1.
            PyErr_Clear();
            nb::object const flags = nb::getattr(source, "flags", nb::none());
            bool const is_read_only = nb::getattr(flags, "writeable", nb::none()).is(Py_False);
            if (is_read_only && declared.is_written()) refuse_read_only(name, site);
            nb::object const exported = is_read_only ? without_read_only_mark(source) : source;
            nb::tuple const only_stream = nb::make_tuple("stream");
            arguments[0] = exported.ptr();
            capsule_ = nb::steal(PyObject_VectorcallMethod(constants.dlpack, arguments, 1, only_stream.ptr()));
        }
        if (!capsule_.is_valid()) refuse(site, "%s cannot be used in place: %s", name, take_python_error().c_str());

        std::uint64_t const flags = open_capsule(name, site);
        if (!declared.is_written()) return;
        if ((flags & dlpack::read_only) != 0) refuse_read_only(name, site);
        if ((flags & dlpack::is_copied) != 0)
            refuse(site, "%s is written, but its library gave a copy, which the result would be lost in", name);
    }

    /// Gives `bound` the parameter's axes: by name if the array has names, and otherwise in order.
    void bind(foreign_parameter const& declared, foreign_argument& bound, call_site site) const {
        char const* const name = declared.name.c_str();
        if (array_->type != dlpack::type_of(declared.element))
            refuse<wrong_type>(site, "%s must hold %s, but holds %s; nothing is converted, since that would be a copy",
                               name, dlpack::name_of(dlpack::type_of(declared.element)).c_str(),
                               dlpack::name_of(array_->type).c_str());
        if (array_->rank != declared.rank || (names_.is_valid() && nb::len(names_) != std::size_t(declared.rank)))
            refuse(site, "%s must have the dimensions (%s), but has %d", name, listed(declared).c_str(), array_->rank);
        bound.data = static_cast<std::byte*>(array_->data) + array_->byte_offset;
        std::uint64_t packed = 1;
        unsigned found = 0;
        for (int from = declared.rank - 1; from >= 0; --from) {
            int const axis =
                names_.is_valid() ? axis_named(declared.dimensions, nb::str(nb::handle(names_[from])).c_str()) : from;
            if (axis < 0 || (found >> axis & 1U) != 0)
                refuse(site, "%s must have the dimensions (%s) in any order, but has %s; rename them", name,
                       listed(declared).c_str(), nb::repr(names_).c_str());
            found |= 1U << axis;
            if (lower_.is_valid()) bound.lower[axis] = nb::cast<index>(lower_[declared.dimensions[axis]]);
            bound.sizes[axis] = max_of<index>(array_->sizes[from], 0);
            bound.strides[axis] = array_->strides != nullptr ? stride(from, declared) : static_cast<index>(packed);
            packed *= static_cast<std::uint64_t>(bound.sizes[axis]);
        }
    }

    static std::string listed(foreign_parameter const& declared) {
        std::string text;
        for (int axis = 0; axis < declared.rank; ++axis) (text += axis > 0 ? ", " : "") += declared.dimensions[axis];
        return text;
    }

private:
    [[noreturn]] static void refuse_read_only(char const* name, call_site site) {
        refuse(site, "%s is written, but the array is read-only", name);
    }

    static bool is_on_gpu(std::int32_t type) { return type == dlpack::gpu || type == dlpack::managed; }

    /// CuPy divides a negative stride in bytes as an unsigned number. The way back through bytes undoes that.
    index stride(int axis, foreign_parameter const& declared) const {
        index const bytes = declared.element.bytes;
        return static_cast<index>(static_cast<std::uint64_t>(array_->strides[axis]) * bytes) / bytes;
    }

    /// xarray counts only NumPy's arrays as in memory. Asking for `data` would load a copy from the file.
    static bool is_still_in_file(nb::handle given) {
        return nb::getattr(given, "_in_memory", nb::none()).is(Py_False) &&
               !nb::hasattr(nb::getattr(nb::getattr(given, "variable", given), "_data", nb::none()), "__dlpack__");
    }

    /// The object that holds the elements. It refuses what DLPack would misrepresent.
    nb::object unwrap(nb::handle given, foreign_parameter const& declared, call_site site) {
        char const* const name = declared.name.c_str();
        nb::object source = nb::borrow(given);
        if (nb::object const names = nb::getattr(given, "dims", nb::none()); nb::isinstance<nb::tuple>(names)) {
            names_ = names;
            if (declared.is_written() && is_still_in_file(given))
                refuse(site, "%s is written, but is not in memory; load() it first", name);
            if (!nb::hasattr(given.type(), "__dlpack__")) {
                has_coordinates_ = nb::hasattr(given.type(), "indexes");
                source = nb::getattr(given, "data", given);
            } else if (nb::object const lower = nb::getattr(given, "lower", nb::none());
                       nb::isinstance<nb::dict>(lower)) {
                lower_ = lower;
            }
        }
        if (!nb::hasattr(source, "__dlpack__"))
            refuse<wrong_type>(site, "%s must be an array that offers DLPack, but is a %s", name,
                               nb::type_name(source.type()).c_str());
        if (has_unit(source))
            refuse<wrong_type>(site, "%s has a unit; pass its magnitude in the unit that the routine expects", name);
        if (nb::hasattr(source.type(), "mask") && nb::hasattr(source.type(), "filled"))
            refuse(site, "%s is a masked array, whose mask would be ignored; pass its filled() or its data", name);
        // JAX does not mark its arrays as read-only.
        if (declared.is_written() && std::string_view(nb::type_name(source.type()).c_str()).starts_with("jax"))
            refuse(site, "%s is written, but a JAX array is immutable; write to a NumPy, CuPy or PyTorch array", name);
        return source;
    }

    static nb::object stream_for(nb::handle source, void* stream, char const* name, call_site site) {
        nb::object const place = nb::steal(PyObject_CallMethod(source.ptr(), "__dlpack_device__", nullptr));
        int type = 0, device = 0;
        if (!place.is_valid() || PyArg_Parse(place.ptr(), "(ii)", &type, &device) == 0)
            refuse(site, "%s cannot be used in place: %s", name, take_python_error().c_str());
        if (!is_on_gpu(type)) return nb::none();
        return nb::int_(stream != nullptr ? reinterpret_cast<std::intptr_t>(stream) : dlpack::legacy_stream);
    }

    /// Null if the capsule holds something else.
    template <class Managed>
    Managed const* held() const {
        if (PyCapsule_IsValid(capsule_.ptr(), Managed::capsule) == 0) return nullptr;
        return static_cast<Managed const*>(PyCapsule_GetPointer(capsule_.ptr(), Managed::capsule));
    }

    /// Returns the flags. The capsule stays unconsumed, so its own end releases the tensor.
    std::uint64_t open_capsule(char const* name, call_site site) {
        std::uint64_t flags = 0;
        if (auto const* const versioned = held<dlpack::versioned_tensor>()) {
            if (versioned->major != 1) refuse(site, "%s needs DLPack 1, but has version %u", name, versioned->major);
            array_ = &versioned->array;
            flags = versioned->flags;
        } else if (auto const* const legacy = held<dlpack::legacy_tensor>()) {
            array_ = &legacy->array;
        } else {
            refuse<wrong_type>(site, "the __dlpack__ of %s must give an unused DLPack capsule", name);
        }
        if (auto const type = array_->device_type; type != dlpack::cpu && type != dlpack::pinned && !is_on_gpu(type))
            refuse(site, "%s must be in host or CUDA memory, but is on DLPack's device type %d", name, type);
        return flags;
    }

    nb::object capsule_;
    nb::object names_, lower_;  // Of xarray's objects and our fields.
    bool has_coordinates_ = false;
    dlpack::tensor const* array_ = nullptr;
};

}  // namespace isotach::detail
