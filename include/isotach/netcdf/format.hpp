// What writing and reading agree on: the format's version, its attributes and types, and the slabs in which values
// move. docs/reference/netcdf_format.md describes the format. A change to it needs a new version and a new stored
// sample.
#pragma once

#include <isotach/netcdf/selection.hpp>

#include <netcdf.h>

#include <bit>
#include <cstddef>

namespace isotach::detail::netcdf {

inline constexpr int file_version = 1;
inline constexpr char version_attribute[] = "isotach_format";
/// Of a coordinate variable, whose own name is another where one dimension has several sets of indices.
inline constexpr char dimension_attribute[] = "isotach_dimension";
/// Its value "bool" marks bytes that are truth values, as in xarray.
inline constexpr char truth_attribute[] = "dtype";

inline nc_type netcdf_type(element_format format) {
    constexpr nc_type with_sign[] = {NC_BYTE, NC_SHORT, NC_INT, NC_INT64};
    constexpr nc_type without[] = {NC_UBYTE, NC_USHORT, NC_UINT, NC_UINT64};
    if (format.kind == number_kind::floating) return format.bytes == 4 ? NC_FLOAT : NC_DOUBLE;
    return (format.kind == number_kind::unsigned_integer ? without
                                                         : with_sign)[std::countr_zero(unsigned(format.bytes))];
}

/// A slab is a box of a variable's places that is in memory at once, and one of the file's chunks.
inline index max_slab_bytes = index{8} << 20;

/// It takes the first axes whole, and cuts the next into nearly equal lengths.
inline point<max_dimensions> slab_shape(index_lists const& indices, element_format format) {
    point<max_dimensions> shape;
    index room = max_of<index>(max_slab_bytes / format.bytes, 1);
    for (int axis = 0; axis < max_dimensions; room /= shape[axis++]) {
        index const length = max_of<index>(indices[axis].count, 1);
        shape[axis] = ceil_divide(length, ceil_divide(length, room));
    }
    return shape;
}

class slab_list {
public:
    slab_list(index_lists const& indices, element_format format)
        : all_(all_places(indices)), shape_(slab_shape(indices, format)) {
        for (int axis = 0; axis < max_dimensions; ++axis) numbers_.hi[axis] = ceil_divide(all_.hi[axis], shape_[axis]);
    }

    index size() const { return static_cast<index>(numbers_.volume()); }

    box<max_dimensions> operator[](index n) const {
        point<max_dimensions> corner = point_in(numbers_, max_dimensions, n);
        for (int axis = 0; axis < max_dimensions; ++axis) corner[axis] *= shape_[axis];
        return all_.intersect({corner, corner + shape_});
    }

private:
    box<max_dimensions> all_, numbers_;
    point<max_dimensions> shape_;
};

/// A variable of an open file. NetCDF lists the slowest dimension first.
struct file_variable {
    int id = -1;
    int rank = 0;
    int axes[max_dimensions]{};  // The member's axis for each of its dimensions.

    /// A box as NetCDF takes it.
    struct hyperslab {
        std::size_t start[max_dimensions]{}, count[max_dimensions]{};
    };

    hyperslab part(box<max_dimensions> const& places) const {
        hyperslab made;
        for (int n = 0; n < rank; ++n) made.start[n] = places.lo[axes[n]], made.count[n] = places.size(axes[n]);
        return made;
    }

    /// The array on `places` that NetCDF reads from `memory` or writes to it.
    raw_array laid_out(element_format format, box<max_dimensions> const& places, std::byte* memory) const {
        raw_array slab{memory, format, rank};
        slab.bounds = places;
        index stride = format.bytes;
        for (int n = rank - 1; n >= 0; stride *= places.size(axes[n--])) slab.strides[axes[n]] = stride;
        return slab;
    }
};

}  // namespace isotach::detail::netcdf
