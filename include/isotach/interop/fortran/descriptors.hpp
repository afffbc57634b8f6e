// Reading Fortran's C descriptors. Their layout is the Fortran compiler's, so only the generated entries include its
// ISO_Fortran_binding.h, and `Descriptor` is the CFI_cdesc_t there.
#pragma once

#include <isotach/interop/fortran/memory.hpp>

#include <cstddef>
#include <cstdint>

namespace isotach::detail {

/// The optional arguments of every subroutine. An absent one is null.
template <class Descriptor>
struct fortran_options {
    Descriptor const *first, *last, *lower;
    void* const* stream;
    int* stat;
    Descriptor const* errmsg;
};

/// The descriptor of an array with that of its NAME_lower, or the address of a number.
template <class Descriptor>
struct fortran_argument {
    void* given;
    Descriptor const* lower = nullptr;
};

template <class Descriptor>
void read_array(Descriptor const& given, foreign_parameter const& declared, foreign_argument& array, call_site site) {
    char const* const name = declared.name.c_str();
    index const bytes = declared.element.bytes;
    if (given.rank != declared.rank || static_cast<index>(given.elem_len) != bytes)
        refuse(site,
               "the descriptor of \"%s\" is unreadable: compile the generated C++ with the ISO_Fortran_binding.h of "
               "the Fortran compiler",
               name);
    array.data = given.base_addr;
    // An empty section's extent can be negative, and its strides mean nothing.
    for (int axis = 0; axis < declared.rank; ++axis) array.sizes[axis] = max_of<index>(given.dim[axis].extent, 0);
    if (!has_elements(array, declared.rank)) return;
    if (array.data == nullptr) refuse(site, "\"%s\" is not allocated, or not associated", name);
    for (int axis = 0; axis < declared.rank; ++axis) {
        index const step = given.dim[axis].sm;
        array.strides[axis] = step / bytes;
        if (step % bytes != 0 && array.sizes[axis] > 1)
            refuse(site, "the elements of \"%s\" must lie a multiple of %d bytes apart; found %lld along %s", name,
                   declared.element.bytes, static_cast<long long>(step), declared.dimensions[axis]);
    }
    if (reinterpret_cast<std::uintptr_t>(array.data) % static_cast<std::uintptr_t>(bytes) != 0)
        refuse(site, "the elements of \"%s\" must be aligned to %d bytes", name, declared.element.bytes);
}

/// Reads the argument called `prefix` + `name`, if it is present. It has an index for each subscript of `array`.
template <class Descriptor>
void read_indices(Descriptor const* given, char const* prefix, char const* name, foreign_parameter const& array,
                  index added, foreign_indices& indices, call_site site) {
    if (given == nullptr) return;
    index const count = max_of<index>(given->dim[0].extent, 0);
    if (count != array.rank)
        refuse(site, "%s%s needs as many indices as \"%s\" has subscripts, which is %d; found %lld", prefix, name,
               array.name.c_str(), array.rank, static_cast<long long>(count));
    auto const* const start = static_cast<char const*>(given->base_addr);
    for (int axis = 0; axis < array.rank; ++axis)
        indices[axis] = *reinterpret_cast<int const*>(start + (axis * given->dim[0].sm)) + added;
}

template <class Descriptor>
void read_call(fortran_routine const& called, fortran_argument<Descriptor> const* arguments,
               fortran_options<Descriptor> const& options, foreign_call& call) {
    call_site const site = called.site;
    // The numbers come first: a failure must not hide the communicator.
    for (std::size_t n = 0; n < called.parameters.size(); ++n)
        if (!called.parameters[n].is_array()) call.arguments[n].data = arguments[n].given;
    for (std::size_t n = 0; n < called.parameters.size(); ++n) {
        foreign_parameter const& declared = called.parameters[n];
        if (!declared.is_array()) continue;
        read_array(*static_cast<Descriptor const*>(arguments[n].given), declared, call.arguments[n], site);
        read_indices(arguments[n].lower, declared.name.c_str(), "_lower", declared, 0, call.arguments[n].lower, site);
    }
    foreign_parameter const& leader = called.parameters[called.first_array];
    read_indices(options.first, "", "first", leader, 0, call.lo, site);
    read_indices(options.last, "", "last", leader, 1, call.hi, site);
    read_indices(options.lower, "", "lower", leader, 0, call.lower, site);
    call.first_index = 1;
    call.hides_bounds = true;
    call.waits = options.stream == nullptr;
    call.stream = call.waits ? nullptr : *options.stream;
    choose_device(called, call);
}

}  // namespace isotach::detail
