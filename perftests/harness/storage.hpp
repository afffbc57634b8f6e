// The fields of one problem in one layout. All implementations that ask for the same type share them.
#pragma once

#include <cstddef>
#include <vector>

#include "harness/array.hpp"
#include "harness/target.hpp"

namespace perftests {

/// A derived class is constructed from a shape and a number of fields, allocates them, and describes them in `arrays`.
template <class T>
struct storage {
    explicit storage(shape field_shape) : size(field_shape) {}
    storage(storage const&) = delete;
    storage(storage&&) = delete;
    storage& operator=(storage const&) = delete;
    storage& operator=(storage&&) = delete;
    virtual ~storage() = default;

    shape size;
    std::vector<array_ref<T>> arrays;  ///< The output, then the inputs.
};

/// Arrays without any padding, as another library would hand them over.
template <class T>
class plain_arrays : public storage<T> {
public:
    plain_arrays(shape field_shape, std::size_t count, buffer (*allocate)(std::size_t) = target::allocate)
        : storage<T>(field_shape) {
        auto const [ni, nj, nk, halo] = field_shape;
        std::ptrdiff_t const row = ni + 2 * halo;
        std::ptrdiff_t const plane = row * (nj + 2 * halo);
        for (std::size_t n = 0; n < count; ++n) {
            buffers_.push_back(allocate(static_cast<std::size_t>(plane * nk) * sizeof(T)));
            this->arrays.push_back({static_cast<T*>(buffers_.back().get()) + halo * (row + 1), row, plane});
        }
    }

private:
    std::vector<buffer> buffers_;
};

/// Arrays with equal strides, and index 0 of every row aligned to 128 bytes.
/// A kernel may read a whole tile that overhangs the interior, by up to `spare_rows` rows.
template <class T>
class padded_arrays : public storage<T> {
public:
    static constexpr int spare_rows = 64;

    padded_arrays(shape field_shape, std::size_t count) : storage<T>(field_shape) {
        constexpr std::ptrdiff_t line = 128 / sizeof(T);
        constexpr std::ptrdiff_t spare_columns = 1024;
        auto const [ni, nj, nk, halo] = field_shape;
        std::ptrdiff_t const row = (ni + 2 * halo + line - 1) / line * line;
        std::ptrdiff_t const plane = row * (nj + 2 * halo);
        std::ptrdiff_t const length = line + plane * nk + spare_rows * row + spare_columns;
        for (std::size_t n = 0; n < count; ++n) {
            buffers_.push_back(target::allocate(static_cast<std::size_t>(length) * sizeof(T)));
            this->arrays.push_back({static_cast<T*>(buffers_.back().get()) + line + halo * row, row, plane});
        }
    }

private:
    std::vector<buffer> buffers_;
};

}  // namespace perftests
