#include "support/elements.hpp"

#include <cmath>
#include <vector>

#include "support/memory.hpp"

namespace tests {

/// Every byte from an array's lowest element to its highest.
class elements::host_copy {
public:
    explicit host_copy(elements const& array) : array_(&array) {
        box const& bounds = array.bounds_;
        if (bounds.empty()) return;
        std::ptrdiff_t highest = 0;
        for (std::ptrdiff_t const edge :
             {offset(bounds.x1 - 1, bounds.y0, bounds.z0), offset(bounds.x0, bounds.y1 - 1, bounds.z0),
              offset(bounds.x0, bounds.y0, bounds.z1 - 1)})
            (edge < 0 ? lowest_ : highest) += edge;
        bytes_.resize(highest - lowest_ + array.element_size_);
        transfer(bytes_.data(), array.origin_ + lowest_, bytes_.size());
    }

    std::byte* at(int x, int y, int z) { return bytes_.data() + (offset(x, y, z) - lowest_); }

    void write_back() const {
        if (!bytes_.empty()) transfer(array_->origin_ + lowest_, bytes_.data(), bytes_.size());
    }

private:
    std::ptrdiff_t offset(int x, int y, int z) const {
        box const& bounds = array_->bounds_;
        stride_list const& strides = array_->strides_;
        return ((x - bounds.x0) * strides[0] + (y - bounds.y0) * strides[1] + (z - bounds.z0) * strides[2]) *
               array_->element_size_;
    }

    elements const* array_;
    std::ptrdiff_t lowest_ = 0;
    std::vector<std::byte> bytes_;
};

void elements::fill(formula const& value) const {
    host_copy copy(*this);
    bounds_.for_each([&](int x, int y, int z) { store_(copy.at(x, y, z), value(x, y, z)); });
    copy.write_back();
}

table elements::read() const {
    host_copy copy(*this);
    return {bounds_, [&](int x, int y, int z) { return load_(copy.at(x, y, z)); }};
}

testing::AssertionResult elements::holds(box written, formula const& expected, double tolerance,
                                         formula const& elsewhere) const {
    if (!written.empty() && !(bounds_.contains(written.x0, written.y0, written.z0) &&
                              bounds_.contains(written.x1 - 1, written.y1 - 1, written.z1 - 1)))
        return testing::AssertionFailure() << "the array on " << bounds_ << " does not cover " << written;

    host_copy copy(*this);
    long wrong = 0;
    testing::Message examples;
    bounds_.for_each([&](int x, int y, int z) {
        bool const inside = written.contains(x, y, z);
        number const want = inside ? expected(x, y, z) : elsewhere(x, y, z);
        number const found = load_(copy.at(x, y, z));
        if (found == want) return;
        if (inside && std::isfinite(want) && std::abs(found - want) <= tolerance * (1 + std::abs(want))) return;
        if (++wrong <= 3)
            examples << "\n  (" << x << ", " << y << ", " << z << ")" << (inside ? "" : ", outside the domain,")
                     << " holds " << found << ", not " << want;
    });
    if (wrong == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << wrong << " wrong on " << bounds_ << ", written on " << written << examples;
}

}  // namespace tests
