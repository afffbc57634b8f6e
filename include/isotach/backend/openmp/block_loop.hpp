// Telling how much memory a model's own loop over blocks goes through, from the calls that one thread makes in it.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

/// Calls belong to one loop while each writes at a higher address than the last. Calls that write to the same
/// temporary do not, since its values are about to be read.
class block_loop {
public:
    /// Notes a call, and returns the bytes of its loop so far, or those of the last whole loop if that had more.
    double bytes_with(void const* output, double bytes) {
        auto const address = reinterpret_cast<std::uintptr_t>(output);
        if (address <= address_) last_ = current_, current_ = 0;
        address_ = address;
        return max_of(current_ += bytes, last_);
    }

private:
    std::uintptr_t address_ = 0;
    double current_ = 0, last_ = 0;
};

}  // namespace isotach::detail
