// The layout of DLPack's structures, which is all that a producer and a consumer share.
#pragma once

#include <isotach/interop/parameters.hpp>

#include <cstdint>
#include <iterator>
#include <string>

namespace isotach::detail::dlpack {

inline constexpr std::int32_t cpu = 1, gpu = 2, pinned = 3, managed = 13;
inline constexpr std::uint64_t read_only = 1, is_copied = 2;

/// The stream that CUDA calls null. DLPack forbids 0.
inline constexpr std::intptr_t legacy_stream = 1;

struct data_type {
    std::uint8_t code, bits;
    std::uint16_t lanes;

    friend bool operator==(data_type, data_type) = default;
};

struct tensor {
    void* data;
    std::int32_t device_type, device;
    std::int32_t rank;
    data_type type;
    std::int64_t* sizes;
    std::int64_t* strides;  // In elements. Before version 1.2, null stands for C's order.
    std::uint64_t byte_offset;
};

struct legacy_tensor {
    static constexpr char const* capsule = "dltensor";

    tensor array;
    void* context;
    void (*release)(legacy_tensor*);
};

struct versioned_tensor {
    static constexpr char const* capsule = "dltensor_versioned";

    std::uint32_t major, minor;
    void* context;
    void (*release)(versioned_tensor*);
    std::uint64_t flags;
    tensor array;
};

constexpr data_type type_of(element_type element) {
    constexpr std::uint8_t codes[] = {0, 1, 2, 6};
    return {codes[static_cast<int>(element.kind)], static_cast<std::uint8_t>(8 * element.bytes), 1};
}

/// As NumPy spells it.
inline std::string name_of(data_type type) {
    char const* const families[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    if (type.code >= std::size(families) || type.lanes != 1)
        return "elements of DLPack's type " + std::to_string(type.code);
    return families[type.code] + (type.code == 6 ? "" : std::to_string(type.bits));
}

}  // namespace isotach::detail::dlpack
