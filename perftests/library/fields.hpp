// Isotach's side of the harness. The sources here are compiled twice: for `openmp`, and by nvcc for `cuda`.
#pragma once

#include <cstddef>
#include <isotach/isotach.hpp>
#include <vector>

#include "harness/array.hpp"
#include "harness/storage.hpp"
#include "programs.hpp"

namespace perftests {

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

inline auto interior_of(shape size) {
    return iso::domain{i.range(0, size.ni), j.range(0, size.nj), k.range(0, size.nk)};
}

inline auto bounds_of(shape size) { return interior_of(size).grown(size.halo, i, j); }

using box = decltype(interior_of(shape{}));

template <class T>
class owning_fields : public storage<T> {
public:
    owning_fields(shape field_shape, std::size_t count) : storage<T>(field_shape), interior_(interior_of(field_shape)) {
        for (std::size_t n = 0; n < count; ++n) {
            auto& field = fields_.emplace_back(iso::make_field<T>(backend{}, bounds_of(field_shape)));
            std::ptrdiff_t const row = field.stride(j);
            this->arrays.push_back({field.origin() + field_shape.halo * (row + 1), row, field.stride(k)});
        }
    }

    [[nodiscard]] box const& interior() const { return interior_; }
    auto& operator[](std::size_t n) { return fields_[n]; }

private:
    box interior_;
    std::vector<iso::field<T, backend::memory_space, box>> fields_;
};

/// A view of one of `plain_arrays`: unit stride, but rows that are neither padded nor aligned.
template <class T>
auto foreign_view(storage<T> const& fields, std::size_t n) {
    array_ref<T> const array = fields.arrays[n];
    int const halo = fields.size.halo;
    return iso::view<backend::memory_space>(&array(-halo, -halo, 0), bounds_of(fields.size),
                                            {1, array.stride_j, array.stride_k});
}

}  // namespace perftests
